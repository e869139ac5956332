texelscope_use(fmt libzip pugixml yaml-cpp)
set(region_libraries fmt::fmt PkgConfig::LIBZIP pugixml::pugixml PkgConfig::YAML_CPP)
