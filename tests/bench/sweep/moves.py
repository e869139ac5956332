"""The pointwise filters and those that move pixels, as the peers do them."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from . import peers
from .peers import Call, Peers
from .scene import Array

TURN = "0.96/-0.28/9/0.28/0.96/-7"
TILT = "1.1/0.1/-9/0.1/1.1/-7/0.0001/0/1"
DEPTHS = {"u8": cv2.CV_8U, "u16": cv2.CV_16U, "f32": cv2.CV_32F}
WHITES = {"u8": 255, "u16": 65535, "f32": 1}


def keys_of(text: str) -> dict[str, str]:
    settings = text.partition(":")[2].split(",")
    return dict(setting.split("=") for setting in settings if setting)


def numbers_of(text: str) -> Array:
    return np.array(text.split("/"), float)


def resizing(keys: dict[str, str], shape: tuple[int, ...]) -> Peers:
    """OpenCV never widens a kernel, and its cubic is another."""
    factor = float(keys.get("factor", 0)) or int(keys["long"]) / max(shape)
    size = round(shape[1] * factor), round(shape[0] * factor)
    method = keys.get("method", "linear")
    widened = factor < 1 and keys.get("antialias") != "0"
    if method == "cubic" or (method == "linear" and widened):
        across, down = size[0] / shape[1], size[1] / shape[0]
        return {
            "libvips": peers.vips(
                lambda a: a.resize(across, vscale=down, kernel=method, gap=0)
            )
        }
    flag = {
        "linear": cv2.INTER_LINEAR,
        "area": cv2.INTER_AREA,
        "nearest": cv2.INTER_NEAREST_EXACT,
    }[method]
    return {peers.OPENCV: lambda a: cv2.resize(a, size, interpolation=flag)}


def warping(keys: dict[str, str], shape: tuple[int, ...]) -> Call:
    given = numbers_of(keys["matrix"])
    matrix = np.append(given, [0, 0, 1])[:9].reshape(3, 3)
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    theirs = np.linalg.inv(half) @ matrix @ half
    size = int(keys.get("width", shape[1])), int(keys.get("height", shape[0]))
    flags = cv2.INTER_NEAREST if "method" in keys else cv2.INTER_LINEAR
    if given.size == 9:
        return lambda a: cv2.warpPerspective(a, theirs, size, flags=flags)
    return lambda a: cv2.warpAffine(a, theirs[:2], size, flags=flags)


def converting(kind: str, white: int) -> Call:
    gain = WHITES[kind] / white
    if kind == "u8":
        return lambda a: cv2.convertScaleAbs(a, alpha=gain)
    if kind == "f32":
        return lambda a: np.multiply(a, np.float32(gain), dtype=np.float32)
    return lambda a: cv2.addWeighted(a, gain, a, 0, 0, dtype=DEPTHS[kind])


def normalizing(keys: dict[str, str], white: int) -> Call:
    mean = (numbers_of(keys["mean"]) * white).astype("f4")
    gain = (1 / numbers_of(keys["std"]) / white).astype("f4")

    def call(image: Array) -> Any:
        result = np.subtract(image, mean, dtype=np.float32)
        result *= gain
        return result

    return call


def picking(order: str) -> Call:
    codes = {"2/1/0": cv2.COLOR_RGB2BGR, "0/0/0": cv2.COLOR_GRAY2RGB}
    if order in codes:
        return lambda a: cv2.cvtColor(a, codes[order])
    return lambda a: cv2.extractChannel(a, int(order))


def calls_for(text: str, shape: tuple[int, ...], white: int) -> Peers:
    name, keys = text.partition(":")[0], keys_of(text)
    if name == "resize":
        return resizing(keys, shape[:2])
    makers: dict[str, Callable[[], Call]] = {
        "warp": lambda: warping(keys, shape),
        "convert": lambda: converting(keys["type"], white),
        "normalize": lambda: normalizing(keys, white),
        "channels": lambda: picking(keys["order"]),
    }
    plain: dict[str, Call] = {
        "flip:axis=x": lambda a: cv2.flip(a, 1),
        "flip:axis=y": lambda a: cv2.flip(a, 0),
        "rotate": lambda a: cv2.rotate(a, cv2.ROTATE_90_CLOCKWISE),
        "add:with=input": lambda a: cv2.add(a, a),
        "difference:with=input": lambda a: cv2.absdiff(a, a),
        "multiply:with=input": lambda a: cv2.multiply(a, a, dtype=cv2.CV_32F),
        "divide:with=input": lambda a: cv2.divide(a, a, dtype=cv2.CV_32F),
    }
    return {peers.OPENCV: plain[text] if text in plain else makers[name]()}


def peers_of(text: str) -> Callable[[Any], Peers]:
    return lambda scene: calls_for(text, scene.shape, scene.white)


# Each one's name, its step, and what else its Operation has.
LEVEL: dict[str, Any] = {"tolerance": 1.01 / 255}
# Peers break ties in other ways, and libvips rounds its weights' places.
ROUGH: dict[str, Any] = {"tolerance": 3.01 / 255, "outliers": 0.02}
STEPS: list[tuple[str, str, dict[str, Any]]] = [
    ("resize-linear", "resize:factor=0.75", ROUGH),
    ("resize-cubic", "resize:factor=0.75,method=cubic", ROUGH),
    ("resize-plain", "resize:factor=0.75,antialias=0", LEVEL),
    ("resize-larger", "resize:factor=1.5", LEVEL),
    ("resize-area", "resize:factor=0.7,method=area", LEVEL),
    ("resize-half", "resize:factor=0.5,method=area", LEVEL),
    ("resize-nearest", "resize:factor=1.25,method=nearest", {"outliers": 0.4}),
    ("warp-affine", f"warp:matrix={TURN}", ROUGH),
    ("warp-nearest", f"warp:matrix={TURN},method=nearest", ROUGH),
    ("warp-perspective", f"warp:matrix={TILT}", ROUGH),
    ("flip-x", "flip:axis=x", {}),
    ("flip-y", "flip:axis=y", {}),
    ("rotate", "rotate", {}),
    ("convert-bytes", "convert:type=u8", {"types": ("u16", "f32")}),
    ("convert-words", "convert:type=u16", {"types": ("u8", "f32"), **LEVEL}),
    ("convert-floats", "convert:type=f32", {"types": ("u8", "u16"), **LEVEL}),
    ("normalize", "normalize:mean=0.45,std=0.225", {"tolerance": 1e-5}),
    ("channels-swap", "channels:order=2/1/0", {"channels": (3,)}),
    ("channels-one", "channels:order=1", {"channels": (2, 3, 4)}),
    ("channels-repeat", "channels:order=0/0/0", {"channels": (1,)}),
    ("add", "add:with=input", {}),
    ("difference", "difference:with=input", {}),
    ("multiply", "multiply:with=input", {"tolerance": 0.01}),
    ("divide", "divide:with=input", {}),
]
