# Shared, with only the installed classes exported, so that its GL loader and its other insides
# cannot clash with a caller's.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(gpu|cuda[a-z_]*)\\.cpp$")
add_library(texelscope_library SHARED ${sources})
add_library(texelscope::texelscope ALIAS texelscope_library)
texelscope_strict(texelscope_library)
file(GLOB headers CONFIGURE_DEPENDS include/texelscope/*.hpp)
target_sources(texelscope_library PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${headers})
target_compile_features(texelscope_library INTERFACE cxx_std_17)
target_link_libraries(texelscope_library PRIVATE texelscope_cpu texelscope_filters
                      texelscope_measures)

if(TEXELSCOPE_WITH_GL)
  target_sources(texelscope_library PRIVATE gpu.cpp)
  target_link_libraries(texelscope_library PRIVATE texelscope_gl)
endif()
if(TEXELSCOPE_WITH_CUDA)
  target_sources(texelscope_library PRIVATE cuda.cpp cuda_masks.cpp cuda_results.cpp cuda_vertices.cpp)
  target_link_libraries(texelscope_library PRIVATE texelscope_cuda)
else()
  target_sources(texelscope_library PRIVATE absent/no_cuda.cpp)
endif()
if(TEXELSCOPE_WITH_FILES)
  file(GLOB file_sources CONFIGURE_DEPENDS files/*.cpp)
  target_sources(texelscope_library PRIVATE ${file_sources})
  target_link_libraries(texelscope_library PRIVATE texelscope_engine)
else()
  target_sources(texelscope_library PRIVATE absent/no_files.cpp ../io/strings.cpp ../io/text.cpp)
  target_include_directories(texelscope_library PRIVATE ..)
endif()

target_link_options(texelscope_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(texelscope_library PROPERTIES
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  OUTPUT_NAME texelscope
  EXPORT_NAME texelscope
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# A wheel holds no links, and its copy is its own.
if(NOT SKBUILD)
  # Raise SOVERSION with any change to the size or layout of an installed type.
  set_target_properties(texelscope_library PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
endif()
