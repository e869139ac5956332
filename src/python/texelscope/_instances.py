"""Scoring found regions against true ones, and COCO's files of many images."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _columns, _core, _cuda
from ._options import Path, path_bytes
from ._regions import Regions

PAIR = np.dtype([("found", np.intp), ("truth", np.intp), ("iou", np.float64)])
MOST_IN_MATRIX = 1 << 28


def instances(value: Any) -> Regions:
    """Regions, labels, masks, COCO's annotations or RLEs, or polygons."""
    if isinstance(value, Regions):
        return value
    if _columns.holds_labels(value):
        return Regions.from_labels(value)
    listed = isinstance(value, (list, tuple)) and len(value) > 0
    first = value[0] if listed else value
    if isinstance(first, Mapping):
        return Regions.from_coco(value)
    shape: tuple[int, ...] = getattr(first, "shape", ())
    flags = str(getattr(first, "dtype", "")).endswith(("bool", "int8"))
    if isinstance(first, Regions) or len(shape) < 2:
        return Regions(value)
    # Vertices come in pairs.
    masks = flags or shape[-1] != 2
    return Regions.from_masks(value) if masks else Regions(value)


def iou(
    found: Any, truth: Any, crowd: Any = None, *, sparse: bool = False
) -> Any:
    """The (N, M) intersections over unions, exact, and 0 for an empty region.

    Each side is `Regions`, masks, RLEs, COCO's annotations, or an (H, W) of
    integers, which is labels. As in pycocotools, the IoU with a true region
    that is a crowd is the share of the found one that lies in it. `crowd`
    replaces the true regions' flags.

    With `sparse`, it gives only the pairs that touch, as records of "found",
    "truth" and "iou". Their cost follows those pairs, for any N and M.
    Otherwise the matrix of two arrays of masks on one card is a `CudaArray`.

    >>> found = ts.Regions.from_masks([[[1, 1, 0, 0]], [[0, 0, 0, 1]]])
    >>> truth = ts.Regions.from_masks([[[1, 1, 1, 1]]])
    >>> ts.iou(found, truth).ravel(), ts.iou(found, truth, [1]).ravel()
    (array([0.5 , 0.25]), array([1., 1.]))
    """
    if crowd is None and not sparse:
        on_card = _cuda.iou_on_card(found, truth)
        if on_card is not None:
            return on_card
    ours, theirs = instances(found), instances(truth)
    if crowd is not None:
        theirs = theirs.replace(crowd=crowd)
    if not sparse and len(ours) * len(theirs) > MOST_IN_MATRIX:
        raise ValueError(
            f"{len(ours)} by {len(theirs)} regions is past the limit of 2^28 "
            "for a matrix; give sparse=True, or use match"
        )
    pairs = np.frombuffer(_core.overlaps(ours._native, theirs._native), PAIR)
    if sparse:
        return pairs
    matrix = np.zeros((len(ours), len(theirs)))
    matrix[pairs["found"], pairs["truth"]] = pairs["iou"]
    return matrix


class Matches(NamedTuple):
    """What `match` gives. The scores are NaN where both sides are empty."""

    # Records of "found", "truth" and "iou", in the order of the found.
    pairs: NDArray[Any]
    # The places of the true regions, and of the found, that have no partner.
    missed: NDArray[np.intp]
    invented: NDArray[np.intp]
    f1: float
    pixel_iou: float


Matches.__module__ = "texelscope"


def match(
    found: Any, truth: Any, iou: float = 0.5, *, ignore_classes: bool = False
) -> Matches:
    """Pairs found regions with true ones, as `texelscope overlap` does.

    Pairs are made one to one, in falling order of IoU where that is over
    `iou`, and within a class if both regions have one. The sides are as for
    `ts.iou`.

    >>> found = ts.Regions.from_labels([[1, 1, 1, 0, 0, 2]])
    >>> matches = ts.match(found, ts.Regions.from_labels([[5, 5, 5, 5, 0, 0]]))
    >>> matches.pairs.tolist(), matches.invented, matches.pixel_iou
    ([(0, 0, 0.75)], array([1]), 0.6)
    """
    ours, theirs = instances(found), instances(truth)
    block, f1, pixel_iou = _core.match(
        ours._native,
        theirs._native,
        _columns.real(iou, "iou"),
        bool(ignore_classes),
    )
    pairs = np.frombuffer(block, PAIR)
    return Matches(
        pairs,
        np.delete(np.arange(len(theirs)), pairs["truth"]),
        np.delete(np.arange(len(ours)), pairs["found"]),
        f1,
        pixel_iou,
    )


def write_coco(
    path: Path, images: Regions | Iterable[Regions], *, results: bool = False
) -> None:
    """Writes the `Regions` of any number of images to one COCO file.

    `images` may be a generator, and only one is in memory at a time. Each has
    a shape, and an `image` or an `image_id`. With `results` the file is the
    list of scored masks that pycocotools' `loadRes` takes.

    >>> found = ts.Regions.from_masks([[0, 1]], classes=3, scores=0.9)
    >>> ts.write_coco("found.json", found.replace(image_id=42), results=True)
    >>> ts.read_regions("found.json", image=42).scores
    array([0.9])
    """

    def checked(image: Any) -> Regions:
        if not isinstance(image, Regions):
            kind = type(image).__name__
            raise TypeError(f"each of images must be Regions, not {kind}")
        return image

    each = [images] if isinstance(images, Regions) else images
    _core.write_coco(
        path_bytes(path, "path"), map(checked, each), bool(results)
    )
