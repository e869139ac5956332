"""Tensors on a card, or with no card on the stand-in for its driver.

The stand-in runs a stream's work only when something waits for it, so a result
that is out of order is wrong.
"""

import ctypes
import sys
from collections.abc import Iterator
from ctypes import byref, c_size_t, c_void_p
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import texelscope as ts
from support import (
    BOXES,
    BUILD,
    HEIGHT,
    LAYOUTS,
    MASKS,
    WIDTH,
    Array,
    OnlyDlpack,
    box,
    box_sums,
    noise,
    run_python,
)

STAND_IN = BUILD / "tests/cuda_on_host/libcuda.so.1"
try:
    driver = ctypes.CDLL("libcuda.so.1")
except OSError:
    if not STAND_IN.exists():
        pytest.skip("there is no driver", allow_module_level=True)
    driver = ctypes.CDLL(str(STAND_IN))
ON_STAND_IN = hasattr(driver, "countsOnHost")


def call(name: str, *arguments: Any) -> None:
    assert getattr(driver, name)(*arguments) == 0, name


@pytest.fixture(autouse=True, scope="module")
def context() -> Iterator[None]:
    handle = c_void_p()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", byref(handle), 0)
    call("cuCtxPushCurrent_v2", handle)
    yield
    call("cuCtxPopCurrent_v2", byref(handle))


def new_stream() -> int:
    stream = c_void_p()
    call("cuStreamCreate", byref(stream), 1)
    return stream.value or 0


def copy(to: int, source: int, size: int, stream: int) -> None:
    call(
        "cuMemcpyAsync",
        c_void_p(to),
        c_void_p(source),
        c_size_t(size),
        c_void_p(stream),
    )


def wait_for(stream: int) -> None:
    event = c_void_p()
    call("cuEventCreate", byref(event), 2)
    call("cuEventRecord", event, c_void_p(stream))
    call("cuEventSynchronize", event)


class Tensor:
    """As CuPy's: a view of an array, whose upload is still in its stream."""

    def __init__(self, view: Array) -> None:
        base = view
        while isinstance(base.base, np.ndarray):
            base = base.base
        self.stream, self.size = new_stream(), base.nbytes
        host, card = c_void_p(), c_void_p()
        call("cuMemHostAlloc", byref(host), c_size_t(self.size), 0)
        call("cuMemAlloc_v2", byref(card), c_size_t(self.size))
        self.host, self.card = host.value or 0, card.value or 0
        ctypes.memmove(self.host, base.ctypes.data, self.size)
        copy(self.card, self.host, self.size, self.stream)
        offset = view.ctypes.data - base.ctypes.data
        memory = (ctypes.c_char * self.size).from_address(self.host)
        self.view = np.ndarray(
            view.shape, view.dtype, memory, offset, view.strides
        )
        self.shape, self.dtype = view.shape, view.dtype
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": view.shape,
            "strides": view.strides,
            "typestr": view.dtype.str,
            "data": (self.card + offset, False),
            "stream": self.stream,
        }

    def get(self) -> Array:
        copy(self.host, self.card, self.size, self.stream)
        wait_for(self.stream)
        return self.view


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("layout", [*list(LAYOUTS)[:6], "last first"])
def test_a_tensor_is_worked_on_where_it_lies(layout: str, dtype: str) -> None:
    plain = noise((2, HEIGHT, WIDTH, 3), dtype)
    tensor = Tensor(LAYOUTS[layout](plain))
    sums, found = ts.sum(tensor), ts.measure(tensor, BOXES)
    assert ts.fill_poly(tensor, BOXES, (1, 2, 3)) is tensor
    assert sums.device == found["mean"].device == "cuda:0"
    assert_array_equal(sums.numpy(), plain.sum((1, 2), "f8"))
    assert_array_equal(found["sum"].numpy(), box_sums(plain))
    assert_allclose(
        found["stddev"].numpy()[:, 0], plain[:, MASKS[0]].std(1, "f8")
    )
    assert list(found)[-1]["max"] == plain[1, MASKS[1], 2].max()
    plain[:, MASKS.any(0)] = 1, 2, 3
    assert_array_equal(tensor.get(), plain)


