"""The filters that read a window, as OpenCV and libvips do them."""

import math
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from . import peers
from .peers import Call, Peers
from .scene import Array

SHAPES = {
    "erode": cv2.MORPH_ERODE,
    "dilate": cv2.MORPH_DILATE,
    "open": cv2.MORPH_OPEN,
    "close": cv2.MORPH_CLOSE,
    "tophat": cv2.MORPH_TOPHAT,
}


def convolving(side: int) -> str:
    """A kernel that is not separable, and sums to 1."""
    weights = np.random.default_rng(side).random(side * side)
    return "convolve:kernel=" + "/".join(map(str, weights / weights.sum()))


def disk(radius: int) -> Array:
    y, x = np.ogrid[-radius:radius + 1, -radius:radius + 1]
    return np.asarray(x * x + y * y <= radius * radius, np.uint8)


def each_channel(call: Call) -> Call:
    return lambda a: (
        call(a) if a.ndim == 2 else cv2.merge([call(c) for c in cv2.split(a)])
    )


class Step:
    """A step's text, and what each peer does for it."""

    def __init__(self, text: str, white: int) -> None:
        self.name, _, settings = text.partition(":")
        self.keys = dict(k.split("=") for k in settings.split(",") if k)
        self.white = white
        self.radius = int(self.keys.get("radius", 1))
        self.side = 2 * self.radius + 1
        self.sigma = float(self.keys.get("sigma", 1))
        weights = np.array(self.keys.get("kernel", "1").split("/"), "f4")
        self.kernel = weights.reshape(math.isqrt(weights.size), -1)

    def with_opencv(self) -> Call:
        if self.name in SHAPES:
            element = disk(self.radius) | ("square" in self.keys.values())
            return lambda a: cv2.morphologyEx(a, SHAPES[self.name], element)
        clahe = cv2.createCLAHE(2, (8, 8))
        calls: dict[str, Call] = {
            "box": lambda a: cv2.blur(a, (self.side, self.side)),
            "median": lambda a: cv2.medianBlur(a, self.side),
            "convolve": lambda a: cv2.filter2D(a, -1, self.kernel),
            "clahe": each_channel(clahe.apply),
            "bilateral": lambda a: cv2.bilateralFilter(
                a, 0, 0.1 * self.white, self.sigma
            ),
            "laplace": self.laplace,
            "pixelate": self.pixelate,
            "stretch": each_channel(self.stretch),
        }
        return calls[self.name]

    def with_libvips(self) -> Call | None:
        # Its median of bytes is not SciPy's or OpenCV's.
        if self.name == "median" and self.white == 255:
            return None
        side = self.side
        row = peers.pyvips.Image.new_from_list([[1] * side], side)
        kernel = peers.pyvips.Image.new_from_list(self.kernel.tolist())
        calls: dict[str, Call] = {
            "box": lambda a: a.convsep(row, precision="float").cast(a.format),
            "median": lambda a: a.median(side),
            "convolve": lambda a: a.conv(kernel).cast(a.format),
        }
        return peers.vips(calls[self.name]) if self.name in calls else None

    def laplace(self, image: Array) -> Any:
        taps = cv2.getGaussianKernel(2 * math.ceil(3 * self.sigma) + 1,
                                     self.sigma, cv2.CV_32F)
        soft = cv2.sepFilter2D(image, cv2.CV_32F, taps, taps)
        return cv2.Laplacian(soft, -1, scale=-self.sigma**2)

    def pixelate(self, image: Array) -> Any:
        """The size divides the frame's."""
        share = 1 / int(self.keys["size"])
        small = cv2.resize(image, None, None, share, share, cv2.INTER_AREA)
        return cv2.resize(
            small, image.shape[1::-1], interpolation=cv2.INTER_NEAREST
        )

    def stretch(self, grey: Array) -> Any:
        if grey.dtype.kind == "f":
            low, high = np.percentile(grey, [0.1, 99.9])
        else:
            bins = self.white + 1
            counts = cv2.calcHist([grey], [0], None, [bins], [0, bins])
            sums = counts.ravel().cumsum(dtype=np.int64)
            places = np.array([0.001, 0.999]) * (grey.size - 1)
            first = sums.searchsorted(places // 1, "right")
            second = sums.searchsorted(np.ceil(places), "right")
            low, high = first + places % 1 * (second - first)
        gain = self.white / (high - low)
        return cv2.addWeighted(grey, gain, grey, 0, -low * gain)


def calls_for(text: str, white: int) -> Peers:
    step = Step(text, white)
    streamed = step.with_libvips()
    return {peers.OPENCV: step.with_opencv()} | (
        {"libvips": streamed} if streamed else {}
    )


def peers_of(text: str) -> Callable[[Any], Peers]:
    return lambda scene: calls_for(text, scene.white)


# Each operation's step and channels. Their windows fit the sweep's border. The
# peers do not keep alpha.
ANY, OPAQUE = (1, 2, 3, 4), (1, 3)
SWEPT: dict[str, tuple[str, tuple[int, ...]]] = {
    "erode-1": ("erode", ANY),
    "erode-7": ("erode:radius=7", ANY),
    "erode-square": ("erode:radius=7,shape=square", ANY),
    "dilate": ("dilate:radius=2", ANY),
    "open": ("open:radius=3", ANY),
    "close": ("close:shape=square", ANY),
    "tophat": ("tophat:radius=3", OPAQUE),
    "box-1": ("box", ANY),
    "box-7": ("box:radius=7", ANY),
    "median9": ("median:radius=4", ANY),
    "pixelate": ("pixelate:size=4", ANY),
    "laplace": ("laplace", OPAQUE),
    "convolve-3": (convolving(3), ANY),
    "convolve-17": (convolving(17), ANY),
    "bilateral": ("bilateral:sigma=2", OPAQUE),
    "stretch": ("stretch", OPAQUE),
    "clahe": ("clahe", OPAQUE),
}
