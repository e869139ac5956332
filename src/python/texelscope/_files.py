"""Reading images, stacks, archives and video."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _options
from ._errors import FileError, notify
from ._options import Errors, Path, Paths, Texts, choice, existing, whole
from ._progress import Watcher, reporting


def frame_shape(shape: "_core.Shape") -> tuple[int, ...]:
    return shape[1:4] if shape[3] > 1 else shape[1:3]


class Stack:
    """An open image, stack or video, whose frames are decoded on demand.

    Its options are those of `read`. Threads may share it. A pickle holds the
    path, and opens the file again, as a forked process does.

    >>> stack = ts.Stack("stack.npy")
    >>> len(stack), stack.frame_shape, stack[-1].dtype
    (5, (8, 6), dtype('uint16'))
    """

    __module__ = "texelscope"

    def __init__(self, path: Path, **reading: Any) -> None:
        options = _options.read_options(**reading)
        self._take(_core.open_stack(existing(path, "path"), options), reading)

    def _opened(self) -> _core.Stack:
        if self._native.inherited():
            Stack.__init__(self, self.path, **self._reading)
        return self._native

    def _take(self, native: _core.Stack, reading: dict[str, Any]) -> None:
        self._native, self._reading = native, reading
        info = native.describe()
        self._shape = info[1]
        self.path: str = info[0]
        #: Of the first frame: (H, W), or (H, W, C).
        self.frame_shape = frame_shape(self._shape)
        self.dtype: np.dtype[Any] = np.dtype(self._shape[4])
        #: Whether a second or fourth channel is alpha, and not data.
        self.alpha: bool = not self._shape[5]
        #: False where frames differ in size or type.
        self.uniform: bool = info[2]
        #: The lengths of T and Z, if the frames have those axes.
        self.tz: tuple[int, int] | None = (
            (info[4], info[3]) if info[3] else None
        )
        #: The width and height of a pixel, in `unit`, if they are known.
        self.pixel_size: tuple[float, float] | None = (
            info[5] if info[6] else None
        )
        self.unit: str = info[6]
        #: Seconds from one time point to the next.
        self.interval: float | None = info[7]
        self.channel_names: list[str] = info[8]

    def read(self, progress: Watcher = False) -> NDArray[Any]:
        """All of it, with an axis of frames if several or a slice."""
        if len(self) == 1 and not self._reading.get("frames"):
            return self[0]
        frames = np.empty((len(self), *self.frame_shape), self.dtype)
        with reporting(progress) as report:
            self._opened().read_all(frames, report)
        return frames

    def __len__(self) -> int:
        return self._shape[0]

    def __getitem__(self, frame: int) -> NDArray[Any]:
        index = whole(frame, "frame", -1 << 62, 1 << 62)
        if not -len(self) <= index < len(self):
            raise IndexError(f"{self.path} has {len(self)} frames")
        pixels, shape = self._opened().read(index % len(self))
        return np.frombuffer(pixels, shape[4]).reshape(frame_shape(shape))

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self[index] for index in range(len(self)))

    def __getstate__(self) -> tuple[str, dict[str, Any]]:
        return self.path, self._reading

    def __setstate__(self, state: tuple[str, dict[str, Any]]) -> None:
        Stack.__init__(self, state[0], **state[1])


def read(
    path: Path, *, progress: Watcher = False, **reading: Any
) -> NDArray[Any]:
    """Reads an image as (H, W) or (H, W, C), with N first for several frames.

    The samples are the stored ones, in their own type and in RGB order. Where
    the file marks integers as missing, they are NaN in floats that hold them.

    The options are the command's: `frames` (a slice), `difference`, `orient`,
    `axes`, `nodata`, `pixel_size`, `max_pixels` and `threads`.

    >>> ts.read("frames/1.png").shape
    (8, 6, 3)
    >>> ts.read("stack.npy", frames=slice(1, None, 2)).shape
    (2, 8, 6)
    """
    return Stack(path, **reading).read(progress)


def images(
    paths: Paths,
    *,
    include: Texts = (),
    exclude: Texts = (),
    shard: tuple[int, int] = (0, 1),
    errors: Errors = "warn",
    **reading: Any,
) -> Iterator[tuple[str, NDArray[Any]]]:
    """Reads each image of some files, folders and archives, in order.

    An archive is read through once. `shard=(i, n)` takes every nth input from
    the ith. A bad file is a warning, unless `errors` is "raise".

    >>> [(path, image.shape) for path, image in ts.images("frames.tar")]
    [('frames.tar/1.png', (8, 6, 3)), ('frames.tar/2.png', (8, 6, 3))]
    """
    go_on = choice(errors, "errors", "warn", "raise") == "warn"
    inputs = _options.inputs(paths, include, exclude, shard)
    _options.refuse_missing(inputs)
    reader = _core.open_inputs(inputs, _options.read_options(**reading))
    return each_image(reader, reading, go_on)


def each_image(
    reader: _core.InputReader, reading: dict[str, Any], go_on: bool
) -> Iterator[tuple[str, NDArray[Any]]]:
    while True:
        try:
            native = reader.next()
            if native is None:
                return
            stack = Stack.__new__(Stack)
            stack._take(native, reading)
            pixels = stack.read()
        except FileError as error:
            if not go_on:
                raise
            notify(str(error))
        else:
            yield stack.path, pixels


def list_inputs(
    paths: Paths, *, include: Texts = (), exclude: Texts = ()
) -> list[str]:
    """The inputs with folders expanded, in order. An archive stays one path.

    >>> ts.list_inputs(["frames", "frames.tar"])
    ['frames/1.png', 'frames/2.png', 'frames.tar']
    """
    packed = _core.list_inputs(_options.inputs(paths, include, exclude))
    return os.fsdecode(packed).split("\0")[:-1]
