"""pycocotools' side of coco_rows.py. side.hpp describes the conversation."""

import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask  # type: ignore

Annotation = tuple[int, int, list[list[float]]]


def parse(line: str) -> Annotation:
    width, height, *rest = (float(word) for word in line.split())
    polygons = []
    while rest:
        end = 1 + 2 * int(rest[0])
        polygons.append(rest[1:end])
        rest = rest[end:]
    return int(width), int(height), polygons


def mask_of(annotation: Annotation) -> NDArray[np.uint8]:
    """The calls of COCO.annToMask."""
    width, height, polygons = annotation
    runs = coco_mask.merge(coco_mask.frPyObjects(polygons, height, width))
    mask: NDArray[np.uint8] = coco_mask.decode(runs)
    return mask


def main() -> None:
    lines = Path(sys.argv[1]).read_text().splitlines()
    annotations = [parse(line) for line in lines]
    print("pycocotools\nmasks", flush=True)
    for request in sys.stdin:
        if request.startswith("time"):
            start = time.perf_counter()
            for annotation in annotations:
                mask_of(annotation)
            print(time.perf_counter() - start, flush=True)
            continue
        for annotation in annotations:
            y, x = np.nonzero(mask_of(annotation))
            print(len(x), x.sum(), y.sum(), end=" ")
        print(flush=True)


if __name__ == "__main__":
    main()
