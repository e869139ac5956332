"""The pooled figures of a data set."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _options
from ._errors import notify
from ._options import Path, Rule, path_bytes, whole
from ._progress import Watcher, reporting
from ._region_files import polygons_for
from ._regions import Polygons

NAMING = ("region", "type", "channel")
FIGURES = ("frames", "count", "sum", "mean", "min", "max", "stddev")
COUNTED = np.dtype([("value", np.float64), ("count", np.int64)])


def full_scale(dtype: str) -> float:
    return 1 if "float" in dtype else 2.0 ** np.iinfo(dtype).bits - 1


class Summary:
    """Exact totals, which add with + in any order. `Summary()` is of nothing.

    Each figure has one value for each channel. With regions, it has a row of
    those for each of `regions`, and `summary["name"]` is one of them.

    >>> first, second = ts.summary("frames/1.png"), ts.summary("frames/2.png")
    >>> first + second == ts.summary("frames")
    True
    """

    __module__ = "texelscope"

    def __init__(self) -> None:
        self._native = _core.Summary()
        #: A line for each file that could not be read.
        self.failures: list[str] = []

    @classmethod
    def _of(
        cls, native: _core.Summary, failures: Sequence[str] = ()
    ) -> "Summary":
        made = cls()
        made._native, made.failures = native, list(failures)
        return made

    @classmethod
    def load(cls, path: Path) -> "Summary":
        """Reads what `save` or `texelscope summary --save` wrote."""
        made = cls._of(_core.load_summary(_options.existing(path, "path")))
        if made.inputs_failed:
            notify(f"{path}: {made.inputs_failed} of its inputs had failed")
        return made

    def save(self, path: Path) -> None:
        """Writes the totals, for `load` or `texelscope summary --merge`."""
        self._native.save(path_bytes(path, "path"))

    @property
    def inputs_failed(self) -> int:
        """How many files could not be read. A saved one keeps only this."""
        return self._native.inputs_failed()

    def table(
        self, ddof: int = 0, normalize: bool = False
    ) -> dict[str, NDArray[Any]]:
        """The command's table, as columns for `pandas.DataFrame`.

        `normalize` divides by full scale, as a network's input needs.

        >>> ts.summary("frames").table(normalize=True)["mean"]
        array([0.2, 0.4, 0.6])
        """
        rows = self._native.rows(whole(ddof, "ddof"))
        table = {
            name: as_array([row[index] for row in rows])
            for index, name in enumerate(NAMING + FIGURES)
        }
        if normalize:
            scale = np.array([full_scale(kind) for kind in table["type"]])
            for name in FIGURES[2:]:
                table[name] = table[name].astype(np.float64) / scale
        return table

    @property
    def regions(self) -> list[str]:
        """Their names in natural order. Empty for whole frames."""
        names = (row[0] for row in self._native.rows(0))
        return [name for name in dict.fromkeys(names) if name]

    def _figure(self, name: str) -> NDArray[Any]:
        index = (NAMING + FIGURES).index(name)
        return self._by_channel(
            [row[index] for row in self._native.rows(0)],
            0 if name in ("frames", "count", "sum") else np.nan,
        )

    def _by_channel(self, values: list[Any], nothing: float) -> NDArray[Any]:
        """`values` has one for each row."""
        rows = self._native.rows(0)
        if len({row[1] for row in rows}) > 1:
            raise ValueError(
                "the frames have several sample types, which are not pooled; "
                "use table()"
            )
        channels = max((row[2] + 1 for row in rows), default=0)
        grid = {row[0]: [nothing] * channels for row in rows}
        for row, value in zip(rows, values):
            grid[row[0]][row[2]] = value
        flat = as_array([value for own in grid.values() for value in own])
        return flat.reshape(-1, channels) if any(grid) else flat

    def __getitem__(self, region: str) -> dict[str, NDArray[Any]]:
        if region not in self.regions:
            raise KeyError(region)
        index = self.regions.index(region)
        return {name: self._figure(name)[index] for name in FIGURES}

    @property
    def frames(self) -> NDArray[Any]:
        return self._figure("frames")

    @property
    def count(self) -> NDArray[Any]:
        return self._figure("count")

    @property
    def sum(self) -> NDArray[Any]:
        """Exact for integers. Past int64 it holds Python's own."""
        return self._figure("sum")

    @property
    def mean(self) -> NDArray[Any]:
        return self._figure("mean")

    @property
    def min(self) -> NDArray[Any]:
        return self._figure("min")

    @property
    def max(self) -> NDArray[Any]:
        return self._figure("max")

    @property
    def stddev(self) -> NDArray[Any]:
        return self._figure("stddev")

    @property
    def median(self) -> NDArray[Any]:
        return self.percentile(50)

    def percentile(self, percent: float) -> NDArray[Any]:
        """Exact, as `numpy.percentile` of all the pixels would be.

        It needs `histogram=True`, and samples of 8 or 16 bits.

        >>> ts.summary("frames", histogram=True).percentile(99.5)
        array([ 52., 104., 156.])
        """
        self._require_narrow()
        found = np.frombuffer(self._native.percentiles(percent), np.float64)
        return self._by_channel(found.tolist(), np.nan)

    def histogram(self) -> dict[str, NDArray[Any]]:
        """The table of `--histogram`: the count of each value that occurs.

        >>> list(ts.summary("frames", histogram=True).histogram())
        ['region', 'type', 'channel', 'value', 'count']
        """
        self._require_narrow()
        rows = self._native.rows(0)
        blocks = self._native.histograms()
        each = [np.frombuffer(block, COUNTED) for block in blocks]
        lengths = [len(own) for own in each]
        table = {
            name: as_array([row[index] for row in rows]).repeat(lengths)
            for index, name in enumerate(NAMING)
        }
        counted = np.concatenate([np.empty(0, COUNTED), *each])
        return table | {name: counted[name] for name in ("value", "count")}

    def _require_narrow(self) -> None:
        for row in self._native.rows(0):
            if not row[1].endswith(("8", "16")):
                raise ValueError(
                    f"{row[1]} frames have too many values to pool a "
                    "percentile or a histogram; convert them to 16 bits"
                )

    def __add__(self, other: "Summary") -> "Summary":
        if not isinstance(other, Summary):
            return NotImplemented
        both = self._native.add(other._native)
        known = self._native.notices() + other._native.notices()
        for line in both.notices():
            if line not in known:
                notify(line)
        return Summary._of(both, self.failures + other.failures)

    def __radd__(self, other: int) -> "Summary":
        """Python's `sum` starts from 0."""
        if isinstance(other, int) and not other:
            return self
        return NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Summary):
            return NotImplemented
        return self._native.equals(other._native)

    def __getstate__(self) -> tuple[bytes, list[str]]:
        return self._native.to_text(), self.failures

    def __setstate__(self, state: tuple[bytes, list[str]]) -> None:
        self._native, self.failures = _core.parse_summary(state[0]), state[1]

    def __repr__(self) -> str:
        rows = len(self._native.rows(0))
        return f"<Summary: {rows} rows, {self.inputs_failed} inputs failed>"


