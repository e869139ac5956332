#!/usr/bin/env bash
# Builds an example in a project that takes texelscope in with FetchContent, which ends in
# add_subdirectory. Only the library may be built.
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
END
set -x
cmake -S "$work" -B "$work/build" -G Ninja >/dev/null
test -z "$(ninja -C "$work/build" -t targets all | grep -E 'texelscope_(viewer|command|io)|_tests')"
cmake --build "$work/build" --parallel "$(nproc)" | tail -n 20
"$work/build/caller" | grep "sum to $((512 * 512 * 199 * 200 / 2))\\."
