"""Results that stay on a card."""

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._foreign import LEGACY_STREAM, stream_number

# The offsets in the library's ChannelStatistics. A ChannelSum ends at `min`.
FIELDS = {
    "count": 0,
    "sum": 16,
    "mean": 24,
    "min": 32,
    "max": 40,
    "stddev": 48,
}
IN_SUMS = {"count", "sum", "mean"}
INTEGER_SUM = 8


def packed_strides(shape: Sequence[int], item: int) -> tuple[int, ...]:
    strides: tuple[int, ...] = ()
    for length in reversed(shape):
        strides, item = (item, *strides), item * length
    return strides


class CudaArray:
    """An array in a card's memory, which may still be being computed.

    `torch.from_dlpack` and `cupy.from_dlpack` take it with no copy and no
    wait. So does any function of this package.
    """

    __module__ = "texelscope"

    def __init__(
        self,
        memory: _core.CardMemory,
        shape: Sequence[int],
        dtype: DTypeLike,
        strides: Sequence[int] | None = None,
        offset: int = 0,
    ) -> None:
        self._memory = memory
        self._offset = offset
        self._shape = tuple(shape)
        self._dtype = np.dtype(dtype)
        self._strides = tuple(
            packed_strides(shape, self._dtype.itemsize)
            if strides is None
            else strides
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> "np.dtype[Any]":
        return self._dtype

    @property
    def device(self) -> str:
        return f"cuda:{self._memory.card.device}"

    def numpy(self) -> NDArray[Any]:
        """A copy in ordinary memory. It waits for the card."""
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype)
        copy: Any = self._memory.download()
        return np.ndarray(
            self.shape, self.dtype, copy, self._offset, self._strides
        ).copy()

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        address = 0 if 0 in self.shape else self._memory.address + self._offset
        return {
            "version": 3,
            "shape": self.shape,
            "strides": self._strides,
            "typestr": self.dtype.str,
            "data": (address, False),
            "stream": self._memory.card.stream,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, self._memory.card.device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("it is shared only where it lies; use numpy()")
        card = self._memory.card
        if stream != -1:
            theirs = LEGACY_STREAM if stream is None else stream_number(stream)
            if theirs != card.stream:
                card.precede(theirs)
        return _core.make_capsule(
            self._memory,
            self._offset,
            self.shape,
            self._strides,
            self.dtype.kind,
            self.dtype.itemsize,
        )

    def __array__(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("a CudaArray is on the card; copy it with numpy()")

    def __repr__(self) -> str:
        return f"<CudaArray {self.shape} {self.dtype} on {self.device}>"


def empty_on(
    card: _core.Card, shape: Sequence[int], dtype: DTypeLike
) -> CudaArray:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return CudaArray(card.allocate(size), shape, dtype)


def place(array: NDArray[Any], card: _core.Card | None) -> Any:
    """On that card, if there is one."""
    if card is None:
        return array
    packed = np.ascontiguousarray(array)
    return CudaArray(card.upload(packed), array.shape, array.dtype)


def totals(
    frames: _core.Array,
    regions: _core.Regions | None,
    names: Sequence[str],
    shape: tuple[int, ...],
) -> dict[str, CudaArray] | None:
    """Views of the kernels' records, or None for a layout that they lack."""
    sums_only = regions is None and IN_SUMS.issuperset(names)
    found = _core.totals_on_card(frames, regions, sums_only)
    if found is None:
        return None
    memory, reversed_channels = found
    record = 32 if sums_only else 56
    strides, start = packed_strides(shape, record), 0
    if reversed_channels:
        strides, start = (*strides[:-1], -record), (shape[-1] - 1) * record
    views = {}
    for name in names:
        exact = name == "sum" and frames.dtype != "float32"
        offset = start + (INTEGER_SUM if exact else FIELDS[name])
        dtype = np.int64 if exact or name == "count" else np.float64
        views[name] = CudaArray(memory, shape, dtype, strides, offset)
    return views
