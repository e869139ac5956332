"""Layouts, sample types and wrong arguments."""

import array
import inspect
import pickle
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import texelscope as ts
from support import (
    BOXES,
    HEIGHT,
    LAYOUTS,
    MASKS,
    WIDTH,
    OnlyDlpack,
    box_sums,
    noise,
    planar,
)

UNION = MASKS.any(0)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_numpys_answer(layout: str, dtype: str) -> None:
    for channels in (1, 2, 3, 4, 6):
        plain = noise((3, HEIGHT, WIDTH, channels), dtype)
        frames = LAYOUTS[layout](plain)
        assert_array_equal(ts.sum(frames, "NHWC"), plain.sum((1, 2), "f8"))
        found = ts.measure(frames, BOXES, axes="NHWC", columns="sum,median")
        assert_array_equal(found["sum"], box_sums(plain))
        assert_array_equal(
            found["median"][:, 1], np.median(plain[:, MASKS[1]], 1)
        )
        pooled = ts.summary(frames, axes="NHWC")
        assert_array_equal(pooled.sum, plain.sum((0, 1, 2), "f8"))
        if channels == 3:
            assert_array_equal(
                ts.filter(frames, "scale:r=0"), plain * [0, 1, 1]
            )

        values = list(range(1, channels + 1))
        assert ts.fill_poly(frames, BOXES, values, axes="NHWC") is frames
        plain[:, UNION] = values
        assert_array_equal(frames, plain)
        ts.fill_poly(frames, BOXES, 9, axes="NHWC", outside=True)
        plain[:, ~UNION] = 9
        if channels == 4 and dtype != "float32":
            plain[:, ~UNION, 3] = np.iinfo(dtype).max
        assert_array_equal(frames, plain)


def test_a_fill_stays_inside_its_crop() -> None:
    whole = np.zeros((9, 9), np.uint8)
    ts.fill_poly(whole[2:5, 3:7], [[(-9, -9), (99, -9), (-9, 99)]], 1)
    assert whole.sum() == whole[2:5, 3:7].sum() == 12


@pytest.mark.parametrize(
    "axes", ["HW", "HWC", "CHW", "NHW", "NCHW", "HWN", "WH"]
)
def test_axes_name_the_result(axes: str) -> None:
    lengths = {"N": 5, "H": 6, "W": 7, "C": 3}
    samples = noise(tuple(lengths[letter] for letter in axes))
    expected = samples.sum((axes.index("H"), axes.index("W")))
    assert np.shape(ts.sum(samples, axes=axes)) == expected.shape
    assert_array_equal(ts.sum(samples, axes=axes), expected)


def test_large_batches_are_exact_on_any_number_of_threads() -> None:
    frames = np.broadcast_to(noise((64, 64), "uint16"), (5000, 64, 64))
    for threads in (1, 3):
        assert_array_equal(
            ts.sum(frames, threads=threads), [frames[0].sum()] * 5000
        )
    assert ts.sum(np.full((3000, 3000), 65535, np.uint16)) == 65535 * 9_000_000
    assert ts.sum(np.zeros((0, 8, 8), np.uint8)).shape == (0,)


@pytest.mark.parametrize("layout", ["packed", "cropped", "planar"])
def test_dlpack_is_read_and_written_in_place(layout: str) -> None:
    plain = noise((2, HEIGHT, WIDTH, 3))
    frames = LAYOUTS[layout](plain)
    assert_array_equal(
        ts.measure(OnlyDlpack(frames), BOXES)["sum"], box_sums(plain)
    )
    ts.fill_poly(OnlyDlpack(frames), [OnlyDlpack(each) for each in BOXES], 7)
    plain[:, UNION] = 7
    assert_array_equal(frames, plain)


def test_any_buffer_is_an_array() -> None:
    memory = array.array("H", range(12))
    view = memoryview(memory).cast("B").cast("H", (3, 4))
    assert ts.sum(view) == 66
    ts.fill_poly(view, [[(0, 0), (3, 0)]], 500)
    assert memory.tolist()[:5] == [500, 500, 500, 500, 4]


def test_no_numpy_copy_is_made() -> None:
    frames = np.ones((4, 3, 500, 500), np.uint8)[:, ::-1, 5:, 5:]
    tracemalloc.start()
    ts.measure(frames, BOXES, axes="NCHW")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


