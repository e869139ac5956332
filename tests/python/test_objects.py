"""Objects, their growth and their shapes, beside scikit-image and SciPy."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import filters, measure, morphology, segmentation

import texelscope as ts

pytestmark = pytest.mark.filterwarnings("ignore:.*no (object|region)")
EIGHT = np.ones((3, 3), bool)


def clouds(seed, shape=(70, 90), sigma=2.5):
    field = np.random.default_rng(seed).normal(size=shape)
    field = ndimage.gaussian_filter(field, sigma)
    return field / field.std()


def labels_of(regions, shape):
    return np.asarray(ts.rasterize(regions, shape, output="labels"))


def discs(shape, *each):
    y, x = np.indices(shape)
    return np.any(
        [(x - cx) ** 2 + (y - cy) ** 2 <= r * r for cx, cy, r in each], 0
    )


def as_image(mask):
    return mask.astype(np.uint8) * 200


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_li_is_scikit_images(dtype):
    for seed in range(6):
        image = (np.exp(clouds(seed) / 2) * 25 + 7).clip(0, 255)
        image = (image * (100 if dtype == "u2" else 1)).astype(dtype)
        exact = image.astype(float) if dtype == "f4" else image
        expected = measure.label(image > filters.threshold_li(exact))
        found = labels_of(ts.objects(image, "li"), image.shape)
        assert (found == expected).all()


@pytest.mark.parametrize("dark", [False, True])
def test_local_is_against_the_mean_of_a_square(dark):
    image = (clouds(1) * 300 + 2000 + 40 * np.arange(90)).astype(np.uint16)
    level = ndimage.uniform_filter(image.astype(float), 15, mode="mirror")
    level += 20.3
    found = ts.objects(image, "local", radius=7, offset=20.3, dark=dark)
    expected = measure.label(image <= level if dark else image > level)
    assert (labels_of(found, image.shape) == expected).all()


@pytest.mark.parametrize("dtype, gain", [("u2", 65535), ("f4", 1)])
def test_a_flat_stretch_is_not_above_its_own_mean(dtype, gain):
    for value in np.random.default_rng(0).uniform(0.5, 1, 20) * gain:
        image = np.full((70, 90), value, dtype)
        assert len(ts.objects(image, "local")) == 0
        assert list(ts.objects(image, "local", dark=1).areas) == [image.size]


def spotted(places, shape=(80, 120)):
    points = np.zeros(shape)
    for x, y, height in places:
        points[y, x] = height * 2 * np.pi * 4
    noise = np.random.default_rng(0).normal(0, 3, shape)
    light = 500 + 6 * np.arange(shape[1])
    return (ndimage.gaussian_filter(points, 2) + light + noise).astype("u2")


def test_spots_are_discs_at_the_maxima_that_stand_out():
    places = [(20, 10, 300), (60, 30, 40), (90, 50, 200), (30, 60, 150)]
    image = spotted(places)
    # At its own sigma, a Gaussian spot's laplace is half of its height.
    for keys, least in [({"height": 50}, 100), ({}, 0)]:
        for picture, dark in [(image, 0), (4000 - image, 1)]:
            found = ts.objects(
                picture, "spots", sigma=2, dark=dark, edges=0, **keys
            )
            high = [(x, y, 2.83) for x, y, height in places if height > least]
            expected = discs(image.shape, *high)
            assert (
                labels_of(found, image.shape) == measure.label(expected)
            ).all()


@pytest.mark.parametrize("depth", [0.5, 1, 2.5])
def test_split_has_a_part_for_each_peak_that_is_high_enough(depth):
    for seed in range(12):
        # The widest have runs that are too long for the vectors' way.
        shape, sigma = ((70, 90), 2.5) if seed < 10 else ((260, 620), 60)
        mask = clouds(seed, shape, sigma) > -0.2
        found = ts.objects(as_image(mask), "level", value=1, split=depth)
        labels = labels_of(found, shape)
        assert ((labels > 0) == mask).all()
        assert found.areas.sum() == mask.sum()
        assert (measure.label(labels) == labels).all()

        distances = ndimage.distance_transform_edt(mask)
        raised = np.where(mask, distances + 10, 0)
        levelled = morphology.reconstruction(raised - depth + 1e-9, raised)
        tops = morphology.local_maxima(levelled) & mask
        peaks, count = ndimage.label(tops, EIGHT)
        assert len(found) == count
        flooded = segmentation.watershed(-distances, peaks, 2, mask=mask)
        shared = np.zeros((count + 1, count + 1), int)
        np.add.at(shared, (labels[mask], flooded[mask]), 1)
        # A low hill between two passes of one height may go over either.
        assert shared.max(1).sum() > 0.93 * mask.sum()
        # So each pixel's own peak must reach it by a way as high as any.
        ways = morphology.reconstruction(distances * tops, distances)
        for part in measure.regionprops(labels):
            own = distances[part.slice] * part.image
            inside = morphology.reconstruction(own * tops[part.slice], own)
            assert (inside == ways[part.slice])[part.image].all()


def test_a_neck_of_just_that_depth_is_cut_at_its_middle():
    mask = np.zeros((15, 60), bool)
    mask[2:13, 2:13] = mask[2:13, 45:56] = mask[5:10, 13:45] = True
    image = as_image(mask)
    assert list(ts.objects(image, split=3).areas) == pytest.approx(
        [201, 201], abs=8
    )
    assert len(ts.objects(image, split=3.01)) == 1


def test_sizes_and_edges_are_those_of_the_parts():
    image = as_image(discs((40, 70), (5, 20, 10), (22, 20, 10), (38, 20, 8)))
    assert len(ts.objects(image, split=1)) == 3
    assert len(ts.objects(image, split=1, edges=0)) == 2
    assert len(ts.objects(image, split=1, edges=0, max=250)) == 1
    assert len(ts.objects(image, edges=0)) == 0


def test_an_object_may_fill_the_frame():
    image = np.ones((50, 300), np.uint8)
    for gap in (0, 1):
        found = ts.objects(image, "level", value=0, split=1)
        assert found.areas.sum() == image.size - gap
        image[20, 100] = 0


def grown(masks, distance):
    away = np.array([ndimage.distance_transform_edt(~mask) for mask in masks])
    free = ~masks.any(0) & (away.min(0) <= distance)
    return np.array([free & (away.argmin(0) == n) for n in range(len(masks))])


@pytest.mark.parametrize("distance", [1, 2, 5, 13, 200])
def test_growth_goes_to_the_nearest_and_then_the_earlier(distance):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        # Some overlap, and some are scattered pixels.
        masks = np.array(
            [clouds(seed * 9 + n, (40, 55)) > 1.7 for n in range(4)]
            + [rng.random((40, 55)) < 0.003 for _ in range(3)]
        )
        masks = masks[masks.any((1, 2))]
        given = {"polygons": ts.Regions.from_masks(masks)}
        image = np.zeros(masks.shape[1:], np.uint8)
        added = grown(masks, distance)
        for keys, expected in [
            ({"ring": distance}, added),
            ({"grow": distance}, masks | added),
            ({"grow": distance, "ring": 2}, grown(masks | added, 2)),
        ]:
            found = ts.objects(image, None, **given, **keys)
            found = ts.rasterize(found, image.shape, output="instances")
            assert (found == expected).all()
        labels = measure.label(masks.any(0))
        theirs = segmentation.expand_labels(labels, distance) > 0
        assert (theirs == (masks | added).any(0)).all()


def test_shapes_are_scikit_images():
    rng = np.random.default_rng(2)
    masks = np.array(
        [clouds(n, (30, 37)) > n / 8 - 1 for n in range(24)]
        + [rng.random((30, 37)) < p for p in (0.004, 0.01, 0.3, 0.6, 0.9, 1)]
    )
    masks = masks[masks.any((1, 2))]
    names = ["perimeter", "solidity", "feret", "circularity"]
    found = ts.measure(
        np.zeros((30, 37)), ts.Regions.from_masks(masks), columns=names
    )
    for index, mask in enumerate(masks):
        (shape,) = measure.regionprops(mask.astype(int))
        length = shape.perimeter
        expected = [
            length,
            shape.solidity,
            shape.feret_diameter_max,
            4 * np.pi * mask.sum() / length**2 if length else np.nan,
        ]
        assert [found[name][index, 0] for name in names] == pytest.approx(
            expected, nan_ok=True
        )


def test_lengths_follow_pixels_that_are_not_square():
    mask = np.zeros((9, 20), bool)
    mask[2:7, 3:14] = True
    found = ts.measure(
        mask, mask=mask, columns="perimeter,feret", pixel_size=(2, 3)
    )
    assert found["perimeter"].item() == 2 * (10 * 2 + 4 * 3)
    assert found["feret"].item() == pytest.approx(np.hypot(11 * 2, 4 * 3))


def test_objects_have_parents_that_count_them():
    image = as_image(clouds(3, sigma=1.2) > 1)
    zones = np.zeros(image.shape, int)
    zones[5:60, 5:40], zones[5:60, 40:80], zones[65:, :3] = 7, 3, 9
    image[65:, :3] = 0
    labels = measure.label((image > 0) & (zones > 0))
    parents = np.array(
        [
            np.bincount(zones[labels == n]).argmax()
            for n in range(1, labels.max() + 1)
        ]
    )
    areas = np.bincount(labels.ravel())[1:]
    job = {"labels": zones, "objects": "level:value=1"}
    rows = ts.measure(image, **job)
    assert list(rows["count"]) == list(areas)
    assert list(rows["parent"].astype(int)) == list(parents)

    counts = ts.measure(image, per_region=True, where="area>4", **job)
    assert list(counts["region"]) == ["3", "7", "9"]
    assert list(counts["objects"]) == [
        ((parents == zone) & (areas > 4)).sum() for zone in (3, 7, 9)
    ]
    empty = ts.measure(image, per_region=True, where="objects=0", **job)
    assert list(empty["region"]) == ["9"]


def test_a_level_inside_regions_is_of_their_pixels():
    image = (clouds(4) * 20 + 100).astype(np.uint8)
    image[:, 45:] = 255
    inside = np.zeros(image.shape, bool)
    inside[:, :45] = True
    found = ts.objects(image, polygons=ts.Regions.from_masks(inside[None]))
    level = filters.threshold_otsu(image[inside])
    expected = measure.label(inside & (image > level))
    assert (labels_of(found, image.shape) == expected).all()


def test_each_cell_has_one_row_with_its_ring():
    nuclei = discs((60, 80), (15, 15, 7), (40, 30, 9), (65, 45, 5))
    signal = (clouds(5, nuclei.shape) * 20 + 100).astype(np.uint8)
    image = np.dstack([as_image(nuclei), signal, signal])
    labels = measure.label(nuclei)
    rings = segmentation.expand_labels(labels, 3) * ~nuclei
    inner, outer = (ndimage.mean(signal, n, [1, 2]) for n in (labels, rings))
    rows = ts.measure(
        image,
        objects="otsu:channel=0",
        ring=3,
        where="inner_area>100",
        columns="inner_area,c1_inner_mean,c1_mean,c1_ratio",
    )
    assert list(rows["region"]) == ["1", "2"]
    assert list(rows["inner_area"]) == [149, 253]
    assert rows["c1_inner_mean"] == pytest.approx(inner)
    assert rows["c1_mean"] == pytest.approx(outer)
    assert rows["c1_ratio"] == pytest.approx(inner / outer)


def test_preparing_changes_no_measured_sample():
    image = spotted([(20, 10, 300), (90, 50, 200)])
    flat = ndimage.white_tophat(image, footprint=morphology.disk(6),
                                mode="mirror")
    labels = measure.label(flat > 100)
    rows = ts.measure(
        image, prepare="tophat:radius=6", objects="level:value=100"
    )
    assert list(rows["sum"]) == list(ndimage.sum(image, labels, [1, 2]))


def test_a_condition_tests_what_the_table_shows():
    image = (clouds(6) * 40 + 120).clip(0, 255).astype(np.uint8)
    job = {"objects": "otsu", "filters": "invert", "pixel_size": 0.5}
    every = ts.measure(image, columns="mean,area", **job)
    middle = np.median(every["mean"])
    kept = ts.measure(image, where=[f"mean<{middle}", "2<=area<900"], **job)
    area = every["area"]
    wanted = (every["mean"] < middle) & (area >= 2) & (area < 900)
    assert 0 < wanted.sum() < len(wanted)
    assert list(kept["region"]) == list(every["region"][wanted])


def test_moving_blobs_are_counted_in_each_frame():
    frames = np.zeros((3, 20, 40), np.uint8)
    frames[1:, 2:5, 2:5] = frames[2, 10:12, 30:33] = frames[2, 15, 5] = 90
    rows = ts.measure(
        frames,
        prepare="difference:with=previous",
        objects="level:value=20",
        per_region=True,
    )
    assert list(rows["objects"]) == [0, 1, 2]


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"objects": "otsu", "where": "size>3"}, "no column 'size'"),
        ({"objects": "otsu", "where": "area>big"}, "such as 'area>50'"),
        ({"objects": "otsu", "where": "area=big"}, "is a number"),
        ({"objects": "otsu", "columns": "ratio"}, "`ring`"),
        ({"objects": "otsu", "columns": "c3_mean"}, "no channel 3"),
        ({"objects": "otsu", "columns": "c0_area"}, "same in every channel"),
        ({"objects": "otsu", "prepare": "flip"}, "moves pixels"),
        ({"objects": "otsu", "nodata": 0}, "for files"),
        ({"per_region": True}, "needs `objects`"),
        ({"grow": 2}, "needs regions"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        ts.measure(as_image(clouds(0) > 1), **options)
