set(region_libraries)
