texelscope_use(glad)
texelscope_module(gl PUBLIC texelscope_device texelscope_glad PRIVATE ${CMAKE_DL_LIBS})

file(GLOB_RECURSE shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
add_custom_command(
  OUTPUT embedded_shaders.inc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/shaders -DOUTPUT=embedded_shaders.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_shaders.cmake
  DEPENDS ${shaders} ${PROJECT_SOURCE_DIR}/cmake/embed_shaders.cmake)
add_custom_target(texelscope_shaders DEPENDS embedded_shaders.inc)
add_dependencies(texelscope_gl texelscope_shaders)
add_dependencies(texelscope_generated texelscope_shaders)
target_include_directories(texelscope_gl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
