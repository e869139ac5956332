"""Masks and labels that are given as arrays."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import texelscope as ts
from support import LAYOUTS, Array

TYPES = ["u1", "u2", "i1", "i2", "u4", "i4", "i8", "u8", "f2", "f4", "f8"]


def samples(shape: tuple[int, ...], dtype: str) -> Array:
    random = np.random.default_rng(1)
    if dtype[0] == "f":
        floats = (100 + random.normal(size=shape)).astype(dtype)
        floats[random.random(shape) < 0.05] = np.nan
        return floats
    span = np.iinfo(dtype)
    return random.integers(span.min, span.max, shape, dtype, endpoint=True)


def patches(height: int, width: int) -> Array:
    """Runs of every length, from noise at the top to bands at the bottom."""
    random = np.random.default_rng(2)
    rows = [
        random.integers(0, 4, width).repeat(1 + 3 * y)[:width]
        for y in range(height)
    ]
    return np.array(rows)


def check(found: Any, at: Any, image: Array, inside: Array) -> None:
    for channel in range(image.shape[2]):
        own = image[inside][:, channel]
        own = own[own == own]
        cell = {name: found[name][at][channel] for name in found.keys()}
        assert cell["count"] == own.size
        if own.dtype.kind == "f":
            assert_allclose(cell["sum"], own.sum(dtype="f8"), 1e-12)
        else:
            assert int(cell["sum"]) == sum(own.tolist())
        if "min" in cell:
            assert (cell["min"], cell["max"]) == (own.min(), own.max())
            assert_allclose(cell["stddev"], own.astype("f8").std(), 1e-10)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("columns", [None, "count,sum"])
def test_every_type_gives_numpys_figures(dtype: str, columns: Any) -> None:
    labels = patches(40, 131)
    for channels in (1, 2, 3, 4, 5):
        image = samples((40, 131, channels), dtype)
        options = {"axes": "HWC", "columns": columns}
        found = ts.measure(image, mask=labels == 1, **options)
        check(found, 0, image, labels == 1)
        found = ts.measure(image, labels=labels, **options)
        assert list(found["region"]) == ["1", "2", "3"]
        for label in (1, 2, 3):
            check(found, label - 1, image, labels == label)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_of_either_will_do(layout: str) -> None:
    plain = samples((2, 20, 70, 3), "u2")
    labels = np.stack([patches(20, 70), patches(20, 70)[::-1]])
    odd = LAYOUTS[layout](labels[..., None].astype("u2"))[..., 0]
    for image, marks in ((LAYOUTS[layout](plain), labels), (plain, odd)):
        by_label = ts.measure(image, labels=marks)
        masked = ts.measure(image, mask=marks)
        shared = ts.measure(image, mask=marks[0])
        check(by_label, (1, 2), plain[1], labels[1] == 3)
        check(masked, (1, 0), plain[1], labels[1] != 0)
        check(shared, (1, 0), plain[1], labels[0] != 0)


@pytest.mark.parametrize("dtype, crop", [("f4", 0), ("u1", 0), ("i2", 3)])
def test_threads_change_no_large_frames_result(dtype: str, crop: int) -> None:
    image = samples((1100, 1000 + crop, 3), dtype)[:, crop:]
    labels = np.tile(patches(50, 1000), (22, 1))
    for marks in ({"labels": labels}, {"mask": labels == 1}):
        one, three = (ts.measure(image, threads=n, **marks) for n in (1, 3))
        assert list(one) == list(three)
        check(one, 0, image, labels == 1)


@pytest.mark.parametrize("columns", ["sum,count", "sum,count,median,area"])
def test_a_label_that_a_frame_lacks_has_no_pixels_there(columns: str) -> None:
    labels = np.array([[[-7, 0, 2**40]], [[5, 5, 2**40]]])
    frames = np.array([[[1, 2, 3]], [[4, 5, 6]]], np.uint8)
    found = ts.measure(frames, labels=labels, axes="NHW", columns=columns)
    assert list(found["region"]) == ["-7", "5", str(2**40)]
    assert_array_equal(found["sum"][..., 0], [[1, 0, 3], [0, 9, 6]])
    assert_array_equal(found["count"][..., 0], [[1, 0, 1], [0, 2, 1]])
    if "median" in found:
        assert_array_equal(found["median"][1, :, 0], [np.nan, 4.5, 6])
        assert_array_equal(found["area"][1, :, 0], [0, 2, 1])


def test_a_mask_is_known_in_the_place_of_polygons() -> None:
    image = np.arange(12, dtype=np.uint8).reshape(3, 4)
    assert ts.measure(image, image > 9)["sum"] == [[21]]
    assert_array_equal(ts.measure(image, image // 5)["sum"], [[35], [21]])
    nothing = ts.measure(image, mask=np.full((3, 4), np.nan))
    assert nothing["count"] == 0 and np.isnan(nothing["mean"])
    assert ts.measure(image, labels=0 * image).shape == (0, 1)


def test_wrong_marks_are_refused() -> None:
    image = np.zeros((2, 6, 8), np.uint8)
    for words, marks in (
        ("6x8", {"mask": np.ones((8, 6), bool)}),
        ("3", {"mask": np.ones((3, 6, 8), bool)}),
        ("integers", {"labels": np.ones((6, 8))}),
        ("limit", {"labels": np.full((6, 8), 2**63, np.uint64)}),
        ("exclude", {"mask": image, "labels": image}),
    ):
        with pytest.raises(ValueError, match=words):
            ts.measure(image, **marks)
