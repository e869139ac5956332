"""`summary` and `measure` on the Dask cluster or scheduler that is in use.

Dask schedules and retries. Each task is one of the package's own calls on a
part of the inputs, and the result equals that of a single call on them all.
The workers need the package, and must see the files under the same paths.
"""

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from . import _core, _measure, _options, _summary
from ._errors import kept_notices, notify
from ._measure import Measurements
from ._options import Path, Rule, Texts, is_path
from ._regions import Polygons, Regions
from ._summary import Summary

try:
    from dask.base import compute, is_dask_collection
    from dask.delayed import delayed
    from toolz import partition_all
except ImportError as error:
    raise ImportError(
        "texelscope.dask needs Dask; install texelscope[dask]"
    ) from error

__all__ = ["measure", "measure_parts", "summary"]

ARCHIVES = (
    b".tar",
    b".tar.gz",
    b".tgz",
    b".tar.zst",
    b".tzst",
    b".tar.xz",
    b".tar.bz2",
    b".zip",
)
TIFFS = (b".tif", b".tiff", b".tf8", b".btf")
MOST_FILES_IN_TASK = 20_000
MERGED_AT_ONCE = 16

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


class Files(NamedTuple):
    packed: bytes
    archive: bool
    relative: bool


@contextmanager
def keeping_notices() -> Iterator[list[str]]:
    lines: list[str] = []
    token = kept_notices.set(lines)
    try:
        yield lines
    finally:
        kept_notices.reset(token)


def tasks_wanted() -> int:
    """Enough that the workers finish together."""
    with suppress(ImportError, ValueError):
        from distributed import default_client

        threads: int = sum(default_client().nthreads().values())
        return max(32, 8 * threads)
    return 8 * (os.cpu_count() or 4)


def places_of(endings: Sequence[bytes], packed: bytes) -> list[int]:
    """Of the nulls after the paths that end so."""
    lower = packed.lower()
    return [
        found.end() - 1
        for ending in endings
        for found in re.finditer(re.escape(ending + b"\0"), lower)
    ]


def split(packed: bytes, most: int | None) -> tuple[list[Files], bytes]:
    """Runs of paths in order, with each archive alone, and then the TIFFs.

    Every worker waits for this, so it has no loop over the paths.
    """
    letters = np.frombuffer(packed, np.uint8)
    ends = np.flatnonzero(letters == 0)
    starts = np.append(0, ends + 1)
    if most is None:
        share = math.ceil(len(ends) / tasks_wanted())
        most = min(max(share, 1), MOST_FILES_IN_TASK)
    archive, tiff = np.zeros((2, len(ends)), bool)
    archive[ends.searchsorted(places_of(ARCHIVES, packed))] = True
    tiff[ends.searchsorted(places_of(TIFFS, packed))] = True
    relative = letters[starts[:-1]] != ord("/")
    first = archive.copy()
    first[1:] |= archive[:-1] | (relative[1:] != relative[:-1])
    first[::most] = True
    firsts = np.flatnonzero(first)
    runs = np.split(letters, starts[firsts[1:]])
    files = [
        Files(run.tobytes(), bool(archive[index]), bool(relative[index]))
        for run, index in zip(runs, firsts)
    ]
    tiffs = (
        letters[tiff.repeat(np.diff(starts))].tobytes() if tiff.any() else b""
    )
    return files or [Files(b"", False, False)], tiffs


def batch_here(request: Request, files: Files) -> tuple[_options.Batch, str]:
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
    return batch._replace(inputs=inputs, region_file=region_file), prefix


def as_given(lines: Sequence[str], prefix: str) -> list[str]:
    return [line.removeprefix(prefix) for line in lines]


def summarize_files(request: Request, *part: Any) -> Noticed[Summary]:
    batch, prefix = batch_here(request, Files(*part))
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
    request: Request, columns: Sequence[str], ddof: int, *part: Any
) -> Noticed[Measurements]:
    batch, prefix = batch_here(request, Files(*part))
    with keeping_notices() as lines:
        result = _measure.measure_files(batch, columns, ddof, False)
    if prefix:
        result["file"][:] = as_given(result["file"], prefix)
        result.failures = as_given(result.failures, prefix)
    return Noticed(result, as_given(lines, prefix))


def measure_block(
    request: Request, columns: Sequence[str], ddof: int, block: Any, first: int
) -> Noticed[Measurements]:
    with keeping_notices() as lines:
        result = _measure.measure(
            # One that arrives misaligned would be summed in another order.
            np.require(block, requirements="A"),
            request.polygons,
            request.rule,
            columns=columns,
            ddof=ddof,
            **block_options(request, first),
        )
    return Noticed(result, lines)


def merge(*parts: Noticed[Summary]) -> Noticed[Summary]:
    with keeping_notices():
        total = sum((part.result for part in parts), Summary())
    return Noticed(total, [line for part in parts for line in part.lines])


def parts_of_files(
    paths: Any, request: Request, files_per_task: int | None
) -> list[Files]:
    # A wrong option is refused here, before any task starts.
    batch = _options.batch(
        paths, request.polygons, request.rule, **request.options
    )
    for name, value in batch.named:
        whole_set = (name, value) == ("along", "inputs")
        if whole_set or name in ("baseline", "interval"):
            raise ValueError(f"{name} runs through all inputs, so no task "
                             "could do a part of it; call ts.measure")
    _options.refuse_missing(batch.inputs)
    if files_per_task is not None:
        files_per_task = _options.whole(files_per_task, "files_per_task", 1)
    sets = _options.read_options(
        channel_files=request.options.get("channel_files")
    )
    runs, request.tiffs = split(
        _core.list_inputs(batch.inputs, sets), files_per_task
    )
    return runs