def as_array(values: list[Any]) -> NDArray[Any]:
    """NumPy would round an integer past int64, or cut a name's last null."""
    exact = any(
        isinstance(value, str)
        or (isinstance(value, int) and value.bit_length() > 63)
        for value in values
    )
    return np.array(values, object if exact else None)


def summary(
    paths: Any,
    polygons: "Polygons | Path | None" = None,
    rule: Rule = None,
    *,
    axes: str | None = None,
    threads: int | None = None,
    progress: Watcher = False,
    histogram: bool = False,
    **for_files: Any,
) -> Summary:
    """Pools every pixel of some files, folders and archives, or of an array.

    Regions pool by name. For files, `polygons` may be the path of a region
    file, which is matched to each input. A bad file is a warning and a line
    of `failures`, and the rest are done, unless `errors` is "raise". If none
    of the paths exists, that is an error. `histogram` keeps the count of each
    value, for percentiles too.

    Each option of the command is a keyword, as `region_columns` is for
    `--region-columns`. `filters` is a list of steps, `shard` is a pair, and
    `device` is "cpu" unless it is given.

    >>> ts.summary("frames").mean
    array([ 51., 102., 153.])
    >>> ts.summary("frames", "zones.json")["door"]["count"]
    array([18, 18, 18])
    """
    if not _options.is_array(paths):
        batch = _options.batch(
            paths, polygons, rule, axes=axes, threads=threads,
            histogram=histogram, **for_files,
        )
        _options.refuse_missing(batch.inputs)
        with reporting(progress) as report:
            return Summary._of(*_core.summarize_files(batch, report))
    alpha, first_frame, stream = (
        for_files.pop(key, None) for key in ("alpha", "first_frame", "stream")
    )
    _options.refuse_for_arrays(for_files)
    polygons = polygons_for(polygons, rule, paths, axes)
    with reporting(progress) as report:
        return Summary._of(
            _core.summarize_array(
                paths, polygons, rule, axes, alpha, first_frame, threads,
                stream, histogram, report,
            )
        )
