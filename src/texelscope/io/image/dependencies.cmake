texelscope_use(giflib libdeflate libjpeg libtiff libwebp openjpeg pugixml stb zstd)
set(image_libraries GIF::GIF PkgConfig::libdeflate PkgConfig::libjpeg PkgConfig::libtiff
    PkgConfig::libwebp PkgConfig::openjpeg pugixml::pugixml PkgConfig::stb
    PkgConfig::zstd)
