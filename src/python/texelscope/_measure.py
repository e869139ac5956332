"""Sums and tables of figures."""

import math
from collections.abc import Iterator, KeysView, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _cuda, _options
from ._front import behind
from ._options import Rule, Texts
from ._progress import Watcher, reporting, watched
from ._region_files import polygons_for, read_regions
from ._regions import Polygons, Regions

USUAL = ("count", "sum", "mean", "min", "max", "stddev")
#: These make the regions differ from frame to frame.
DERIVING = frozenset(
    ("objects", "prepare", "within", "per_region", "grow", "ring", "where")
)
Table = dict[str, NDArray[Any]]


def columns() -> dict[str, str]:
    """What each column means. The last few are for files, or objects.

    >>> "median" in ts.columns()
    True
    """
    return _core.columns(False) | _core.columns(True)


class Measurements(_core.Found):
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
        self.failures = list(failures)

    # An array's are made into Python's values only as they are asked for.
    @cached_property
    def _figures(self) -> dict[str, Any]:
        return {name: self[name] for name in _core.names_of(self)}

    @cached_property
    def _labels(self) -> dict[str, Sequence[Any]]:
        return _core.labels_of(self)

    @cached_property
    def failures(self) -> list[str]:
        """A line for each file that could not be read."""
        return []

    def __reduce__(self) -> tuple[Any, ...]:
        return Measurements, (self._figures, self._labels, self.failures)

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
            labels["frame"] = [
                frame for part in parts for frame in part._labels["frame"]
            ]
        failures = [line for part in parts for line in part.failures]
        return cls(figures, labels, failures)

    def _column(self, column: str) -> Any:
        """For `[]`, of any that the extension does not hold."""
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


def split_columns(
    values: Any, remainders: Any, names: Sequence[str], integers: bool
) -> Table:
    """A column that no double or int64 holds has Python's own numbers."""
    by_row = np.frombuffer(values, np.float64).reshape(-1, len(names))
    rests = np.frombuffer(remainders, np.int64).reshape(-1, len(names))
    kinds = {"count", "nonzero", "objects"} | ({"sum"} if integers else set())
    table: Table = {}
    for index, name in enumerate(names):
        column, rest = by_row[:, index], rests[:, index]
        whole = name.rpartition("_")[2] in kinds and not np.isnan(column).any()
        if whole and (np.abs(column) < 2.0**63).all():
            table[name] = column.astype(np.int64) + (rest if rest.size else 0)
        elif whole or rest.any():
            exact = zip_longest(column.tolist(), rest.tolist(), fillvalue=0)
            table[name] = np.array(
                [int(a) + b if b or whole else a for a, b in exact],
                object,
            )
        else:
            table[name] = column.copy()
    return table


def marks_pixels(polygons: Any) -> bool:
    """Whether it is a mask or labels. Vertices end in an axis of x and y."""
    shape = getattr(polygons, "shape", None)
    if shape is None or isinstance(polygons, Regions) or len(shape) < 2:
        return False
    return shape[-1] != 2 or "bool" in str(polygons.dtype)


@behind(_core.sum_in_front)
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
    HWC with up to four channels, NHW or NHWC. Integers give exact int64, or
    past that Python's own. Floats give float64, and leave NaN out.

    >>> ts.sum(np.ones((3, 4, 5), np.uint8), axes="NHW")
    array([20, 20, 20])
    """
    return watched(_core.sum, progress)(array, axes, threads, stream)


@behind(_core.measure_in_front)
def measure(
    array: Any,
    polygons: "Polygons | _options.Path | None" = None,
    rule: Rule = None,
    *,
    mask: Any = None,
    labels: Any = None,
    columns: "Texts | None" = None,
    axes: str | None = None,
    first_frame: int | None = None,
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

    In place of polygons, `mask` is one region, where it is not zero. `labels`
    has one for each value but 0 that occurs, and `result["region"]` names
    them. Either is (H, W), or has a frame for each of the array's.

    >>> ts.measure(image, labels=image // 8 * 7)["mean"]
    array([[11.5]])

    Given paths in place of an array, it takes the options of `summary`, and
    the columns are flat, as the command's are.

    >>> ts.measure("frames", "zones.json", columns="mean")
    <Measurements (6,): file, frame, region, channel, mean>

    So they are for an array with `objects`, `grow`, `ring` or `where`.

    >>> ts.measure(image, objects="level:value=11", ring=1, columns="ratio")
    <Measurements (1,): frame, region, channel, ratio>
    """
    if polygons is not None or (mask is not None and labels is not None):
        if mask is not None or labels is not None:
            raise ValueError("polygons, mask and labels exclude each other")
        if marks_pixels(polygons):
            labels, polygons = polygons, None
    plain = type(array) is np.ndarray and array.ndim > 1
    of_files = not plain and not _options.is_array(array)
    if of_files or (for_files and not DERIVING.isdisjoint(for_files)):
        if _options.is_path(mask):
            for_files["mask"] = mask
        elif mask is not None:
            polygons = Regions.from_labels(np.nan_to_num(mask) != 0)
        elif labels is not None:
            polygons = Regions.from_labels(labels)
        if of_files and first_frame is not None:
            raise TypeError("first_frame is for an array, not for files")
        batch = _options.batch(
            array if of_files else (),
            polygons,
            rule,
            axes=axes if of_files else None,
            pixel_size=pixel_size,
            threads=threads,
            **for_files,
        )
        _options.refuse_missing(batch.inputs)
        ddof = _options.whole(ddof, "ddof")
        names = () if columns is None else column_names(columns)
        if of_files:
            return measure_files(batch, names, ddof, progress)
        first = _options.whole(first_frame or 0, "first_frame")
        table = table_of(
            _core.measure_regions(
                array, batch, names, ddof, axes, first, stream
            )
        )
        del table["file"]
        return Measurements(table)
    _options.refuse_for_arrays(for_files)
    if polygons is not None:
        polygons = polygons_for(polygons, rule, array, axes)
    elif _options.is_path(mask):
        polygons, mask = read_regions(mask, mask=True), None
    sizes = None
    if ddof != 0 or pixel_size is not None:
        sides = _options.pixel_sides(1 if pixel_size is None else pixel_size)
        sizes = _options.whole(ddof, "ddof"), *sides
    return watched(_core.measure, progress)(
        array, polygons, rule, mask, labels, columns, sizes, axes,
        first_frame, threads, stream,
    )


def measure_files(
    batch: _options.Batch, names: Sequence[str], ddof: int, progress: Watcher
) -> Measurements:
    with reporting(progress) as report:
        found, failures = _core.measure_files(batch, names, ddof, report)
    return Measurements(table_of(found), failures=failures)


def table_of(found: "_core.Rows") -> Table:
    names, listed, rows, values, remainders, integers = found
    texts = np.array(listed, object)
    file, frame, region, channel, unit, parent = (
        np.frombuffer(rows, np.intp).reshape(-1, 6).T
    )
    table = {
        "file": texts[file],
        "frame": frame.astype(np.int64),
        "region": texts[region],
        "channel": channel.astype(np.int64),
        **split_columns(values, remainders, names, integers),
    }
    if "unit" in names:
        table["unit"] = texts[unit]
    if "parent" in names:
        table["parent"] = texts[parent]
    return table
