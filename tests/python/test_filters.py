"""Steps with data, `out`, and the peers of the filters that move pixels."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage import color

import texelscope as ts
from support import BOXES, HEIGHT, LAYOUTS, MASKS, WIDTH, OnlyDlpack, noise

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
NORMALIZE = ts.Step("normalize", mean=MEAN, std=np.array(STD))
TURN = np.array([[0.96, -0.28, 9], [0.28, 0.96, -7]])


def sizes(count):
    return np.random.default_rng(5).integers(1, 90, (count, 4)).tolist()


@pytest.mark.parametrize("method", ["linear", "cubic"])
def test_resize_is_pillows(method):
    kernel = Image.BILINEAR if method == "linear" else Image.BICUBIC
    for rows, columns, height, width in sizes(40):
        image = noise((rows, columns), "f4")
        step = ts.Step("resize", width=width, height=height, method=method)
        expected = Image.fromarray(image).resize((width, height), kernel)
        assert_allclose(ts.filter(image, step), expected, atol=2e-4)


def test_resize_without_antialias_and_by_area_is_opencvs():
    for rows, columns, height, width in sizes(40):
        image = noise((rows + height, columns + width, 3), "f4")
        for keys, flag in [
            ({"antialias": False}, cv2.INTER_LINEAR),
            ({"method": "area"}, cv2.INTER_AREA),
        ]:
            step = ts.Step("resize", width=width, height=height, **keys)
            expected = cv2.resize(image, (width, height), interpolation=flag)
            assert_allclose(ts.filter(image, step), expected, atol=0.02)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_halving_rounds_the_mean_of_four_to_even(dtype):
    for channels in range(1, 6):
        image = noise((14, 2 * 77, channels), dtype)
        mean = image.reshape(7, 2, 77, 2, channels).mean((1, 3), "f8")
        half = ts.filter(image, "resize:factor=0.5,method=area", axes="HWC")
        assert_array_equal(half, mean if dtype == "f4" else np.rint(mean))


@pytest.mark.parametrize("order", [0, 1])
def test_warp_is_scipys(order):
    image = noise((300, 500), "u2")
    matrix = np.array([[1.1, 0.21, -30], [-0.13, 0.9, 41], [3e-4, -2e-4, 1]])
    y, x = np.mgrid[:330, :610] + 0.5
    u, v, w = np.tensordot(np.linalg.inv(matrix), [x, y, np.ones_like(x)], 1)
    expected = ndimage.map_coordinates(
        image, [v / w - 0.5, u / w - 0.5], "f8", order, "grid-constant", 900
    )
    step = ts.Step("warp", matrix=matrix, width=610, height=330, value=900,
                   method=["nearest", "linear"][order])
    wrong = np.abs(ts.filter(image, step) - expected) > 0.6
    # Within a millionth of a pixel, a place is on the border of two.
    assert wrong.sum() <= (0 if order else 2)


def test_tiles_of_a_chain_give_what_its_steps_give_in_turn():
    image = noise((900, 1300, 3))
    steps = ["gaussian", "resize:factor=0.7", ("warp", {"matrix": TURN}),
             "rotate", "box", "resize:factor=0.3", "flip"]
    expected = image
    for step in steps:
        expected = ts.filter(expected, step, threads=1)
    assert_array_equal(ts.filter(image, steps, threads=2), expected)


@pytest.mark.parametrize("dtype", ["i1", "i4", "u8", "i8", "f2", "f8"])
def test_moves_keep_any_type_and_every_digit(dtype):
    image = noise((37, 41, 3), dtype) // 2
    if dtype[1] == "8" and dtype[0] != "f":
        image += np.array(2**60, dtype)
    shift = ts.Step("warp", matrix=[1, 0, 2, 0, 1, 0], method="nearest")
    for step, expected in [
        ("flip", image[:, ::-1]),
        ("flip:axis=y", image[::-1]),
        ("rotate", np.rot90(image, -1)),
        ("rotate:turns=3", np.rot90(image)),
        ("channels:order=2/0/1", image[..., [2, 0, 1]]),
        ("resize:factor=2,method=nearest", image.repeat(2, 0).repeat(2, 1)),
        (shift, np.pad(image, [(0, 0), (2, 0), (0, 0)])[:, :-2]),
    ]:
        result = ts.filter(image, step)
        assert result.dtype == image.dtype
        assert_array_equal(result, expected)
    assert ts.filter(image, "resize:factor=2").dtype == np.float32


def test_conversions_divide_by_each_types_own_full_scale():
    for dtype, full in [("u1", 255), ("u2", 65535), ("i2", 65535)]:
        ramp = np.arange(full + 1).astype(dtype).reshape(16, -1)
        floats = ts.filter(ramp, ts.Step("convert", type=np.float32))
        assert_allclose(floats, ramp / full, rtol=1.2e-7)
        assert floats.max() == np.float32(ramp.max() / full)
        assert_allclose(ts.filter(ramp, "normalize:mean=0.5,std=0.25"),
                        (ramp / full - 0.5) / 0.25, atol=1e-6)
        assert_array_equal(ts.filter(ramp, "convert:type=u8"),
                           np.rint(ramp / full * 255).clip(0))


def test_gray_of_u16_is_exact():
    image = noise((700, 700, 3), "u2")
    image[0, :8] = 65535 * (np.arange(8)[:, None] >> np.arange(3) & 1)
    expected = np.rint(image @ np.array([299, 587, 114]) / 1000)
    assert_array_equal(ts.filter(image, "gray"), expected)


def test_stains_are_scikit_images():
    image = noise((HEIGHT, WIDTH, 3))
    assert_allclose(ts.filter(image, "stains"), color.rgb2hed(image),
                    atol=2e-6)
    assert_allclose(ts.filter(image, "stains:of=hdab"),
                    color.separate_stains(image, color.hdx_from_rgb),
                    atol=2e-6)


def test_a_further_image_may_be_an_array_or_one_for_each_frame():
    frames = noise((3, HEIGHT, WIDTH, 3))
    others = noise((3, HEIGHT, WIDTH, 3), seed=1)
    for other, spread in [
        (others, others),
        (others[0], others[0]),
        (others[0, :, :, 1], others[0, :, :, 1:2]),
    ]:
        result = ts.filter(frames, ts.Step("difference", with_=other))
        assert_array_equal(result, np.abs(frames.astype(int) - spread))
    flat, dark = others[0] / 2 + 100, others[1] // 16
    even = ts.filter(frames[0], ("flatfield", {"with": flat, "dark": dark}))
    gain = (flat - dark).mean((0, 1)) / (flat - dark)
    expected = (frames[0].astype(int) - dark) * gain
    assert_allclose(even, expected.clip(0, 255), atol=0.501)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_out_takes_any_layout(layout):
    frames = noise((2, HEIGHT, WIDTH, 3))
    out = LAYOUTS[layout](np.zeros(frames.shape, "f4"))
    assert ts.filter(LAYOUTS[layout](frames), NORMALIZE, out=out) is out
    assert_allclose(out, (frames / 255 - MEAN) / STD, atol=1e-6)


def test_out_may_have_its_channels_first_or_lie_over_the_input():
    image = noise((300, 400, 3))
    expected = ((image[:, ::-1] / 255 - MEAN) / STD).transpose(2, 0, 1)
    batch = np.zeros((2, 3, 300, 400), "f4")
    ts.filter(image, ["flip", NORMALIZE], out=OnlyDlpack(batch[1]))
    assert_allclose(batch[1], expected, atol=1e-6)
    assert not batch[0].any()
    made = ts.filter(image, ["flip", NORMALIZE], out_axes="chw")
    assert made.flags.c_contiguous
    assert_array_equal(made, batch[1])
    frames = noise((5, HEIGHT, WIDTH))
    for source, out in [(slice(0, 4), slice(1, 5)), (slice(5), slice(5))]:
        own = frames.copy()
        ts.filter(own[source], "flip", out=own[out])
        assert_array_equal(own[out], frames[source, :, ::-1])


def test_each_frame_has_its_own_parameters_and_its_polygons_follow():
    frames = np.stack([MASKS[0], MASKS[1], MASKS[0]]).astype("u1")
    matrices = np.array([[[1, 0, 3], [0, 1, -2]], [[-1, 0, WIDTH], [0, 1, 0]],
                         [[2, 0, 0], [0, 2, 0]]])
    corners = [[box + [(0, 0), (1, 0), (1, 1), (0, 1)]]
               for box in (*BOXES, BOXES[0])]
    steps = [ts.Step("warp", matrix=matrices, method="nearest"),
             ts.Step("scale", factor=[1, 2, 3]), "rotate"]
    result, moved = ts.filter(frames, steps, follow=corners, rule="center")
    expected = [np.roll(frames[0], (-2, 3), (0, 1)), frames[1, :, ::-1],
                frames[2].repeat(2, 0).repeat(2, 1)[:HEIGHT, :WIDTH]]
    for index, regions in enumerate(moved):
        turned = np.rot90(expected[index], -1)
        assert_array_equal(result[index], (index + 1) * turned)
        assert_array_equal(ts.rasterize(regions, turned.shape), turned)


@pytest.mark.parametrize(
    "step, more, words",
    [
        (("warp", {"matrix": [[1, 2, 0], [2, 4, 0]]}), {}, "singular"),
        (("warp", {"matrix": [1, 0, 0, 1]}), {}, "6 or 9"),
        (("warp", {"matrix": np.eye(2)}), {}, r"shape \(2, 2\)"),
        (("convolve", {"kernel": np.ones((2, 8))}), {}, "square"),
        (("warp", {"matrix": [np.eye(3), np.zeros((3, 3))]}), {}, "singular"),
        (("warp", {"matrix": [np.eye(3)] * 3}), {}, "for 3 frames"),
        (("warp", {"matrix": TURN * np.nan}), {}, "matrix cannot be"),
        (("resize", {"width": [5, 6]}), {}, "one size"),
        (("resize", {"size": 5}), {}, "it takes width"),
        ("resize:long=9,factor=2", {}, "more than one way"),
        ("resize:factor=9000", {}, "past the limit"),
        (("add", {"with": np.zeros((3, 3))}), {}, "need one size"),
        ("channels:order=3", {}, "no channel 3"),
        ("normalize:mean=1/2", {}, "2 values of mean"),
        ("normalize", {"out": np.zeros((2, 8, 9, 3))}, "must be float32"),
        ("rotate", {"out": np.zeros((2, 8, 9, 3), "u1")}, r"\(2, 9, 8, 3\)"),
        ("flip", {"out": np.broadcast_to(np.uint8(0), (2, 8, 9, 3))}, "only"),
        ("flip", {"out_axes": "HWC"}, "out_axes must"),
        ("flip", {"follow": [BOXES]}, "each of the 2 frames"),
        ("flip", {"follow": [ts.Regions(BOXES, shape=(9, 8))] * 2}, "shape"),
    ],
)
def test_what_cannot_be_done_says_why(step, more, words):
    with pytest.raises((TypeError, ValueError), match=words):
        ts.filter(noise((2, 8, 9, 3)), [step], **more)


def test_a_kernel_with_a_row_for_each_frame_is_still_one_kernel():
    frames, kernel = noise((3, HEIGHT, WIDTH), "f4"), noise((3, 3), "f4")
    expected = ndimage.correlate(frames, kernel[None], mode="mirror")
    result = ts.filter(frames, ts.Step("convolve", kernel=kernel), axes="NHW")
    assert_array_equal(result, expected)


def test_files_take_steps_with_numbers(photos):
    found = ts.measure("photos/0.png", filters=ts.Step("channels", order=1))
    assert found["sum"].ravel().tolist() == [photos[0, :, :, 1].sum()]


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_arithmetic_is_opencvs(dtype):
    image = noise((HEIGHT, WIDTH, 3), dtype)
    other = noise(image.shape, dtype, seed=1).clip(1)
    for name, expected in [
        ("add", cv2.add(image, other)),
        ("difference", cv2.absdiff(image, other)),
        ("multiply", cv2.multiply(image, other, dtype=cv2.CV_32F)),
        ("divide", cv2.divide(image, other, dtype=cv2.CV_32F)),
    ]:
        result = ts.filter(image, ts.Step(name, with_=other))
        assert result.dtype == expected.dtype
        assert_allclose(result, expected, rtol=2e-7)
