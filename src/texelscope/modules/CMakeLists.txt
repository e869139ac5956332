add_subdirectory(archive)
add_subdirectory(exr)
add_subdirectory(video)
