"""Regions as instances, against NumPy and what pycocotools gave."""

import csv
import json
import os
import pickle
import re
import textwrap
from pathlib import Path

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import texelscope as ts
from support import LAYOUTS, SOURCE, OnlyDlpack, noise

SHAPE = 37, 83


def blobs(count, seed=0):
    """With holes and several pieces, and then an empty and a full one."""
    smooth = ndimage.uniform_filter(
        noise((count, *SHAPE), "f4", seed), (0, 7, 7)
    )
    masks = smooth > 132
    masks[-2], masks[-1] = False, True
    return masks


def masks_of(regions):
    return ts.rasterize(regions, regions.shape, output="instances")


def run_lengths(mask):
    flat = np.concatenate([[0], mask.ravel("F")])
    return np.diff([0, *np.flatnonzero(np.diff(flat)), mask.size]).tolist()


def plain_iou(a, b):
    shared = (a[:, None] & b).sum((2, 3))
    return shared / np.maximum((a[:, None] | b).sum((2, 3)), 1)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_masks_come_back_from_any_layout(layout):
    masks = blobs(5)
    logits = np.where(masks, 2, -3).astype("f4")
    laid = LAYOUTS[layout](logits[..., None])[..., 0]
    assert_array_equal(masks_of(ts.Regions.from_masks(laid)), masks)


@pytest.mark.parametrize(
    "dtype", "? u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8 >f4".split()
)
def test_any_real_type_is_cut_at_its_level(dtype):
    values = (noise((3, *SHAPE), "f8") / 64).astype(dtype)
    for level in (0, 0.3, 2, -1):
        found = ts.Regions.from_masks(values, level=level)
        assert_array_equal(masks_of(found), values > level)


def test_other_shapes_of_masks():
    masks = blobs(4)
    found = ts.Regions.from_masks(masks)
    fortran = np.asfortranarray(masks.transpose(1, 2, 0))
    assert ts.Regions.from_masks(fortran, axes="HWN") == found
    assert ts.Regions.from_masks(masks[:, None]) == found
    assert ts.Regions.from_masks(list(masks)) == found
    assert ts.Regions.from_masks(OnlyDlpack(np.uint8(masks))) == found
    assert ts.Regions.from_masks(masks[0]) == found[:1]
    assert len(ts.Regions.from_masks(np.ones((5, 6, 3)))) == 5
    none = ts.Regions.from_masks(masks[:0], scores=[], classes=[])
    assert (none.shape, none.boxes.shape, none.rle()) == (SHAPE, (0, 4), [])
    assert ts.iou(none, found).shape == (0, 4)
    assert len(none.suppress()) == 0


def test_logits_are_enlarged_as_opencv_does():
    logits = ndimage.uniform_filter(noise((3, 20, 24), "f4") - 128, (0, 3, 3))
    large = np.stack([cv2.resize(each, (131, 77)) for each in logits])
    found = masks_of(ts.Regions.from_masks(logits, 1.5, (77, 131)))
    assert_array_equal(
        found[abs(large - 1.5) > 1e-3], large[abs(large - 1.5) > 1e-3] > 1.5
    )
    square = np.pad(np.ones((2, 2), bool), 2)
    assert_array_equal(
        ts.Regions.from_masks(square, shape=(24, 24)).boxes, [[8, 8, 8, 8]]
    )


def test_areas_boxes_and_run_lengths():
    masks = blobs(12)
    found = ts.Regions.from_masks(masks)
    assert_array_equal(found.areas, masks.sum((1, 2)))
    assert_array_equal(
        found.boxes, [cv2.boundingRect(np.uint8(m)) for m in masks]
    )
    listed = [{"size": SHAPE, "counts": run_lengths(mask)} for mask in masks]
    assert (
        ts.Regions.from_rle(listed)
        == ts.Regions.from_rle(found.rle())
        == found
    )


def test_rle_has_the_bytes_that_pycocotools_gave():
    masks = np.zeros((3, 40, 50), bool)
    masks[0, 5:30, 10:13] = masks[0, 0, 0] = masks[0, 20:, 49] = masks[1] = (
        True
    )
    assert ts.Regions.from_masks(masks).rle() == [
        {"size": [40, 50], "counts": counts}
        for counts in (b"01d<h0kC000_]1K", b"0`n1", b"`n1")
    ]


