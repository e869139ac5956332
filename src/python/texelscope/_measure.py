"""Sums and tables of figures."""

import math
from collections.abc import Iterator, KeysView, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _cuda, _options
from ._options import Rule, Texts, thread_count
from ._progress import Watcher, reporting
from ._region_files import regions_of
from ._regions import Polygons, Regions

USUAL = ("count", "sum", "mean", "min", "max", "stddev")
Table = dict[str, NDArray[Any]]


def columns() -> dict[str, str]:
    """What each column means. The last four are only for files.

    >>> "median" in ts.columns()
    True
    """
    return _core.columns(False) | _core.columns(True)


class Measurements:
    """What `measure` found. `result["mean"]` is one column's array.

    Iterating gives rows, so `pandas.DataFrame(result)` works. `table` gives
    the same as columns, which is faster.

    >>> result = ts.measure(np.ones((2, 3), np.uint8), columns="count,sum")
    >>> list(result)
    [{'channel': 0, 'count': 6, 'sum': 6}]
    """

    __module__ = "texelscope"

    def __init__(
        self,
        figures: dict[str, Any],
        labels: dict[str, Sequence[Any]] | None = None,
        failures: Sequence[str] = (),
    ) -> None:
        self._figures = figures
        self._labels = labels or {}
        #: A line for each file that could not be read.
        self.failures = list(failures)

    @classmethod
    def _joined(cls, parts: Sequence["Measurements"]) -> "Measurements":
        """Of consecutive runs of files or frames."""
        if len(parts) == 1:
            return parts[0]
        figures = {
            name: np.concatenate([part[name] for part in parts])
            for name in parts[0].keys()
        }
        labels = dict(parts[0]._labels)
        if labels:
            labels["frame"] = range(len(next(iter(figures.values()))))
        failures = [line for part in parts for line in part.failures]
        return cls(figures, labels, failures)

    def __getitem__(self, column: str) -> Any:
        if column in self._labels:
            return np.array(self._labels[column])
        return self._figures[column]

    def __contains__(self, column: object) -> bool:
        return column in self._figures or column in self._labels

    def keys(self) -> KeysView[str]:
        return self._figures.keys()

    @property
    def shape(self) -> tuple[int, ...]:
        """That of each column."""
        return tuple(next(iter(self._figures.values())).shape)

    def table(self) -> Table:
        """Flat columns in ordinary memory, with those that name each row."""
        flat = {}
        places = np.indices(self.shape, sparse=True)
        for (name, labels), place in zip(self._labels.items(), places):
            dtype = object if name == "region" else np.int64
            spread = np.broadcast_to(
                np.array(labels, dtype)[place], self.shape
            )
            flat[name] = spread.flatten()
        for name, column in self._figures.items():
            on_card = isinstance(column, _cuda.CudaArray)
            flat[name] = (column.numpy() if on_card else column).ravel()
        return flat

    def __len__(self) -> int:
        return math.prod(self.shape)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        flat = self.table()
        rows = zip(*(column.tolist() for column in flat.values()))
        return (dict(zip(flat, row)) for row in rows)

    def __repr__(self) -> str:
        return f"<Measurements {self.shape}: {', '.join(self.keys())}>"


def column_names(given: "Texts | None") -> Sequence[str]:
    if given is None:
        return USUAL
    listed = _options.texts(given, "columns")
    names = [
        name.strip().lower() for each in listed for name in each.split(",")
    ]
    if not names:
        raise ValueError("columns is empty")
    return names


def split_columns(values: Any, names: Sequence[str], integers: bool) -> Table:
    """Whole numbers are exact as doubles: a frame's sum is under 2^46."""
    by_row = np.frombuffer(values, np.float64).reshape(-1, len(names))
    whole = ("count", "nonzero", "sum") if integers else ("count", "nonzero")
    return {
        name: by_row[:, index].astype(
            np.int64 if name in whole else np.float64
        )
        for index, name in enumerate(names)
    }


def figures_of(
    frames: _core.Array,
    regions: _core.Regions | None,
    names: Sequence[str],
    shape: tuple[int, ...],
    threads: int | None,
    progress: Watcher,
    ddof: int = 0,
    pixel: tuple[float, float] = (1, 1),
) -> dict[str, Any]:
    """On the host or on the card, wherever the frames are."""
    card = frames.card
    if card is not None:
        lacking = [repr(name) for name in names if name not in _cuda.FIELDS]
        lacking += ["ddof"] * (ddof > 0 and "stddev" in names)
        if not lacking and (
            found := _cuda.totals(frames, regions, names, shape)
        ):
            return found
        frames.use_on_host(f"kernel for {', '.join(lacking) or 'this layout'}")
    with reporting(progress) as report:
        values = _core.figures(
            frames, regions, names, ddof, *pixel, thread_count(threads), report
        )
    flat = split_columns(values, names, frames.dtype != "float32")
    return {
        name: _cuda.place(column.reshape(shape), card)
        for name, column in flat.items()
    }


