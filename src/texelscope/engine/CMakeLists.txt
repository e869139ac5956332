texelscope_module(engine PUBLIC texelscope_cpu texelscope_filters texelscope_gl texelscope_io
                  texelscope_measures
                  PRIVATE texelscope_cuda)
