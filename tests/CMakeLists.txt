texelscope_use(googletest opencv)

# A suite, as add_test declares one, and the target suite_NAME, which builds what it NEEDS.
function(texelscope_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" NEEDS)
  add_test(NAME ${name} ${ARG_UNPARSED_ARGUMENTS})
  add_custom_target(suite_${name})
  if(ARG_NEEDS)
    add_dependencies(suite_${name} ${ARG_NEEDS})
  endif()
endfunction()

# The test program NAME_tests, from every .cpp file in this folder.
function(texelscope_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE texelscope_support GTest::gmock_main ${ARGN})
  # Assertions take long to optimise, and gain nothing from it.
  target_compile_options(${name}_tests PRIVATE -O0)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  texelscope_suite(${name} COMMAND ${name}_tests --gtest_brief=1 NEEDS ${name}_tests)
endfunction()

# A program finds the modules beside itself.
file(CREATE_LINK ../modules ${CMAKE_CURRENT_BINARY_DIR}/modules SYMBOLIC)

add_subdirectory(support)
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt
     unit/*/CMakeLists.txt)
list(REMOVE_ITEM suites support/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
