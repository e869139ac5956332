"""The steps of a chain, whose parameters may be numbers and arrays."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Union

import numpy as np

from . import _core
from ._cuda import CudaArray
from ._foreign import numbers_of
from ._options import is_path, text


class Step:
    """A filter with parameters that are numbers, lists, arrays or text.

    `with_` stands for the key `with`, and takes an image as well as a path.
    In a batch, a parameter with one more axis has a value for each frame, as
    a `matrix` of shape (N, 2, 3) has.

    >>> image = np.array([[10, 20, 30]], np.uint8)
    >>> shift = ts.Step("warp", matrix=[[1, 0, 1], [0, 1, 0]], value=7)
    >>> ts.filter(image, [shift, ts.Step("add", with_=image)])
    array([[17, 30, 50]], dtype=uint8)
    """

    __module__ = "texelscope"

    def __init__(self, name: str, /, **parameters: Any) -> None:
        self.name = text(name, "a step's name")
        self.parameters = {
            key.removesuffix("_"): value
            for key, value in parameters.items()
            if value is not None
        }

    def __repr__(self) -> str:
        given = (f", {key}={own!r}" for key, own in self.parameters.items())
        return f"Step({self.name!r}{''.join(given)})"


AnyStep = Union[str, Step, tuple[str, Mapping[str, Any]]]
Steps = Union[AnyStep, Iterable[AnyStep]]


class Described(NamedTuple):
    """A step, as the extension reads it."""

    text: str
    images: list[tuple[str, Any]]
    each_frame: list[tuple[str, list[float], int]]


def is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return bool(torch and isinstance(value, torch.Tensor))


def on_host(value: Any) -> Any:
    if isinstance(value, CudaArray):
        return value.numpy()
    cupy = sys.modules.get("cupy")
    if is_tensor(value):
        return value.detach().cpu().double()
    if isinstance(value, (list, tuple)):
        return [on_host(item) for item in value]
    return value.get() if cupy and isinstance(value, cupy.ndarray) else value


def by_rows(numbers: Any, name: str, key: str) -> Any:
    """Two axes are one matrix or kernel, and never a list for each frame."""
    *frames, rows, columns = numbers.shape
    if key == "kernel" and rows != columns:
        advice = "a square one, or any as with_"
    elif key == "matrix" and (rows, columns) not in ((2, 3), (3, 3)):
        advice = "(2, 3) or (3, 3), or one of those for each frame"
    else:
        return numbers.reshape(*frames, rows * columns)
    raise ValueError(
        f"{name}: {key} has the shape {numbers.shape}; give {advice}"
    )


def add_parameter(step: Described, key: str, value: Any) -> str:
    """Gives its text, or else adds it to the step as data and gives ""."""
    name = step.text.partition(":")[0]
    if is_path(value):
        return f"{key}={os.fsdecode(value)}"
    kind = _core.parameter_kind(name, key)
    if kind == "image":
        listed = isinstance(value, (list, tuple))
        pixels = np.array(value, np.float32) if listed else value
        step.images.append((key, pixels))
        return ""
    if kind == "word":
        # Such as a dtype for the type of `convert`.
        word = getattr(value, "__name__", str(value)).rpartition(".")[2]
        short = {"uint8": "u8", "uint16": "u16", "float32": "f32"}
        return f"{key}={short.get(word, word)}"
    numbers = numbers_of(on_host(value), f"{name}: {key}").astype(float)
    if kind == "list" and numbers.ndim > 1 and key in ("matrix", "kernel"):
        numbers = by_rows(numbers, name, key)
    axes = 1 if kind == "list" else 0
    if numbers.ndim > axes + 1 or (numbers.ndim <= axes and not numbers.size):
        raise ValueError(
            f"{name}: {key} has the shape {numbers.shape}; give "
            f"{'a list' if axes else 'a number'}, or one for each frame"
        )
    if numbers.ndim > axes:
        step.each_frame.append((key, numbers.ravel().tolist(), len(numbers)))
        return ""
    return f"{key}={'/'.join(map(repr, numbers.ravel().tolist()))}"


def is_pair(value: Any) -> bool:
    return (
        isinstance(value, (list, tuple))
        and len(value) == 2
        and isinstance(value[1], Mapping)
    )


def described_step(given: Any) -> Described:
    if is_pair(given):
        given = Step(given[0], **given[1])
    if isinstance(given, str):
        return Described(given, [], [])
    if not isinstance(given, Step):
        raise TypeError(
            "each of filters must be text, a Step, or a name and a dict, not "
            + type(given).__name__
        )
    step = Described(given.name, [], [])
    texts = [add_parameter(step, *each) for each in given.parameters.items()]
    settings = ",".join(each for each in texts if each)
    joint = "" if not settings else "," if ":" in step.text else ":"
    return step._replace(text=step.text + joint + settings)


def described(filters: Any) -> list[Described]:
    if isinstance(filters, (str, Step)) or is_pair(filters):
        return [described_step(filters)]
    if not isinstance(filters, Iterable) or isinstance(filters, Mapping):
        kind = type(filters).__name__
        raise TypeError(f"filters must be a step or a list, not {kind}")
    return [described_step(step) for step in filters]


def step_texts(filters: Any) -> list[str]:
    """For a call on files, whose steps are those of the command."""
    steps = described(filters)
    if any(step.images or step.each_frame for step in steps):
        raise ValueError(
            "filters: with files, a further image is a path, and each frame "
            "has the same parameters"
        )
    return [step.text for step in steps]


def like(array: Any, result: Any) -> Any:
    """The result as an array of the library that `array` is from."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(array, torch.Tensor):
        on_card = isinstance(result, CudaArray)
        tensor = (torch.from_dlpack if on_card else torch.from_numpy)(result)
        # NumPy lacks the type, so it came as its bits.
        bits = array.dtype == torch.bfloat16 and tensor.dtype == torch.int16
        return tensor.view(torch.bfloat16) if bits else tensor
    if cupy and isinstance(array, cupy.ndarray):
        return cupy.from_dlpack(result)
    space = getattr(array, "__array_namespace__", None)
    if space is None or isinstance(array, np.ndarray):
        return result
    return space().from_dlpack(result)
