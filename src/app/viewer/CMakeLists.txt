texelscope_use(fontconfig glfw glm imgui)
texelscope_module(viewer PUBLIC texelscope_io
                  PRIVATE texelscope_document texelscope_engine Fontconfig::Fontconfig glfw glm::glm
                          PkgConfig::imgui ${CMAKE_DL_LIBS})
# The pixel loops are in the modules below. Optimising panels harder only slows the build.
target_compile_options(texelscope_viewer PRIVATE $<$<CONFIG:Release>:-O1>)
