"""Each operation as OpenCV, libvips, NumPy and tifffile do it."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile

from .scene import LABELS, Array, Scene, in_opencvs_order

os.environ["VIPS_CONCURRENCY"] = "1"
import pyvips  # noqa: E402

cv2.setNumThreads(1)
pyvips.cache_set_max(0)

Call = Callable[[Any], Any]
Peers = dict[str, Call]
OPENCV = f"OpenCV {cv2.__version__}"
FAILURES = (cv2.error, pyvips.Error)
GREY = [0.299, 0.587, 0.114]


def vips(change: Call) -> Call:
    def call(image: Array) -> Any:
        return change(pyvips.Image.new_from_array(image)).numpy()

    return call


def total(scene: Scene) -> Peers:
    wide = np.float64 if scene.kind[0] == "f" else np.int64
    return {
        OPENCV: cv2.sumElems,
        "NumPy": lambda image: image.sum((0, 1), wide),
    }


def statistics(_: Scene) -> Peers:
    return {
        OPENCV: cv2.meanStdDev,
        "NumPy": lambda image: (
            image.mean((0, 1), np.float64),
            image.std((0, 1), np.float64),
        ),
    }


def masked_mean(scene: Scene) -> Peers:
    mask, inside = scene.mask, scene.mask > 0
    return {
        OPENCV: lambda image: cv2.mean(image, mask),
        "NumPy": lambda image: image[inside].mean(0, np.float64),
    }


def label_means(scene: Scene) -> Peers:
    labels = scene.labels.ravel()

    def call(image: Array) -> Any:
        planes = image.reshape(labels.size, -1).T
        sums = [np.bincount(labels, plane, LABELS + 1) for plane in planes]
        return (sums / np.bincount(labels)).T[1:]

    return {"NumPy": call}


def fill(scene: Scene) -> Peers:
    polygons, value = [scene.polygon], (1,) * scene.channels
    return {OPENCV: lambda image: cv2.fillPoly(image, polygons, value)}


def rasterize(scene: Scene) -> Peers:
    polygons, shape = [scene.polygon], scene.shape
    return {
        OPENCV: lambda _: cv2.fillPoly(np.zeros(shape, "u1"), polygons, (1,))
    }


@functools.cache
def gamma_table(white: int) -> Array:
    table = np.rint(white * (np.arange(white + 1) / white) ** (1 / 2.2))
    return table.astype(np.min_scalar_type(white))


def opencv_steps(scene: Scene) -> dict[str, Call]:
    white = scene.white
    whole = scene.kind[0] == "u"

    def gaussian(image: Array) -> Any:
        return cv2.GaussianBlur(image, (13, 13), 2)

    def sobel(image: Array) -> Any:
        across = cv2.Sobel(image, cv2.CV_32F, 1, 0)
        size = cv2.magnitude(across, cv2.Sobel(image, cv2.CV_32F, 0, 1))
        depth = cv2.CV_8U if scene.kind == "u8" else cv2.CV_16U
        return cv2.add(size, (0.0,) * 4, dtype=depth) if whole else size

    table = gamma_table(white)
    return {
        "scale:factor=0.75": lambda a: cv2.addWeighted(a, 0.75, a, 0, 0),
        "gray": lambda a: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY),
        "invert": cv2.bitwise_not if whole else lambda a: 1 - a,
        "threshold": lambda a: cv2.threshold(a, white / 2, white, 0)[1],
        "gamma:value=2.2": lambda a: (
            cv2.LUT(a, table) if whole else cv2.pow(a, 1 / 2.2)
        ),
        "median": lambda a: cv2.medianBlur(a, 3),
        "median:radius=2": lambda a: cv2.medianBlur(a, 5),
        "gaussian:sigma=2": gaussian,
        "sharpen:sigma=2": lambda a: cv2.addWeighted(a, 2, gaussian(a), -1, 0),
        "sobel": sobel,
        "crop:x=5,y=5": lambda a: a[5:, 5:].copy(),
        "subtract:with=input": lambda a: cv2.subtract(a, scene.image),
    }


def vips_steps(scene: Scene, alone: bool) -> dict[str, Call]:
    whole = scene.kind[0] == "u"
    # The integer blur is faster, but up to four levels off.
    precision = "integer" if scene.kind == "u8" and not alone else "float"
    stored = {"u8": "uchar", "u16": "ushort"}.get(scene.kind, "float")

    def threshold(image: Any) -> Any:
        above = image > scene.white / 2
        if scene.kind == "u8":
            return above
        return (above * (scene.white / 255)).cast(stored)

    return {
        "gray": lambda image: image.recomb([GREY]).cast(stored),
        "invert": lambda image: image.invert() if whole else 1 - image,
        "threshold": threshold,
        "median": lambda image: image.median(3),
        "gaussian:sigma=2": lambda image: image.gaussblur(
            2, min_ampl=0.01, precision=precision
        ).cast(stored),
    }


def in_turn(steps: list[Call]) -> Call:
    if len(steps) == 1:
        return steps[0]
    return lambda image: functools.reduce(lambda a, f: f(a), steps, image)


def chain(texts: list[str], scene: Scene) -> Peers:
    opencv, streamed = opencv_steps(scene), vips_steps(scene, len(texts) == 1)
    peers = {OPENCV: in_turn([opencv[text] for text in texts])}
    if all(text in streamed for text in texts):
        peers["libvips"] = vips(in_turn([streamed[text] for text in texts]))
    return peers


def blurred_zone(scene: Scene) -> Peers:
    low, high = scene.zone[0, 0], scene.zone[2, 0] + 1
    zone = (slice(low, high),) * 2
    around = (slice(low - 6, high + 6),) * 2

    def call(image: Array) -> Array:
        result = image.copy()
        blurred = cv2.GaussianBlur(image[around], (13, 13), 2)
        result[zone] = blurred[6:-6, 6:-6]
        return result

    return {OPENCV: call}


def reading(extension: str, _: Scene) -> Peers:
    def with_opencv(path: Path) -> Any:
        image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        if image is None:
            raise cv2.error(f"OpenCV cannot read {path}")
        return OpenCvImage(image)

    if extension == "npy":
        return {"NumPy": np.load}
    peers: Peers = {OPENCV: with_opencv}
    if extension.endswith("tif"):
        peers["tifffile"] = lambda path: tifffile.imread(path, maxworkers=1)
    if extension != "bmp":
        peers["libvips"] = lambda path: pyvips.Image.new_from_file(
            str(path), access="sequential"
        ).numpy()
    return peers


class OpenCvImage:
    """Its channels are put in order when it is checked, and not timed."""

    def __init__(self, stored: Array) -> None:
        self.stored = stored

    def __array__(self, *_: Any, **__: Any) -> Array:
        return in_opencvs_order(self.stored)
