"""Results that stay on a card."""

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._columns import AXES_OF_MASKS, holds_labels
from ._foreign import CUDA_DEVICES, LEGACY_STREAM, stream_number


class CudaArray:
    """A packed array in a card's memory, which may still be being computed.

    `torch.from_dlpack` and `cupy.from_dlpack` take it with no copy and no
    wait. So does any function of this package.
    """

    __module__ = "texelscope"

    def __init__(
        self, memory: _core.CardMemory, shape: Sequence[int], dtype: DTypeLike
    ) -> None:
        self._memory = memory
        self._shape = tuple(shape)
        self._dtype = np.dtype(dtype)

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
        return np.ndarray(self.shape, self.dtype, self._memory.download())

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "shape": self.shape,
            "strides": None,
            "typestr": self.dtype.str,
            "data": (0 if 0 in self.shape else self._memory.address, False),
            "stream": self._memory.share(),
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
        self._memory.share_with(
            -1 if stream == -1 else stream_number(stream or LEGACY_STREAM)
        )
        return _core.make_capsule(
            self._memory, self.shape, self.dtype.kind, self.dtype.itemsize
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


def iou_on_card(found: Any, truth: Any) -> Any:
    """None unless both are arrays of masks of one size, on one card."""
    axes = [
        AXES_OF_MASKS.get(len(getattr(masks, "shape", ())))
        for masks in (found, truth)
        if on_card(masks)
        and masks.shape[-1:] != (2,)
        and not holds_labels(masks)
    ]
    if len(axes) < 2 or axes[0] is None or axes[1] is None:
        return None
    return _core.iou_on_card(found, axes[0], truth, axes[1])


def on_card(value: Any) -> bool:
    if hasattr(value, "__dlpack_device__"):
        return value.__dlpack_device__()[0] in CUDA_DEVICES
    return hasattr(value, "__cuda_array_interface__")


def free_memory() -> None:
    """Frees the card memory that is kept for later calls. It waits.

    >>> ts.free_memory()
    """
    _core.free_memory()
