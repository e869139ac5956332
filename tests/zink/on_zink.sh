#!/usr/bin/env bash
# Runs a program with OpenGL on Zink over lavapipe. Unlike llvmpipe, that queues its commands, so
# a missing fence shows. It passes for a card, so the cards' tuning runs at full size.
# usage: on_zink.sh TEXELSCOPE PROGRAM [ARGUMENT...]    MESA_PREFIX names another Mesa than /usr.
set -euo pipefail

drivers=("${MESA_PREFIX:-/usr}"/share/vulkan/icd.d/lvp_icd*.json)
export VK_ICD_FILENAMES=${drivers[0]} GALLIUM_DRIVER=zink LIBGL_ALWAYS_SOFTWARE=1
vendors=("${MESA_PREFIX:-/usr}"/share/glvnd/egl_vendor.d/*mesa.json)
export __EGL_VENDOR_LIBRARY_FILENAMES=${__EGL_VENDOR_LIBRARY_FILENAMES:-${vendors[0]}}

devices=$("$1" devices 2>&1)
if ! grep -E '^gl:[0-9]+ +zink' <<<"$devices"; then
    printf '%s\nZink does not start; install mesa-vulkan-drivers\n' "$devices" >&2
    exit 1
fi
# The workaround for its fences goes by the first word.
force_gl_renderer="zink as a card" exec "${@:2}"
