texelscope_use(ffnvcodec)
texelscope_module(cuda PUBLIC texelscope_device PkgConfig::ffnvcodec PRIVATE ${CMAKE_DL_LIBS})

find_program(TEXELSCOPE_CLANG clang++ REQUIRED DOC "The Clang that compiles the CUDA kernels")

# PTX 6.3 for compute capability 6.1, which the driver compiles for whatever card it has. The
# path keeps Clang from finding a toolkit, whose version would change the output.
set(kernel_flags
    -x cuda --cuda-device-only --cuda-gpu-arch=sm_61 --cuda-path=${CMAKE_CURRENT_BINARY_DIR}
    -nocudainc -nocudalib -Xclang -target-feature -Xclang +ptx63
    -std=c++20 -O3 -ffp-contract=off -fno-strict-aliasing -fno-math-errno
    -Wall -Wextra -Wconversion -Wshadow
    -I${PROJECT_BINARY_DIR}/include/texelscope_core -I${PROJECT_BINARY_DIR}/include/texelscope_cuda)
# For scripts/lint.
list(JOIN kernel_flags "\n" flag_lines)
file(CONFIGURE OUTPUT kernel_flags.txt CONTENT "${flag_lines}\n")

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*)
list(APPEND kernel_sources ../core/arithmetic.hpp ../core/edge_marks.hpp ../core/fill_rule.hpp)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/ptx)
add_custom_command(
  OUTPUT embedded_kernels.inc ptx/kernels.ptx
  COMMAND ${TEXELSCOPE_CLANG} ${kernel_flags} $<$<BOOL:${TEXELSCOPE_WERROR}>:-Werror>
          -S ${CMAKE_CURRENT_SOURCE_DIR}/kernels/kernels.cu -o ptx/kernels.ptx
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/ptx -DOUTPUT=embedded_kernels.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_shaders.cmake
  DEPENDS ${kernel_sources} ${CMAKE_CURRENT_BINARY_DIR}/kernel_flags.txt
          ${PROJECT_SOURCE_DIR}/cmake/embed_shaders.cmake
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(texelscope_kernels DEPENDS embedded_kernels.inc)
add_dependencies(texelscope_cuda texelscope_kernels)
add_dependencies(texelscope_generated texelscope_kernels)
target_include_directories(texelscope_cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