def test_what_has_no_kernel_goes_through_the_host_with_a_notice() -> None:
    plain = noise((2, HEIGHT, WIDTH, 3))
    tensor = Tensor(LAYOUTS["mirrored"](plain))
    with pytest.warns(ts.Notice, match="median"):
        median = ts.measure(tensor, columns="median")["median"]
    assert_array_equal(median.numpy(), np.median(plain, (1, 2)))
    with pytest.warns(ts.Notice, match="layout"):
        assert_array_equal(ts.filter(tensor, "invert").numpy(), 255 - plain)
    with pytest.warns(ts.Notice, match="layout"):
        ts.fill_poly(tensor, BOXES, 5)
    plain[:, MASKS.any(0)] = 5
    assert_array_equal(tensor.get(), plain)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_wide_samples_go_through_the_host_exactly(layout: str) -> None:
    plain = noise((2, HEIGHT, WIDTH, 3), "i8") + 2**50
    tensor = Tensor(LAYOUTS[layout](plain))
    with pytest.warns(ts.Notice, match="i64 samples"):
        assert_array_equal(ts.sum(tensor).numpy(), plain.sum((1, 2)))
        ts.fill_poly(tensor, BOXES, 2**60 + 1)
    plain[:, MASKS.any(0)] = 2**60 + 1
    assert_array_equal(tensor.get(), plain)


def test_a_failed_call_leaves_no_notice_for_the_next() -> None:
    tensor = Tensor(np.full((2, 2), 2**62))
    with pytest.warns(ts.Notice), pytest.raises(ValueError, match="64 bits"):
        ts.sum(tensor)
    assert ts.sum(Tensor(np.ones((2, 2), np.uint8))).numpy() == 4


def test_masks_and_labels_may_be_on_the_card() -> None:
    plain = noise((2, HEIGHT, WIDTH, 3))
    for mask in (Tensor(MASKS[1].copy()), MASKS[1]):
        found = ts.measure(Tensor(plain), mask=mask)["sum"]
        assert_array_equal(found.numpy(), box_sums(plain)[:, 1:])
    with pytest.warns(ts.Notice, match="labels"):
        found = ts.measure(Tensor(plain), labels=Tensor(MASKS[1] * 7))["sum"]
    assert_array_equal(found.numpy(), box_sums(plain)[:, 1:])


def test_masks_are_drawn_on_the_card() -> None:
    expected = {
        "union": MASKS.any(0),
        "instances": MASKS,
        "labels": np.where(MASKS[1], 2, MASKS[0]),
    }
    for output, pixels in expected.items():
        mask = ts.rasterize(
            BOXES, (HEIGHT, WIDTH), output=output, device="cuda"
        )
        assert_array_equal(mask.numpy(), pixels)
    none = ts.rasterize([], (HEIGHT, WIDTH), output="instances", device="cuda")
    assert none.numpy().shape == (0, HEIGHT, WIDTH)
    with pytest.raises(TypeError, match="numpy"):
        np.asarray(mask)


def test_dlpack_puts_the_takers_stream_behind_ours() -> None:
    mask = ts.rasterize(
        BOXES,
        (HEIGHT, WIDTH),
        output="instances",
        device="cuda",
        stream=new_stream(),
    )
    sums = ts.sum(OnlyDlpack(mask), stream=new_stream())
    assert_array_equal(sums.numpy(), MASKS.sum((1, 2)))


