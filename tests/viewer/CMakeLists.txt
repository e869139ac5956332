if(NOT TARGET texelscope_viewer)
  return()
endif()

texelscope_use(glfw imgui x11)
texelscope_tests(viewer texelscope_viewer texelscope_document texelscope_engine texelscope_opencv
                 glfw PkgConfig::imgui X11::X11 ${CMAKE_DL_LIBS})
# Xlib's macros clash with GoogleTest's names.
set_source_files_properties(vanished_window_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(viewer_tests texelscope_command)

add_executable(viewer_bench EXCLUDE_FROM_ALL bench/frame_times.cpp process.cpp)
target_link_libraries(viewer_bench PRIVATE texelscope_viewer texelscope_document texelscope_engine
                      texelscope_support glfw PkgConfig::imgui)
set_target_properties(viewer_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
