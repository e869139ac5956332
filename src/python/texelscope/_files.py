"""Reading images, stacks, archives and video."""

import os
from collections.abc import Iterator
from typing import Any, BinaryIO, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _options
from ._errors import FileError, notify
from ._filters import filter
from ._options import Errors, Path, Paths, Texts, choice, existing, whole
from ._progress import Watcher, reporting

Source: TypeAlias = "Path | bytes | bytearray | memoryview | BinaryIO"
Mode: TypeAlias = 'Literal["rgb", "gray"] | None'
#: Rows and columns, in rising order.
Window: TypeAlias = tuple[range, range]
PIXELS_IN_BAND = 1 << 22


def frame_shape(shape: "_core.Shape") -> tuple[int, ...]:
    return shape[1:4] if shape[3] > 1 else shape[1:3]


def content_of(source: Any) -> memoryview:
    content = source.read() if hasattr(source, "read") else source
    try:
        view = memoryview(content)
    except TypeError:
        kind = type(content).__name__
        raise TypeError(f"path must be a path or bytes, not {kind}") from None
    if view.ndim != 1 or view.itemsize != 1 or not view.contiguous:
        raise TypeError("path must be a path or bytes, not an array")
    return view


def in_mode(pixels: NDArray[Any], mode: Mode, where: str) -> NDArray[Any]:
    """Of (N, H, W) or (N, H, W, C). Alpha is dropped."""
    channels = pixels.shape[3] if pixels.ndim == 4 else 1
    if mode is None or channels == (3 if mode == "rgb" else 1):
        return pixels
    if channels > 4:
        raise ValueError(f"{where}: its {channels} channels are not colours")
    pixels = pixels.reshape(*pixels.shape[:3], channels)
    colors = pixels[..., :3] if channels > 2 else pixels[..., :1]
    if mode == "rgb":
        return colors.repeat(3 // colors.shape[3], 3)
    if channels == 2:
        return colors[..., 0].copy()
    grey: NDArray[Any] = filter(colors, "gray", axes="NHWC")
    return grey


class Stack:
    """An open image, stack or video, whose frames are decoded on demand.

    Its options are those of `read`. It is indexed as the array of all its
    frames would be, and reads only the frames and the tiles that are asked
    for. So `slide[0, 5000:5500, 200:700]` is quick, whatever the slide's size.
    Threads may share it. A pickle holds the path, and opens the file again.

    >>> stack = ts.Stack("stack.npy")
    >>> len(stack), stack.frame_shape, stack[-1].dtype
    (5, (8, 6), dtype('uint16'))
    >>> stack[1::2].shape, stack[[4, 0, 1], 2:4].shape
    ((2, 8, 6), (3, 2, 6))
    """

    __module__ = "texelscope"
    _content: bytes | None = None

    def __init__(
        self, path: Source, *, mode: Mode = None, **reading: Any
    ) -> None:
        options = _options.read_options(**reading)
        if isinstance(path, (str, os.PathLike)):
            native = _core.open_stack(existing(path, "path"), options)
            self._take(native, mode, reading)
        else:
            content = content_of(path)
            self._take(_core.decode_stack(content, options), mode, reading)
            self._content = path if isinstance(path, bytes) else bytes(content)

    def _opened(self) -> _core.Stack:
        if self._native.inherited():
            self.__setstate__(self.__getstate__())
        return self._native

    def _take(
        self, native: _core.Stack, mode: Mode, reading: dict[str, Any]
    ) -> None:
        if mode is not None:
            choice(mode, "mode", "rgb", "gray")
        self._native, self._mode, self._reading = native, mode, reading
        info = native.describe()
        self._shape = info[1]
        self.path: str = info[0]
        none = self._empty(0)
        if mode is not None:
            none = in_mode(none, mode, self.path)
        #: Of the first frame: (H, W), or (H, W, C).
        self.frame_shape = none.shape[1:]
        self.dtype: np.dtype[Any] = none.dtype
        #: Whether a second or fourth channel is alpha, and not data.
        self.alpha: bool = not self._shape[5]
        if mode is not None and not self.alpha and self._shape[3] in (2, 4):
            notify(f"{self.path}: mode drops its last channel, which is data")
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
        #: The (H, W) of each level of a pyramid, which `level=` opens.
        self.levels: list[tuple[int, int]] = info[9]

    def read(self, progress: Watcher = False) -> NDArray[Any]:
        """All of it, with an axis of frames if several or a slice."""
        if len(self) == 1 and not self._reading.get("frames"):
            return self[0]
        return self._run(0, len(self), progress)

    def _empty(self, frames: int) -> NDArray[Any]:
        return np.empty((frames, *frame_shape(self._shape)), self._shape[4])

    def _run(self, first: int, count: int, progress: Watcher) -> NDArray[Any]:
        # With no frames, it only holds a frame to the limit on pixels.
        self._opened().read_run(first if count else 0, self._empty(0), None)
        frames = self._empty(count)
        with reporting(progress) as report:
            self._opened().read_run(first if count else 0, frames, report)
        return in_mode(frames, self._mode, self.path)

    def _frame(self, frame: Any, window: Window | None = None) -> NDArray[Any]:
        index = whole(frame, "frame", -1 << 62, 1 << 62)
        if not -len(self) <= index < len(self):
            raise IndexError(f"{self.path} has {len(self)} frames")
        index %= len(self)
        if window is None:
            return self._array(*self._opened().read(index))
        rows, columns = window
        width = columns[-1] + 1 - columns[0]

        def band(some: range) -> NDArray[Any]:
            pixels = self._array(*self._opened().read_window(
                index, columns[0], some[0], width, some[-1] + 1 - some[0]
            ))
            return pixels[::some.step, ::columns.step]

        if rows.step == columns.step == 1:
            return band(rows)
        # All that a sparse window spans may be too large to hold.
        shape = (len(rows), len(columns), *self.frame_shape[2:])
        picked = np.empty(shape, self.dtype)
        most = max(1, PIXELS_IN_BAND // (width * rows.step))
        for at in range(0, len(rows), most):
            picked[at:at + most] = band(rows[at:at + most])
        return picked

    def _array(self, pixels: Any, shape: "_core.Shape") -> NDArray[Any]:
        one = np.frombuffer(pixels, shape[4]).reshape(1, *frame_shape(shape))
        only: NDArray[Any] = in_mode(one, self._mode, self.path)[0]
        return only

    def _frames(self, key: Any, window: Window | None = None) -> NDArray[Any]:
        if isinstance(key, slice) and not window:
            wanted = range(len(self))[key]
            if wanted.step == 1:
                return self._run(wanted.start, len(wanted), False)
        numbers = np.arange(len(self))[key]
        shape = self.frame_shape
        shape = (*map(len, window), *shape[2:]) if window else shape
        frames = np.empty((numbers.size, *shape), self.dtype)
        # In order, so that a video is decoded once.
        for place in np.argsort(numbers):
            number = numbers[place]
            frames[place] = (
                self._frame(number, window) if window
                else self._run(number, 1, False)[0]
            )
        return frames

    def _window(self, keys: list[Any]) -> Window | None:
        """What the keys of rows and columns pick. They become its own."""
        plain = (slice, int, np.integer)
        if not self.uniform or not any(isinstance(k, plain) for k in keys[:1]):
            return None
        taken = [range(length) for length in self.frame_shape[:2]]
        for axis, key in enumerate(keys[:2]):
            if not isinstance(key, plain):
                break
            picked = range(self.frame_shape[axis])[key]
            if isinstance(picked, int):
                taken[axis], keys[axis] = range(picked, picked + 1), 0
            elif picked:
                keys[axis] = slice(None, None, 1 if picked.step > 0 else -1)
                taken[axis] = picked[keys[axis]]
            else:
                taken[axis], keys[axis] = range(1), slice(0)
        return taken[0], taken[1]

    def __len__(self) -> int:
        return self._shape[0]

    def __getitem__(self, key: Any) -> NDArray[Any]:
        first, *rest = key if isinstance(key, tuple) and key else (key,)
        # NumPy indexes what was read, by a first key of the same kind.
        if first is Ellipsis:
            picked, rest = self._frames(slice(None)), [first, *rest]
        elif isinstance(first, slice):
            picked = self._frames(first, self._window(rest))
            rest = [slice(None), *rest]
        elif np.ndim(first):
            numbers = np.arange(len(self))[first]
            picked = self._frames(numbers.ravel(), self._window(rest))
            if not rest:
                return picked.reshape(numbers.shape + picked.shape[1:])
            rest = [np.arange(numbers.size).reshape(numbers.shape), *rest]
        else:
            picked = self._frame(first, self._window(rest))[None]
            rest = [0, *rest]
        part: NDArray[Any] = picked[tuple(rest)]
        # A copy, or a small part would keep all that was read in memory.
        return part if part.size == picked.size else part.copy()

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self[index] for index in range(len(self)))

    def __getstate__(self) -> tuple[str | bytes, dict[str, Any]]:
        return self._content or self.path, self._reading | {"mode": self._mode}

    def __setstate__(self, state: tuple[str | bytes, dict[str, Any]]) -> None:
        Stack.__init__(self, state[0], **state[1])


def read(
    path: Source,
    *,
    mode: Mode = None,
    progress: Watcher = False,
    **reading: Any,
) -> NDArray[Any]:
    """Reads an image as (H, W) or (H, W, C), with N first for several frames.

    The samples are the stored ones, in their own type and in RGB order. Where
    the file marks integers as missing, they are NaN in floats that hold them.

    `path` may be a file's bytes, or an open file. `mode` is "rgb" or "gray",
    for that many channels whatever the file has.

    The options are the command's: `frames` (a slice), `difference`, `orient`,
    `axes`, `channel_files`, `level`, `nodata`, `pixel_size`, `max_pixels` and
    `threads`.

    >>> ts.read("frames/1.png").shape
    (8, 6, 3)
    >>> with open("frames/1.png", "rb") as file:
    ...     ts.read(file.read(), mode="gray").shape
    (8, 6)
    >>> ts.read("stack.npy", frames=slice(1, None, 2)).shape
    (2, 8, 6)
    """
    return Stack(path, mode=mode, **reading).read(progress)


def images(
    paths: Paths,
    *,
    include: Texts = (),
    exclude: Texts = (),
    shard: tuple[int, int] = (0, 1),
    errors: Errors = "warn",
    mode: Mode = None,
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
    return each_image(reader, mode, reading, go_on)


def each_image(
    reader: _core.InputReader, mode: Mode, reading: dict[str, Any], go_on: bool
) -> Iterator[tuple[str, NDArray[Any]]]:
    while True:
        try:
            native = reader.next()
            if native is None:
                return
            stack = Stack.__new__(Stack)
            stack._take(native, mode, reading)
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
    """The inputs with folders and globs expanded. An archive stays one path.

    >>> ts.list_inputs(["frames", "frames.tar"])
    ['frames/1.png', 'frames/2.png', 'frames.tar']
    """
    inputs = _options.inputs(paths, include, exclude)
    packed = _core.list_inputs(inputs, _options.read_options())
    return os.fsdecode(packed).split("\0")[:-1]
