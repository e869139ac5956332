if(NOT TEXELSCOPE_BUILD_PYTHON)
  return()
endif()

add_test(NAME python WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
         COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider)
set_tests_properties(python PROPERTIES COST 50 TIMEOUT 600 ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TEXELSCOPE_TEST_BUILD=${PROJECT_BINARY_DIR}")
