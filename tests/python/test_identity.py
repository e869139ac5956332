"""What a region keeps: its ids, its number and its frames."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import texelscope as ts
from support import box

TRACK = """<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version><track id="4" label="car">
<box frame="1" outside="0" keyframe="1" xtl="0" ytl="0" xbr="2" ybr="2"/>
<box frame="3" outside="0" keyframe="1" xtl="4" ytl="0" xbr="6" ybr="2"/>
<box frame="4" outside="1" keyframe="1" xtl="4" ytl="0" xbr="6" ybr="2"/>
</track></annotations>"""


def identity(region: ts.Region) -> tuple[object, ...]:
    ids = region.id, region.class_id, region.image_id
    return *ids, region.score, region.crowd


def test_identity_survives_pickles_selections_and_rules() -> None:
    region = ts.Region(
        [[box(0, 0, 2, 2)]], "cat", id="a7", class_id=0, image_id=12,
        score=0.25, crowd=True,
    )
    regions = ts.Regions([box(0, 0, 1, 1), region], rule="center")
    kept = pickle.loads(pickle.dumps(regions)).select("cat")[0]
    assert identity(kept) == ("a7", 0, 12, 0.25, True)
    assert identity(regions[0]) == (None, None, None, None, False)


def test_labels_keep_their_numbers() -> None:
    labels = np.array([[0, 70000, 70000], [3, 0, 9]])
    regions = ts.Regions.from_labels(labels)[1:]
    assert [region.number for region in regions] == [9, 70000]
    drawn = ts.rasterize(regions, (2, 3), output="labels")
    assert_array_equal(drawn, labels * (labels != 3))


def test_regions_keep_to_their_frames() -> None:
    boxes = [ts.Region([[box(n, 0, n, 0)]], frame=n) for n in (0, 2)]
    video = ts.fill_poly(np.zeros((3, 1, 3), np.uint8), boxes, 1, axes="NHW")
    assert_array_equal(video[:, 0], np.diag([1, 0, 1]))
    late = ts.measure(video[1:], boxes, axes="NHW", first_frame=1)
    assert_array_equal(late["count"][..., 0], [[0, 0], [0, 1]])
    assert list(late["frame"]) == [1, 2]
    assert ts.measure(video[2], boxes[1:])["sum"] == 1
    with pytest.raises(ValueError, match="on_frame"):
        ts.fill_poly(video[0], boxes, 1)


def test_a_coco_files_ids_come_back(tmp_path: Path) -> None:
    note = {"id": 51, "image_id": 9, "category_id": 17, "iscrowd": 0}
    coco = {
        "images": [{"id": 9, "file_name": "a.png", "width": 8, "height": 8}],
        "categories": [{"id": 17, "name": "cat"}],
        "annotations": [note | {"segmentation": [[1, 1, 5, 1, 5, 5]]}],
    }
    (tmp_path / "in.json").write_text(json.dumps(coco))
    regions = ts.read_regions(tmp_path / "in.json", "a.png")
    assert identity(regions[0]) == (51, 17, 9, None, False)
    ts.write_regions(tmp_path / "out.json", regions, "coco")
    written = json.loads((tmp_path / "out.json").read_text())["annotations"]
    assert note.items() <= written[0].items()


def test_a_track_is_filled_between_its_keys(tmp_path: Path) -> None:
    (tmp_path / "track.xml").write_text(TRACK)
    track = pickle.loads(pickle.dumps(ts.read_regions(tmp_path / "track.xml")))
    expected = np.zeros((5, 4, 8), np.uint8)
    for frame in (1, 2, 3):
        expected[frame, :2, 2 * frame - 2:2 * frame] = 1
    assert_array_equal(ts.fill_poly(0 * expected, track, 1), expected)
    assert_array_equal(ts.rasterize(track.on_frame(2), (4, 8)), expected[2])
    assert ts.summary(expected, track).frames == [[3]]
    with pytest.raises(ValueError, match="on_frame"):
        ts.rasterize(track, (4, 8))


def test_a_box_stays_a_box(tmp_path: Path) -> None:
    (tmp_path / "in.txt").write_text("16 0.5 0.25 0.5 0.25\n")
    boxes = ts.read_regions(tmp_path / "in.txt", (8, 8))
    assert boxes[0].class_id == 16
    ts.write_regions(
        tmp_path / "out.txt", pickle.loads(pickle.dumps(boxes)), "yolo"
    )
    written = (tmp_path / "out.txt").read_text().split()
    assert list(map(float, written)) == [16, 0.5, 0.25, 0.5, 0.25]


def test_pixels_are_kept_where_that_is_asked_for(tmp_path: Path) -> None:
    path = tmp_path / "zones.geojson"
    with pytest.warns(ts.Notice, match="kept the pixels"):
        ts.write_regions(path, [box(1, 1, 4, 4)], keep_pixels=True)
    assert ts.rasterize(ts.read_regions(path), (8, 8)).sum() == 16
