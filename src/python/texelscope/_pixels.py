"""Calls that make or change pixels."""

import re
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _cuda
from ._foreign import card_named, numbers_of
from ._options import Rule, Texts, choice, text, texts, thread_count
from ._progress import Watcher, reporting
from ._regions import Polygons, Regions, frame_size

Image = TypeVar("Image")


def fill_poly(
    image: Image,
    polygons: Polygons,
    value: ArrayLike,
    rule: Rule = None,
    *,
    axes: str | None = None,
    outside: bool = False,
    alpha: bool = True,
    stream: Any = None,
) -> Image:
    """Fills the polygons in every frame, in place, and returns `image`.

    Each polygon is an (n, 2) array of x and y, and they never cancel each
    other. `rule` is "opencv", "center" or "coco". Unless it is given, regions
    keep their own, and arrays get "opencv", the pixels of `cv2.fillPoly`.

    `value` is one number, or one for each channel. One number keeps a second
    or fourth channel, unless `alpha` is False.

    >>> image = np.zeros((3, 4), np.uint8)
    >>> ts.fill_poly(image, [[(0, 0), (2, 0), (0, 2)]], 9)
    array([[9, 9, 9, 0],
           [9, 9, 0, 0],
           [9, 0, 0, 0]], dtype=uint8)
    """
    outside, alpha = bool(outside), bool(alpha)
    if not _core.fill_poly(
        image, polygons, value, rule, axes, outside, alpha, stream
    ):
        # The engine has no such samples, so it marks where each value goes.
        target = numbers_of(image, "image")
        if not target.flags.writeable:
            raise ValueError("image cannot be written through NumPy")
        values = samples_of(value, target.dtype)
        marks = np.zeros(target.shape, np.uint16)
        numbers = range(1, len(values) + 1)
        _core.fill_poly(
            marks, polygons, numbers, rule, axes, outside, alpha, None
        )
        for number, sample in zip(numbers, values):
            np.copyto(target, sample, where=marks == number)
    return image


def samples_of(value: ArrayLike, dtype: "np.dtype[Any]") -> NDArray[Any]:
    given = numbers_of(value, "value").ravel()
    with np.errstate(all="ignore"):
        samples = given.astype(dtype)
    if dtype.kind != "f" and samples.tolist() != given.tolist():
        raise ValueError(f"value is {value!r}, which {dtype.name} cannot hold")
    return samples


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
    is a uint16 (H, W) of each region's number from 1, where a later one wins;
    past 65,535 regions it is int32. On "cuda" or "cuda:N" it is a `CudaArray`.

    >>> left = [(0, 0), (2, 0), (2, 2), (0, 2)]
    >>> right = [(1, 0), (3, 0), (3, 1), (1, 1)]
    >>> ts.rasterize([left, right], (2, 4), rule="center", output="labels")
    array([[1, 2, 2, 0],
           [1, 1, 0, 0]], dtype=uint16)
    """
    size: tuple[int, ...] = frame_size(shape, "shape")
    choice(output, "output", "union", "instances", "labels")
    where = str(device)
    if where != "cpu" and not re.fullmatch("cuda(:[0-9]+)?", where):
        raise ValueError(f"device must be 'cpu' or 'cuda[:N]', not {device!r}")
    regions = _core.as_regions(polygons, rule)
    card = None if where == "cpu" else card_named(where, stream)
    if output == "labels" and len(regions) > 0xFFFF:
        wide = np.zeros(size, np.float32)
        _core.draw(_core.Array(wide, "", "HW", None, True), regions, output)
        return _cuda.place(wide.astype(np.int32), card)
    axes = "HW"
    if output == "instances":
        size, axes = (len(regions), *size), "NHW"
    dtype = "uint16" if output == "labels" else "bool"
    mask = _cuda.empty_on(card, size, dtype) if card else np.zeros(size, dtype)
    _core.draw(_core.Array(mask, "shape", axes, None, True), regions, output)
    return mask


def filter(
    array: Any,
    filters: Texts,
    polygons: "Polygons | None" = None,
    rule: Rule = None,
    *,
    axes: str | None = None,
    alpha: bool = True,
    threads: int | None = None,
    progress: Watcher = False,
    stream: Any = None,
) -> Any:
    """Runs a chain of filters on each frame, and returns a new array.

    Each is written as for `texelscope filter -f`. With `polygons`, only the
    pixels inside them change. Otherwise "gray" drops the C axis. Channels are
    RGB, and a second or fourth passes through unless `alpha` is False.

    >>> image = np.array([[10, 200]], np.uint8)
    >>> ts.filter(image, ["invert", "scale:factor=0.2"])
    array([[49, 11]], dtype=uint8)
    """
    source = _core.Array(array, "array", axes, stream, bool(alpha))
    chain = texts(filters, "filters")
    regions = None if polygons is None else _core.as_regions(polygons, rule)
    lengths = dict(zip("NHWC", source.shape))
    letters = source.axes
    channels = _core.filtered_channels(source, chain)
    if regions is None and channels != lengths["C"]:
        lengths["C"] = channels
        letters = letters if channels > 1 else letters.replace("C", "")
    result = np.empty([lengths[letter] for letter in letters], source.dtype)
    # A filter makes any byte of a boolean's 0 and 1.
    result = result.view(np.uint8) if source.dtype == "bool" else result
    target = _core.Array(result, "array", letters, None, bool(alpha))
    source.use_on_host("filters")
    with reporting(progress) as report:
        count = thread_count(threads)
        _core.filter(source, chain, target, regions, count, report)
    return _cuda.place(result, source.card)


def objects(
    array: Any,
    method: str = "otsu",
    *,
    axes: str | None = None,
    alpha: bool = True,
    stream: Any = None,
    **keys: float | str,
) -> Regions:
    """Finds the objects in one frame, named from 1.

    `method` is "otsu", "triangle" or "level", with the keys of `--objects`:
    `value`, `channel`, `sigma`, `dark`, `min`, `max`, `holes` and `edges`.

    >>> image = np.zeros((9, 9), np.uint8)
    >>> image[1:3, 1:4] = image[5:9, 5:9] = image[0, 8] = 200
    >>> cells = ts.objects(image, min=2)
    >>> ts.measure(image, cells, columns="area")["area"][:, 0]
    array([ 6., 16.])
    """
    frame = _core.Array(array, "array", axes, stream, bool(alpha))
    if frame.shape[0] != 1:
        raise ValueError(f"array has {frame.shape[0]} frames; give one")
    spec = text(method, "method")
    for key, value in keys.items():
        shown = int(value) if isinstance(value, bool) else value
        spec += f"{',' if ':' in spec else ':'}{key}={shown}"
    frame.use_on_host("finder of objects")
    return Regions._of(_core.find_objects(frame, spec))
