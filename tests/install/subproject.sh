#!/usr/bin/env bash
# Builds an example in a project that takes texelscope in with FetchContent, which ends in
# add_subdirectory. Only the library may be built, and it needs no format's library.
set -euo pipefail
source=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.25)
project(caller LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(texelscope SOURCE_DIR "$source")
FetchContent_MakeAvailable(texelscope)
add_executable(caller "$source/examples/sum_stream.cpp")
target_link_libraries(caller PRIVATE texelscope::texelscope)
add_executable(reader "$source/examples/summarize.cpp")
target_link_libraries(reader PRIVATE texelscope::texelscope)
END
set -x
# This hides the formats' libraries, CUDA's headers and Python's.
PKG_CONFIG_LIBDIR=$work PKG_CONFIG_PATH='' cmake -S "$work" -B "$work/build" -G Ninja \
    --no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_{Python,pybind11,GIF,pugixml}=ON >/dev/null
test -z "$(ninja -C "$work/build" -t targets all | grep -E 'texelscope_(viewer|command|io|cuda|python)|_tests')"
cmake --build "$work/build" --parallel "$(nproc)" | tail -n 20
"$work/build/caller" | grep "sum to $((512 * 512 * 199 * 200 / 2))\\."
{ "$work/build/reader" a.png 2>&1 || true; } | grep TEXELSCOPE_WITH_FILES=ON
