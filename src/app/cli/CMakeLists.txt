texelscope_use(cli11)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(texelscope_command ${sources})
set_target_properties(texelscope_command PROPERTIES
  OUTPUT_NAME texelscope RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
texelscope_expose(texelscope_command cli)
texelscope_strict(texelscope_command)
target_link_libraries(texelscope_command PRIVATE texelscope_engine CLI11::CLI11)

add_custom_command(TARGET texelscope_command POST_BUILD WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  COMMAND texelscope_command --man > texelscope.1
  COMMAND texelscope_command --completion > texelscope.bash)

# CLI11 takes four times as long to optimise as to compile, and runs once.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS TEXELSCOPE_VERSION="${PROJECT_VERSION}")

if(TEXELSCOPE_BUILD_VIEWER)
  target_link_libraries(texelscope_command PRIVATE texelscope_viewer)
  set_source_files_properties(commands/view.cpp PROPERTIES
    COMPILE_DEFINITIONS TEXELSCOPE_BUILD_VIEWER)
endif()
