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
    -I${PROJECT_BINARY_DIR}/include/texelscope_core -I${PROJECT_BINARY_DIR}/include/texelscope_cuda
    -I${CMAKE_CURRENT_BINARY_DIR})
# For scripts/lint.
list(JOIN kernel_flags "\n" flag_lines)
file(CONFIGURE OUTPUT kernel_flags.txt CONTENT "${flag_lines}\n")

# Every file of shaders/filter but these is a filter's.
set(shaders ${PROJECT_SOURCE_DIR}/shaders/filter)
file(GLOB filter_files CONFIGURE_DEPENDS ${shaders}/*.glsl)
list(TRANSFORM filter_files REPLACE ".*/(.*)[.]glsl" "\\1" OUTPUT_VARIABLE filters)
list(REMOVE_ITEM filters common main separable user)
set(translated ${CMAKE_CURRENT_BINARY_DIR}/translated)
list(TRANSFORM filters APPEND .cu OUTPUT_VARIABLE filter_units)
list(TRANSFORM filters APPEND .hpp OUTPUT_VARIABLE products)
list(APPEND products ${filter_units} common.hpp joining.hpp tables.hpp all.hpp point_names.hpp)
list(TRANSFORM products PREPEND ${translated}/)
list(TRANSFORM filter_units PREPEND ${translated}/)
add_custom_command(
  OUTPUT translated.stamp
  BYPRODUCTS ${products}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${shaders} "-DNAMES=${filters}" -DOUTPUT=${translated}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/translate_filters.cmake
  COMMAND ${CMAKE_COMMAND} -E touch translated.stamp
  DEPENDS ${filter_files} translate_filters.cmake
  VERBATIM)
add_custom_target(texelscope_translated_filters DEPENDS translated.stamp)

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/ptx)
set(all_ptx "")
set(own ${CMAKE_CURRENT_SOURCE_DIR}/kernels)
foreach(unit ${own}/points.cu ${own}/kernels.cu ${own}/masks.cu ${filter_units})
  get_filename_component(name ${unit} NAME_WE)
  set(ptx ${CMAKE_CURRENT_BINARY_DIR}/ptx/${name}.ptx)
  add_custom_command(
    OUTPUT ${ptx}
    COMMAND ${TEXELSCOPE_CLANG} ${kernel_flags} $<$<BOOL:${TEXELSCOPE_WERROR}>:-Werror>
            -MD -MT ${ptx} -MF ${name}.d -S ${unit} -o ${ptx}
    DEPENDS ${unit} ${CMAKE_CURRENT_BINARY_DIR}/kernel_flags.txt
    DEPFILE ${name}.d
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND all_ptx ${ptx})
endforeach()
add_custom_command(
  OUTPUT embedded_kernels.inc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${all_ptx}" -DOUTPUT=embedded_kernels.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_ptx.cmake
  DEPENDS ${all_ptx} embed_ptx.cmake
  VERBATIM)
add_custom_target(texelscope_kernels DEPENDS embedded_kernels.inc)
add_dependencies(texelscope_kernels texelscope_translated_filters)
add_dependencies(texelscope_cuda texelscope_kernels)
add_dependencies(texelscope_generated texelscope_kernels)
target_include_directories(texelscope_cuda PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
