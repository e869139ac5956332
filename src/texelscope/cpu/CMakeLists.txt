texelscope_module(cpu PUBLIC texelscope_core)
