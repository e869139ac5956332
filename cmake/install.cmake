include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/texelscope)
install(TARGETS texelscope_library EXPORT texelscope FILE_SET HEADERS
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
# The library is shared and its headers need no other, so the exported target is the whole package.
install(EXPORT texelscope NAMESPACE texelscope:: FILE texelscopeConfig.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(texelscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/texelscopeConfigVersion.cmake DESTINATION ${package_folder})

if(NOT TEXELSCOPE_BUILD_COMMAND)
  return()
endif()

install(TARGETS texelscope_command)
install(FILES ${PROJECT_BINARY_DIR}/texelscope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/texelscope.bash RENAME texelscope
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY assets/shaders assets/zones DESTINATION ${CMAKE_INSTALL_DOCDIR}/assets)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md SECURITY.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})

# Drivers and fonts are found at run time, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libgl1-mesa-dri")
if(TEXELSCOPE_BUILD_VIEWER)
  install(FILES assets/texelscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES assets/texelscope.svg
          DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
         ", libgl1, fonts-inter, fonts-dejavu-core")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-droid-fallback")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The texelscope maintainers")
  set(CPACK_PACKAGE_DESCRIPTION
      "Filters, sums and masks images exactly, on the GPU or with SIMD, and shows where the\ntime goes. It has a viewer, a command and a C++ library.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
  file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
  include(CPack)
endif()
