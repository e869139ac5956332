texelscope_use(ffmpeg)
texelscope_loadable(video PkgConfig::ffmpeg)
