# These tests load GL for themselves, as a caller would, beside the library's own loader.
texelscope_tests(library texelscope::texelscope texelscope_cuda texelscope_gl texelscope_opencv)
add_dependencies(library_tests cuda_on_host texelscope_command)
texelscope_suite(library_compatibility_profile
  COMMAND library_tests --gtest_brief=1 --gtest_filter=Caller.*:Library/* NEEDS library_tests)
set_tests_properties(library_compatibility_profile PROPERTIES
                     ENVIRONMENT TEXELSCOPE_TEST_COMPATIBILITY_PROFILE=1)
