"""Regions as values."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._options import Rule, text, texts, whole

Polygons: TypeAlias = "Regions | Region | Iterable[Region | Any] | ArrayLike"


def frame_size(shape: Any, name: str) -> tuple[int, int]:
    if isinstance(shape, str) or not isinstance(shape, Iterable):
        raise TypeError(f"{name} must be (height, width), not {shape!r}")
    sides = [whole(side, name, 1) for side in shape]
    if len(sides) != 2:
        raise ValueError(f"{name} must be (height, width), not {shape!r}")
    if sides[0] * sides[1] > 1 << 30:
        raise ValueError(f"{name} is past the limit of 2^30 pixels in a frame")
    return sides[0], sides[1]


def run_bytes(runs: ArrayLike | None) -> bytes:
    given = np.asarray(() if runs is None else runs)
    if given.size == 0:
        return b""
    if given.dtype.kind not in "iu":
        raise TypeError(f"runs must be integers, not {given.dtype}")
    if given.shape[1:] != (3,) or np.abs(given).max() > 1 << 30:
        raise ValueError("runs must be rows of y, first x and end x")
    return given.astype(np.int32).tobytes()


class Region:
    """The union of its parts and its runs of pixels. It never changes.

    A part is a list of rings, filled even-odd, which gives holes. A run is a
    row of y, the first x and the x past the last.

    >>> outer = [(0, 0), (10, 0), (10, 10), (0, 10)]
    >>> hole = [(2, 2), (8, 2), (8, 8), (2, 8)]
    >>> frame = ts.Region([[outer, hole]], name="frame", rule="center")
    >>> int(ts.rasterize([frame], (12, 12)).sum())
    64
    """

    __module__ = "texelscope"

    def __init__(
        self,
        parts: Iterable[Iterable[ArrayLike]] = (),
        name: str = "",
        rule: Rule = "opencv",
        runs: ArrayLike | None = None,
        color: int | None = None,
        position: tuple[int, int, int, int] = (0, 0, 0, 0),
    ) -> None:
        c, z, t, plane = (whole(place, "position") for place in position)
        self._native = _core.make_region(
            text(name, "name"),
            rule,
            parts,
            run_bytes(runs),
            None if color is None else whole(color, "color", 0, 0xFFFFFF),
            (c, z, t, plane),
        )

    @property
    def name(self) -> str:
        return self._native.names()[0]

    @property
    def rule(self) -> str:
        return self._native.describe(0)[1]

    @property
    def parts(self) -> list[list[NDArray[np.float64]]]:
        """Copies of the rings, each of shape (n, 2)."""
        return [
            [np.frombuffer(ring, np.float64).reshape(-1, 2) for ring in part]
            for part in self._native.describe(0)[2]
        ]

    @property
    def runs(self) -> NDArray[np.int32]:
        runs = self._native.describe(0)[3]
        return np.frombuffer(runs, np.int32).reshape(-1, 3)

    def __reduce__(self) -> tuple[Any, ...]:
        name, rule, _, _, color, position = self._native.describe(0)
        return Region, (self.parts, name, rule, self.runs, color, position)

    def _key(self) -> tuple[Any, ...]:
        rings = tuple(tuple(r.tobytes() for r in part) for part in self.parts)
        return self.name, self.rule, rings, self.runs.tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Region) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<Region {self.name!r} {self.rule}>"


class Regions(Sequence[Region]):
    """Named regions, which never change. Unnamed ones are "1", "2" and so on.

    It keeps its latest mask, so it is rasterized once for any number of
    frames of one size. With a `shape`, frames of another size are refused.

    >>> zones = ts.Regions([[(0, 0), (3, 0), (3, 3)]], names=["door"])
    >>> for value in (1, 2):
    ...     frame = np.full((8, 8), value, np.uint8)
    ...     print(ts.measure(frame, zones)["sum"])
    [[10]]
    [[20]]
    """

    __module__ = "texelscope"

    def __init__(
        self,
        polygons: Polygons = (),
        rule: Rule = None,
        names: Iterable[str] | None = None,
        shape: tuple[int, int] | None = None,
        image: str = "",
    ) -> None:
        if isinstance(polygons, Regions):
            shape = polygons.shape if shape is None else shape
            image = image or polygons.image
        self._native = _core.make_regions(
            polygons,
            rule,
            None if names is None else texts(names, "names"),
            *((0, 0) if shape is None else frame_size(shape, "shape")),
            text(image, "image"),
        )

    @classmethod
    def _of(cls, native: _core.Regions) -> "Regions":
        regions = cls.__new__(cls)
        regions._native = native
        return regions

    @classmethod
    def from_labels(cls, labels: ArrayLike) -> "Regions":
        """One region for each value but 0, named by it. A mask has one.

        >>> ts.Regions.from_labels([[0, 7, 7], [3, 0, 7]]).names
        ['3', '7']
        """
        image = np.asarray(labels)
        if image.dtype.kind not in "biu":
            raise TypeError(f"labels must be integers, not {image.dtype}")
        height, width = frame_size(image.shape, "the shape of labels")
        edges = np.ones(image.shape, bool)
        edges[:, 1:] = image[:, 1:] != image[:, :-1]
        starts = np.flatnonzero(edges)
        y, x = np.divmod(starts, width)
        runs = np.stack([y, x, x + np.diff(starts, append=image.size)], axis=1)
        values = image[y, x]
        order = np.argsort(values, kind="stable")
        names, firsts = np.unique(values[order], return_index=True)
        groups = zip(names, np.split(runs[order], firsts[1:]))
        found = [Region(name=str(int(n)), runs=own) for n, own in groups if n]
        return cls(found, shape=(height, width))

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(self._native.names())

    @property
    def names(self) -> list[str]:
        return list(self._names)

    @property
    def shape(self) -> tuple[int, int] | None:
        """The height and width of the image that they are for, if known."""
        height, width, _ = self._native.target()
        return (height, width) if height else None

    @property
    def image(self) -> str:
        """That image's path, or empty."""
        return self._native.target()[2]

    def select(self, *names: str) -> "Regions":
        """Those that have one of these names, in their own order."""
        return self._some(i for i, n in enumerate(self.names) if n in names)

    def _some(self, indices: Iterable[int]) -> "Regions":
        chosen = [self[index] for index in indices]
        return Regions(chosen, shape=self.shape, image=self.image)

    def __len__(self) -> int:
        return len(self._native)

    @overload
    def __getitem__(self, index: int) -> Region: ...

    @overload
    def __getitem__(self, index: slice) -> "Regions": ...

    def __getitem__(self, index: int | slice) -> "Region | Regions":
        if isinstance(index, slice):
            return self._some(range(len(self))[index])
        region = Region.__new__(Region)
        region._native = self._native.pick(range(len(self))[index])
        return region

    def __reduce__(self) -> tuple[Any, ...]:
        return Regions, (list(self), None, None, self.shape, self.image)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Regions):
            return NotImplemented
        return self.shape == other.shape and list(self) == list(other)

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, self.names[:5]))
        return f"<Regions: {shown}{', ...' * (len(self) > 5)} ({len(self)})>"
