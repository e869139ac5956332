"""Prints scikit-image's seconds for the frame of workloads.hpp's nuclei,
and then how many objects it found, and their pixels."""

import sys
import time

import numpy as np
from skimage import measure  # type: ignore[import]

SIDE = 4096
LEVEL = 1000


def main() -> None:
    frame = np.fromfile(sys.argv[1], np.uint16).reshape(SIDE, SIDE)
    label, tabulate = measure.label, measure.regionprops_table
    start = time.perf_counter()
    table = tabulate(label(frame > LEVEL), frame, properties=(
        "area", "intensity_mean", "intensity_min", "intensity_max"))
    print(time.perf_counter() - start, len(table["area"]), table["area"].sum())


if __name__ == "__main__":
    main()
