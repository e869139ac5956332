"""Runs a chain of filters on arrays."""

from typing import Any

from . import _core
from ._front import behind
from ._options import Rule
from ._progress import Watcher, watched
from ._regions import Polygons, Regions
from ._steps import Step, Steps, is_pair, like


def followed(
    regions: Any, rule: Rule, array: Any, filters: Any, axes: Any, *rest: Any
) -> Any:
    shape, moves, batch = _core.movements(array, filters, axes, *rest)
    if batch and (
        isinstance(regions, Regions) or len(regions) != len(moves)
    ):
        raise ValueError(
            f"follow must be a list with the regions of each of the "
            f"{len(moves)} frames"
        )
    size = _core.describe_array(array, "array", axes)[2:]
    moved = []
    for given, movement in zip(regions if batch else [regions], moves):
        own = Regions._of(_core.as_regions(given, rule))
        if own.shape not in (None, size):
            raise ValueError(
                f"follow: the regions are for the shape {own.shape}, and the "
                f"frames are {size}; transform them to that first"
            )
        native = _core.transformed(own._native, movement, *shape)
        moved.append(Regions._of(native))
    return moved if batch else moved[0]


@behind(_core.filter_in_front)
def filter(
    array: Any,
    filters: Steps,
    polygons: "Polygons | None" = None,
    rule: Rule = None,
    *,
    follow: Any = None,
    out: Any = None,
    out_axes: str | None = None,
    axes: str | None = None,
    alpha: bool | None = None,
    first_frame: int | None = None,
    threads: int | None = None,
    progress: Watcher = False,
    stream: Any = None,
) -> Any:
    """Runs a chain of filters on each frame. A tensor gives a tensor.

    Each is text, as for `texelscope filter -f`, a `Step`, or a name and a
    dict of its parameters. With `polygons`, only the pixels inside them
    change. Otherwise "gray" drops the C axis. Channels are RGB. `alpha` and
    `first_frame` are as for `fill_poly`.

    >>> image = np.array([[10, 200]], np.uint8)
    >>> ts.filter(image, ["invert", ("scale", {"factor": 0.2})])
    array([[49, 11]], dtype=uint8)

    The result has the array's axes, or `out_axes`. It is written to `out` if
    that is given, with any strides, and with its channels first or last.

    >>> ts.filter(np.zeros((4, 6, 3), np.uint8), "normalize",
    ...           out_axes="CHW").shape
    (3, 4, 6)

    With `follow`, it also gives those polygons or regions where the chain
    has moved them. For a batch, both are lists with an item for each frame.

    >>> square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    >>> _, moved = ts.filter(image, ["flip", "resize:factor=2"],
    ...                      follow=[square], rule="center")
    >>> moved.boxes
    array([[2, 0, 2, 2]])
    """
    moved = None
    if follow is not None:
        single = isinstance(filters, (str, Step)) or is_pair(filters)
        steps: Any = filters
        filters = steps if single else list(steps)
        moved = followed(follow, rule, array, filters, axes, alpha, stream)
    result = watched(_core.filter, progress)(
        array, filters, polygons, rule, axes, alpha, first_frame, threads,
        stream, out, out_axes,
    )
    result = like(array, result) if out is None else result
    return result if follow is None else (result, moved)
