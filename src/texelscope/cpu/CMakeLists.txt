texelscope_use(highway)
texelscope_module(cpu PUBLIC texelscope_device)
texelscope_highway_kernels(texelscope_cpu)
# Its plain loops need the vectorizer, which Highway's code turns off under some compilers.
set_source_files_properties(projection.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -ftree-vectorize)
