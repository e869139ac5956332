"""Both sides of instance_rows.py, each on one thread.

side.hpp describes the conversation.
"""

import sys
import time
import zlib
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco  # type: ignore

import texelscope as ts

# The work that is timed, and what makes its result an answer.
Case = tuple[Callable[[], Any], Callable[[Any], Any]]
HEIGHT, WIDTH = 1080, 1920


def blobs(seed: int) -> NDArray[np.uint8]:
    """100 wavy outlines of COCO's sizes, one in five with a hole."""
    dice = np.random.default_rng(seed)
    # Written, so that no page is the system's one page of zeros.
    masks = np.full((100, HEIGHT, WIDTH), 0, np.uint8)
    turn = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    circle = np.stack([np.cos(turn), np.sin(turn)], 1)
    for index, mask in enumerate(masks):
        centre = dice.uniform(0, (WIDTH, HEIGHT))
        radius = 30 * 10 ** dice.random()
        waves = sum(
            dice.uniform(0, 0.3 / n) * np.sin(n * turn + dice.uniform(0, 7))
            for n in range(2, 7)
        )
        ring = circle * radius * (1 + np.reshape(waves, (-1, 1)))
        rings = [centre + ring, centre + ring / 4][: 1 + (index % 5 == 0)]
        cv2.fillPoly(mask, [each.astype(np.int32) for each in rings], (1,))
    return masks


def by_columns(masks: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.asfortranarray(masks.transpose(1, 2, 0))


def regions(side: str) -> Case:
    masks = blobs(1)
    if side == "ours":
        return lambda: ts.Regions.from_masks(masks), lambda found: found.areas
    words = masks.reshape(-1).view(np.uint64)
    return (
        lambda: np.bitwise_or.reduce(words),
        lambda _: [np.count_nonzero(mask) for mask in masks],
    )


def encoding(side: str) -> Case:
    masks = blobs(1)

    def ours() -> Any:
        found = ts.Regions.from_masks(masks)
        return found.areas, found.boxes, found.rle()

    def with_figures(rles: Any) -> Any:
        return coco.area(rles), coco.toBbox(rles), rles

    def answer(result: Any) -> list[float]:
        areas, boxes, rles = result
        checksums = [zlib.crc32(rle["counts"]) for rle in rles]
        return [*areas, *boxes.ravel(), *checksums]

    if side == "ours":
        return ours, answer
    if side == "whole":
        return lambda: with_figures(coco.encode(by_columns(masks))), answer
    ready = by_columns(masks)
    return lambda: coco.encode(ready), lambda rles: answer(with_figures(rles))


def outlines(side: str) -> Case:
    """Each side's outlines, under its own rule, must give the masks back."""
    masks = blobs(1)

    def areas(each: Any) -> Any:
        rule = "center" if side == "ours" else "opencv"
        return ts.Regions([ts.Region([r], rule=rule) for r in each]).areas

    if side == "ours":
        return lambda: ts.Regions.from_masks(masks).polygons(), areas
    how = cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
    return lambda: [cv2.findContours(m, *how)[0] for m in masks], areas


def iou(side: str) -> Case:
    if side == "ours":
        found, truth = (ts.Regions.from_masks(blobs(n)) for n in (1, 2))
        return lambda: ts.iou(found, truth), np.ravel
    first, second = (coco.encode(by_columns(blobs(n))) for n in (1, 2))
    return lambda: coco.iou(first, second, [0] * 100), np.ravel


def cells(side: str) -> Case:
    """Squares of 16 pixels, against the same moved by (3, 2)."""
    count = int(side)
    grid = np.arange(1, count + 1, dtype=np.int32).reshape(-1, 250)
    labels = np.pad(grid.repeat(16, 0).repeat(16, 1), (0, 3))
    truth = ts.Regions.from_labels(labels)
    found = ts.Regions.from_labels(np.roll(labels, (2, 3), (0, 1)))
    return (
        lambda: ts.match(found, truth),
        lambda matches: [matches.f1, matches.pairs["iou"].mean()],
    )


def main() -> None:
    ts.set_threads(1)
    cv2.setNumThreads(1)
    name, side = sys.argv[1].split(":")
    cases = regions, encoding, outlines, iou, cells
    work, answer = {case.__name__: case for case in cases}[name](side)
    print("Python", sys.argv[1], sep="\n", flush=True)
    for request in sys.stdin:
        if request.startswith("time"):
            times = []
            for _ in range(3):
                start = time.perf_counter()
                work()
                times.append(time.perf_counter() - start)
            print(sorted(times)[1], flush=True)
        else:
            print(*map(float, answer(work())), flush=True)


if __name__ == "__main__":
    main()
