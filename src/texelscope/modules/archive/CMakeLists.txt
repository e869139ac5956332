texelscope_use(libarchive zlib)
texelscope_loadable(archive PkgConfig::libarchive PkgConfig::zlib)
