"""Reading and writing region files."""

import numbers
import os
from typing import Any

from . import _core, _options
from ._options import Path, Rule, is_path, path_bytes, whole
from ._region import id_of, id_text
from ._regions import Polygons, Regions, frame_size


def target_of(image: Any, frame: Any) -> tuple[bytes, int, int, int, int]:
    """The path, height, width, frame and number of frames, where known."""
    path, count, height, width = b"", 0, 0, 0
    if is_path(image):
        path = path_bytes(image, "image")
        if os.path.exists(path):
            stack = _core.open_stack(path, _options.read_options())
            count, height, width = stack.describe()[1][:3]
    elif isinstance(image, (tuple, list)):
        height, width = frame_size(image, "image")
    elif image is not None:
        _, count, height, width = _core.describe_array(image, "image", None)
    if frame is None:
        return path, height, width, 0, 0
    if not count:
        raise ValueError("frame needs the stack itself as image")
    return path, height, width, whole(frame, "frame", 0, count - 1), count


class RegionFile:
    """A region file or a folder of them, parsed once for many images.

    Its options are those of `read_regions`. Threads may share it. A pickle
    holds the path, and reads the file again.

    >>> zones = ts.RegionFile("zones.json")
    >>> zones.regions_for("frames/1.png").names
    ['door']
    """

    __module__ = "texelscope"

    def __init__(
        self,
        path: Path,
        rule: Rule = None,
        rescale: bool = False,
        fractions: bool = False,
        ignore_folders: bool = False,
        mask: bool = False,
        **options: Any,
    ) -> None:
        self._path = path
        self._options = options = {
            "rule": rule,
            "rescale": rescale,
            "fractions": fractions,
            "ignore_folders": ignore_folders,
            **options,
        }
        self._mask = bool(mask)
        self._native = _core.open_regions(
            _options.existing(path, "path"),
            self._mask,
            _options.named(options, _options.REGION_FILE),
        )

    @property
    def images(self) -> list[str]:
        """The names in a file that covers many images, such as COCO's."""
        return [name for name, _ in self._native.images()]

    @property
    def image_ids(self) -> list[int | str | None]:
        """Their ids, in a COCO file."""
        return [id_of(image_id) for _, image_id in self._native.images()]

    def regions_for(
        self,
        image: Any = None,
        frame: int | None = None,
        *,
        image_id: int | str | None = None,
    ) -> Regions:
        """See `read_regions`."""
        if isinstance(image, numbers.Integral):
            image, image_id = None, int(image)
        return Regions._of(
            self._native.regions_for(
                *target_of(image, frame), id_text(image_id, "image_id")
            )
        )

    def __getstate__(self) -> tuple[Path, dict[str, Any]]:
        return self._path, {"mask": self._mask, **self._options}

    def __setstate__(self, state: tuple[Path, dict[str, Any]]) -> None:
        RegionFile.__init__(self, state[0], **state[1])


def read_regions(
    path: Path,
    image: Any = None,
    *,
    frame: int | None = None,
    image_id: int | str | None = None,
    **options: Any,
) -> Regions:
    """Reads a region file of any format, with that format's fill rule.

    `image` is a path, which also picks the image's entry from a COCO file or
    a folder; or an array, or (height, width); or a COCO id, as `image_id` is.
    `frame` picks a plane of a label stack, or the shapes on one frame of a
    video. With `mask`, the file is a mask image, and so one region. The other
    options are the command's: `rule`, `rescale`, `fractions`, `shapes`,
    `region_columns` and `ignore_folders`.

    >>> ts.read_regions("zones.json", image="frames/1.png")
    <Regions: 'door' (1)>
    """
    opened = RegionFile(path, **options)
    return opened.regions_for(image, frame, image_id=image_id)


def polygons_for(polygons: Any, rule: Rule, array: Any, axes: Any) -> Any:
    """They may be the path of a region file, which is read for that array."""
    if not is_path(polygons):
        return polygons
    size = _core.describe_array(array, "array", axes)[2:]
    return read_regions(polygons, size, rule=rule)


def write_regions(
    path: Path,
    polygons: Polygons,
    format: str | None = None,
    *,
    shape: tuple[int, int] | None = None,
    image: "Path | None" = None,
    keep_pixels: bool = False,
) -> None:
    """Writes a region file, in a format such as "coco", "yolo" or "imagej".

    With no `format`, the extension decides. Some formats need the image's
    `shape` and path. What a format cannot hold is a warning. Vertices are kept
    or, with `keep_pixels`, traced anew where its rule would give other pixels.
    Give objects a class first, with `replace(classes=...)`.

    >>> ts.write_regions("door.geojson", ts.read_regions("zones.json"))
    >>> ts.read_regions("door.geojson").names
    ['door']
    """
    name = "" if image is None else os.fsdecode(path_bytes(image, "image"))
    _core.write_regions(
        path_bytes(path, "path"),
        Regions(polygons, shape=shape, image=name)._native,
        "" if format is None else _options.text(format, "format"),
        bool(keep_pixels),
    )
