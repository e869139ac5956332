texelscope_use(nlohmann_json)
texelscope_module(document PUBLIC texelscope_core texelscope_filters texelscope_io
                  PRIVATE nlohmann_json::nlohmann_json)
