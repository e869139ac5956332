"""Writing images, stacks and video."""

from collections.abc import Sized
from typing import Any, NamedTuple

from . import _core, _options
from ._errors import notify
from ._files import Stack
from ._options import Path, Texts


class WriteOptions(NamedTuple):
    axes: str | None
    alpha: bool | None
    interval: float | None
    pixel_size: str
    channel_names: list[str]
    threads: int


def write(
    path: Path,
    array: Any,
    *,
    axes: str | None = None,
    alpha: bool | None = None,
    fps: float | None = None,
    pixel_size: Any = None,
    channel_names: Texts = (),
    threads: int | None = None,
) -> None:
    """Writes an image, a stack or a video, as the extension says.

    `array` may also be a list, a `Stack` or an iterator of frames. Channels
    are RGB, and samples are written as they are: a format that cannot hold
    them is an error. Booleans become 0 and 255, but in .npy. A video and a
    TIFF keep `fps`, and a TIFF keeps `pixel_size` and `channel_names`.
    A `Stack` brings its own.

    >>> ts.write("copy.tif", ts.Stack("stack.npy"), pixel_size="0.5um")
    >>> ts.Stack("copy.tif").pixel_size
    (0.5, 0.5)
    """
    if fps is not None and not 0 < fps < float("inf"):
        raise ValueError(f"fps must be positive, not {fps}")
    parts: Any
    if _options.is_array(array):
        parts, frames = [array], _core.describe_array(array, "array", axes)[1]
    else:
        parts = array if isinstance(array, Sized) else list(array)
        frames = len(parts)
    if not frames:
        raise ValueError("array has no frames")
    interval = None if fps is None else 1 / fps
    if isinstance(array, Stack):
        alpha = array.alpha if alpha is None else alpha
        if array.tz and min(array.tz) > 1:
            notify(f"{path}: the axes T and Z become one axis of frames")
        if interval is None and (not array.tz or array.tz[1] == 1):
            interval = array.interval
        if pixel_size is None and array.pixel_size:
            pixel_size = "{}x{}{}".format(*array.pixel_size, array.unit)
        if len(array.channel_names) == (*array.frame_shape, 1)[2]:
            channel_names = channel_names or array.channel_names
    size = "" if pixel_size is None else pixel_size
    options = WriteOptions(
        axes,
        alpha,
        interval,
        _options.spelt(size, "pixel_size"),
        _options.texts(channel_names, "channel_names"),
        _options.thread_count(threads),
    )
    target = _options.path_bytes(path, "path")
    _core.write_stack(target, parts, frames, options)
