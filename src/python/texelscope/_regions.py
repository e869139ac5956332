"""Regions as values, and as a model's instances."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _columns, _core
from ._columns import real
from ._options import Rule, text, texts, whole
from ._region import Region, id_of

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


def stated_size(shape: Any) -> tuple[int, int]:
    return (0, 0) if shape is None else frame_size(shape, "shape")


class Regions(Sequence[Region]):
    """Named regions, which never change. Unnamed ones are "1", "2" and so on.

    It keeps its latest mask, so it is rasterized once for any number of
    frames of one size. With a `shape`, frames of another size are refused.
    A list of places, or a boolean array, picks some of them.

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
            *stated_size(shape),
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
        image = _columns.as_array(labels)
        if getattr(getattr(image, "dtype", None), "kind", "i") not in "biu":
            raise TypeError(f"labels must be integers, not {image.dtype}")
        return cls._of(_core.regions_from_labels(image))

    @classmethod
    def from_masks(
        cls,
        masks: Any,
        level: float = 0,
        shape: tuple[int, int] | None = None,
        *,
        axes: str | None = None,
        threads: int | None = None,
        stream: Any = None,
        **fields: Any,
    ) -> "Regions":
        """A region for each mask, empty ones too: its pixels above `level`.

        `masks` is (N, H, W) of any real type, (N, 1, H, W), one (H, W) or a
        list of those. pycocotools' order is `axes="HWN"`. With a `shape` they
        are resized on the way, as by PyTorch's bilinear `interpolate`, and no
        mask of that size is made. Booleans are then cut at a half. `fields`
        are those of `replace`.

        >>> logits = np.array([[[3.0, -1.0]], [[-2.0, -2.0]]])
        >>> found = ts.Regions.from_masks(logits, shape=(2, 16), classes=7)
        >>> found.areas, found.classes
        (array([20,  0]), array([7, 7]))
        """
        size = stated_size(shape)
        least = real(level, "level")

        def convert(array: Any) -> "Regions":
            usual = _columns.AXES_OF_MASKS.get(_columns.axes_of(array))
            return cls._of(
                _core.regions_from_masks(
                    array, axes or usual, least, *size, threads, stream
                )
            )

        if not isinstance(masks, (list, tuple)):
            found = convert(masks)
        elif masks and _columns.axes_of(masks[0]) < 2:
            found = convert(np.asarray(masks))
        else:
            parts = [convert(_columns.as_array(mask)) for mask in masks]
            shapes = {part.shape for part in parts}
            if len(shapes) > 1:
                raise ValueError("masks differ in size; give them a shape")
            numbers = range(1, sum(map(len, parts)) + 1)
            found = cls(parts, None, map(str, numbers), *shapes or [shape])
        return found.replace(**fields) if fields else found

    @classmethod
    def from_coco(
        cls,
        annotations: Any,
        shape: tuple[int, int] | None = None,
        **fields: Any,
    ) -> "Regions":
        """A region for each of one image's annotations, results or RLEs.

        An item may also be a bare "segmentation": a flat polygon, or a list of
        them. Polygons take the rule "coco". `fields` are those of `replace`.

        >>> square = [0, 0, 4, 0, 4, 4, 0, 4]
        >>> note = {"segmentation": [square], "category_id": 3, "id": 12}
        >>> truth = ts.Regions.from_coco([note], (8, 8))
        >>> truth.areas, truth.ids
        (array([16]), array([12]))
        """
        found = cls._of(
            _core.regions_from_coco(
                _columns.annotation_texts(annotations), *stated_size(shape)
            )
        )
        return found.replace(**fields) if fields else found

    @classmethod
    def from_rle(cls, rles: Any, **fields: Any) -> "Regions":
        """The reverse of `rle`. "counts" may also be text, or a list.

        >>> ts.Regions.from_rle({"size": [2, 3], "counts": [1, 4, 1]}).areas
        array([4])
        """
        return cls.from_coco(rles, **fields)

    def replace(
        self,
        *,
        classes: Any = None,
        scores: Any = None,
        ids: Any = None,
        crowd: Any = None,
        image_id: Any = None,
        names: Iterable[str] | Mapping[Any, str] | None = None,
        image: str | None = None,
    ) -> "Regions":
        """A copy with these fields: one value for each region, or one for all.

        A class is an id or a name, and the region is named by it, as in COCO.
        `names` may map class ids to names.

        >>> zones = ts.read_regions("zones.json")
        >>> zones.replace(classes=[2], names={2: "gate"}, scores=0.5)
        <Regions: 'gate' (1)>
        """
        count = len(self)
        by_name = _core.names_are_classes(self._native)
        shown = class_ids = None
        if classes is not None:
            shown, class_ids, by_name = _columns.classes_of(classes, count)
        if isinstance(names, Mapping):
            own = _core.ids_of(self._native, 1)
            shown = [
                text(names.get(id_of(class_id), name), "each of names")
                for class_id, name in zip(
                    class_ids or own, shown or self.names
                )
            ]
        elif names is not None:
            shown = texts(_columns.each(names, count, "names"), "names")
        # An image keeps its id where nothing was found in it.
        images = count or int(np.ndim(_columns.plain(image_id)) == 0)
        native = _core.relabelled(
            self._native,
            shown,
            _columns.id_texts(ids, count, "ids"),
            class_ids,
            _columns.id_texts(image_id, images, "image_id"),
            _columns.reals(scores, count, "scores"),
            _columns.reals(crowd, count, "crowd"),
            by_name,
        )
        changed = Regions._of(native)
        return changed if image is None else Regions(changed, image=image)

    @property
    def ids(self) -> NDArray[Any]:
        """Integers or, if any is text or None, objects."""
        return _columns.column(map(id_of, _core.ids_of(self._native, 0)))

    @property
    def classes(self) -> NDArray[Any]:
        """Likewise: each class's id or, as in LabelMe's files, its name."""
        by_name = _core.names_are_classes(self._native)
        return _columns.column(
            id_of(class_id) if class_id or not by_name else name
            for class_id, name in zip(
                _core.ids_of(self._native, 1), self.names
            )
        )

    @property
    def image_id(self) -> int | str | None:
        """The one that they all have, if they do."""
        each = set(_core.ids_of(self._native, 2) or self._native.target()[3:])
        return id_of(each.pop()) if len(each) == 1 else None

    @property
    def scores(self) -> NDArray[np.float64]:
        """NaN where there is none."""
        both = np.frombuffer(_core.scores_and_crowds(self._native))
        return both[::2].copy()

    @property
    def crowd(self) -> NDArray[np.bool_]:
        both = np.frombuffer(_core.scores_and_crowds(self._native))
        return both[1::2].astype(bool)

    def _extents(self) -> NDArray[np.int64]:
        extents = _core.extents(self._native)
        return np.frombuffer(extents, np.int64).reshape(-1, 5)

    @property
    def areas(self) -> NDArray[np.int64]:
        """The pixels of each, within `shape` if there is one."""
        return self._extents()[:, 0].copy()

    @property
    def boxes(self) -> NDArray[np.int64]:
        """(N, 4) as x, y, width and height of those pixels, or zeros."""
        return self._extents()[:, 1:].copy()

    def rle(self) -> list[dict[str, Any]]:
        """What `pycocotools.mask.encode` gives for their masks.

        >>> ts.Regions.from_masks([[0, 1, 1], [1, 1, 0]]).rle()
        [{'size': [2, 3], 'counts': b'141'}]
        """
        shape = self.shape or ()
        return [
            {"size": list(shape), "counts": counts}
            for counts in _core.encode_rle(self._native)
        ]

    def polygons(
        self, tolerance: float = 0
    ) -> list[list[NDArray[np.float64]]]:
        """For each region its rings, as (n, 2) of x and y.

        They follow the borders of pixels, so even-odd under "center" they give
        the mask back. Each piece's outer ring runs clockwise on screen. Its
        holes follow it, and run the other way. With a `tolerance`, in pixels,
        vertices are dropped that lie no further from the edges that are left.

        >>> ts.Regions.from_masks([[0, 1, 1]]).polygons()[0][0].tolist()
        [[1.0, 0.0], [3.0, 0.0], [3.0, 1.0], [1.0, 1.0]]
        """
        points, ring_ends, region_ends = _core.outlines(
            self._native, real(tolerance, "tolerance")
        )
        vertices = np.frombuffer(points, np.float64).reshape(-1, 2)
        rings = _columns.cut(vertices, ring_ends)
        return _columns.cut(rings, region_ends)

    def traced(self, tolerance: float = 0) -> "Regions":
        """The same regions, with those rings for their shapes."""
        most = real(tolerance, "tolerance")
        return Regions._of(_core.as_outlines(self._native, most))

    def transform(
        self, matrix: ArrayLike, shape: tuple[int, int]
    ) -> "Regions":
        """The regions on a frame of that shape, as `warp` moves its pixels.

        `matrix` is 2×3 or 3×3, from these positions to the new ones, where
        pixels have their centres at +0.5. Polygons keep their vertices, and
        each pixel of a mask takes the old one under its centre.

        >>> found = ts.Regions.from_masks([[0, 1, 1]])
        >>> found.transform([[2, 0, 0], [0, 2, 0]], (2, 6)).boxes
        array([[2, 0, 4, 2]])
        """
        return Regions._of(
            _core.transformed(
                self._native,
                _core.Movement(_columns.matrix_entries(matrix)),
                *frame_size(shape, "shape"),
            )
        )

    def _combined(self, how: int, others: Polygons) -> "Regions":
        native = _core.as_regions(others, None)
        return Regions._of(_core.combined(self._native, how, native))

    def union(self, others: "Polygons | None" = None) -> "Regions":
        """Each with the one in its place in `others`, or with their only one.

        With no `others`, all of them become one region. `|`, `&` and `-` are
        `union`, `intersection` and `difference`.

        >>> found = ts.Regions.from_masks([[[1, 1, 0]], [[0, 1, 1]]])
        >>> found.union().areas, (found - found[0]).areas
        (array([3]), array([0, 1]))
        """
        if others is None:
            return Regions._of(_core.merged(self._native))
        return self._combined(0, others)

    def intersection(self, others: Polygons) -> "Regions":
        return self._combined(1, others)

    def difference(self, others: Polygons) -> "Regions":
        return self._combined(2, others)

    __or__, __and__, __sub__ = union, intersection, difference

    def suppress(
        self, iou: float = 0.5, *, ignore_classes: bool = False
    ) -> "Regions":
        """Those that stay, by falling score, when each drops those of its
        class that have a lower score, and an IoU with it over `iou`.

        >>> masks = [[[1, 1, 1, 0]], [[1, 1, 1, 1]], [[0, 0, 0, 1]]]
        >>> found = ts.Regions.from_masks(masks, scores=[0.6, 0.9, 0.7])
        >>> found.suppress().scores
        array([0.9, 0.7])
        """
        kept = _core.suppress(
            self._native, real(iou, "iou"), bool(ignore_classes)
        )
        return self._some(np.frombuffer(kept, np.uintp).tolist())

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
        height, width = self._native.target()[:2]
        return (height, width) if height else None

    @property
    def image(self) -> str:
        """That image's path, or empty."""
        return self._native.target()[2]

    def select(self, *names: str) -> "Regions":
        """Those that have one of these names, in their own order."""
        return self._some(i for i, n in enumerate(self.names) if n in names)

    def _some(self, indices: Iterable[int]) -> "Regions":
        return Regions._of(_core.taken(self._native, indices))

    def __len__(self) -> int:
        return len(self._native)

    @overload
    def __getitem__(self, index: int) -> Region: ...

    @overload
    def __getitem__(
        self, index: slice | Sequence[int] | NDArray[Any]
    ) -> "Regions": ...

    def __getitem__(self, index: Any) -> "Region | Regions":
        if isinstance(index, slice):
            return self._some(range(len(self))[index])
        if not isinstance(index, int) and _columns.axes_of(index) > 0:
            return self._some(_columns.places(index, len(self)))
        region = Region.__new__(Region)
        region._native = self._native.pick(range(len(self))[index])
        return region

    def __reduce__(self) -> tuple[Any, ...]:
        by_name = _core.names_are_classes(self._native)
        image_ids = None if len(self) else [self._native.target()[3]]
        parts = list(self), None, None, self.shape, self.image
        return Regions, parts, (by_name, image_ids)

    def __setstate__(self, state: tuple[bool, list[str] | None]) -> None:
        by_name, image_ids = state
        self._native = _core.relabelled(
            self._native, None, None, None, image_ids, None, None, by_name
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Regions):
            return NotImplemented
        return self.shape == other.shape and list(self) == list(other)

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, self.names[:5]))
        return f"<Regions: {shown}{', ...' * (len(self) > 5)} ({len(self)})>"