def blocks_of(array: Any, request: Request) -> list[tuple[Any, int]]:
    """Runs of whole frames, each with the number of its first."""
    if any(math.isnan(length) for length in array.shape):
        raise ValueError(
            "inputs has no known shape; call compute_chunk_sizes()"
        )
    like = np.broadcast_to(np.uint8(0), array.shape)
    axes = _core.describe_array(like, "inputs", request.options.get("axes"))[0]
    request.options["axes"] = axes
    sizes: dict[int, Any] = {
        axis: -1 for axis, letter in enumerate(axes) if letter != "N"
    }
    if "N" in axes and any(array.numblocks[axis] > 1 for axis in sizes):
        array = array.rechunk({**sizes, axes.index("N"): "auto"})
    else:
        array = array.rechunk(sizes)
    lengths = array.chunks[axes.index("N")] if "N" in axes else (1,)
    firsts = np.cumsum((0, *lengths)).tolist()
    return list(zip(array.to_delayed().ravel(), firsts))


def is_dask_array(inputs: Any) -> bool:
    if is_dask_collection(inputs) and hasattr(inputs, "rechunk"):
        return True
    if _options.is_array(inputs):
        kind = type(inputs).__name__
        raise TypeError(f"inputs must be paths or a Dask array, not {kind}")
    return False


def task(work: Callable[..., Any], *arguments: Any) -> Any:
    return delayed(work, pure=False)(*arguments)


def summary(
    inputs: Any,
    polygons: "Polygons | Path | None" = None,
    rule: Rule = None,
    *,
    files_per_task: int | None = None,
    threads: int | None = 1,
    scheduler: Any = None,
    **options: Any,
) -> Summary:
    """`texelscope.summary` of files, folders and archives, or of a Dask array.

    Folders are listed by the caller. Each archive is one task, and so is each
    run of `files_per_task` other files. `threads` is for each task, and
    `scheduler` is as for `dask.compute`.

    >>> import texelscope.dask
    >>> ts.dask.summary("frames") == ts.summary("frames")
    True
    """
    request = Request(polygons, rule, threads=threads, **options)
    if is_dask_array(inputs):
        blocks = blocks_of(inputs, request)
        shared = delayed(request, traverse=False)
        parts = [task(summarize_block, shared, *block) for block in blocks]
    else:
        runs = parts_of_files(inputs, request, files_per_task)
        shared = delayed(request, traverse=False)
        parts = [task(summarize_files, shared, *files) for files in runs]
    while len(parts) > 1:
        groups = partition_all(MERGED_AT_ONCE, parts)
        parts = [task(merge, *group) for group in groups]
    total: Noticed[Summary] = compute(*parts, scheduler=scheduler)[0]
    total.lines += total.result._native.notices()
    return total.deliver()


def measuring(
    inputs: Any,
    polygons: "Polygons | Path | None",
    rule: Rule,
    *,
    columns: "Texts | None" = None,
    ddof: int = 0,
    files_per_task: int | None = None,
    threads: int | None = 1,
    **options: Any,
) -> list[Any]:
    request = Request(polygons, rule, threads=threads, **options)
    figures = _measure.column_names(columns), _options.whole(ddof, "ddof")
    parts: Sequence[tuple[Any, ...]]
    work: Callable[..., Noticed[Measurements]]
    if is_dask_array(inputs):
        work, parts = measure_block, blocks_of(inputs, request)
    else:
        work, parts = (
            measure_files,
            parts_of_files(inputs, request, files_per_task),
        )
    shared = delayed(request, traverse=False)
    return [task(work, shared, *figures, *part) for part in parts]


def measure(
    inputs: Any,
    polygons: "Polygons | Path | None" = None,
    rule: Rule = None,
    *,
    scheduler: Any = None,
    **options: Any,
) -> Measurements:
    """`texelscope.measure`, split as `summary` is. Rows keep input order.

    >>> import texelscope.dask
    >>> ts.dask.measure("frames", columns="mean")["mean"]
    array([ 50., 100., 150.,  52., 104., 156.])
    """
    tasks = measuring(inputs, polygons, rule, **options)
    parts: Sequence[Noticed[Measurements]] = compute(
        *tasks, scheduler=scheduler
    )
    whole = Measurements._joined([part.result for part in parts])
    return Noticed(whole, [x for part in parts for x in part.lines]).deliver()


def measure_parts(
    inputs: Any,
    polygons: "Polygons | Path | None" = None,
    rule: Rule = None,
    **options: Any,
) -> list[Any]:
    """The same as delayed parts, for a table that one machine cannot hold.

    Each gives its warnings on its worker, and has its own `failures`.

    >>> import texelscope.dask
    >>> [len(part.compute()) for part in ts.dask.measure_parts("frames")]
    [3, 3]
    """
    tasks = measuring(inputs, polygons, rule, **options)
    return [task(Noticed.deliver, each) for each in tasks]
