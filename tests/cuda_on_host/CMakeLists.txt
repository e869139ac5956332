# A stand-in for NVIDIA's driver, which runs the kernels' source on the host. It is for tests alone:
# it is never installed, and its times mean nothing.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(cuda_on_host SHARED ${sources})
target_include_directories(cuda_on_host PRIVATE
  $<TARGET_PROPERTY:texelscope_cuda,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(cuda_on_host PRIVATE -O2 -fno-strict-aliasing)
texelscope_strict(cuda_on_host)
set_target_properties(cuda_on_host PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/cuda_on_host)

texelscope_suite(cuda_ptx COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_ptx.sh
  ${PROJECT_BINARY_DIR}/src/texelscope/cuda/ptx/kernels.ptx NEEDS texelscope_kernels)
