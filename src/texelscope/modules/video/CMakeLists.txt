texelscope_use(ffmpeg libdeflate)
texelscope_loadable(video PkgConfig::ffmpeg PkgConfig::libdeflate)
