add_subdirectory(archive)
