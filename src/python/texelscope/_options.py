"""Checks arguments, and packs them as the extension takes them."""

import operator
import os
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _core
from ._errors import MissingFile

Path: TypeAlias = "str | os.PathLike[str]"
Paths: TypeAlias = "Path | Iterable[Path]"
Texts: TypeAlias = "str | Iterable[str]"
Rule: TypeAlias = 'Literal["opencv", "center", "coco"] | None'
Errors: TypeAlias = Literal["warn", "raise"]


def whole(value: Any, name: str, least: int = 0, most: int = 1 << 30) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        kind = type(value).__name__
        raise TypeError(f"{name} must be an integer, not {kind}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be {least} to {most}, not {number}")
    return number


def text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be text, not {type(value).__name__}")
    return value


def texts(values: Any, name: str) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [text(values, name)]
    return [text(value, f"each of {name}") for value in values]


def choice(value: Any, name: str, *allowed: str) -> str:
    if text(value, name) not in allowed:
        raise ValueError(f"{name} must be one of {allowed}, not {value!r}")
    return str(value)


def is_path(value: Any) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def is_array(value: Any) -> bool:
    """Arrays of text, such as a table's column, are lists of paths."""
    if is_path(value) or isinstance(value, (list, tuple)):
        return False
    if getattr(getattr(value, "dtype", None), "kind", "") in ("U", "S", "O"):
        return bool(value.ndim != 1)
    kind = type(value)
    return (
        not isinstance(value, Iterable)
        or isinstance(value, memoryview)
        or hasattr(kind, "__dlpack__")
        or hasattr(kind, "__array__")
        or hasattr(value, "__cuda_array_interface__")
    )


def path_bytes(path: Any, name: str) -> bytes:
    if not is_path(path):
        raise TypeError(f"{name} must be a path, not {type(path).__name__}")
    encoded = os.fsencode(path)
    if not encoded or b"\0" in encoded:
        raise ValueError(f"{name} is empty, or holds a null character")
    return encoded


def existing(path: Any, name: str) -> bytes:
    encoded = path_bytes(path, name)
    try:
        os.stat(encoded)
    except FileNotFoundError:
        shown = os.fsdecode(encoded)
        raise MissingFile(f"{shown}: there is no such file") from None
    except OSError:
        pass  # The engine names the cause.
    return encoded


def thread_count(threads: int | None) -> int:
    """0 stands for the default."""
    return 0 if threads is None else whole(threads, "threads", 1, 1024)


def set_threads(threads: int | None) -> None:
    """Sets the most threads that a call uses. None means every core.

    Give 1 in the workers of a data loader, which already fill the cores.

    >>> ts.set_threads(1)
    >>> ts.set_threads(None)
    """
    _core.set_threads(thread_count(threads))


class ReadOptions(NamedTuple):
    orient: bool
    axes: str
    frames: slice | None
    difference: bool
    nodata: float | None
    ignore_missing: bool
    pixel_size: str
    max_pixels: int
    threads: int


def frame_slice(frames: Any) -> slice | None:
    if frames is None:
        return None
    if not isinstance(frames, slice):
        kind = type(frames).__name__
        raise TypeError(f"frames must be a slice, not {kind}")
    if frames.step == 0:
        raise ValueError("frames has a step of 0")
    far = (1 << 63) - 1
    start, stop, step = (
        None if part is None else whole(part, "frames", -far, far)
        for part in (frames.start, frames.stop, frames.step)
    )
    return slice(start, stop, step)


def pixel_sides(size: Any) -> tuple[float, float]:
    try:
        width, height = size if isinstance(size, Iterable) else (size, size)
        valid = 0 < width < float("inf") and 0 < height < float("inf")
    except (TypeError, ValueError):
        raise TypeError(
            "pixel_size must be a number, or a width and a height"
        ) from None
    if not valid:
        raise ValueError(f"pixel_size must be positive, not {size}")
    return float(width), float(height)