def sum(
    array: Any,
    axes: str | None = None,
    *,
    threads: int | None = None,
    progress: Watcher = False,
    stream: Any = None,
) -> Any:
    """Sums over H and W. The result has the axes N and C, if the array does.

    `axes` names the array's, such as "NHW" or "NCHW". Without it they are HW,
    HWC with up to four channels, NHW or NHWC. Integers give exact int64.
    Floats give float64, and leave NaN out.

    >>> ts.sum(np.ones((3, 4, 5), np.uint8), axes="NHW")
    array([20, 20, 20])
    """
    frames = _core.Array(array, "array", axes, stream, True)
    count, _, _, channels = frames.shape
    letters = frames.axes
    shape = (count,) * ("N" in letters) + (channels,) * ("C" in letters)
    sums = figures_of(frames, None, ["sum"], shape, threads, progress)["sum"]
    return sums[()] if isinstance(sums, np.ndarray) else sums


def measure(
    array: Any,
    polygons: "Polygons | _options.Path | None" = None,
    rule: Rule = None,
    *,
    columns: "Texts | None" = None,
    axes: str | None = None,
    ddof: int = 0,
    pixel_size: Any = None,
    threads: int | None = None,
    progress: Watcher = False,
    stream: Any = None,
    **for_files: Any,
) -> Measurements:
    """Measures each channel of each region of each frame.

    A column has the shape (regions, channels), after N if the array has that
    axis. With no polygons, whole frames are measured, and there is no axis of
    regions. `columns` may name any of `ts.columns()`. `pixel_size` is a
    number, or a width and a height.

    >>> image = np.arange(16, dtype=np.uint8).reshape(4, 4)
    >>> corner = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    >>> ts.measure(image, [corner, corner + 2])["mean"]
    array([[ 2.5],
           [12.5]])

    Given paths in place of an array, it takes the options of `summary`, and
    the columns are flat, as the command's are.

    >>> ts.measure("frames", "zones.json", columns="mean")
    <Measurements (6,): file, frame, region, channel, mean>
    """
    names = column_names(columns)
    ddof = _options.whole(ddof, "ddof")
    if not _options.is_array(array):
        batch = _options.batch(
            array,
            polygons,
            rule,
            axes=axes,
            pixel_size=pixel_size,
            threads=threads,
            **for_files,
        )
        names = () if columns is None else names
        return measure_files(batch, names, ddof, progress)
    _options.refuse_for_arrays(for_files)
    frames = _core.Array(array, "array", axes, stream, True)
    pixel = (1, 1) if pixel_size is None else _options.pixel_sides(pixel_size)
    labels: dict[str, Sequence[Any]] = {}
    if "N" in frames.axes:
        labels["frame"] = range(frames.shape[0])
    regions = regions_of(polygons, rule, frames)
    if isinstance(polygons, Regions):
        labels["region"] = polygons._names
    elif regions is not None:
        numbered = enumerate(regions.names(), 1)
        labels["region"] = [name or str(number) for number, name in numbered]
    labels["channel"] = range(frames.shape[3])
    shape = tuple(map(len, labels.values()))
    found = figures_of(
        frames, regions, names, shape, threads, progress, ddof, pixel
    )
    return Measurements(found, labels)


def measure_files(
    batch: _options.Batch, names: Sequence[str], ddof: int, progress: Watcher
) -> Measurements:
    with reporting(progress) as report:
        found = _core.measure_files(batch, names, ddof, report)
    names, listed, rows, values, integers, failures = found
    texts = np.array(listed, object)
    file, frame, region, channel, unit = (
        np.frombuffer(rows, np.intp).reshape(-1, 5).T
    )
    table = {
        "file": texts[file],
        "frame": frame.astype(np.int64),
        "region": texts[region],
        "channel": channel.astype(np.int64),
        **split_columns(values, names, integers),
    }
    if "unit" in names:
        table["unit"] = texts[unit]
    return Measurements(table, failures=failures)