@pytest.mark.parametrize(
    "dtype", ["bool", "i1", "i4", "i8", "f2", "f8", "g", ">u2", ">f4"]
)
def test_other_samples_are_measured_and_filled(dtype: str) -> None:
    image = noise((HEIGHT, WIDTH), dtype)
    assert ts.sum(image) == image.sum(dtype=np.float64)
    expected = np.where(UNION, 1, image)
    ts.fill_poly(image, BOXES, 1)
    assert_array_equal(image, expected)


def test_wide_samples_keep_every_digit() -> None:
    values = {"i8": -2**60 - 1, "u8": 2**64 - 1, "i4": 2**24 + 1}
    for dtype, value in values.items():
        image = ts.fill_poly(np.zeros((HEIGHT, WIDTH), dtype), BOXES, value)
        assert image[UNION].tolist() == [value] * UNION.sum()
        total = value * int(UNION.sum())
        assert int(ts.sum(image)) == int(ts.summary(image).sum[0]) == total
        found = ts.measure(image, BOXES)
        assert int(found["min"][0, 0]) == int(found["max"][1, 0]) == value
    doubles = 1e9 + noise((HEIGHT, WIDTH), "f8") / 1024
    assert ts.sum(doubles) == doubles.sum()
    assert ts.measure(doubles)["stddev"] == pytest.approx(doubles.std())


def test_long_doubles_are_read_with_a_notice() -> None:
    with pytest.warns(ts.Notice, match="read as float64") as seen:
        ts.sum(np.ones((2, 2), np.longdouble) / 3)
    assert seen[0].filename == __file__


def test_only_a_picture_has_alpha_by_default() -> None:
    for shape, dtype, axes, alpha, kept in (
        ((4, 4, 4), "u1", "HWC", None, True),
        ((4, 4, 4), "u2", "HWC", None, True),
        ((4, 4, 4), "u1", "HWC", False, False),
        ((4, 4, 4), "u1", "CHW", None, False),
        ((4, 4, 4), "f4", "HWC", None, False),
        ((4, 4, 2), "u1", "HWC", None, False),
        ((4, 4, 2), "f4", "HWC", None, False),
        ((4, 4, 2), "f4", "HWC", True, True),
    ):
        image = np.full(shape, 8, dtype)
        halved = ts.filter(image, "scale:factor=0.5", axes=axes, alpha=alpha)
        assert (halved.flat[0], halved.flat[-1]) == (4, 8 if kept else 4)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_float_summary_equals_its_copys(layout: str) -> None:
    plain = np.random.default_rng(3).lognormal(0, 9, (2, HEIGHT, WIDTH, 3))
    for frames in (plain, plain.astype("f4")):
        for regions in (None, BOXES):
            strided = ts.summary(LAYOUTS[layout](frames), regions)
            assert strided == ts.summary(frames, regions)


def test_a_chain_may_change_the_size_and_read_other_images(tmp_path) -> None:
    frames = planar(noise((3, HEIGHT, WIDTH, 3)))
    cropped = ts.filter(frames, "crop:x=2,y=1,width=5,height=4")
    assert_array_equal(cropped, frames[:, 1:5, 2:7])
    with pytest.raises(ValueError, match="moves pixels"):
        ts.filter(frames, "crop:x=2,y=1,width=5,height=4", BOXES)
    np.save(tmp_path / "dark.npy", frames[1])
    less = ts.filter(frames, f"subtract:with={tmp_path}/dark.npy")
    assert_array_equal(less, np.maximum(frames, frames[1]) - frames[1])
    before = frames[[0, 0, 1]]
    rises = np.maximum(frames, before) - before
    assert_array_equal(ts.filter(frames, "subtract:with=previous"), rises)
    inside = ts.filter(frames, "subtract:with=previous", BOXES)
    assert_array_equal(inside, np.where(UNION[..., None], rises, frames))
    assert_array_equal(ts.filter(UNION, "threshold"), UNION * 255)