def test_outlines_give_the_masks_back():
    masks = np.concatenate([blobs(6), noise((2, *SHAPE)) > 127])
    found = ts.Regions.from_masks(masks, ids=range(8))
    again = [ts.Region([rings], rule="center") for rings in found.polygons()]
    assert_array_equal(ts.rasterize(again, SHAPE, output="instances"), masks)
    signed = [
        sum(cv2.contourArea(np.float32(r), True) for r in rings)
        for rings in found.polygons()
    ]
    assert_array_equal(signed, found.areas)
    assert_array_equal(masks_of(found.traced()), masks)
    for exact, simple in zip(
        found.polygons()[0], found.polygons(1.5)[0], strict=True
    ):
        distances = [
            cv2.pointPolygonTest(np.float32(simple), tuple(point), True)
            for point in exact
        ]
        assert np.abs(distances).max() <= 1.5
    assert (
        sum(map(len, found.polygons(1.5)[0]))
        < sum(map(len, found.polygons()[0])) / 2
    )
    assert_array_equal(found.traced(2).ids, range(8))


def test_iou_and_its_rule_for_crowds():
    a, b = blobs(7, 1), blobs(5, 2)
    found, truth = ts.Regions.from_masks(a), ts.Regions.from_masks(b)
    expected = plain_iou(a, b)
    assert_array_equal(ts.iou(found, truth), expected)
    assert_array_equal(ts.iou(a, truth.rle()), expected)
    pairs = ts.iou(found, truth, sparse=True)
    assert_array_equal((pairs["found"], pairs["truth"]), expected.nonzero())
    expected[:, 1] = (a & b[1]).sum((1, 2)) / np.maximum(a.sum((1, 2)), 1)
    assert_array_equal(
        ts.iou(found, truth.replace(crowd=np.arange(5) == 1)), expected
    )
    assert_array_equal(ts.iou(found, truth, [0, 1, 0, 0, 0]), expected)
    with pytest.raises(
        ValueError, match="83x37 image, and the other for 37x83"
    ):
        ts.iou(found, b.transpose(0, 2, 1))


def test_many_cells_need_no_matrix():
    labels = np.arange(1, 20_001).reshape(100, 200).repeat(4, 0).repeat(4, 1)
    truth = ts.Regions.from_labels(labels)
    found = truth.transform([[1, 0, 1], [0, 1, 0]], labels.shape)
    matches = ts.match(found, truth)
    assert matches.f1 == 1 and set(matches.pairs["iou"]) == {0.6, 0.75}
    assert len(ts.iou(found, truth, sparse=True)) == 39_900
    with pytest.raises(ValueError, match="sparse=True"):
        ts.iou(found, truth)


def test_suppression_is_greedy_within_a_class():
    masks = blobs(30, 3)
    scores = np.random.default_rng(1).random(30)
    classes = np.arange(30) % 2
    found = ts.Regions.from_masks(
        masks, scores=scores, classes=classes, ids=range(30)
    )
    for apart in (classes[:, None] != classes, np.zeros((30, 30), bool)):
        clash, kept = (plain_iou(masks, masks) > 0.2) & ~apart, []
        for index in np.argsort(-scores):
            kept += [] if clash[index, kept].any() else [index]
        assert 2 < len(kept) < 28
        assert_array_equal(
            found.suppress(0.2, ignore_classes=not apart.any()).ids, kept
        )
    with pytest.raises(ValueError, match="no score"):
        ts.Regions.from_masks(masks).suppress()


def test_fields_follow_every_selection():
    found = ts.Regions.from_masks(
        blobs(4),
        classes=np.float32([3, 1, 3, 0]),
        scores=[0.1, 0.9, 0.5, 0.7],
        ids=["a", 8, 9, 10],
        crowd=[0, 1, 0, 0],
        image_id=42,
        names={3: "car"},
    )
    assert found.names == ["car", "1", "car", "0"]
    some = pickle.loads(pickle.dumps(found[found.scores > 0.3][[-1, 0]]))
    assert (some.ids.tolist(), some.classes.tolist()) == ([10, 8], [0, 1])
    assert (some.crowd.tolist(), some.image_id, some.shape) == (
        [False, True],
        42,
        SHAPE,
    )
    assert found[np.int64(0)].id == "a" and len(found[[]]) == 0
    named = pickle.loads(pickle.dumps(found.replace(classes=list("abca"))))
    assert named[named.classes == "a"].ids.tolist() == ["a", 10]
    assert ts.match(named, found.replace(classes="A")).pairs[
        "found"
    ].tolist() == [0, 3]
    for wrong in ([4], [True], [0.5], [[0]]):
        with pytest.raises(IndexError):
            found[wrong]
    with pytest.raises(ValueError, match="scores has 1 values, for 4"):
        found.replace(scores=[1])


