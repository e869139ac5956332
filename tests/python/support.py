"""Scenes, and what NumPy makes of them."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEXELSCOPE_TEST_BUILD", SOURCE / "build"))
# scripts/prove-wheel sets it. Such a package has no GL, and it runs the
# system's OpenSlide on conda's libtiff.
BUILT_BY_PIP = "TEXELSCOPE_TEST_BUILT_BY_PIP" in os.environ
HEIGHT, WIDTH = 24, 30


def box(left: int, top: int, right: int, bottom: int) -> Array:
    """Under the default rule it has its last row and column too."""
    return np.array(
        [(left, top), (right, top), (right, bottom), (left, bottom)]
    )


# They overlap, and are off centre, so that a flip shows.
BOXES = [box(2, 3, 10, 8), box(8, 6, 27, 19)]
MASKS = np.zeros((2, HEIGHT, WIDTH), bool)
MASKS[0, 3:9, 2:11] = MASKS[1, 6:20, 8:28] = True


def noise(
    shape: tuple[int, ...], dtype: DTypeLike = "u1", seed: int = 0
) -> Array:
    top = 65536 if np.dtype(dtype) == np.uint16 else 256
    return np.random.default_rng(seed).integers(0, top, shape).astype(dtype)


def box_sums(frames: Array) -> Array:
    """From (N, H, W, C) to (N, regions, C)."""
    return np.stack([frames[:, mask].sum(1, np.float64) for mask in MASKS], 1)


def planar(frames: Array) -> Array:
    return frames.transpose(0, 3, 1, 2).copy().transpose(0, 2, 3, 1)


def cropped(frames: Array) -> Array:
    return np.pad(frames, [(1, 0), (2, 1), (3, 4), (0, 0)])[1:, 2:-1, 3:-4]


def flipped(axis: int) -> Callable[[Array], Array]:
    return lambda frames: np.flip(np.flip(frames, axis).copy(), axis)


def misaligned(frames: Array) -> Array:
    memory = bytearray(b"\0" + frames.tobytes())
    return np.frombuffer(memory, frames.dtype, offset=1).reshape(frames.shape)


# Each gives the same (N, H, W, C) values, laid out differently.
LAYOUTS: dict[str, Callable[[Array], Array]] = {
    "packed": np.copy,
    "cropped": cropped,
    "planar": planar,
    "bgr": flipped(3),
    "upside down": flipped(1),
    "planar bgr": lambda frames: planar(frames[..., ::-1])[..., ::-1],
    "mirrored": flipped(2),
    "last first": flipped(0),
    "fortran": np.asfortranarray,
    "every other": lambda frames: frames.repeat(2, 2)[:, :, ::2],
    "misaligned": misaligned,
}


class OnlyDlpack:
    """A tensor as PyTorch's is: it has no buffer."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack__(self, **request: Any) -> object:
        return self.array.__dlpack__(**request)

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()


def run_python(script: str, **environment: str) -> str:
    """What a new interpreter prints. It must exit cleanly."""
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
