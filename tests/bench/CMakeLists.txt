# The programs that scripts/bench sets against each other. No other build makes them.
set(TEXELSCOPE_OPENCV5 "" CACHE PATH "A conda environment with OpenCV 5, for scripts/bench")

add_library(bench_common STATIC EXCLUDE_FROM_ALL workloads.cpp side.cpp)
target_compile_options(bench_common PRIVATE -ffp-contract=off)

function(texelscope_bench_side name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE bench_common)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endfunction()

texelscope_bench_side(bench_ours ours_cpu.cpp ours_gl.cpp ours_objects.cpp)
target_link_libraries(bench_ours PRIVATE texelscope_engine)

texelscope_bench_side(bench_coco ours_coco.cpp)
target_link_libraries(bench_coco PRIVATE texelscope_cpu)

texelscope_bench_side(bench_cuda ours_cuda.cpp)
target_link_libraries(bench_cuda PRIVATE texelscope::texelscope)

add_library(bench_sweep MODULE EXCLUDE_FROM_ALL sweep/library.cpp)
target_link_libraries(bench_sweep PRIVATE texelscope::texelscope)
set_target_properties(bench_sweep PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

texelscope_bench_side(bench_save_label save_label.cpp)
target_link_libraries(bench_save_label PRIVATE texelscope_io)

texelscope_bench_side(bench_opencv opencv.cpp opencv_objects.cpp)
target_link_libraries(bench_opencv PRIVATE texelscope_opencv)
# The codecs are a large package that the tests do without. scripts/bench installs it.
find_library(OPENCV_imgcodecs opencv_imgcodecs)
if(OPENCV_imgcodecs)
  target_sources(bench_opencv PRIVATE opencv_files.cpp)
  target_link_libraries(bench_opencv PRIVATE ${OPENCV_imgcodecs})
endif()

if(TEXELSCOPE_OPENCV5)
  texelscope_bench_side(bench_opencv5 opencv.cpp opencv_files.cpp opencv_objects.cpp)
  target_include_directories(bench_opencv5 SYSTEM PRIVATE ${TEXELSCOPE_OPENCV5}/include/opencv5)
  foreach(module core imgproc imgcodecs)
    target_link_libraries(bench_opencv5 PRIVATE ${TEXELSCOPE_OPENCV5}/lib/libopencv_${module}.so)
  endforeach()
  # They need the environment's own, newer C++ library, which is found at run time.
  target_link_options(bench_opencv5 PRIVATE LINKER:--allow-shlib-undefined)
endif()
