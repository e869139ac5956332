set(image_libraries)
