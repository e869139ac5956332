texelscope_use(fmt libzip yaml-cpp)
set(region_libraries fmt::fmt PkgConfig::LIBZIP PkgConfig::YAML_CPP)
