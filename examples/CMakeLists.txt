# A project of its own, built against an installed texelscope:
#   cmake -S examples -B examples-build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build examples-build
cmake_minimum_required(VERSION 3.16)
project(texelscope_examples LANGUAGES CXX)

if(NOT TARGET texelscope::texelscope)
  find_package(texelscope REQUIRED)
endif()

foreach(example sum_stream summarize)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE texelscope::texelscope)
endforeach()

find_package(glfw3 QUIET)
if(glfw3_FOUND)
  add_executable(privacy_zones privacy_zones.cpp)
  target_link_libraries(privacy_zones PRIVATE texelscope::texelscope glfw)
endif()

# OpenCV's own CMake package needs every module installed, and this needs two.
find_path(OPENCV_INCLUDE opencv2/imgproc.hpp PATH_SUFFIXES opencv4 opencv5)
find_library(OPENCV_core opencv_core)
find_library(OPENCV_imgproc opencv_imgproc)
if(OPENCV_INCLUDE AND OPENCV_core AND OPENCV_imgproc)
  foreach(example cuda_fill opencv_mat)
    add_executable(${example} ${example}.cpp)
    target_include_directories(${example} SYSTEM PRIVATE ${OPENCV_INCLUDE})
    target_link_libraries(${example} PRIVATE texelscope::texelscope ${OPENCV_core} ${OPENCV_imgproc})
  endforeach()
endif()
