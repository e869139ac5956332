if(NOT TEXELSCOPE_BUILD_PYTHON)
  return()
endif()

texelscope_suite(python WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider
  NEEDS texelscope_python texelscope_command cuda_on_host)
set_tests_properties(python PROPERTIES COST 50 TIMEOUT 600 ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TEXELSCOPE_TEST_BUILD=${PROJECT_BINARY_DIR}")
