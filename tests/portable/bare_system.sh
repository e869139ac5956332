#!/usr/bin/env bash
# Runs in a minimal Debian 11, for scripts/prove-install. /proof holds this folder, the packages,
# the inputs and a Python with NumPy. DISPLAY is a server outside.
set -euxo pipefail
cd /proof/inputs

absent() {
    if ldconfig -p | grep -E "lib($1)" || [[ -e /usr/share/fonts ]]; then
        exit 1
    fi
}
images='png|jpeg|tiff|webp|gif|openjp|OpenEXR|IlmImf|openslide|avcodec|archive|blosc|fontconfig|freetype'
absent "$images|X11|GL|glib"

mkdir '/any where'
tar -C '/any where' -xf /proof/texelscope-*.tar.gz
ln -s /any\ where/*/bin/texelscope /usr/bin
square=",4096,$((256 * 255)),"
for file in squares/* square.tar.zst; do
    texelscope sum "$file" | grep "$square"
done
texelscope sum square.exr | grep ,4096,256,
texelscope sum blosc.zarr | cut -d, -f2- >/blosc.csv
texelscope sum gzip.zarr | cut -d, -f2- | diff - /blosc.csv
for kind in jpg mkv tif webp; do
    texelscope filter squares/a.png -f gray -o "/written.$kind"
    texelscope sum "/written.$kind" | grep "$square"
done
texelscope filter squares/ffv1.mkv -f gray -o /written.mp4
texelscope sum /written.mp4 | grep -E ',4096,6[456][0-9]{3},'

/proof/python/bin/python -m pip install --quiet --no-index --root-user-action=ignore /proof/texelscope-*.whl
# The system's C++ runtime, not that Python's newer one.
LD_PRELOAD=/usr/lib/x86_64-linux-gnu/libstdc++.so.6 /proof/python/bin/python /proof/formats.py

apt-get update -qq
apt-get install -y -qq --no-install-recommends libegl1 libgl1 libgl1-mesa-dri >/dev/null
absent "$images"
texelscope check --device gl
FC_DEBUG=1 texelscope view --sample --screenshot /window.png >/fonts.log
test -s /window.png
for font in Inter-Regular Inter-SemiBold DejaVuSansMono; do
    grep -m1 "file: \"/any where/.*/$font" /fonts.log
done

rm /any\ where/*/lib/texelscope/video-*.so
(! texelscope sum squares/ffv1.mkv 2>&1) | grep "install FFmpeg"
texelscope sum squares/a.png | grep "$square"
