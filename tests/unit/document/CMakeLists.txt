if(NOT TARGET texelscope_document)
  return()
endif()

texelscope_tests(document texelscope_document)
