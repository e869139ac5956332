"""Both sides of moving_rows.py. side.hpp describes the conversation.

Each side's answer is 0, or else the share of its samples that are too far
from ours.
"""

import ctypes
import sys
from typing import Any

import cv2
import numpy as np

from python_cases import package, seconds_of, threads
from sweep import moves, peers
from sweep.scene import Array
from window_cases import picture


def rival(steps: list[str], image: Array) -> peers.Call:
    white = np.iinfo(image.dtype).max
    calls = [moves.calls_for(step, image.shape, white) for step in steps]
    return peers.in_turn([next(iter(each.values())) for each in calls])


def main() -> None:
    side, shape, axes, allowed, *steps = sys.argv[1].split("+")
    image, ts = picture("frame", "uint8"), package()
    if shape == "photo":
        image = cv2.resize(image, (640, 480), interpolation=cv2.INTER_NEAREST)
    cv2.setNumThreads(threads)
    ctypes.CDLL("libvips.so.42").vips_concurrency_set(threads)
    peer = rival(steps, image)

    def ours() -> Any:
        return ts.filter(image, steps, out_axes=axes)

    def theirs() -> Any:
        order = ["HWC".index(letter) for letter in axes]
        return np.ascontiguousarray(peer(image).transpose(order))

    print("Python", sys.argv[1], sep="\n", flush=True)
    result: Any = None
    for request in sys.stdin:
        if request.startswith("time"):
            seconds, result = seconds_of(ours if side == "ours" else theirs)
            print(seconds, flush=True)
        else:
            error = np.abs(np.subtract(ours(), result, dtype=np.float32))
            wrong = np.mean(error > float(allowed))
            # libvips repeats the edge, where we weigh only the frame.
            print(wrong if wrong > 0.005 else 0, flush=True)


if __name__ == "__main__":
    main()
