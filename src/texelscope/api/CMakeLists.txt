# Shared, with only the installed classes exported, so that its GL loader and its other insides
# cannot clash with a caller's.
add_library(texelscope_library SHARED calls.cpp convert.cpp cpu.cpp cuda.cpp cuda_convert.cpp
            figures.cpp gpu.cpp image.cpp)
add_library(texelscope::texelscope ALIAS texelscope_library)
texelscope_strict(texelscope_library)
target_sources(texelscope_library PUBLIC FILE_SET HEADERS BASE_DIRS include FILES
  include/texelscope/cpu.hpp include/texelscope/cuda.hpp include/texelscope/gpu.hpp
  include/texelscope/texelscope.hpp include/texelscope/types.hpp)
target_compile_features(texelscope_library INTERFACE cxx_std_17)
target_link_libraries(texelscope_library PRIVATE texelscope_cpu texelscope_cuda texelscope_filters
                      texelscope_gl texelscope_measures)
target_link_options(texelscope_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(texelscope_library PROPERTIES
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  OUTPUT_NAME texelscope
  EXPORT_NAME texelscope
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  VERSION ${PROJECT_VERSION}
  # Raise it with any change to the size or layout of an installed type.
  SOVERSION 0)
