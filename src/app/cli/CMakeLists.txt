# The texelscope executable.
