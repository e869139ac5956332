cmake_minimum_required(VERSION 3.25)
project(texelscope VERSION 0.3.0 DESCRIPTION "An OpenGL image workbench" LANGUAGES C CXX)

option(TEXELSCOPE_BUILD_COMMAND "Build the texelscope command" ${PROJECT_IS_TOP_LEVEL})
option(TEXELSCOPE_BUILD_VIEWER "Build the viewer into it, which needs X11" ${PROJECT_IS_TOP_LEVEL})
option(TEXELSCOPE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(TEXELSCOPE_BUILD_TESTS "Build the tests, which need OpenCV" OFF)
option(TEXELSCOPE_BUILD_PYTHON "Build the Python package, which needs pybind11" OFF)
option(TEXELSCOPE_FUZZ "Build the fuzz targets, with Clang, ASan and UBSan" OFF)
option(TEXELSCOPE_WERROR "Treat the compiler's warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
# Most of the time goes on library headers, so files are compiled in batches.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()

include(GNUInstallDirs)
include(cmake/modules.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/parts.cmake)

if(TEXELSCOPE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# The generated sources alone, which is all that clang-tidy needs built.
add_custom_target(texelscope_generated)

foreach(module core device ${texelscope_devices} dialects filters measures ${texelscope_file_parts} api)
  add_subdirectory(src/texelscope/${module})
endforeach()

if(TEXELSCOPE_BUILD_PYTHON)
  add_subdirectory(src/python)
endif()

if(TEXELSCOPE_BUILD_COMMAND)
  if(TEXELSCOPE_BUILD_VIEWER)
    add_subdirectory(src/app/document)
    add_subdirectory(src/app/viewer)
  endif()
  add_subdirectory(src/app/cli)
endif()

if(TEXELSCOPE_INSTALL)
  include(cmake/install.cmake)
endif()

if(TEXELSCOPE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(TEXELSCOPE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
