#!/usr/bin/env bash
# Installs the build, moves it, and uses it as a stranger would: the command, and the examples
# built through find_package.
set -euo pipefail
source=$1 build=$2 with_viewer=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
set -x

cmake --install "$build" --prefix "$work/first" >/dev/null
prefix="$work/moved here"
mv "$work/first" "$prefix"

"$prefix/bin/texelscope" --version | grep '^texelscope [0-9]'
echo 'P2 2 1 255 3 4' >"$work/a.pgm"
tar -cf "$work/a.tar" -C "$work" a.pgm
ln -s "$prefix/bin/texelscope" "$work/linked"
"$work/linked" sum "$work/a.tar" | grep 'a.pgm,0,0,2,7,'
"$work/linked" filter "$work/a.pgm" -f invert -o "$work/a.mkv"
"$work/linked" sum "$work/a.mkv" | grep 'a.mkv,0,0,2,503,'
test -s "$prefix/share/man/man1/texelscope.1"
test -s "$prefix/share/bash-completion/completions/texelscope"
if [[ $with_viewer == ON ]]; then
    test -s "$prefix/share/applications/texelscope.desktop"
    test -s "$prefix/share/icons/hicolor/scalable/apps/texelscope.svg"
fi

# The headers include only each other and the standard library, and nothing private is exported.
test -z "$(grep -rh '^#include' "$prefix/include" | grep -vE '<(texelscope/[a-z]+\.hpp|[a-z_]+)>')"
exported=$(nm -DC --defined-only "$prefix"/lib*/libtexelscope.so)
grep -q 'texelscope::Device::fill' <<<"$exported"
test -z "$(grep -vE 'texelscope::| __odr_asan' <<<"$exported")"

cmake -S "$source/examples" -B "$work/examples" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build "$work/examples"
"$work/examples/opencv_mat" | grep 'The same pixels'
LD_LIBRARY_PATH=$build/tests/cuda_on_host "$work/examples/cuda_fill" | grep 'The same pixels'
test -z "$(find "$prefix" -name 'libcuda*')"
"$work/examples/sum_stream" | grep "sum to $((512 * 512 * 199 * 200 / 2))\\."
# The library finds its modules too.
echo 'P2 2 1 255 0 255' >"$work/b.pgm"
ffmpeg -v error -i "$work/b.pgm" -pix_fmt grayf32le "$work/b.exr"
"$work/examples/summarize" "$work/a.tar" | grep 'mean of 3.5'
"$work/examples/summarize" "$work/a.mkv" | grep 'mean of 251.5'
"$work/examples/summarize" "$work/b.exr" | grep 'mean of 0.5'

if [[ $with_viewer == ON ]]; then
    stages=$(xvfb-run -a "$work/examples/privacy_zones" 20)
    grep "Zone 1 has $((300 * 200)) pixels, and its brightest blue is 0" <<<"$stages"
    grep ' x fill$' <<<"$stages"
    test -z "$(grep -E 'upload|download' <<<"$stages")"
fi
