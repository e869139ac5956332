texelscope_use(libdeflate)
set(image_libraries PkgConfig::libdeflate)
