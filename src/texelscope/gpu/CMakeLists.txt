texelscope_module(gpu PUBLIC texelscope_gl)