def test_algebra():
    a, b = blobs(5, 1), blobs(5, 2)
    ours, theirs = ts.Regions.from_masks(a, scores=0.5), ts.Regions.from_masks(
        b
    )
    assert_array_equal(masks_of(ours | theirs), a | b)
    assert_array_equal(masks_of(ours & theirs[1]), a & b[1])
    assert_array_equal(masks_of(ours - theirs[:3].union()), a & ~b[:3].any(0))
    assert_array_equal((ours - theirs).scores, 0.5)
    with pytest.raises(
        ValueError, match="5 regions cannot be combined with 2"
    ):
        ours | theirs[:2]


def test_masks_and_polygons_follow_a_warp():
    masks = blobs(4)
    found = ts.Regions.from_masks(masks)
    assert_array_equal(
        masks_of(found.transform([[-1, 0, 83], [0, 1, 0]], SHAPE)),
        masks[..., ::-1],
    )
    quarter = np.diag([0.25, 0.25, 1])
    assert_array_equal(
        masks_of(found.transform(quarter, (9, 20))), masks[:, 2::4, 2:80:4]
    )
    matrix = np.array([[1.1, 0.3, -4], [-0.2, 0.9, 11], [1e-3, 2e-3, 1]])
    ring = np.array([(5.0, 4), (70, 9), (40, 33)])
    warped = ts.Regions([ring], "coco").transform(matrix, (64, 64))
    moved = cv2.perspectiveTransform(ring[None], matrix)[0]
    assert_allclose(warped[0].parts[0][0], moved)
    assert_array_equal(
        masks_of(warped.transform(quarter, (16, 16))),
        ts.rasterize([moved / 4], (16, 16), "coco", "instances"),
    )
    with pytest.raises(ValueError, match="no inverse"):
        found.transform(np.zeros((2, 3)), SHAPE)


def test_centres_on_a_border_go_where_warp_takes_them():
    masks = np.uint8(noise((2, 90, 90)) > 127)
    step = "warp:matrix=0.9/0.2/0/-0.2/0.9/20,method=nearest"
    moved = ts.Regions.from_masks(masks).transform(
        [[0.9, 0.2, 0], [-0.2, 0.9, 20]], (90, 90)
    )
    assert_array_equal(masks_of(moved), ts.filter(masks, step))


def test_annotations_and_flat_polygons():
    square = [1, 1, 5, 1, 5, 5, 1, 5]
    notes = [
        {
            "segmentation": [square, [6, 6, 8, 6, 8, 8, 6, 8]],
            "category_id": np.int64(2),
        },
        {
            "segmentation": [],
            "bbox": np.array([0, 0, 3, 2]),
            "score": np.float32(0.5),
        },
        {"segmentation": [], "id": 4},
        {"segmentation": {"size": [9, 9], "counts": [3, 7, 71]}, "iscrowd": 1},
        square,
    ]
    found = ts.Regions.from_coco(notes)
    assert (found.areas.tolist(), found.shape) == ([20, 6, 0, 7, 16], (9, 9))
    assert found.classes.tolist() == [2, None, None, None, None]
    assert ts.Regions([square, np.array(square)], "center").areas.tolist() == [
        16,
        16,
    ]
    with pytest.raises(ValueError, match="annotation 1: .*do not add up"):
        ts.Regions.from_rle({"size": [2, 2], "counts": [1, 1]})


def test_coco_files_are_written_and_found_by_id(tmp_path):
    found = ts.Regions.from_masks(
        blobs(3), classes=[4, 4, 7], scores=[0.5, 0.25, 1]
    )
    images = (found.replace(image_id=n, image=f"{n + 5}.jpg") for n in (1, 2))
    ts.write_coco(tmp_path / "results.json", images, results=True)
    results = json.loads((tmp_path / "results.json").read_text())
    assert results[4] == {
        "image_id": 2,
        "category_id": 4,
        "score": 0.25,
        "segmentation": {
            "size": list(SHAPE),
            "counts": found.rle()[1]["counts"].decode(),
        },
    }
    ts.write_coco(
        tmp_path / "set.json", [found.replace(image_id=9, image="a.jpg")]
    )
    opened = ts.RegionFile(tmp_path / "set.json")
    assert (opened.images, opened.image_ids) == (["a.jpg"], [9])
    assert opened.regions_for(9).rle() == found.rle()
    with pytest.raises(ts.FileError, match="no image with the id .8"):
        opened.regions_for(image_id=8)
    with pytest.raises(ts.FileError, match="image's id"):
        ts.write_coco(tmp_path / "lost.json", found, results=True)
    assert not (tmp_path / "lost.json").exists()