def read_options(
    *,
    orient: bool = True,
    axes: str | None = None,
    frames: slice | None = None,
    difference: bool = False,
    nodata: float | Literal["none"] | None = None,
    pixel_size: Any = None,
    max_pixels: int = 1 << 30,
    threads: int | None = None,
) -> ReadOptions:
    ignore = isinstance(nodata, str) and nodata == "none"
    if not (ignore or nodata is None or hasattr(nodata, "__float__")):
        raise TypeError("nodata must be a number, or 'none'")
    if not (pixel_size is None or isinstance(pixel_size, str)):
        pixel_size = "{}x{}".format(*pixel_sides(pixel_size))
    return ReadOptions(
        bool(orient),
        "" if axes is None else text(axes, "axes"),
        frame_slice(frames),
        bool(difference),
        None if ignore or nodata is None else float(nodata),
        ignore,
        pixel_size or "",
        whole(max_pixels, "max_pixels", 1, 1 << 40),
        thread_count(threads),
    )


class Inputs(NamedTuple):
    paths: bytes  # Each ends with a null.
    include: list[str]
    exclude: list[str]
    shard: int
    shards: int
    elsewhere: bytes = b""  # Those of the run's other parts, likewise.


def inputs(
    paths: Any,
    include: Texts = (),
    exclude: Texts = (),
    shard: tuple[int, int] = (0, 1),
) -> Inputs:
    if is_path(paths) or not isinstance(paths, Iterable):
        paths = [paths]
    if not isinstance(shard, (tuple, list)) or len(shard) != 2:
        raise TypeError("shard must be a pair, such as (0, 4)")
    count = whole(shard[1], "shard", 1, 1 << 32)
    return Inputs(
        b"".join(path_bytes(path, "each of paths") + b"\0" for path in paths),
        texts(include, "include"),
        texts(exclude, "exclude"),
        whole(shard[0], "shard", 0, count - 1),
        count,
    )


class RegionOptions(NamedTuple):
    rule: Rule
    rescale: bool
    fractions: bool
    ignore_folders: bool
    mask: bool
    positions: bool


class Batch(NamedTuple):
    inputs: Inputs
    read: ReadOptions
    filters: list[str]
    regions: _core.Regions | None
    region_file: bytes
    objects: str
    region_options: RegionOptions
    select: list[str]
    device: str
    go_on: bool


def batch(
    paths: Any,
    polygons: Any,
    rule: Rule,
    *,
    filters: Texts = (),
    objects: str | None = None,
    mask: "Path | None" = None,
    select: Texts = (),
    rescale: bool = False,
    fractions: bool = False,
    ignore_folders: bool = False,
    positions: bool = False,
    include: Texts = (),
    exclude: Texts = (),
    shard: tuple[int, int] = (0, 1),
    device: str = "cpu",
    errors: Errors = "warn",
    **reading: Any,
) -> Batch:
    if sum(given is not None for given in (polygons, objects, mask)) > 1:
        raise ValueError("polygons, objects and mask exclude each other")
    regions, region_file = None, b""
    if mask is not None:
        region_file = path_bytes(mask, "mask")
    elif is_path(polygons):
        region_file = path_bytes(polygons, "polygons")
    elif polygons is not None:
        regions = _core.as_regions(polygons, rule)
    if (rescale or fractions or positions) and not region_file:
        raise ValueError(
            "rescale, fractions and positions need polygons to be the path "
            "of a region file"
        )
    flags = rescale, fractions, ignore_folders, mask is not None, positions
    return Batch(
        inputs(paths, include, exclude, shard),
        read_options(**reading),
        texts(filters, "filters"),
        regions,
        region_file,
        "" if objects is None else text(objects, "objects"),
        RegionOptions(rule, *map(bool, flags)),
        texts(select, "select"),
        text(device, "device"),
        choice(errors, "errors", "warn", "raise") == "warn",
    )


def refuse_for_arrays(options: dict[str, Any]) -> None:
    if options:
        names = ", ".join(options)
        raise TypeError(f"{names}: there is no such argument for an array")
