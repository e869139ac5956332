#!/usr/bin/env bash
# Fills a new folder with one picture, as libvips, FFmpeg and tar write it for each library that the
# packages carry. It is 64×64 and black, with a white square of 16×16.
set -euo pipefail
files=$(realpath "$(dirname "$0")/../unit/image_io/files")
mkdir -p "$1/squares"
cd "$1"
cp -r "$files/sharded.zarr" blosc.zarr
cp -r "$files/transposed.zarr" gzip.zarr

vips black square.v 64 64 --bands 3
vips draw_rect square.v 255 16 32 16 16 --fill
vips copy square.v squares/slide.tif[tile]
# OpenSlide reads any tiled TIFF that is named as one of its slides.
mv squares/slide.{tif,scn}
for name in a.png a.gif a.bmp 'a.jpg[Q=100]' 'a.webp[lossless]' 'zstd.tif[compression=zstd]' \
    'jp2k.tif[tile,compression=jp2k,lossless]'; do
    vips copy square.v "squares/$name"
done
rm square.v

convert() { ffmpeg -nostdin -v error -i squares/a.png "$@"; }
convert -c:v libx264rgb -qp 0 squares/h264.mp4
convert -c:v libvpx-vp9 -lossless 1 -pix_fmt gbrp squares/vp9.webm
convert -c:v ffv1 squares/ffv1.mkv
convert -vf extractplanes=g -pix_fmt grayf32le square.exr
tar -C squares --zstd -cf square.tar.zst a.png
