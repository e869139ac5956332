texelscope_tests(cuda texelscope_cuda ${CMAKE_DL_LIBS})
target_include_directories(cuda_tests PRIVATE ../../cuda_on_host)
add_dependencies(cuda_tests cuda_on_host)
