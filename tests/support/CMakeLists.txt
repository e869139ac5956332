file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(texelscope_support STATIC ${sources})
texelscope_expose(texelscope_support support)
target_compile_options(texelscope_support PRIVATE -O1 -ffp-contract=off)
target_link_libraries(texelscope_support PUBLIC texelscope_core GTest::gmock)
set_source_files_properties(files.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
