"""Finds objects in an array, and grows regions."""

from typing import Any

from . import _core, _options
from ._options import Rule, Texts, text
from ._regions import Polygons, Regions
from ._steps import Steps


def objects(
    array: Any,
    method: str | None = "otsu",
    *,
    polygons: "Polygons | _options.Path | None" = None,
    rule: Rule = None,
    within: str | None = None,
    prepare: Steps = (),
    grow: int | None = None,
    ring: int | None = None,
    where: Texts = (),
    pixel_size: Any = None,
    axes: str | None = None,
    alpha: bool | None = None,
    threads: int | None = None,
    stream: Any = None,
    **keys: float | str,
) -> Regions:
    """Finds the objects in one frame, named from 1.

    `method` and its keys are those of `--objects`, such as "nuclei", or "otsu"
    with `channel`, `sigma`, `dark`, `holes`, `split`, `min`, `max` and
    `edges`. They are sought inside any `polygons`. The other arguments are the
    command's options of those names.

    >>> image = np.zeros((9, 9), np.uint8)
    >>> image[1:3, 1:4] = image[5:9, 5:9] = image[0, 8] = 200
    >>> cells = ts.objects(image, min=2)
    >>> ts.measure(image, cells, columns="area")["area"][:, 0]
    array([ 6., 16.])

    With no method, `grow`, `ring` and `where` apply to the polygons.

    >>> ts.objects(image, None, polygons=cells, ring=1, where="area<10").names
    ['2']
    """
    if method is None and keys:
        raise TypeError(f"{', '.join(keys)}: these keys need a method")
    spec = None if method is None else text(method, "method")
    for key, value in keys.items():
        shown = int(value) if isinstance(value, bool) else value
        spec = f"{spec}{',' if ':' in str(spec) else ':'}{key}={shown}"
    batch = _options.batch(
        (), polygons, rule, objects=spec, within=within, prepare=prepare,
        grow=grow, ring=ring, where=where, pixel_size=pixel_size,
        threads=threads,
    )
    return Regions._of(_core.find_regions(array, batch, axes, alpha, stream))
