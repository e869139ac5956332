texelscope_use(fmt rapidjson libzip yaml-cpp)
set(region_libraries fmt::fmt PkgConfig::RAPIDJSON PkgConfig::LIBZIP PkgConfig::YAML_CPP)
