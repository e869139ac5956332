# A stand-in for NVIDIA's driver, which runs the kernels' source or their PTX on the host. It is for
# tests alone: it is never installed, and its times mean nothing.
texelscope_use(fmt)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(cuda_on_host SHARED ${sources})
target_include_directories(cuda_on_host PRIVATE
  $<TARGET_PROPERTY:texelscope_cuda,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(cuda_on_host PRIVATE fmt::fmt)
target_compile_options(cuda_on_host PRIVATE -O2 -fno-strict-aliasing)
add_dependencies(cuda_on_host texelscope_translated_filters)
texelscope_strict(cuda_on_host)
set_target_properties(cuda_on_host PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/cuda_on_host)

foreach(check ptx spills)
  texelscope_suite(cuda_${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_${check}.sh
    ${PROJECT_BINARY_DIR}/src/texelscope/cuda/ptx NEEDS texelscope_kernels)
endforeach()
set_tests_properties(cuda_spills PROPERTIES SKIP_RETURN_CODE 77)

# The same tests again, on what the compiler made of the kernels.
function(texelscope_ptx_suite name filter)
  texelscope_suite(${name}_on_ptx
    COMMAND ${name}_tests --gtest_brief=1 --gtest_filter=${filter} NEEDS ${name}_tests)
  set_tests_properties(${name}_on_ptx PROPERTIES ENVIRONMENT CUDA_ON_HOST_RUN=ptx)
endfunction()
# A filter's large images would take minutes there, and take no other path.
texelscope_ptx_suite(conformance */cuda_on_host*-Every/Filter.*OnLargeImages*)
texelscope_ptx_suite(cuda CudaScene.*)
texelscope_ptx_suite(library *Cuda*)
set_tests_properties(conformance_on_ptx PROPERTIES COST 200)