@pytest.mark.parametrize("layout", ["packed", "planar", "bgr", "upside down"])
def test_a_filter_in_regions_keeps_a_wide_type(layout: str) -> None:
    for dtype in ("i2", "i8", "f8"):
        plain = noise((2, HEIGHT, WIDTH, 3), dtype)
        frames = LAYOUTS[layout](plain)
        found = ts.filter(frames, "scale:r=2", BOXES)
        assert found.dtype == dtype
        plain[:, UNION, 0] *= 2
        assert_array_equal(found, plain)


def test_wide_files_keep_every_digit(tmp_path) -> None:
    samples = np.array([[2**62 + 1, 2**62 + 3, 2**62 + 5, 7]])
    np.save(tmp_path / "a.npy", samples)
    assert_array_equal(ts.read(tmp_path / "a.npy"), samples)
    (row,) = ts.measure(tmp_path / "a.npy")
    assert (row["sum"], row["max"]) == (3 * 2**62 + 16, 2**62 + 5)
    assert ts.summary(tmp_path / "a.npy") == ts.summary(samples)
    with pytest.warns(ts.Notice, match="read as f64"):
        assert ts.read(tmp_path / "a.npy", nodata=7).dtype == np.float64


def test_the_extensions_stand_ins_act_as_functions() -> None:
    assert pickle.loads(pickle.dumps(ts.measure)) is ts.measure
    assert "pixel_size" in inspect.signature(ts.measure).parameters
    assert ts.sum(array=np.ones((2, 3), "u1"), axes="WH") == 6
    for wrong in ((), (grey(), "HW", 1)):
        with pytest.raises(TypeError, match="argument"):
            ts.sum(*wrong)
    with pytest.raises(TypeError, match="multiple values"):
        ts.sum(grey(), "HW", axes="HW")
    found = ts.measure(grey() + 2, columns=" Mean,sum")
    assert list(pickle.loads(pickle.dumps(found))) == list(found)
    assert (found["mean"], found["channel"]) == (2, 0)
    with pytest.raises(KeyError):
        found["max"]


def test_a_mistyped_path_is_an_error() -> None:
    for call in (ts.summary, ts.measure, ts.images):
        for paths in ("typo", ["typo", "another"]):
            with pytest.raises(FileNotFoundError, match="typo"):
                call(paths)


def test_nan_is_left_out() -> None:
    found = ts.measure(np.array([[1, np.nan], [3, 5]], np.float32))
    assert (found["count"], found["mean"]) == (3, 3)


def grey(dtype: str = "u1") -> Any:
    return np.zeros((8, 8), dtype)


