texelscope_use(openexr)
texelscope_loadable(exr PkgConfig::openexr)
