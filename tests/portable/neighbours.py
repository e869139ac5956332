"""Imports the packages named, in that order, and has each work in turn.

They bring their own FFmpeg, image libraries and pybind11. Run it in the
folder that make_inputs.sh wrote.
"""

import importlib
import sys

import numpy as np
from numpy.testing import assert_array_equal

SQUARE = np.zeros((64, 64, 3), np.uint8)
SQUARE[32:48, 16:32] = 255


def use(name: str) -> None:
    package = importlib.import_module(name)
    if name == "texelscope":
        importlib.import_module("formats").use_every_library()
    elif name == "cv2":
        for file in ("a.png", "a.jpg", "a.webp", "zstd.tif"):
            assert_array_equal(package.imread(f"squares/{file}"), SQUARE)
        _, frame = package.VideoCapture("squares/ffv1.mkv").read()
        assert_array_equal(frame, SQUARE)
    elif name == "av":
        with package.open("squares/h264.mp4") as video:
            frame = next(video.decode(video=0))
            assert_array_equal(frame.to_ndarray(format="rgb24"), SQUARE)
    else:
        tensor = package.tensor(SQUARE[..., 0] / 255)
        assert (tensor @ tensor.T).sum() == 16**3
        # It formats numbers with C++ streams, which two runtimes would break.
        assert "C++ Version: 20" in package.__config__.show()


for each in sys.argv[1:] * 2:
    use(each)
shared = sys.modules["torch"].tensor(SQUARE)
assert_array_equal(sys.modules["texelscope"].sum(shared), [256 * 255] * 3)
with open("/proc/self/maps") as maps:
    assert len({line.split()[-1] for line in maps if "libstdc++" in line}) == 1