WRONG: list[tuple[type[Exception], str, Callable[[], object]]] = [
    (TypeError, "array", lambda: ts.sum(None)),
    (TypeError, "array", lambda: ts.sum([[1, 2]])),
    (TypeError, "array", lambda: ts.sum(grey("c8"))),
    (TypeError, "array", lambda: ts.sum(grey("O"))),
    (TypeError, "array", lambda: ts.sum(grey("M8[s]"))),
    (TypeError, "array", lambda: ts.measure(grey("O"))),
    (TypeError, "paths", lambda: ts.measure([[1, 2]])),
    (ValueError, "array", lambda: ts.sum(np.zeros(4, "u1"))),
    (ValueError, "array", lambda: ts.sum(np.zeros((0, 4), "u1"))),
    (ValueError, "array", lambda: ts.sum(np.zeros((1,) * 5, "u1"))),
    (ValueError, "array.*NCHW", lambda: ts.sum(np.zeros((2, 3, 8, 8), "u1"))),
    (ValueError, "array.*HWC", lambda: ts.sum(np.zeros((11, 12, 5), bool))),
    (ValueError, "array.*mask", lambda: ts.sum(np.ma.masked_equal(grey(), 0))),
    (
        ValueError,
        "array.*limit",
        lambda: ts.sum(np.broadcast_to(np.uint8(1), (1 << 20, 1 << 20))),
    ),
    (
        ValueError,
        "array.*limit",
        lambda: ts.sum(np.broadcast_to(1.0, (1 << 20, 1 << 20))),
    ),
    (ValueError, "axes", lambda: ts.sum(grey(), axes="NHW")),
    (ValueError, "axes", lambda: ts.sum(grey(), axes="HH")),
    (TypeError, "axes", lambda: ts.sum(grey(), axes=0)),
    (ValueError, "threads", lambda: ts.sum(grey(), threads=0)),
    (TypeError, "progress", lambda: ts.sum(grey(), progress="yes")),
    (
        ValueError,
        "image is read-only",
        lambda: ts.fill_poly(np.broadcast_to(grey(), (8, 8)), BOXES, 1),
    ),
    (TypeError, "image", lambda: ts.fill_poly("a.png", BOXES, 1)),
    (TypeError, "image", lambda: ts.fill_poly(grey("c8"), BOXES, 1)),
    (ValueError, "value", lambda: ts.fill_poly(grey(), BOXES, 256)),
    (ValueError, "value", lambda: ts.fill_poly(grey(), BOXES, float("nan"))),
    (ValueError, "value", lambda: ts.fill_poly(grey(), BOXES, (1, 2, 3))),
    (ValueError, "value", lambda: ts.fill_poly(grey(), BOXES, ())),
    (ValueError, "value", lambda: ts.fill_poly(grey("i2"), BOXES, 40000)),
    (TypeError, "value", lambda: ts.fill_poly(grey(), BOXES, "red")),
    (TypeError, "value", lambda: ts.fill_poly(grey(), BOXES, None)),
    (ValueError, "rule", lambda: ts.fill_poly(grey(), BOXES, 1, rule="even")),
    (TypeError, "polygons", lambda: ts.fill_poly(grey(), None, 1)),
    (TypeError, "polygons", lambda: ts.fill_poly(grey(), [[("a", "b")]], 1)),
    (
        ValueError,
        "polygons",
        lambda: ts.fill_poly(grey(), [np.zeros((3, 3))], 1),
    ),
    (
        ValueError,
        "polygons",
        lambda: ts.fill_poly(grey(), [[1, 2, 3, 4, 5]], 1),
    ),
    (ValueError, "polygons", lambda: ts.fill_poly(grey(), [[(np.nan, 0)]], 1)),
    (ValueError, "polygons", lambda: ts.fill_poly(grey(), [[(1e9, 0)]], 1)),
    (
        ValueError,
        "polygons",
        lambda: ts.measure(grey(), ts.Regions(BOXES, shape=(9, 9))),
    ),
    (ValueError, "shape", lambda: ts.rasterize(BOXES, (0, 4))),
    (ValueError, "shape", lambda: ts.rasterize(BOXES, (4, 4, 3))),
    (
        ValueError,
        "shape.*limit",
        lambda: ts.rasterize(BOXES, (1 << 20, 1 << 20)),
    ),
    (TypeError, "shape", lambda: ts.rasterize(BOXES, (4.5, 4))),
    (ValueError, "output", lambda: ts.rasterize(BOXES, (4, 4), output="all")),
    (ValueError, "device", lambda: ts.rasterize(BOXES, (4, 4), device="tpu")),
    (ValueError, "columns", lambda: ts.measure(grey(), columns="mode")),
    (ValueError, "ddof", lambda: ts.measure(grey(), ddof=-1)),
    (ValueError, "pixel_size", lambda: ts.measure(grey(), pixel_size=0)),
    (TypeError, "colums", lambda: ts.measure(grey(), colums="mean")),
    (ValueError, "filters", lambda: ts.filter(grey(), "blur")),
    (ValueError, "method", lambda: ts.objects(grey(), "magic")),
    (TypeError, "path", lambda: ts.read(3)),
    (TypeError, "paths", lambda: ts.summary([3])),
]


@pytest.mark.parametrize("error, words, call", WRONG)
def test_a_wrong_argument_is_named(
    error: type[Exception], words: str, call: Callable[[], object]
) -> None:
    with pytest.raises(error, match=words):
        call()


def test_a_list_of_columns_that_changes_is_read_again() -> None:
    image = np.array([[1, 2], [3, 10]], np.uint8)
    columns = ["Max "]
    assert ts.measure(image, columns=columns)["max"].item() == 10
    columns[0] = "sum"
    assert ts.measure(image, columns=columns)["sum"].item() == 16
    with pytest.raises(TypeError, match="each of columns"):
        ts.measure(image, columns=["sum", 3])
    with pytest.raises(ValueError, match="columns is empty"):
        ts.measure(image, columns=[])
