#!/usr/bin/env bash
# What running the kernels on the host cannot show of their PTX.
set -euo pipefail
ptx=$1

forbid() {
    if grep -m 3 -E "$1" "$ptx"; then
        echo "$ptx: $2" >&2
        exit 1
    fi
}

grep -qx '.version 6.3' "$ptx"
grep -q 'mul\.rn\.f64' "$ptx"
# The driver may fuse a multiply and an add that name no rounding.
forbid '\b(fma|mad)\.[a-z.]*f(32|64)|\b(mul|add|sub)\.f(32|64)' "the coco rule would round otherwise"
forbid '\.(ftz|approx)\b' "floats would not be exact"
forbid '\.extern|\.func' "nothing may be called: there is no library, and a call is slow"
forbid '\.local' "a job or an array was copied to slow local memory"
