"""The command writes a data set's labels for its filtered images."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import texelscope as ts
from support import BUILD
from test_tiles import table

pytestmark = pytest.mark.skipif(
    not (BUILD / "texelscope").exists(), reason="the command is not built"
)
CROWD = np.zeros((40, 80), bool)
CROWD[8:24, 48:72] = True


def command(words, status=0):
    done = subprocess.run([BUILD / "texelscope", "filter", *words.split()],
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == status, done.stderr
    return done.stderr


def runs_of(mask):
    changes = np.flatnonzero(np.diff(mask.T.ravel(), prepend=False))
    return np.diff([0, *changes, mask.size]).tolist()


@pytest.fixture
def coco(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("images").mkdir()
    Image.new("RGB", (80, 40)).save("images/a.png")
    Image.new("RGB", (30, 60)).save("images/b.png")
    both = {"image_id": 42, "category_id": 3, "iscrowd": 0}
    content = {
        "info": {"year": 2020},
        "images": [
            {"id": 42, "file_name": "images/a.png", "width": 80, "height": 40,
             "license": 4},
            {"id": 7, "file_name": "images/b.png", "width": 30, "height": 60},
        ],
        "annotations": [
            {**both, "id": 900, "bbox": [4, 6, 20, 10], "area": 100.5,
             "segmentation": [[4, 6, 24, 6, 24, 16]], "note": {"by": "x"},
             "keypoints": [10, 8, 2, 20, 9, 1, 0, 0, 0], "num_keypoints": 2},
            {**both, "id": 17, "iscrowd": 1, "bbox": [48, 8, 24, 16],
             "area": 384,
             "segmentation": {"size": [40, 80], "counts": runs_of(CROWD)}},
            {**both, "id": 5, "image_id": 7, "bbox": [3, 6, 9, 30],
             "area": 270, "segmentation": []},
        ],
        "categories": [{"id": 3, "name": "cat",
                        "keypoints": ["nose", "left_ear", "right_ear"]}],
    }
    Path("in.json").write_text(json.dumps(content))
    return content


def followed(steps, more=""):
    notices = command(f"images -f {steps} -o out/images --regions in.json "
                      f"--save-regions out/new.json {more}")
    return json.loads(Path("out/new.json").read_text()), notices


def test_coco_follows_a_resize_and_keeps_all_else(coco):
    saved, notices = followed("resize:long=20", "--ext jpg")
    assert notices == ""
    assert Image.open("out/images/b.jpg").size == (10, 20)
    coco["images"][0].update(width=20, height=10, file_name="images/a.jpg")
    coco["images"][1].update(width=10, height=20, file_name="images/b.jpg")
    polygon, crowd, box = coco["annotations"]
    polygon.update(bbox=[1, 1.5, 5, 2.5], area=100.5 / 16,
                   segmentation=[[1, 1.5, 6, 1.5, 6, 4]],
                   keypoints=[2.5, 2, 2, 5, 2.25, 1, 0, 0, 0])
    crowd.update(bbox=[12, 2, 6, 4], area=24, segmentation={
        "size": [10, 20], "counts": runs_of(CROWD[2::4, 2::4])})
    box.update(bbox=[1, 2, 3, 10], area=30)
    assert saved == coco


def test_a_mirror_swaps_left_and_right(coco):
    polygon, crowd, _ = followed("flip")[0]["annotations"]
    assert polygon["keypoints"] == [70, 8, 2, 0, 0, 0, 60, 9, 1]
    assert polygon["bbox"] == [56, 6, 20, 10] and polygon["area"] == 100.5
    assert crowd["segmentation"]["counts"] == runs_of(CROWD[:, ::-1])


def test_a_crop_cuts_regions_off_and_drops_those_outside(coco):
    saved, notices = followed("crop:x=14,width=16,height=40")
    (polygon,) = saved["annotations"]
    assert "left out 2 regions" in notices and len(saved["images"]) == 2
    assert polygon["id"] == 900 and polygon["bbox"] == [0, 6, 10, 10]
    assert polygon["area"] == pytest.approx(75, abs=6)
    assert polygon["keypoints"] == [0, 0, 0, 6, 9, 1, 0, 0, 0]
    assert polygon["num_keypoints"] == 1


def test_an_image_that_fails_has_no_labels_and_the_rest_have(coco):
    Path("images/b.png").write_bytes(Path("images/b.png").read_bytes()[:-30])
    command("images -f rotate -o out --regions in.json "
            "--save-regions new.json", 1)
    saved = json.loads(Path("new.json").read_text())
    assert [image["id"] for image in saved["images"]] == [42]
    assert saved["annotations"][0]["bbox"] == [24, 4, 10, 20]


def test_wrong_usage_is_refused_before_any_image_is_written(coco):
    start = "images -f flip -o out --regions in.json"
    assert "--save-regions" in command(start, 2)
    assert "one file" in command(f"{start} --save-regions labels", 2)
    assert "write over" in command(f"{start} --save-regions in.json", 1)
    assert not Path("out").exists()


def test_yolo_follows_with_its_keypoints(coco):
    Path("set/labels").mkdir(parents=True)
    Path("set/data.yaml").write_text(
        "names: [dog, cat]\nkpt_shape: [2, 3]\nflip_idx: [1, 0]\n")
    line = "1 0.250 0.5 0.25 0.5 0.2 0.3 2 0 0 0\n"
    Path("set/labels/a.txt").write_text(line)
    Path("set/labels/b.txt").write_text("")
    words = "images --regions set/labels -o {0}/im --save-regions {0}/labels"
    command(words.format("small") + " -f resize:long=33")
    assert Path("small/labels/a.txt").read_text() == line
    assert Path("small/labels/b.txt").read_text() == ""
    assert Path("small/labels/classes.txt").read_text() == "dog\ncat\n"
    for folder, step, expected in [
        ("mirror", "flip", [1, 0.75, 0.5, 0.25, 0.5, 0, 0, 0, 0.8, 0.3, 2]),
        ("cut", "crop:width=20",
         [1, 0.75, 0.5, 0.5, 0.5, 0.8, 0.3, 2, 0, 0, 0]),
    ]:
        command(words.format(folder) + f" -f {step}")
        assert_allclose(np.loadtxt(f"{folder}/labels/a.txt"), expected)


def test_other_formats_follow_too(coco):
    command("images -f flip:axis=y -o out --regions in.json "
            "--save-regions made --to labelme")
    command("out -f flip:axis=y -o back --regions made --save-regions back")
    saved = json.loads(Path("back/a.json").read_text())
    assert saved["imagePath"] == "a.png"
    assert saved["shapes"][0]["points"] == [[4, 6], [24, 6], [24, 16]]
    masks = ts.rasterize(ts.read_regions("back/a.json"), (40, 80),
                         output="instances")
    assert_array_equal(masks[1], CROWD)


@pytest.mark.parametrize("last", [
    "crop:x=-20,y=-10,width=80,height=50",
    "warp:matrix=0.8/-0.6/40/0.6/0.8/5,width=90,height=70,method=nearest",
    "warp:matrix=-2/0/90/0/2/8,width=120,height=70,method=nearest",
])
def test_what_a_crop_cut_off_does_not_cover_a_later_fill(coco, last):
    white = np.full((40, 80), 255, np.uint8)
    Image.fromarray(white).save("white.png")
    ring = [[-10, -10], [70, -10], [70, 35], [-10, 35]]
    lost = [[2, 2], [12, 2], [12, 8]]
    Path("zones.geojson").write_text(json.dumps({
        "type": "FeatureCollection",
        "features": [
            {"type": "Feature", "properties": {"name": name},
             "geometry": {"type": "Polygon", "coordinates": [each + each[:1]]}}
            for name, each in (("a", ring), ("b", lost))],
    }))
    zones = ts.read_regions("zones.geojson")
    chain = ["crop:x=20,y=10,width=30,height=20", last]
    result, followed = ts.filter(white, chain, follow=zones)
    picture = result == 255
    assert 0 < picture.sum() < picture.size / 2
    assert_array_equal(ts.rasterize(followed, picture.shape) > 0, picture)
    assert_array_equal(followed.areas, [picture.sum(), 0])

    steps = f"-f {chain[0]} -f {last}"
    command(f"white.png {steps} -o out/ --regions zones.geojson "
            "--save-regions out/labels")
    saved = ts.read_regions("out/labels/white.geojson")
    assert len(saved) == 1
    assert_array_equal(ts.rasterize(saved, picture.shape) > 0, picture)
    rows = table(f"measure white.png {steps} --regions zones.geojson")
    assert_array_equal(rows["count"], [picture.sum(), 0])
    assert rows["mean"][0] == 255


def test_a_box_that_a_padded_crop_cuts_stays_a_box(coco):
    Path("a.json").write_text(json.dumps({
        "shapes": [{"label": "x", "shape_type": "rectangle",
                    "points": [[10, 5], [60, 35]]}],
        "imagePath": "a.png", "imageWidth": 80, "imageHeight": 40,
    }))
    command("images/a.png -f crop:x=20,y=10,width=30,height=20 "
            "-f crop:x=-5,y=-5,width=60,height=40 -o out/ --regions a.json "
            "--save-regions out/labels")
    [shape] = json.loads(Path("out/labels/a.json").read_text())["shapes"]
    assert shape["shape_type"] == "rectangle"
    assert_allclose(shape["points"], [[5, 5], [35, 25]])
