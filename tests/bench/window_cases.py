"""Both sides of window_rows.py. side.hpp describes the conversation.

The peer is the fastest of those that can do the work. Each side's answer is
the share of its samples that are further from ours than is allowed.
"""

import contextlib
import ctypes
import sys
import time
from typing import Any

import cv2
import numpy as np

from python_cases import package, seconds_of, threads
from sweep import peers, windows
from sweep.scene import Array

SHAPES = {"grey": (2048, 2048), "frame": (3160, 3840, 3)}


def picture(shape: str, kind: str) -> Array:
    """Smooth hills with noise, over most of the type's range."""
    dice = np.random.default_rng(1)
    size = SHAPES[shape]
    coarse = dice.random((48, 48, *size[2:]), np.float32)
    hills = cv2.resize(coarse, size[1::-1])
    image = 0.9 * hills + 0.1 * dice.random(size, np.float32)
    return np.asarray(image * np.iinfo(kind).max, kind)


def rivals(steps: list[str], image: Array) -> peers.Peers:
    white = np.iinfo(image.dtype).max
    last = windows.calls_for(steps[-1], white)
    if len(steps) > 1:
        def chain(a: Array) -> Any:
            grey = cv2.cvtColor(a, cv2.COLOR_RGB2GRAY)
            soft = cv2.GaussianBlur(grey, (13, 13), 2)
            return last[peers.OPENCV](cv2.threshold(soft, 127, 255, 0)[1])

        return {peers.OPENCV: chain}
    if steps[0].startswith("median") and white > 255:
        from scipy import ndimage
        from skimage.filters import rank

        side = windows.Step(steps[0], white).side
        last["SciPy"] = lambda a: ndimage.median_filter(a, side)
        last["scikit-image"] = lambda a: rank.median(a, np.ones((side, side)))
    return last


def fastest(calls: peers.Peers, image: Array) -> peers.Call:
    """By a part of the image, as some take minutes for all of it."""
    part = np.ascontiguousarray(image[:256, :256])
    times = {}
    for name, call in calls.items():
        with contextlib.suppress(*peers.FAILURES):
            call(part)
            start = time.perf_counter()
            call(part)
            times[name] = time.perf_counter() - start
    return calls[min(times, key=lambda name: times[name])]


def main() -> None:
    side, shape, kind, levels, *steps = sys.argv[1].split("+")
    image, ts = picture(shape, kind), package()
    cv2.setNumThreads(threads)
    ctypes.CDLL("libvips.so.42").vips_concurrency_set(threads)

    def ours(a: Array) -> Any:
        return ts.filter(a, steps)

    call = ours if side == "ours" else fastest(rivals(steps, image), image)
    print("Python", sys.argv[1], sep="\n", flush=True)
    result = None
    for request in sys.stdin:
        if request.startswith("time"):
            seconds, result = seconds_of(lambda: call(image))
            print(seconds, flush=True)
        else:
            # The peers' medians repeat the edge.
            error = cv2.absdiff(ours(image), np.asarray(result))
            wrong = np.mean(error[20:-20, 20:-20] > int(levels))
            # A blur that is a level off moves a threshold's outline.
            print(0 if len(steps) > 1 and wrong < 0.01 else wrong, flush=True)


if __name__ == "__main__":
    main()
