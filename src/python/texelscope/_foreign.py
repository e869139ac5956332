"""Arrays that have no buffer: tensors, and whatever lies on a card."""

import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import DeviceError, notify
from ._options import whole

HOST_DEVICES = (1, 3)  # DLPack's ordinary and pinned memory.
CUDA_DEVICES = (2, 13)  # Its device and managed memory.
LEGACY_STREAM = 1


class Described(NamedTuple):
    """As the extension reads it."""

    owner: object
    address: int
    shape: Any
    strides: Any  # In bytes. Empty where it is packed.
    typestr: str
    read_only: bool
    card: _core.Card | None = None
    ordered: bool = True  # Its own library is known to use the card's stream.


def stream_number(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        stream = (protocol() if callable(protocol) else protocol)[1]
    else:
        stream = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    return whole(stream, "stream", 0, (1 << 64) - 1) or LEGACY_STREAM


def callers_stream(value: Any, device: int, stream: Any) -> int | None:
    """The one that was named, or else PyTorch's current one for its tensor."""
    if stream is not None:
        return stream_number(stream)
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        return stream_number(torch.cuda.current_stream(device).cuda_stream)
    return None


def card_named(device: str, stream: Any) -> _core.Card:
    """For "cuda" or "cuda:N", as the framework in use would take it."""
    number = int(device[5:]) if device != "cuda" else None
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    current: Any = LEGACY_STREAM
    if torch and torch.cuda.is_initialized():
        number = torch.cuda.current_device() if number is None else number
        current = torch.cuda.current_stream(number)
    elif cupy:
        number = cupy.cuda.runtime.getDevice() if number is None else number
        with cupy.cuda.Device(number):
            current = cupy.cuda.get_current_stream()
    return _core.open_card(
        whole(number or 0, "device"),
        stream_number(current if stream is None else stream),
    )


def from_interface(value: Any, face: dict[str, Any], stream: Any) -> Described:
    if face.get("mask") is not None:
        raise ValueError("it has a mask, which would be ignored")
    address, read_only = face["data"]
    if hasattr(value, "__dlpack_device__"):
        device = value.__dlpack_device__()[1]
    else:
        device = _core.card_holding(address) if address else 0
    known = callers_stream(value, device, stream) or face.get("stream")
    return Described(
        value,
        address,
        face["shape"],
        face.get("strides") or (),
        face["typestr"],
        bool(read_only),
        _core.open_card(device, known or LEGACY_STREAM),
        known is not None,
    )


def from_dlpack(value: Any, stream: Any) -> Described:
    kind, device = value.__dlpack_device__()
    card, known, request = None, None, {}
    if kind in CUDA_DEVICES:
        known = callers_stream(value, device, stream)
        card = _core.open_card(device, known or LEGACY_STREAM)
        request["stream"] = card.stream
    elif kind not in HOST_DEVICES:
        raise TypeError("it is neither in ordinary memory nor on a CUDA card")
    try:
        capsule = value.__dlpack__(max_version=(1, 0), **request)
    except TypeError:
        capsule = value.__dlpack__(**request)
    ordered = card is None or known is not None
    return Described(capsule, *_core.read_capsule(capsule), card, ordered)


def from_numpy(value: Any) -> Described:
    """It may be a copy, so it cannot be written to."""
    array = np.asarray(value)
    address = array.__array_interface__["data"][0]
    return Described(
        array, address, array.shape, array.strides, array.dtype.str, True
    )


def numbers_of(value: Any, name: str) -> NDArray[Any]:
    """A NumPy view of an array of real numbers in ordinary memory."""
    try:
        only_dlpack = hasattr(value, "__dlpack__") and not hasattr(
            value, "__array__"
        )
        array = np.from_dlpack(value) if only_dlpack else np.asarray(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(f"{name}: {error}") from error
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def converted(value: Any, name: str) -> NDArray[Any]:
    """As for a file: uint16 in this machine's byte order, or else float32."""
    array = numbers_of(value, name)
    if array.dtype.str[1:] == "u2":
        return array.astype(np.uint16)
    with np.errstate(all="ignore"):
        floats = array.astype(np.float32)
        back = floats.astype(array.dtype)
    if not np.array_equal(back, array, equal_nan=array.dtype.kind == "f"):
        notify(
            f"{name}: its {array.dtype.name} samples are read as float32, "
            "which changes some of them"
        )
    return floats


def cuda_interface(value: Any) -> Any:
    try:
        return getattr(value, "__cuda_array_interface__", None)
    except (KeyError, RuntimeError):
        # PyTorch's lacks some sample types, which DLPack has.
        if hasattr(value, "__dlpack__"):
            return None
        raise


def describe(value: Any, name: str, stream: Any) -> Described:
    try:
        if face := cuda_interface(value):
            return from_interface(value, face, stream)
        if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
            return from_dlpack(value, stream)
        if hasattr(value, "__array__") or hasattr(
            value, "__array_interface__"
        ):
            return from_numpy(value)
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from error
    except (BufferError, KeyError, RuntimeError, ValueError) as error:
        if isinstance(error, DeviceError):
            raise
        raise ValueError(f"{name}: {error}") from error
    raise TypeError(f"{name} must be an array, not {type(value).__name__}")
