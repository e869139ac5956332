"""Reads what make_inputs.sh wrote, in its folder, and writes a video."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import texelscope as ts

SQUARE = np.zeros((64, 64, 3), np.uint8)
SQUARE[32:48, 16:32] = 255


def use_every_library() -> None:
    squares = sorted(Path("squares").iterdir())
    assert len(squares) == 11
    for path in squares:
        assert_array_equal(ts.Stack(path)[0][..., :3], SQUARE, str(path))
    assert_array_equal(ts.summary("square.tar.zst").sum, [256 * 255] * 3)
    assert_array_equal(ts.read("square.exr"), SQUARE[..., 0] / 255)

    planes = np.arange(3 * 42 * 36).reshape(3, 42, 36) % 251
    planes[:, :16, :8] = 7
    assert_array_equal(ts.Stack("blosc.zarr")[2], planes[2])

    warnings.filterwarnings("ignore", ".*no times of their own", ts.Notice)
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "a.mkv")
        ts.write(video, np.stack([SQUARE, 255 - SQUARE]))
        assert_array_equal(ts.Stack(video)[1], 255 - SQUARE)
        # The error crosses from a module to the engine, and on to Python.
        video.write_bytes(video.read_bytes()[:100])
        try:
            ts.read(video)
        except ts.FileError:
            return
    raise AssertionError("a cut video was read")


if __name__ == "__main__":
    use_every_library()
