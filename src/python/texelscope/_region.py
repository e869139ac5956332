"""One region, as a value."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._options import Rule, text, whole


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
        rule = own.rule if rings or keys else None
        return own.name, rule, rings, own.runs, own.frame, keys

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Region) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<Region {self.name!r} {self.rule}>"
