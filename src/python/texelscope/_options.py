"""Checks arguments, and packs them as the extension takes them."""

import numbers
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


Named: TypeAlias = list[tuple[str, str]]
# Where an option may be given, as the library numbers them.
READ, REGION_FILE, BATCH = range(3)
#: Each keyword's scope, whether it takes a value, and whether it repeats.
OPTIONS = _core.named_options()
#: What joins the parts of a value that has several, where no comma does.
SEPARATORS = {"pixel_size": "x", "baseline": ":"}


def spelt(value: Any, name: str) -> str:
    """A value as the command takes it."""
    if name == "frames" and not isinstance(value, slice):
        raise TypeError(f"frames must be a slice, not {type(value).__name__}")
    if isinstance(value, str):
        return value
    if isinstance(value, slice):
        far = (1 << 63) - 1
        ends = [value.start, value.stop]
        ends += [value.step] * (value.step is not None)
        return ":".join(
            "" if end is None else str(whole(end, name, -far, far))
            for end in ends
        )
    if isinstance(value, Iterable) and getattr(value, "ndim", True):
        parts = (spelt(part, name) for part in value)
        return SEPARATORS.get(name, ",").join(parts)
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if hasattr(value, "__float__"):
        return repr(float(value))
    raise TypeError(f"{name} cannot be a {type(value).__name__}")


def named(given: dict[str, Any], *scopes: int) -> Named:
    """The command's options, from keywords. None stands for the default."""
    pairs: Named = []
    for name, value in given.items():
        if name == "orient":
            name, value = "no_orient", not value
        scope, takes_value, repeats = OPTIONS.get(name, (-1, False, False))
        if scope not in scopes:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is None:
            continue
        if repeats:
            pairs += [(name, each) for each in texts(value, name)]
        elif takes_value:
            pairs.append((name, spelt(value, name)))
        elif value:
            pairs.append((name, ""))
    return pairs


class ReadOptions(NamedTuple):
    named: Named
    threads: int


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


def read_options(*, threads: int | None = None, **given: Any) -> ReadOptions:
    return ReadOptions(named(given, READ), thread_count(threads))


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


class Tiles(NamedTuple):
    """A batch that does `only` part i of n adds it to `parts`.

    Any other joins them.
    """

    parts: list[bytes]
    only: tuple[int, int] | None = None


class Batch(NamedTuple):
    inputs: Inputs
    read: ReadOptions
    filters: list[str]
    regions: _core.Regions | None
    region_file: bytes
    mask: bool
    named: Named
    go_on: bool
    histogram: bool = False
    tiles: Tiles | None = None


def batch(
    paths: Any,
    polygons: Any,
    rule: Rule,
    *,
    filters: Any = (),
    mask: "Path | None" = None,
    include: Texts = (),
    exclude: Texts = (),
    shard: tuple[int, int] = (0, 1),
    threads: int | None = None,
    errors: Errors = "warn",
    histogram: bool = False,
    **given: Any,
) -> Batch:
    if polygons is not None and mask is not None:
        raise ValueError("polygons and mask exclude each other")
    regions, region_file = None, b""
    if mask is not None:
        region_file = path_bytes(mask, "mask")
    elif is_path(polygons):
        region_file = path_bytes(polygons, "polygons")
    elif polygons is not None:
        regions = _core.as_regions(polygons, rule)
    # That module is built on this one.
    from ._steps import step_texts

    if given.get("prepare") is not None:
        given["prepare"] = step_texts(given["prepare"])
    options = named({"rule": rule, **given}, READ, REGION_FILE, BATCH)
    for name, _ in options:
        if OPTIONS[name][0] == REGION_FILE and name != "rule":
            if not region_file:
                raise ValueError(f"{name} needs the path of a region file")
    return Batch(
        inputs(paths, include, exclude, shard),
        read_options(threads=threads),
        step_texts(filters),
        regions,
        region_file,
        mask is not None,
        options,
        choice(errors, "errors", "warn", "raise") == "warn",
        bool(histogram),
    )


def refuse_missing(given: Inputs) -> None:
    """A path that was mistyped must not pass for an empty data set."""
    start = 0
    while (end := given.paths.find(b"\0", start)) >= 0:
        path = given.paths[start:end]
        if not os.path.lexists(path):
            alone = Inputs(path + b"\0", [], [], 0, 1)
            matches = _core.list_inputs(alone, read_options())
            path = matches.partition(b"\0")[0]
        if os.path.lexists(path):
            return
        start = end + 1
    if given.paths:
        existing(given.paths[:given.paths.index(b"\0")], "paths")


def refuse_for_arrays(options: dict[str, Any]) -> None:
    if options:
        names = ", ".join(options)
        raise TypeError(f"{names}: there is no such argument for an array")