def test_pytorchs_current_stream_is_followed(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    plain = noise((HEIGHT, WIDTH))
    tensor = Tensor(plain)
    del tensor.__cuda_array_interface__["stream"]
    current = SimpleNamespace(cuda_stream=tensor.stream)
    cuda = SimpleNamespace(current_stream=lambda device: current)
    monkeypatch.setitem(
        sys.modules, "torch", SimpleNamespace(Tensor=Tensor, cuda=cuda)
    )
    assert ts.sum(tensor).numpy() == plain.sum()


ONES = np.ones((16, 16), np.uint8)
SQUARE = [box(0, 0, 9, 9)]


def test_a_named_stream_is_joined_to_the_tensors_own() -> None:
    assert ts.sum(Tensor(ONES), stream=new_stream()).numpy() == 256
    tensor = ts.fill_poly(Tensor(ONES), SQUARE, 0, stream=new_stream())
    assert tensor.get().sum() == 156
    mask = ts.rasterize(SQUARE, (16, 16), device="cuda", stream=new_stream())
    assert ts.sum(mask, stream=new_stream()).numpy() == 100
    ts.fill_poly(mask, [box(0, 0, 15, 15)], 1, stream=new_stream())
    assert mask.numpy().all()


def test_an_array_that_names_no_stream_is_asked_through_dlpack() -> None:
    """As JAX's, which may not have been computed yet."""
    mask = ts.rasterize(SQUARE, (16, 16), device="cuda", stream=new_stream())
    jax = OnlyDlpack(mask)
    face = mask.__cuda_array_interface__
    jax.__cuda_array_interface__ = {
        "version": 2,
        "shape": face["shape"],
        "typestr": face["typestr"],
        "data": (face["data"][0], True),
    }
    assert ts.sum(jax).numpy() == 100
    with pytest.raises(ValueError, match="read-only"):
        ts.fill_poly(jax, SQUARE, 0)


def test_a_result_outlives_its_stream() -> None:
    tensors = [Tensor(ONES) for _ in range(3)]
    results = [ts.sum(tensor) for tensor in tensors]
    for tensor in tensors:
        call("cuStreamDestroy_v2", c_void_p(tensor.stream))
    assert results[0].numpy() == 256
    wait_for(results[1].__cuda_array_interface__["stream"])
    results[2].__dlpack__(stream=new_stream())


@pytest.mark.parametrize("protocol", ["dlpack", "interface"])
def test_a_shared_result_is_not_reused_while_it_is_read(protocol: str) -> None:
    reader = Tensor(0 * ONES)
    ours = new_stream()
    mask = ts.rasterize(SQUARE, (16, 16), device="cuda", stream=ours)
    if protocol == "dlpack":
        mask.__dlpack__(stream=reader.stream)
    else:
        wait_for(mask.__cuda_array_interface__["stream"])
    copy(reader.card, mask._memory.address, 256, reader.stream)
    del mask
    ts.rasterize([box(0, 0, 1, 1)], (16, 16), device="cuda", stream=ours)
    wait_for(ours)
    assert reader.get().sum() == 100


@pytest.mark.parametrize("layout", ["packed", "bgr"])
def test_results_are_packed(layout: str) -> None:
    plain = noise((2, HEIGHT, WIDTH, 3))
    tensor = Tensor(LAYOUTS[layout](plain))
    face = ts.measure(tensor, BOXES)["sum"].__cuda_array_interface__
    assert face["strides"] is None and face["data"][0] % 256 == 0
    reader = Tensor(np.zeros((2, 2, 3), np.int64))
    wait_for(face["stream"])
    copy(reader.card, face["data"][0], reader.size, reader.stream)
    assert_array_equal(reader.get(), box_sums(plain))


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4", "i8"])
def test_vertices_on_the_card_stay_there(dtype: str) -> None:
    plain = noise((2, HEIGHT, WIDTH, 3))
    corners = np.array(BOXES, dtype)
    yx = corners[..., ::-1].copy()
    for polygons in (Tensor(corners), [Tensor(each[:, ::-1]) for each in yx]):
        image = Tensor(plain)
        # The stream is idle until something waits for it.
        flag = Tensor(np.zeros(1, np.uint8))
        copy(flag.host, image.card, 1, image.stream)
        sums = ts.measure(image, polygons)["sum"]
        ts.fill_poly(image, polygons, 0)
        assert flag.view[0] == 0 or not ON_STAND_IN
        assert_array_equal(sums.numpy(), box_sums(plain))
        assert_array_equal(image.get(), plain * ~MASKS.any(0)[..., None])
        assert flag.view[0] == plain.flat[0] != 0
        drawn = ts.rasterize(
            polygons, (HEIGHT, WIDTH), output="instances", device="cuda"
        )
        assert_array_equal(drawn.numpy(), MASKS)
        assert_array_equal(ts.measure(plain, polygons)["sum"], box_sums(plain))


def test_vertices_on_the_card_serve_the_host_too() -> None:
    plain = noise((HEIGHT, WIDTH))
    polygons = Tensor(np.array(BOXES, "f4"))
    with pytest.warns(ts.Notice, match="area"):
        areas = ts.measure(Tensor(plain), polygons, columns="area")["area"]
    assert_array_equal(areas.numpy()[:, 0], MASKS.sum((1, 2)))


def test_a_bad_vertex_on_the_card_is_reported() -> None:
    polygons = Tensor(np.array([[0, 0], [np.nan, 0], [3, 3]], "f4"))
    found = ts.measure(Tensor(ONES), polygons)
    with pytest.warns(ts.Notice, match="polygons.*limit"):
        found["sum"].numpy()


@pytest.mark.skipif(not ON_STAND_IN, reason="only the stand-in counts")
def test_idle_memory_is_capped_and_can_be_freed() -> None:
    def mebibytes() -> float:
        counts = (c_size_t * 16)()
        driver.countsOnHost(counts)
        return counts[1] / 2**20

    ts.free_memory()
    before, stream = mebibytes(), new_stream()
    for count in range(10, 101, 5):
        ts.rasterize(
            [[]] * count, (640, 640), output="instances", device="cuda",
            stream=stream,
        )
    assert 39 <= mebibytes() - before <= 128 + 40
    ts.free_memory()
    assert mebibytes() - before < 1


def test_a_wrong_tensor_is_refused() -> None:
    with pytest.raises(TypeError, match="array.*real"):
        ts.sum(Tensor(np.zeros((4, 4), np.complex64)))
    tensor = Tensor(np.zeros((4, 4), np.uint8))
    face = tensor.__cuda_array_interface__
    for wrong in (
        {"shape": (1 << 14, 1 << 14), "strides": None},
        {"data": (tensor.card, True)},
    ):
        tensor.__cuda_array_interface__ = face | wrong
        with pytest.raises(ValueError, match="image"):
            ts.fill_poly(tensor, BOXES, 1)


def test_with_no_card_the_error_says_so() -> None:
    assert "NVIDIA" in run_python(
        """
import texelscope as ts
try:
    ts.rasterize([], (4, 4), device="cuda")
except ts.DeviceError as error:
    print(error)
""",
        CUDA_VISIBLE_DEVICES="",
    )


def counts() -> Any:
    """Of the stand-in: its launches, and the bytes that came to the host."""
    found = (c_size_t * 16)()
    driver.countsOnHost(found)
    return np.array(found[6:8])


def test_a_batch_is_warped_to_planes_in_one_launch() -> None:
    plain = noise((5, HEIGHT, WIDTH, 3))
    shifts = [[[1, 0, frame], [0, 1, 0]] for frame in range(5)]
    tensor = Tensor(plain)
    before = counts() if ON_STAND_IN else 0
    result = ts.filter(
        tensor,
        [("warp", {"matrix": np.array(shifts)}), "normalize:mean=0.5"],
        out_axes="NCHW",
    )
    assert not ON_STAND_IN or list(counts() - before) == [1, 0]
    expected = np.zeros(plain.shape)
    for frame in range(5):
        expected[frame, :, frame:] = plain[frame, :, : WIDTH - frame]
    expected = expected.transpose(0, 3, 1, 2) / 255 - 0.5
    assert_allclose(result.numpy(), expected, atol=1e-6)


@pytest.mark.parametrize("other", ["previous", "batch", "one"])
def test_a_second_image_stays_on_the_card(other: str) -> None:
    plain = noise((6, HEIGHT, WIDTH, 3))
    second = {
        "previous": plain[[0, 0, 1, 2, 3, 4]],
        "batch": 255 - plain,
        "one": plain[3].copy(),
    }[other]
    tensor = Tensor(plain)
    given = other if other == "previous" else Tensor(second)
    before = counts() if ON_STAND_IN else 0
    result = ts.filter(tensor, [("difference", {"with": given})])
    launches = 2 if other == "previous" else 1
    assert not ON_STAND_IN or list(counts() - before) == [launches, 0]
    assert_array_equal(result.numpy(), abs(plain.astype(int) - second))


def test_a_second_image_of_no_usual_layout_is_still_read() -> None:
    plain = noise((2, HEIGHT, WIDTH, 3))
    mirrored = Tensor(LAYOUTS["mirrored"](plain // 2))
    with pytest.warns(ts.Notice, match="layout"):
        result = ts.filter(Tensor(plain), [("subtract", {"with": mirrored})])
    assert_array_equal(result.numpy(), plain - plain // 2)


@pytest.mark.parametrize("step", ["stretch:low=5", "clahe:tiles=2", "open"])
def test_each_frame_of_a_batch_has_its_own_figures(step: str) -> None:
    plain = noise((3, HEIGHT, WIDTH, 3))
    plain[1] //= 3
    for polygons in (None, BOXES):
        found = ts.filter(Tensor(plain), step, polygons).numpy()
        assert_allclose(
            found.astype(int), ts.filter(plain, step, polygons), atol=1
        )


@pytest.mark.parametrize("dtype", ["bool", "int64", "float16", "float32"])
def test_masks_become_regions_with_no_copy_of_them(dtype: str) -> None:
    masks = np.stack([*MASKS, np.zeros_like(MASKS[0])])
    tensor = Tensor(masks.astype(dtype))
    before = counts() if ON_STAND_IN else 0
    found = ts.Regions.from_masks(tensor)
    assert not ON_STAND_IN or list(counts() - before) == [2, 0]
    assert_array_equal(found.areas, masks.sum((1, 2)))
    shape = (3 * HEIGHT, 2 * WIDTH + 1)
    assert (
        ts.Regions.from_masks(tensor, 0.5, shape).rle()
        == ts.Regions.from_masks(masks.astype(dtype), 0.5, shape).rle()
    )


def test_the_iou_of_masks_stays_on_their_card() -> None:
    found, truth = noise((3, HEIGHT, WIDTH)) > 99, np.array(MASKS)
    matrix = ts.iou(Tensor(found), Tensor(truth))
    assert matrix.device == "cuda:0"
    both = (found[:, None] & truth).sum((2, 3))
    either = (found[:, None] | truth).sum((2, 3))
    assert_array_equal(matrix.numpy(), both / either)
    assert_array_equal(ts.iou(Tensor(found), truth), both / either)
