"""Against OpenCV, SciPy, scikit-image, pandas and pycocotools' figures."""

import csv
import os
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import filters, measure

import texelscope as ts
from support import BOXES, HEIGHT, MASKS, WIDTH, box, noise


@pytest.mark.skipif(
    not cv2.__version__.startswith(("4.6.", "5.")),
    reason="other releases fill other pixels",
)
def test_fill_poly_has_opencvs_pixels() -> None:
    dice = np.random.default_rng(1)
    for _ in range(200):
        ring = dice.integers(0, 60, (dice.integers(1, 9), 1, 2), np.int32)
        theirs = cv2.fillPoly(
            np.zeros((60, 60, 3), np.uint8), [ring], (1, 2, 3)
        )
        ours = ts.fill_poly(np.zeros_like(theirs), [ring], (1, 2, 3))
        assert_array_equal(ours, theirs)


def test_the_manuals_line_draws_what_find_contours_traced() -> None:
    mask = np.uint8(ndimage.uniform_filter(noise((90, 120), "f4"), 5) > 125)
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    region = ts.Region([contours[0]])
    assert_array_equal(ts.rasterize(region, mask.shape), mask)
    assert ts.rasterize(contours[0], mask.shape).sum() > mask.sum()


def test_each_rule_and_output() -> None:
    for rule, pixels in (("opencv", 121), ("center", 100), ("coco", 100)):
        assert (
            ts.rasterize([box(10, 10, 20, 20)], (30, 30), rule).sum() == pixels
        )
    size = HEIGHT, WIDTH
    for output, expected in (("union", MASKS.any(0)), ("instances", MASKS)):
        found = ts.rasterize(BOXES, size, output=output)
        assert found.dtype == bool
        assert_array_equal(found.view(np.uint8), expected)
    labels = ts.rasterize(np.stack(BOXES), size, output="labels")
    assert_array_equal(labels, np.where(MASKS[1], 2, MASKS[0]))
    assert ts.rasterize([], size, output="instances").shape == (0, *size)
    assert not ts.rasterize([], size).any()


def test_more_labels_than_uint16_holds() -> None:
    y, x = np.divmod(np.arange(257 * 256), 256)
    dots = np.stack([x, y], 1)[:, None].repeat(3, 1)
    labels = ts.rasterize(dots, (257, 256), output="labels")
    assert_array_equal(labels.ravel(), np.arange(1, 257 * 256 + 1))


@pytest.mark.skipif(
    "TEXELSCOPE_TEST_DATA" not in os.environ, reason="no public files"
)
def test_coco_instances_have_pycocotools_areas() -> None:
    folder = Path(os.environ["TEXELSCOPE_TEST_DATA"], "coco")
    with (folder / "pycocotools_masks.csv").open() as table:
        expected = sorted(int(row["count"]) for row in csv.DictReader(table))
    file = ts.RegionFile(folder / "instances_val2017.json")
    areas = []
    for name in file.images:
        regions = file.regions_for(name)
        outlines = [
            each for each in regions if each.parts
        ]  # Crowds are bitmaps.
        masks = ts.rasterize(outlines, regions.shape, output="instances")
        areas += masks.sum((1, 2)).tolist()
    assert sorted(areas) == expected


def test_objects_and_every_column() -> None:
    image = ndimage.gaussian_filter(noise((80, 90), "uint16"), 2)
    labels = measure.label(image > filters.threshold_otsu(image))
    index = np.arange(1, labels.max() + 1)
    cells = ts.objects(image)
    assert_array_equal(
        ts.rasterize(cells, image.shape, output="labels"), labels
    )
    assert ts.Regions.from_labels(labels).names == cells.names

    shapes = measure.regionprops(labels)
    expected = {
        "count": [each.area for each in shapes],
        "nonzero": ndimage.sum(image > 0, labels, index),
        "sum": ndimage.sum(image, labels, index),
        "mean": ndimage.mean(image, labels, index),
        "min": ndimage.minimum(image, labels, index),
        "max": ndimage.maximum(image, labels, index),
        "stddev": ndimage.standard_deviation(image, labels, index),
        "median": [np.median(image[labels == label]) for label in index],
        "p12.5": [
            np.percentile(image[labels == label], 12.5) for label in index
        ],
        "area": [each.area * 4 for each in shapes],
        "centroid_x": [each.centroid[1] * 2 + 1 for each in shapes],
        "centroid_y": [each.centroid[0] * 2 + 1 for each in shapes],
        "major": [each.axis_major_length * 2 for each in shapes],
        "minor": [each.axis_minor_length * 2 for each in shapes],
        "perimeter": [each.perimeter * 2 for each in shapes],
    }
    found = ts.measure(image, cells, columns=list(expected), pixel_size=2)
    for name, values in expected.items():
        assert_allclose(found[name][:, 0], values, atol=1e-6, err_msg=name)
    assert set(ts.columns()) - set(expected) == {
        # test_objects.py has these.
        *("circularity", "solidity", "feret", "parent", "objects", "ratio"),
        "channel_name",
        "pN",
        "unit",
        "z",
        "t",
        "time",
    }


def test_filters() -> None:
    image = noise((HEIGHT, WIDTH, 3))
    blurred = cv2.GaussianBlur(image, (13, 13), 2)
    assert_allclose(
        ts.filter(image, "gaussian:sigma=2"), blurred.astype(int), atol=1
    )
    median = ndimage.median_filter(image, (3, 3, 1), mode="mirror")
    assert_array_equal(ts.filter(image, ["median", "invert"]), 255 - median)
    assert_allclose(
        ts.filter(image, "gray"), image @ [0.299, 0.587, 0.114], atol=0.501
    )
    inside = np.where(MASKS.any(0)[..., None], 255 - image, image)
    assert_array_equal(ts.filter(image, "invert", BOXES), inside)


def test_a_result_is_a_data_frame() -> None:
    frames = noise((2, HEIGHT, WIDTH, 3))
    zones = ts.Regions(BOXES, names=["door", "yard"])
    found = ts.measure(frames, zones, ddof=1)
    table = pd.DataFrame(found)
    pd.testing.assert_frame_equal(table, pd.DataFrame(found.table()))
    assert (
        ",".join(table) == "frame,region,channel,count,sum,mean,min,max,stddev"
    )
    row = table.set_index(["frame", "region", "channel"]).loc[1, "yard", 2]
    assert row["stddev"] == pytest.approx(frames[1, MASKS[1], 2].std(ddof=1))


def test_regions_follow_the_frames_size_and_the_rule() -> None:
    zones = ts.Regions([box(2, 2, 7, 7), box(50, 50, 60, 60)])
    for side, rule, count in (
        (9, None, 36),
        (5, None, 9),
        (9, "center", 25),
        (9, "opencv", 36),
    ):
        found = ts.measure(np.ones((side, side), np.uint8), zones, rule)
        assert_array_equal(found["count"], [[count], [0]])
        assert np.isnan(found["mean"][1, 0])
