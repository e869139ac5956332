texelscope_use(pybind11 dlpack)

# It sees the installed headers, and no others.
file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
Python_add_library(texelscope_python MODULE WITH_SOABI ${sources})
texelscope_strict(texelscope_python)
target_link_libraries(texelscope_python PRIVATE texelscope::texelscope pybind11::headers)
target_include_directories(texelscope_python SYSTEM PRIVATE ${DLPACK_INCLUDE})
target_compile_definitions(texelscope_python PRIVATE TEXELSCOPE_VERSION="${PROJECT_VERSION}")
# pybind11's templates take far longer to optimise fully, and run no faster for it.
target_compile_options(texelscope_python PRIVATE $<$<CONFIG:Release>:-O2>)

# With a RUNPATH the interpreter's own search path would be passed over, and the system's libstdc++
# loaded, which is too old for a conda environment's PyTorch.
target_link_options(texelscope_python PRIVATE LINKER:--disable-new-dtags)

set(package ${PROJECT_BINARY_DIR}/python/texelscope)
set_target_properties(texelscope_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

if(SKBUILD)
  install(TARGETS texelscope_python texelscope_library LIBRARY DESTINATION texelscope)
  return()
endif()

# The build folder holds a package that can be imported, whose sources are links.
file(GLOB stale ${package}/*.py ${package}/*.pyi)
file(REMOVE ${stale} ${package}/py.typed)
file(MAKE_DIRECTORY ${package})
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/texelscope
     texelscope/*.py texelscope/*.pyi texelscope/py.typed)
foreach(name IN LISTS names)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/texelscope/${name} ${package}/${name} SYMBOLIC)
endforeach()
