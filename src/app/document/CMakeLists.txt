texelscope_use(clipper)
texelscope_module(document PUBLIC texelscope_engine PRIVATE PkgConfig::clipper)
