include(image/dependencies.cmake)
include(regions/dependencies.cmake)
texelscope_use(rapidjson)
texelscope_module(io PUBLIC texelscope_core PkgConfig::RAPIDJSON
                  PRIVATE ${image_libraries} ${region_libraries})
