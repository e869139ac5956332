"""Prints scikit-image's seconds for one case, and then its answer.
The arguments are the case, and the folder of workloads.hpp's frames."""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage  # type: ignore[import]
from skimage import feature, measure, segmentation  # type: ignore[import]

SIDE = 4096
LEVEL = 1000


def count_and_pixels(labels: Any, frame: Any) -> list[float]:
    table = measure.regionprops_table(labels, frame, properties=(
        "area", "intensity_mean", "intensity_min", "intensity_max"))
    return [len(table["area"]), table["area"].sum()]


def objects(frame: Any) -> list[float]:
    return count_and_pixels(measure.label(frame > LEVEL), frame)


def split(frame: Any) -> list[float]:
    """As its manual does it, which is faster than by h_maxima."""
    mask = frame > LEVEL
    distances = ndimage.distance_transform_edt(mask)
    peaks = feature.peak_local_max(distances, min_distance=8)
    markers = np.zeros(mask.shape, np.int32)
    markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    labels = segmentation.watershed(-distances, markers, 2, mask=mask)
    return count_and_pixels(labels, frame)


def grow(labels: Any) -> list[float]:
    grown = segmentation.expand_labels(labels, 5)
    return [grown.max(), np.count_nonzero(grown)]


def shapes(labels: Any) -> list[float]:
    names = ("perimeter", "solidity", "feret_diameter_max")
    table = measure.regionprops_table(labels, properties=names)
    return [table[name].sum() for name in names]


CASES = {
    "objects": (objects, "nuclei.raw"),
    "split": (split, "discs.raw"),
    "grow": (grow, "labels.raw"),
    "shapes": (shapes, "labels.raw"),
}


def main() -> None:
    work, name = CASES[sys.argv[1]]
    frame = np.fromfile(Path(sys.argv[2], name), np.uint16)
    start = time.perf_counter()
    answer = work(frame.reshape(SIDE, SIDE))
    print(time.perf_counter() - start, *answer)


if __name__ == "__main__":
    main()
