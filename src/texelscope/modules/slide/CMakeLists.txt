texelscope_use(libtiff openslide)
texelscope_loadable(slide PkgConfig::libtiff PkgConfig::openslide)
