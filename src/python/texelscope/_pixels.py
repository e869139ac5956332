"""Calls that make or change pixels."""

import re
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._foreign import card_named, converted, numbers_of
from ._front import behind
from ._options import Rule, text
from ._regions import Polygons

Image = TypeVar("Image")


@behind(_core.fill_poly_in_front)
def fill_poly(
    image: Image,
    polygons: Polygons,
    value: ArrayLike,
    rule: Rule = None,
    *,
    axes: str | None = None,
    outside: bool = False,
    alpha: bool | None = None,
    first_frame: int | None = None,
    stream: Any = None,
) -> Image:
    """Fills the polygons in every frame, in place, and returns `image`.

    Each polygon is an (n, 2) array of x and y, and they never cancel each
    other. `rule` is "opencv", "center" or "coco". Unless it is given, regions
    keep their own, and arrays get "opencv": what `cv2.fillPoly` draws for each
    polygon by itself, on a canvas that holds all of it. A `Region` has holes.

    `value` is one number, or one for each channel. One number makes alpha
    opaque. Only uint8 and uint16 with four channels last have alpha, unless
    `alpha` says otherwise. For regions that follow frames, `first_frame` is
    the number in their stack of this array's first.

    >>> image = np.zeros((3, 4), np.uint8)
    >>> ts.fill_poly(image, [[(0, 0), (2, 0), (0, 2)]], 9)
    array([[9, 9, 9, 0],
           [9, 9, 0, 0],
           [9, 0, 0, 0]], dtype=uint8)
    """
    return _core.fill_poly(
        image, polygons, value, rule, axes, bool(outside), alpha, first_frame,
        stream,
    )


def fill_through_copy(
    image: Image, polygons: Polygons, value: ArrayLike, rule: Rule,
    axes: str | None, outside: bool, alpha: bool | None, first: int | None,
) -> Image:
    """For the extension, where the library has no such samples."""
    target = numbers_of(image, "image")
    if not target.flags.writeable:
        raise ValueError("image cannot be written through NumPy")
    filled = converted(np.zeros_like(target), "image")
    inside = np.zeros(target.shape, bool)
    options = rule, axes, outside
    _core.fill_poly(filled, polygons, value, *options, alpha, first, None)
    _core.fill_poly(inside, polygons, 1, *options, False, first, None)
    np.copyto(target, filled, where=inside)
    return image


@behind(_core.rasterize_in_front)
def rasterize(
    polygons: Polygons,
    shape: tuple[int, int],
    rule: Rule = None,
    output: Literal["union", "instances", "labels"] = "union",
    device: Any = "cpu",
    *,
    stream: Any = None,
) -> Any:
    """Draws regions in a new array of that height and width.

    "union" is a boolean (H, W), and "instances" a boolean (N, H, W). "labels"
    is a uint16 (H, W) of each region's own number, or else its place from 1,
    where a later one wins; past 65,535 it is int32 or int64. On "cuda" or
    "cuda:N" it is a `CudaArray`.

    >>> left = [(0, 0), (2, 0), (2, 2), (0, 2)]
    >>> right = [(1, 0), (3, 0), (3, 1), (1, 1)]
    >>> ts.rasterize([left, right], (2, 4), rule="center", output="labels")
    array([[1, 2, 2, 0],
           [1, 1, 0, 0]], dtype=uint16)
    """
    where = str(device)
    if where != "cpu" and not re.fullmatch("cuda(:[0-9]+)?", where):
        raise ValueError(f"device must be 'cpu' or 'cuda[:N]', not {device!r}")
    card = None if where == "cpu" else card_named(where, stream)
    return _core.rasterize(polygons, shape, rule, text(output, "output"), card)
