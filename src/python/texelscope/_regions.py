"""Regions as values."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias, overload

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


class Fields(NamedTuple):
    """All of a region, as the extension takes and gives it."""

    parts: Any
    name: str
    rule: Rule
    runs: bytes
    color: int | None
    position: tuple[int, ...]
    id: str
    class_id: str
    image_id: str
    score: float | None
    number: int
    crowd: bool
    frame: int | None
    # The keys of each moving part: frame, box, rings, runs, turn, outside.
    tracks: Any = ()
    # A box is its left, top, right and bottom, and whether it is an ellipse.
    drawn_as: Any = None


def id_text(given: Any, name: str) -> str:
    if given is None or isinstance(given, str):
        return given or ""
    return str(whole(given, name, -(1 << 64), 1 << 64))


def id_of(stored: str) -> int | str | None:
    """A file may hold a number or a word."""
    if re.fullmatch("0|-?[1-9][0-9]{0,30}", stored):
        return int(stored)
    return stored or None


def rings_of(buffers: Iterable[Any]) -> list[NDArray[np.float64]]:
    return [np.frombuffer(ring, np.float64).reshape(-1, 2) for ring in buffers]


def region_of(fields: Fields) -> "Region":
    region = Region.__new__(Region)
    region._native = _core.make_region(fields)
    return region


class Region:
    """The union of its parts and its runs of pixels. It never changes.

    A part is a list of rings, filled even-odd, which gives holes. A run is a
    row of y, the first x and the x past the last.

    Its ids, `score` and `crowd` are kept for the files that it is written to.
    `number` is its value in a label image. With a `frame`, or as a file's
    track, it has pixels only on its own frames of a stack.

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
        *,
        id: int | str | None = None,
        class_id: int | str | None = None,
        image_id: int | str | None = None,
        score: float | None = None,
        number: int | None = None,
        crowd: bool = False,
        frame: int | None = None,
    ) -> None:
        c, z, t, plane = (whole(place, "position") for place in position)
        fields = Fields(
            parts,
            text(name, "name"),
            rule,
            run_bytes(runs),
            None if color is None else whole(color, "color", 0, 0xFFFFFF),
            (c, z, t, plane),
            id_text(id, "id"),
            id_text(class_id, "class_id"),
            id_text(image_id, "image_id"),
            None if score is None else float(score),
            0 if number is None else whole(number, "number", 1, (1 << 63) - 1),
            bool(crowd),
            None if frame is None else whole(frame, "frame"),
        )
        self._native = _core.make_region(fields)

    @property
    def _fields(self) -> Fields:
        fields = Fields(*self._native.describe(0))
        return fields._replace(
            parts=[rings_of(part) for part in fields.parts],
            tracks=[
                [(*key[:2], rings_of(key[2]), *key[3:]) for key in track]
                for track in fields.tracks
            ],
        )

    @property
    def name(self) -> str:
        return self._native.names()[0]

    @property
    def rule(self) -> str:
        return str(self._fields.rule)

    @property
    def parts(self) -> list[list[NDArray[np.float64]]]:
        """Copies of the rings, each of shape (n, 2)."""
        return list(self._fields.parts)

    @property
    def runs(self) -> NDArray[np.int32]:
        runs = bytearray(self._fields.runs)
        return np.frombuffer(runs, np.int32).reshape(-1, 3)

    @property
    def id(self) -> int | str | None:
        return id_of(self._fields.id)

    @property
    def class_id(self) -> int | str | None:
        return id_of(self._fields.class_id)

    @property
    def image_id(self) -> int | str | None:
        return id_of(self._fields.image_id)

    @property
    def score(self) -> float | None:
        return self._fields.score

    @property
    def number(self) -> int | None:
        return self._fields.number or None

    @property
    def crowd(self) -> bool:
        return self._fields.crowd

    @property
    def frame(self) -> int | None:
        """The one frame that it is on. None for all of them, or a track."""
        return self._fields.frame

    def __reduce__(self) -> tuple[Any, ...]:
        return region_of, (self._fields,)

    def _key(self) -> tuple[Any, ...]:
        """Its name and its pixels, on each frame."""
        own = self._fields
        rings = tuple(tuple(r.tobytes() for r in part) for part in own.parts)
        keys = tuple(
            (*key[:2], *(ring.tobytes() for ring in key[2]), *key[3:])
            for track in own.tracks
            for key in track
        )
        return own.name, own.rule, rings, own.runs, own.frame, keys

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
        """One region for each value but 0, named and numbered by it.

        >>> ts.Regions.from_labels([[0, 7, 7], [3, 0, 7]]).names
        ['3', '7']
        """
        listed = isinstance(labels, (list, tuple))
        image: Any = np.asarray(labels) if listed else labels
        if getattr(getattr(image, "dtype", None), "kind", "i") not in "biu":
            raise TypeError(f"labels must be integers, not {image.dtype}")
        return cls._of(_core.regions_from_labels(image))

    def on_frame(self, frame: int) -> "Regions":
        """Those that are on that frame of their stack, as they are there.

        >>> boxes = [ts.Region([[[(0, 0), (n, n)]]], frame=n) for n in (1, 2)]
        >>> ts.Regions(boxes).on_frame(2).names
        ['2']
        """
        return Regions._of(self._native.on_frame(whole(frame, "frame")))

    @property
    def names(self) -> list[str]:
        return self._native.names()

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
