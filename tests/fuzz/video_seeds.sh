#!/usr/bin/env bash
# usage: tests/fuzz/video_seeds.sh FOLDER
# Makes a tiny video in each container, for video_fuzzer.cpp to start from.
set -euo pipefail
mkdir -p "$1"
cd "$1"

film() {
    ffmpeg -v error -nostdin -y -f lavfi -i testsrc=s=32x32:r=25:d=0.24 \
        -f lavfi -i sine=r=32000:d=0.1 -g 3 -pix_fmt yuv420p "${@:2}" "$1"
}

h264=(-c:v libx264 -bf 1 -bsf:v filter_units=remove_types=6)
hevc=(-c:v libx265 -x265-params log-level=none:info=0)

film a.mp4 "${h264[@]}" -movflags faststart
film fragments.mp4 "${hevc[@]}" -movflags frag_keyframe+empty_moov
film grey.mov -c:v qtrle -pix_fmt gray -c:a pcm_u8
film a.mkv -c:v ffv1 -level 3 -pix_fmt gray12le -c:a flac -write_crc32 0
film a.webm -c:v libvpx-vp9 -ar 48000
film a.avi -c:v mpeg4 -bf 1 -c:a adpcm_ms
film a.ts "${h264[@]}" -c:a aac
film a.m2ts "${hevc[@]}" -c:a ac3 -b:a 32k
film a.mpg -c:v mpeg2video -bf 1 -b:a 32k
film a.flv "${h264[@]}" -c:a aac
film a.wmv -b:a 32k
film a.ogv
film a.nut -c:v rawvideo -pix_fmt monow -c:a pcm_s16le
film a.mxf -an -frames:v 2
film a.ivf -an
film a.y4m -an -frames:v 2
film a.h264 "${h264[@]}" -pix_fmt gray
film a.hevc "${hevc[@]}"
film a.m2v -bf 1
film a.mjpeg -pix_fmt yuvj420p
cat a.ts a.ts >joined.ts
