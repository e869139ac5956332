# These tests load GL for themselves, as a caller would, beside the library's own loader.
texelscope_tests(library texelscope::texelscope texelscope_gl texelscope_opencv)
