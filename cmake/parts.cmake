# Chooses the parts of the library that need more than fmt, Highway and GL do, so that a project that
# takes in only the library needs no more. What is left out says so when it is called.

option(TEXELSCOPE_WITH_FILES "Put files, summaries and objects in the library" OFF)
if(TEXELSCOPE_BUILD_COMMAND OR TEXELSCOPE_BUILD_PYTHON)
  set(TEXELSCOPE_WITH_FILES ON)
endif()

# Unless it is set, it follows what is installed at each configuration. The tests need it.
if(NOT DEFINED TEXELSCOPE_WITH_CUDA)
  find_program(TEXELSCOPE_CLANG clang++ DOC "The Clang that compiles the CUDA kernels")
  pkg_check_modules(texelscope_cuda_headers QUIET ffnvcodec)
  if(TEXELSCOPE_BUILD_TESTS OR (TEXELSCOPE_CLANG AND texelscope_cuda_headers_FOUND))
    set(TEXELSCOPE_WITH_CUDA ON)
  else()
    message(STATUS "texelscope: no CUDA, which needs clang and libffmpeg-nvenc-dev")
  endif()
endif()

# A wheel's library serves the binding alone, so pip's build needs nothing of GL.
if(NOT SKBUILD)
  set(TEXELSCOPE_WITH_GL ON)
endif()

# Each is a folder of src/texelscope, whose namespace has a kind(). The host's comes first.
set(texelscope_devices cpu gl cuda)
if(NOT TEXELSCOPE_WITH_GL)
  list(REMOVE_ITEM texelscope_devices gl)
endif()
if(NOT TEXELSCOPE_WITH_CUDA)
  list(REMOVE_ITEM texelscope_devices cuda)
endif()

if(TEXELSCOPE_WITH_FILES)
  set(texelscope_file_parts io finders engine)
else()
  set(texelscope_file_parts "")
endif()
