"""Between a caller's lists, arrays and tensors, and the regions' fields."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._region import id_text

AXES_OF_MASKS = {2: "HW", 3: "NHW", 4: "NCHW"}


def real(value: Any, name: str) -> float:
    if isinstance(value, str) or not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    return float(value)


def axes_of(value: Any) -> int:
    """Without touching the samples, which may be on a card."""
    return len(value.shape) if hasattr(value, "shape") else np.ndim(value)


def as_array(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, (list, tuple)) else value


def holds_labels(value: Any) -> bool:
    """Whether it is one image of integers. Vertices come in pairs."""
    whole = "int" in str(getattr(value, "dtype", ""))
    return whole and len(value.shape) == 2 and value.shape[1] != 2


def plain(value: Any) -> Any:
    """Any library's array or number, on any device, as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def each(values: Any, count: int, name: str) -> list[Any]:
    """One value serves for all."""
    values = plain(values)
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values] * count
    listed = [plain(value) for value in values]
    if len(listed) != count:
        raise ValueError(
            f"{name} has {len(listed)} values, for {count} regions"
        )
    return listed


def reals(values: Any, count: int, name: str) -> list[float] | None:
    if values is None:
        return None
    return [real(v, f"each of {name}") for v in each(values, count, name)]


def as_id(value: Any, name: str) -> str:
    """Models give their classes as floats."""
    whole = isinstance(value, float) and value.is_integer()
    return id_text(int(value) if whole else value, f"each of {name}")


def id_texts(values: Any, count: int, name: str) -> list[str] | None:
    if values is None:
        return None
    return [as_id(value, name) for value in each(values, count, name)]


def classes_of(values: Any, count: int) -> tuple[list[str], list[str], bool]:
    """The regions' names and class ids, and whether the classes are names."""
    listed = each(values, count, "classes")
    if any(value is None for value in listed):
        raise TypeError("each of classes must be an integer or text, not None")
    names = [as_id(value, "classes") for value in listed]
    named = [isinstance(value, str) for value in listed]
    ids = ["" if is_name else name for name, is_name in zip(names, named)]
    return names, ids, any(named)


def column(values: Iterable[Any]) -> NDArray[Any]:
    listed = list(values)
    numbers = all(type(v) is int and abs(v) < 1 << 63 for v in listed)
    return np.array(listed, np.int64 if numbers else object)


def places(index: Any, count: int) -> list[int]:
    """As NumPy indexes."""
    chosen = np.asarray(plain(index))
    if chosen.ndim != 1 or (chosen.size and chosen.dtype.kind not in "biu"):
        raise IndexError("regions are picked by a list of integers or flags")
    # An empty list has lost its type.
    return list(np.arange(count)[chosen].tolist()) if chosen.size else []


def cut(items: Any, ends: Any) -> list[Any]:
    """`ends` is a buffer of where each piece does."""
    stops = np.frombuffer(ends, np.uintp).tolist()
    return [items[start:stop] for start, stop in zip([0, *stops], stops)]


def matrix_entries(matrix: Any) -> list[float]:
    given = np.asarray(plain(matrix), np.float64)
    if given.shape not in ((2, 3), (3, 3), (6,), (9,)):
        raise ValueError(f"matrix must be 2×3 or 3×3, not {given.shape}")
    return [*given.ravel().tolist(), 0.0, 0.0, 1.0][:9]


def for_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode("latin-1")
    if not hasattr(value, "tolist"):
        raise TypeError(f"an annotation cannot hold {type(value).__name__}")
    return value.tolist()


def annotation_texts(annotations: Any) -> list[str]:
    """As JSON, with only the fields that are read."""
    if isinstance(annotations, Mapping):
        annotations = [annotations]
    if isinstance(annotations, (str, bytes)) or not isinstance(
        annotations, Iterable
    ):
        raise TypeError(
            f"annotations must be a list, not {type(annotations).__name__}; "
            "read a file with read_regions"
        )
    fields = "segmentation bbox id image_id category_id score iscrowd".split()
    found: list[str] = []
    for item in annotations:
        if not isinstance(item, Mapping) or "counts" in item:
            item = {"segmentation": item}
        elif "segmentation" not in item and "bbox" not in item:
            raise ValueError(
                f"annotation {len(found) + 1} has no segmentation or bbox; "
                "give one image's list of annotations"
            )
        known = {key: item[key] for key in fields if key in item}
        found.append(json.dumps(known, default=for_json))
    return found
