#!/usr/bin/env bash
# NVIDIA's assembler accepts the PTX, which is in that folder, and no kernel that fills or measures
# runs out of registers on any common card.
set -euo pipefail
ptx=$1/kernels.ptx

if ! command -v ptxas >/dev/null; then
    echo "skipped: there is no ptxas, which comes with the CUDA toolkit"
    exit 77
fi

for unit in "$1"/*.ptx; do
    if [[ $unit != "$ptx" ]] && grep -q '\.entry' "$unit"; then
        ptxas -arch=sm_86 -O0 "$unit" -o /dev/null
    fi
done

known=$(ptxas --help)
for card in sm_75 sm_86 sm_89 sm_90 sm_120; do
    if [[ $known != *"'$card'"* ]]; then
        echo "$card: skipped, as this ptxas does not know it"
        continue
    fi
    report=$(ptxas -arch=$card --verbose "$ptx" -o /dev/null 2>&1) || { echo "$report" && exit 1; }
    grep -q ' 0 bytes spill stores' <<<"$report"
    if grep -B 1 ' [1-9][0-9]* bytes spill stores' <<<"$report"; then
        echo "$card: registers spill to slow local memory" >&2
        exit 1
    fi
    echo "$card: no spills"
done
