"""`summary` and `measure` on the Dask cluster or scheduler that is in use.

Dask schedules and retries. Each task is one of the package's own calls on a
part of the inputs, or of one large image's tiles, and the result equals that
of a single call on them all.
The workers need the package, and must see the files under the same paths.
"""

import math
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from . import _core, _measure, _options
from ._dask_work import (
    Files,
    Noticed,
    OnFiles,
    Request,
    join_tiles,
    measure_block,
    measure_files,
    measure_tiles,
    merge,
    summarize_block,
    summarize_files,
)
from ._measure import Measurements
from ._options import Path, Rule, Texts
from ._regions import Polygons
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


def cluster_threads() -> int:
    with suppress(ImportError, ValueError):
        from distributed import default_client

        threads: int = sum(default_client().nthreads().values())
        return max(4, threads)
    return os.cpu_count() or 4


def tasks_wanted() -> int:
    """Enough that the workers finish together."""
    return 8 * cluster_threads()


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


def tile_parts(files: Files, batch: _options.Batch) -> int:
    """They are of one size, so one for each thread is enough."""
    if files.packed.count(b"\0") != 1:
        return 1
    inputs = batch.inputs._replace(paths=files.packed, exclude=[])
    parts = _core.count_tile_parts(batch._replace(inputs=inputs))
    return min(parts, cluster_threads())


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
    if len(runs) > tasks_wanted():
        return runs
    return [run._replace(tile_parts=tile_parts(run, batch)) for run in runs]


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


def file_task(work: OnFiles, shared: Any, files: Files) -> Any:
    part, count = tuple(files), files.tile_parts
    if count == 1:
        return task(work, shared, part)
    made = [
        task(measure_tiles, work, shared, part, index, count)
        for index in range(count)
    ]
    return task(join_tiles, work, shared, part, *made)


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
    run of `files_per_task` other files. Among few files, a large image's tiles
    are shared too. `threads` is for each task, and `scheduler` is as for
    `dask.compute`.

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
        parts = [file_task(summarize_files, shared, files) for files in runs]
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
    request.columns = _measure.column_names(columns)
    request.ddof = _options.whole(ddof, "ddof")
    if is_dask_array(inputs):
        blocks = blocks_of(inputs, request)
        shared = delayed(request, traverse=False)
        return [task(measure_block, shared, *block) for block in blocks]
    runs = parts_of_files(inputs, request, files_per_task)
    shared = delayed(request, traverse=False)
    return [file_task(measure_files, shared, files) for files in runs]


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
