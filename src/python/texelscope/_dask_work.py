"""What a Dask worker runs. It needs no Dask itself."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from . import _core, _measure, _options, _summary
from ._errors import kept_notices, notify
from ._measure import Measurements
from ._options import Rule, Tiles, is_path
from ._regions import Regions
from ._summary import Summary

Result = TypeVar("Result")


class Noticed(Generic[Result]):
    """A worker's result, with the notices for the caller to give."""

    def __init__(self, result: Result, lines: Sequence[str]) -> None:
        self.result, self.lines = result, list(dict.fromkeys(lines))

    def deliver(self) -> Result:
        for line in self.lines:
            notify(line)
        return self.result


class Request:
    """What every task shares. It is a class, so Dask does not search it."""

    def __init__(self, polygons: Any, rule: Rule, **options: Any) -> None:
        for name in options.keys() & {"shard", "progress", "stream"}:
            raise TypeError(f"{name}: there is no such argument on Dask")
        given = polygons is not None and not is_path(polygons)
        self.polygons = Regions(polygons, rule) if given else polygons
        self.rule, self.options = rule, options
        self.folder = os.getcwdb()
        # An OME set may span tasks, and is read by one of them.
        self.tiffs = b""
        self.columns: Sequence[str] = ()
        self.ddof = 0


class Files(NamedTuple):
    packed: bytes
    archive: bool
    relative: bool
    #: How many tasks share the tiles of its one file.
    tile_parts: int = 1


OnFiles = Callable[[Request, Sequence[Any], Tiles | None], Noticed[Any]]


@contextmanager
def keeping_notices() -> Iterator[list[str]]:
    lines: list[str] = []
    token = kept_notices.set(lines)
    try:
        yield lines
    finally:
        kept_notices.reset(token)


def batch_here(
    request: Request, files: Files, tiles: Tiles | None
) -> tuple[_options.Batch, str]:
    """For a worker, and what it put before each path to find it from there."""
    home = b""
    if os.getcwdb() != request.folder:
        home = os.path.join(request.folder, b"")

    def found(packed: bytes) -> bytes:
        paths = packed.split(b"\0")[:-1] if home else []
        return b"".join(os.path.join(home, p) + b"\0" for p in paths) or packed

    batch = _options.batch(
        [], request.polygons, request.rule, **request.options
    )
    inputs = batch.inputs._replace(
        paths=found(files.packed),
        elsewhere=found(request.tiffs),
        exclude=batch.inputs.exclude if files.archive else [],
    )
    if inputs.exclude and not _core.list_inputs(inputs, batch.read):
        raise ValueError(
            "exclude matches a folder above the archives; narrow the pattern"
        )
    region_file = batch.region_file and os.path.join(home, batch.region_file)
    prefix = os.fsdecode(home) if files.relative else ""
    here = batch._replace(inputs=inputs, region_file=region_file, tiles=tiles)
    return here, prefix


def as_given(lines: Sequence[str], prefix: str) -> list[str]:
    return [line.removeprefix(prefix) for line in lines]


def summarize_files(
    request: Request, part: Sequence[Any], tiles: Tiles | None = None
) -> Noticed[Summary]:
    batch, prefix = batch_here(request, Files(*part), tiles)
    with keeping_notices() as lines:
        native, failures = _core.summarize_files(batch, None)
    # Those about pooling are given once, for the whole.
    pooling = native.notices()
    return Noticed(
        Summary._of(native, as_given(failures, prefix)),
        as_given([line for line in lines if line not in pooling], prefix),
    )


def block_options(request: Request, first: int) -> dict[str, Any]:
    """For the frames from that one on."""
    if "N" not in request.options["axes"]:
        return request.options
    first += request.options.get("first_frame") or 0
    return request.options | {"first_frame": first}


def summarize_block(
    request: Request, block: Any, first: int
) -> Noticed[Summary]:
    options = block_options(request, first)
    with keeping_notices() as lines:
        result = _summary.summary(
            block, request.polygons, request.rule, **options
        )
    return Noticed(result, lines)


def measure_files(
    request: Request, part: Sequence[Any], tiles: Tiles | None = None
) -> Noticed[Measurements]:
    batch, prefix = batch_here(request, Files(*part), tiles)
    with keeping_notices() as lines:
        result = _measure.measure_files(
            batch, request.columns, request.ddof, False
        )
    if prefix:
        result["file"][:] = as_given(result["file"], prefix)
        result.failures = as_given(result.failures, prefix)
    return Noticed(result, as_given(lines, prefix))


def measure_block(
    request: Request, block: Any, first: int
) -> Noticed[Measurements]:
    with keeping_notices() as lines:
        result = _measure.measure(
            # One that arrives misaligned would be summed in another order.
            np.require(block, requirements="A"),
            request.polygons,
            request.rule,
            columns=request.columns,
            ddof=request.ddof,
            **block_options(request, first),
        )
    return Noticed(result, lines)


def merge(*parts: Noticed[Summary]) -> Noticed[Summary]:
    with keeping_notices():
        total = sum((part.result for part in parts), Summary())
    return Noticed(total, [line for part in parts for line in part.lines])


def measure_tiles(
    work: OnFiles, request: Request, part: Sequence[Any], *only: int
) -> list[bytes]:
    """Its failures and notices come again when the parts are joined."""
    tiles = Tiles([], (only[0], only[1]))
    work(request, part, tiles)
    return tiles.parts


def join_tiles(
    work: OnFiles, request: Request, part: Sequence[Any], *made: list[bytes]
) -> Noticed[Any]:
    return work(request, part, Tiles([each for some in made for each in some]))
