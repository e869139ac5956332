"""Both sides of python_rows.py. side.hpp describes the conversation.

A case imports what it needs, since pycocotools has a Python of its own.
"""

import atexit
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Work = Callable[[], Any]
TRIANGLE = np.array([(10, 10), (40, 14), (20, 38)], np.int32)
COCO_IMAGES = 50
threads, folder = int(sys.argv[2]), Path(sys.argv[3])


def package() -> Any:
    import texelscope

    texelscope.set_threads(threads)
    return texelscope


def frames_sum(side: str) -> Work:
    frames = np.random.default_rng(1).integers(0, 256, (50_000, 64, 64), "u1")
    if side == "numpy":
        return lambda: frames.sum(axis=(1, 2))
    ts = package()
    return lambda: ts.sum(frames, axes="NHW")


def regions_figures(side: str) -> Work:
    """Each side prepares its regions once, as it would for many frames."""
    import cv2
    from scipy import ndimage

    image = np.random.default_rng(2).integers(0, 4096, (512, 512), "u2")
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    disc = 10 * np.stack([np.cos(turn), np.sin(turn)], 1)
    discs = [
        (disc + (16 + 32 * (n % 15), 16 + 32 * (n // 15))).astype(np.int32)
        for n in range(200)
    ]
    labels = np.zeros(image.shape, np.int32)
    crops = []
    for label, ring in enumerate(discs, 1):
        cv2.fillPoly(labels, [ring], label)
        x, y, width, height = cv2.boundingRect(ring)
        box = slice(y, y + height), slice(x, x + width)
        crops.append((box, (labels[box] == label).astype(np.uint8)))
    if side == "scipy":
        index = np.arange(1, 201)
        figures = ndimage.mean, ndimage.standard_deviation, ndimage.maximum
        return lambda: [figure(image, labels, index) for figure in figures]

    def with_opencv(box: tuple[slice, slice], mask: Any) -> list[float]:
        mean, deviation = cv2.meanStdDev(image[box], mask=mask)
        most = cv2.minMaxLoc(image[box], mask)[1]
        return [mean.item(), deviation.item(), most]

    if side == "cv2":
        return lambda: list(zip(*(with_opencv(*crop) for crop in crops)))
    ts = package()
    regions = ts.Regions(discs)

    def work() -> Any:
        found = ts.measure(image, regions)
        return [found["mean"], found["stddev"], found["max"]]

    return work


def coco_outlines() -> list[list[NDArray[np.float64]]]:
    """Seven outlines of 30 vertices an image, much as in COCO itself."""
    dice = np.random.default_rng(3)
    turn = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    circle = np.stack([np.cos(turn), np.sin(turn)], 1)

    def outline() -> NDArray[np.float64]:
        radii = dice.uniform(10, 130) * dice.uniform(0.7, 1, (30, 1))
        ring = dice.uniform(0, (640, 480)) + radii * circle
        return np.asarray(ring.clip(0, (640, 480)).round(2))

    return [[outline() for _ in range(7)] for _ in range(COCO_IMAGES)]


def instances(side: str) -> Work:
    images = coco_outlines()
    if side == "pycocotools":
        from pycocotools import mask

        flat = [[ring.ravel().tolist() for ring in own] for own in images]

        def draw(index: int) -> Any:
            runs = mask.frPyObjects(flat[index], 480, 640)
            return mask.decode(runs).transpose(2, 0, 1)

    else:
        ts = package()

        def draw(index: int) -> Any:
            return ts.rasterize(images[index], (480, 640), "coco", "instances")

    def work() -> Any:
        for index in range(COCO_IMAGES):
            masks = draw(index)
        return masks

    return work


def triangle(side: str) -> Work:
    import cv2

    image = np.zeros((480, 640, 3), np.uint8)
    fill = cv2.fillPoly if side == "cv2" else package().fill_poly
    return lambda: fill(image, [TRIANGLE], (255, 128, 1))


def folder_summary(side: str) -> Work:
    """`side` is "ours", or a number of Dask workers."""
    runner = package()
    if side != "ours":
        import texelscope.dask as runner
        from distributed import Client

        client = Client(
            n_workers=int(side),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=str(folder / "dask"),
        )
        atexit.register(client.close)

    def work() -> Any:
        total = runner.summary(folder / "png")
        return [total.frames[0], total.sum[0]]

    return work


def on_card(side: str) -> Work:
    """As ours_cuda.cpp, on a PyTorch tensor if there is PyTorch."""
    ts = package()
    try:
        import torch

        image = torch.zeros((480, 640), dtype=torch.uint8, device="cuda")
    except ImportError:
        image = ts.rasterize([], (480, 640), device="cuda")
    if side == "fill":
        return lambda: ts.fill_poly(image, [TRIANGLE], 1)
    ts.fill_poly(image, [TRIANGLE], 1)
    return lambda: ts.sum(image)


CASES: dict[str, Callable[[str], Work]] = {
    "sum": frames_sum,
    "measure": regions_figures,
    "instances": instances,
    "triangle": triangle,
    "summary": folder_summary,
    "card": on_card,
}


def seconds_of(work: Work) -> tuple[float, Any]:
    """The median of the runs that fit 50 ms, and the last one's result."""
    times: list[float] = []
    end = time.perf_counter() + 0.05
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def answer_of(result: Any) -> list[float]:
    if hasattr(result, "__cuda_array_interface__"):
        return [
            float(package().sum(result).numpy())
            if result.shape
            else float(result.numpy())
        ]
    values = np.asarray(result, np.float64).ravel()
    if len(values) <= 600:
        return list(values)
    return [values.sum(), values @ (np.arange(len(values)) % 1009)]


def main() -> None:
    case, side = sys.argv[1].split(":")
    work = CASES[case](side)
    print("Python", sys.argv[1], sep="\n", flush=True)
    result = None
    for request in sys.stdin:
        if request.startswith("time"):
            seconds, result = seconds_of(work)
            print(seconds, flush=True)
        else:
            print(*answer_of(result), flush=True)


if __name__ == "__main__":
    main()
