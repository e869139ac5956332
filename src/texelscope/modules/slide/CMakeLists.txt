texelscope_use(openslide)
texelscope_loadable(slide PkgConfig::openslide)
