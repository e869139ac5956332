texelscope_use(fontconfig glfw glm imgui x11)
texelscope_module(viewer PUBLIC texelscope_io
                  PRIVATE texelscope_document texelscope_engine Fontconfig::Fontconfig glfw glm::glm
                          PkgConfig::imgui ${CMAKE_DL_LIBS})
target_include_directories(texelscope_viewer SYSTEM PRIVATE ${X11_X11_INCLUDE_PATH})
# Xlib's macros, such as None and Status, must not reach the other files of a batch.
set_source_files_properties(x11_errors.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The pixel loops are in the modules below. Optimising panels harder only slows the build.
target_compile_options(texelscope_viewer PRIVATE $<$<CONFIG:Release>:-O1>)
# At that level GCC takes an empty std::optional for an uninitialised value.
target_compile_options(texelscope_viewer PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
