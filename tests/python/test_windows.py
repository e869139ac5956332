"""The filters that read a window, against SciPy, OpenCV and scikit-image."""

import cv2
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import exposure, measure, morphology

import texelscope as ts

KINDS = [np.uint8, np.uint16, np.float32]


def hills(kind, shape=(150, 210)):
    dice = np.random.default_rng(1)
    image = 0.8 * cv2.resize(dice.random((5, 5, *shape[2:])), shape[1::-1])
    image += 0.2 * dice.random(shape)
    white = 1 if kind == np.float32 else np.iinfo(kind).max
    return (image * white).astype(kind)


def assert_within_a_level(ours, theirs):
    assert_allclose(ours.astype(float), theirs, rtol=0, atol=1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("radius", [2, 7, 16])
def test_morphology_is_scipys(kind, radius):
    image = hills(kind, (60, 90))
    for name, theirs in {
        "erode": ndimage.grey_erosion,
        "dilate": ndimage.grey_dilation,
        "open": ndimage.grey_opening,
        "close": ndimage.grey_closing,
        "tophat": ndimage.white_tophat,
    }.items():
        assert_array_equal(
            ts.filter(image, f"{name}:radius={radius}"),
            theirs(image, footprint=morphology.disk(radius), mode="mirror"),
        )
    assert_array_equal(
        ts.filter(image, f"tophat:radius={radius},shape=square,dark=1"),
        ndimage.black_tophat(image, 2 * radius + 1, mode="mirror"),
    )


def test_a_pixel_dilates_to_the_disk_at_every_radius():
    for radius in range(1, 201):
        dot = np.zeros((radius + 1, radius + 1), np.uint8)
        dot[0, 0] = 1
        assert_array_equal(
            ts.filter(dot, f"dilate:radius={radius}"),
            morphology.disk(radius)[radius:, radius:],
        )


@pytest.mark.parametrize("kind", KINDS)
def test_median_is_scipys(kind):
    image = hills(kind)
    assert_array_equal(
        ts.filter(image, "median:radius=5"),
        ndimage.median_filter(image, 11, mode="mirror"),
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("radius", [24, 25, 72, 73, 100])
def test_a_wide_median_is_numpys(kind, radius):
    image, side = hills(kind, (120, 340)), 2 * radius + 1
    ours = ts.filter(image, f"median:radius={radius}")
    padded = np.pad(image, radius, "reflect")
    for y, x in np.random.default_rng(2).integers(0, image.shape, (60, 2)):
        assert ours[y, x] == np.median(padded[y:y + side, x:x + side])


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_box_is_exact_at_every_radius(kind):
    image = hills(kind, (40, 50, 3))
    for radius in range(1, 101):
        size = (2 * radius + 1, 2 * radius + 1, 1)
        mean = ndimage.uniform_filter(image.astype(float), size, mode="mirror")
        ours = ts.filter(image, f"box:radius={radius}")
        assert_array_equal(ours, np.rint(mean))


def test_laplace_is_scipys():
    image = hills(np.uint16)
    soft = ndimage.gaussian_filter(image / 1, 3, truncate=3, mode="mirror")
    theirs = -9 * ndimage.laplace(soft, mode="mirror")
    assert_allclose(ts.filter(image, "laplace:sigma=3"), theirs, atol=0.05)


def test_pixelate_is_scikit_images_block_mean():
    image = hills(np.uint8, (150, 210, 3))
    means = np.rint(measure.block_reduce(image, (6, 6, 1), np.mean))
    theirs = means.repeat(6, 0).repeat(6, 1)
    assert_array_equal(ts.filter(image, "pixelate:size=6"), theirs)


@pytest.mark.parametrize("shape", [(3, 3), (4, 7), (25, 25)])
def test_convolve_is_opencvs(shape, tmp_path):
    image = hills(np.uint8, (150, 210, 3))
    kernel = np.random.default_rng(3).normal(1, 2, shape) / np.prod(shape)
    np.save(tmp_path / "kernel.npy", kernel)
    ours = ts.filter(image, f"convolve:with={tmp_path / 'kernel.npy'}")
    assert_within_a_level(ours, cv2.filter2D(image, -1, kernel))


def test_stretch_is_scikit_images():
    image = hills(np.uint16)
    ends = tuple(np.percentile(image, [0.1, 99.9]))
    theirs = exposure.rescale_intensity(image / 1, ends, (0, 65535))
    assert_within_a_level(ts.filter(image, "stretch"), theirs)


def test_stretch_leaves_out_what_a_file_marks_as_missing(tmp_path):
    image = np.arange(100, 200, dtype=np.uint8).reshape(10, 10)
    image[0] = 0
    path = tmp_path / "gaps.tif"
    tifffile.imwrite(path, image, extratags=[(42113, "s", 0, "0")])
    with pytest.warns(ts.Notice):
        found = ts.summary(path, filters="stretch:low=0,high=100")
    assert_allclose(found.mean, 127.5, atol=0.1)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(152, 208), (150, 208), (9, 13)])
def test_clahe_is_opencvs(kind, shape):
    image = hills(kind, shape)
    theirs = cv2.createCLAHE(2, (8, 8)).apply(image)
    assert_within_a_level(ts.filter(image, "clahe"), theirs)


@pytest.mark.parametrize("shape", [(150, 210), (150, 210, 3)])
def test_bilateral_is_opencvs(shape):
    image = hills(np.uint8, shape)
    ours = ts.filter(image, "bilateral:sigma=3,range=40")
    assert_within_a_level(ours, cv2.bilateralFilter(image, 0, 40, 3))