def test_noise_past_the_limit_is_refused():
    stripes = np.broadcast_to(
        np.tile(np.uint8([0, 1]), (1000, 1000)), (101, 1000, 2000)
    )
    with pytest.raises(ValueError, match="limit of 100 million runs"):
        ts.Regions.from_masks(stripes)
    some = ts.Regions.from_masks(stripes[:6], threads=1)
    assert_array_equal(some.areas, 1_000_000)
    dots = np.tile(np.eye(2, dtype=bool), (500, 1000))
    dots[1::2] = False
    with pytest.raises(ValueError, match="limit of 50 million vertices"):
        ts.Regions.from_masks(np.broadcast_to(dots, (26, 1000, 2000))).traced()


@pytest.mark.skipif(not (SOURCE / "docs").exists(), reason="no checkout")
@pytest.mark.usefixtures("photos")
def test_the_manuals_examples_run():
    Path("photos").rename("frames")
    masks = blobs(4)[:2]
    truth = ts.Regions.from_masks(masks, shape=(24, 30), classes=[1, 2])
    ts.write_coco("annotations.json", truth.replace(image="3.png", image_id=8))
    for page in ("instances.md", "tutorials/masks.md"):
        text = (SOURCE / "docs" / page).read_text()
        [block] = re.findall("```python\n(.*?)```", text, re.S)
        exec(
            textwrap.dedent(block),
            {"model": lambda _: (masks, [1, 2], [0.9, 0.8])},
        )
    assert ts.match(ts.read_regions("results.json", 8), truth).f1 == 1


@pytest.mark.skipif(
    "TEXELSCOPE_TEST_DATA" not in os.environ, reason="no public files"
)
def test_cocos_own_annotations_have_pycocotools_areas():
    folder = Path(os.environ["TEXELSCOPE_TEST_DATA"], "coco")
    with open(folder / "pycocotools_masks.csv") as table:
        expected = {
            int(row["annotation"]): int(row["count"])
            for row in csv.DictReader(table)
        }
    opened = ts.RegionFile(folder / "instances_val2017.json")
    areas = {}
    for truth in map(opened.regions_for, opened.image_ids):
        areas.update(zip(truth.ids[~truth.crowd], truth.areas[~truth.crowd]))
    assert areas == expected


def test_an_image_with_no_detections_keeps_its_id(tmp_path):
    none = ts.Regions.from_masks(
        np.zeros((0, 4, 4)), scores=[], classes=[], image_id=7, image="a.png"
    )
    blank = ts.Regions.from_masks(np.zeros((4, 4)), scores=1, image_id=9)
    first, second = tmp_path / "first.json", tmp_path / "second.json"
    ts.write_coco(
        first, [each[each.areas > 0].suppress() for each in (none, blank)]
    )
    moved = ts.read_regions(first, 7).transform(np.eye(3), (2, 2))
    ts.write_coco(second, pickle.loads(pickle.dumps(moved)))
    assert moved.image_id == 7
    for path, ids in (first, [7, 9]), (second, [7]):
        images = json.loads(path.read_text())["images"]
        assert [image["id"] for image in images] == ids


def test_an_image_of_integers_is_scored_as_labels():
    truth = np.array([[1, 1, 1, 0, 2, 2, 7]], "u2")
    found = np.array([[4, 4, 0, 0, 9, 9, 0]], "i4")
    assert_allclose(ts.iou(found, truth), [[2 / 3, 0, 0], [0, 1, 0]])
    assert ts.match(found, truth).f1 == 0.8
    assert_allclose(ts.iou(found > 0, truth > 0), [[4 / 6]])


def test_objects_need_a_class_in_a_training_set(tmp_path, recwarn):
    found = ts.objects(np.array([[9, 9, 0, 9, 9, 0, 9, 9]] * 2, "u1"))
    path = tmp_path / "a.txt"
    with pytest.warns(ts.Notice, match="number became its class"):
        ts.write_regions(path, found, "yolo")
    recwarn.clear()
    ts.write_regions(path, found.replace(classes=0), "yolo")
    assert [line[0] for line in path.read_text().splitlines()] == ["0"] * 3
    assert not any("number became" in str(w.message) for w in recwarn)
