texelscope_use(giflib libdeflate libjpeg libtiff libwebp pugixml stb)
set(image_libraries GIF::GIF PkgConfig::libdeflate PkgConfig::libjpeg PkgConfig::libtiff
    PkgConfig::libwebp pugixml::pugixml PkgConfig::stb)
