texelscope_use(blosc)
texelscope_loadable(blosc PkgConfig::blosc)
