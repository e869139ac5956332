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
READ_ONLY = "is read-only; fill a copy of it"
HAS_GRADIENTS = "requires gradients; fill a clone of its detach()"
BFLOAT16 = "|E2"


class Described(NamedTuple):
    """As the extension reads it."""

    owner: object
    address: int
    shape: Any
    strides: Any  # In bytes. Empty where it is packed.
    typestr: str
    read_only: str  # Why, or empty.
    card: _core.Card | None = None
    # Its own library's, which is joined to the card's before and after a call.
    # Where that is not known, the call waits for its own work.
    stream: int | None = None


def stream_number(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        stream = (protocol() if callable(protocol) else protocol)[1]
    else:
        stream = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    return whole(stream, "stream", 0, (1 << 64) - 1) or LEGACY_STREAM


def torchs_stream(value: Any, device: int) -> int | None:
    """PyTorch's current one, for its own tensors."""
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        return stream_number(torch.cuda.current_stream(device).cuda_stream)
    return None


def card_behind(device: int, theirs: int | None, named: Any) -> _core.Card:
    """On the stream that was named or else theirs, after the work so far."""
    card = _core.open_card(
        device,
        (theirs or LEGACY_STREAM) if named is None else stream_number(named),
    )
    if theirs is not None and theirs != card.stream:
        card.follow(theirs)
    return card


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
    theirs = torchs_stream(value, device) or face.get("stream")
    # JAX names no stream, and may still be computing it. DLPack sees to that,
    # and also has a name for bfloat16.
    if hasattr(value, "__dlpack__") and (
        theirs is None or "V" in face["typestr"]
    ):
        shared = from_dlpack(value, stream, theirs)
        return shared._replace(read_only=READ_ONLY) if read_only else shared
    card = card_behind(device, theirs, stream)
    return Described(
        value,
        address,
        face["shape"],
        face.get("strides") or (),
        face["typestr"],
        READ_ONLY * bool(read_only),
        card,
        card.stream if theirs is None and stream is not None else theirs,
    )


def from_dlpack(value: Any, stream: Any, theirs: int | None) -> Described:
    kind, device = value.__dlpack_device__()
    card, request = None, {}
    if kind in CUDA_DEVICES:
        theirs = theirs or torchs_stream(value, device)
        card = card_behind(device, theirs, stream)
        request["stream"] = card.stream
    elif kind not in HOST_DEVICES:
        raise TypeError("it is neither in ordinary memory nor on a CUDA card")
    try:
        capsule = value.__dlpack__(max_version=(1, 0), **request)
    except TypeError:
        capsule = value.__dlpack__(**request)
    address, shape, strides, typestr, fixed = _core.read_capsule(capsule)
    read_only = READ_ONLY * fixed
    return Described(
        capsule, address, shape, strides, typestr, read_only, card, theirs
    )


def from_numpy(value: Any) -> Described:
    array = np.asarray(value)
    return Described(
        array,
        array.__array_interface__["data"][0],
        array.shape,
        array.strides,
        BFLOAT16 if array.dtype.name == "bfloat16" else array.dtype.str,
        # Anything but the array itself may have been copied.
        "" if array is value and array.flags.writeable else READ_ONLY,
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
    """In this machine's byte order, and of at most 64 bits."""
    array = numbers_of(value, name)
    if array.dtype.itemsize <= 8:
        return array.astype(array.dtype.newbyteorder("="))
    with np.errstate(all="ignore"):
        doubles = array.astype(np.float64)
    if not np.array_equal(doubles, array, equal_nan=True):
        notify(
            f"{name}: its {array.dtype.name} samples are read as float64, "
            "which changes some of them"
        )
    return doubles


def cuda_interface(value: Any) -> Any:
    try:
        return getattr(value, "__cuda_array_interface__", None)
    except (KeyError, RuntimeError):
        # PyTorch's lacks some sample types, which DLPack has.
        if hasattr(value, "__dlpack__"):
            return None
        raise


def describe(value: Any, name: str, stream: Any) -> Described:
    if getattr(value, "requires_grad", False):
        detached = describe(value.detach(), name, stream)
        return detached._replace(read_only=HAS_GRADIENTS)
    try:
        if face := cuda_interface(value):
            return from_interface(value, face, stream)
        if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
            return from_dlpack(value, stream, None)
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
