texelscope_use(giflib libjpeg libpng libtiff libwebp)
find_package(ZLIB REQUIRED)
pkg_check_modules(libwebpmux REQUIRED IMPORTED_TARGET libwebpmux)
texelscope_tests(image_io texelscope_io GIF::GIF PkgConfig::libjpeg PkgConfig::libpng
                 PkgConfig::libtiff PkgConfig::libwebp PkgConfig::libwebpmux ZLIB::ZLIB)
# Nearly all of each file's build time would go on GoogleTest's headers.
set_target_properties(image_io_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
