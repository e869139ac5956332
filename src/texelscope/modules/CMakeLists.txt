add_subdirectory(archive)
add_subdirectory(video)
