include(image/dependencies.cmake)
include(regions/dependencies.cmake)
texelscope_module(io PUBLIC texelscope_core PRIVATE ${image_libraries} ${region_libraries})
