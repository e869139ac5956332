include(image/dependencies.cmake)
include(regions/dependencies.cmake)
texelscope_use(rapidjson)
texelscope_module(io PUBLIC texelscope_core PkgConfig::RAPIDJSON
                  PRIVATE ${image_libraries} ${region_libraries})

target_link_libraries(texelscope_io PRIVATE ${CMAKE_DL_LIBS})
file(RELATIVE_PATH installed_modules
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/texelscope)
set_source_files_properties(module.cpp PROPERTIES COMPILE_DEFINITIONS
  "TEXELSCOPE_VERSION=\"${PROJECT_VERSION}\";TEXELSCOPE_INSTALLED_MODULES=\"${installed_modules}\"")
add_subdirectory(../modules modules)
