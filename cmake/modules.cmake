# Finds a dependency through its file in third_party/.
macro(texelscope_use)
  foreach(dependency ${ARGN})
    include(${PROJECT_SOURCE_DIR}/third_party/${dependency}.cmake)
  endforeach()
endmacro()

function(texelscope_strict target)
  # A fused multiply-add would make results depend on the processor.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow
                         -ffp-contract=off $<$<BOOL:${TEXELSCOPE_WERROR}>:-Werror>)
  if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC takes each file of a batch for a header.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees an overlap in `"text" + string`, wherever it happens to inline it.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# Makes this folder's files visible as "PREFIX/file.hpp", to the targets that link to it and to no
# others, so that a dependency that points the wrong way fails to build.
function(texelscope_expose target prefix)
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET prefix PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${prefix} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# The static library texelscope_NAME, from every .cpp file in and under this folder.
function(texelscope_module name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(texelscope_${name} STATIC ${sources})
  texelscope_expose(texelscope_${name} ${name})
  texelscope_strict(texelscope_${name})
  target_link_libraries(texelscope_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# A module that io::loadModule loads on first use, from every .cpp file in this folder. It sees the
# headers of io and core but links neither, so it reaches them only through what it is handed.
# It lies in modules/ beside the programs of a build, and in LIBDIR/texelscope once installed.
function(texelscope_loadable name)
  set(target texelscope_${name}_module)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${target} MODULE ${sources})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name}-${PROJECT_VERSION}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
  texelscope_strict(${target})
  target_include_directories(${target} PRIVATE
    ${PROJECT_BINARY_DIR}/include/texelscope_io ${PROJECT_BINARY_DIR}/include/texelscope_core)
  target_link_libraries(${target} PRIVATE ${ARGN})
  add_dependencies(texelscope_io ${target})
  if(SKBUILD)
    install(TARGETS ${target} DESTINATION texelscope/modules)
  elseif(TEXELSCOPE_INSTALL)
    install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/texelscope)
  endif()
endfunction()
