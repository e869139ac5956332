#!/usr/bin/env bash
# What running the kernels on the host cannot show of their PTX, which is in that folder.
set -euo pipefail
cd "$1"

# The pattern, what it would mean, and the files.
forbid() {
    if grep -m 3 -E "$1" "${@:3}"; then
        echo "$2" >&2
        exit 1
    fi
}

grep -qx '.version 6.3' kernels.ptx
grep -q 'mul\.rn\.f64' kernels.ptx
# The driver may fuse a multiply and an add that name no rounding.
forbid '\b(mul|add|sub)\.f(32|64)' "floats would round otherwise than on the CPU" ./*.ptx
forbid '\b(fma|mad)\.[a-z.]*f(32|64)' "edges would round otherwise" kernels.ptx masks.ptx
forbid '\.ftz\b|(div|rcp|sqrt)\.(approx|full)' "floats would not be exact" ./*.ptx
forbid '\.extern|\.func|^\.(visible \.)?(global|const|shared)' \
    "each kernel must stand alone: there is no library, and a call is slow" ./*.ptx
forbid '\.local' "a job or an array was copied to slow local memory" kernels.ptx masks.ptx
# The median's counts have a size of their own, and the rest is a word or two that nothing reads.
forbid '__local_depot[0-9]+\[([0-9]{3}|[1-3][0-9]{3}|[5-9][0-9]{3})\]' \
    "a job or an array was copied to slow local memory" ./*.ptx
