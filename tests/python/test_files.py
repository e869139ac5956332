"""Images, archives, video, region files and summaries."""

import json
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

import texelscope as ts
from support import BOXES, BUILD, HEIGHT, MASKS, WIDTH, Array, box_sums, noise

pytestmark = pytest.mark.usefixtures("photos")


def test_images_and_archives(photos: Array) -> None:
    assert_array_equal(ts.read(Path("photos/3.png")), photos[3])
    assert ts.read("photos/3.png").flags.writeable
    paths, frames = zip(*ts.images(["0.tar", "1.tar"], shard=(1, 4)))
    assert paths == ("0.tar/1.png", "0.tar/5.png", "1.tar/9.png")
    assert_array_equal(frames, photos[1::4])


def test_video_and_openexr(photos: Array) -> None:
    ffmpeg = ["ffmpeg", "-v", "error", "-i"]
    subprocess.run(
        [*ffmpeg, "photos/%d.png", "-c:v", "ffv1", "a.mkv"], check=True
    )
    assert_array_equal(ts.read("a.mkv"), photos)
    assert_array_equal(
        ts.read("a.mkv", frames=slice(2, None, 3)), photos[2::3]
    )
    assert_array_equal(ts.read("a.mkv", frames=slice(4, 5)), photos[4:5])
    subprocess.run(
        [*ffmpeg, "photos/0.png", "-pix_fmt", "gbrpf32le", "a.exr"], check=True
    )
    assert_allclose(ts.read("a.exr"), photos[0] / 255, atol=0.01)


def test_a_stack_has_its_files_axes() -> None:
    planes = noise((2, 3, HEIGHT, WIDTH), "uint16")
    tifffile.imwrite(
        "a.tif",
        planes,
        imagej=True,
        resolution=(2, 2),
        metadata={"axes": "TZYX", "unit": "mm", "finterval": 4},
    )
    stack = pickle.loads(pickle.dumps(ts.Stack("a.tif")))
    assert (stack.tz, stack.pixel_size, stack.interval) == (
        (2, 3),
        (0.5, 0.5),
        4,
    )
    assert_array_equal(list(stack), planes.reshape(6, HEIGHT, WIDTH))
    found = ts.measure("a.tif", BOXES[:1], columns="area,unit,z,time")
    assert list(found)[-1] == {
        "file": "a.tif",
        "frame": 5,
        "region": "1",
        "channel": 0,
        "area": MASKS[0].sum() / 4,
        "unit": "mm",
        "z": 2,
        "time": 4,
    }


def test_missing_samples_are_nan() -> None:
    np.save("a.npy", np.array([[1, 9]], np.uint8))
    with pytest.warns(ts.Notice):
        assert_array_equal(ts.read("a.npy", nodata=9), [[1, np.nan]])


def test_a_name_that_is_not_utf8_survives() -> None:
    os.rename(b"photos/0.png", b"photos/\xff.png")
    last = ts.measure("photos")["file"][-1]
    assert os.fsencode(last) == b"photos/\xff.png"
    assert ts.read(last).shape == (HEIGHT, WIDTH, 3)


def test_a_summary_pools_every_pixel(photos: Array) -> None:
    pixels = photos.reshape(-1, 3)
    whole = ts.summary("photos")
    assert_array_equal(whole.sum, pixels.sum(0))
    assert_allclose(whole.mean, pixels.mean(0), rtol=1e-14)
    assert_allclose(whole.stddev, pixels.std(0))
    assert (
        whole
        == ts.summary(photos)
        == ts.summary("0.tar") + ts.summary("1.tar")
    )
    assert whole == sum(ts.summary("photos", shard=(i, 5)) for i in range(5))
    assert whole == ts.summary(Path("photos").glob("*.png"))
    assert whole != ts.summary("0.tar")
    assert_array_equal(pickle.loads(pickle.dumps(whole)).sum, pixels.sum(0))
    assert_array_equal(
        ts.summary("photos", BOXES).sum, box_sums(photos).sum(0)
    )
    inverted = ts.summary("photos", filters="invert")
    assert_array_equal(inverted.sum, (255 - pixels).sum(0))
    with pytest.raises(ValueError, match="invert"):
        whole + inverted


@pytest.mark.skipif(not (BUILD / "texelscope").exists(), reason="no command")
def test_a_saved_summary_adds_to_the_commands(photos: Array) -> None:
    Path("zones.json").write_text(
        json.dumps([each.tolist() for each in BOXES])
    )
    command = [BUILD / "texelscope", "summary"]
    subprocess.run(
        [
            *command,
            "0.tar",
            "--regions",
            "zones.json",
            "-f",
            "gamma:value=1",
            "--save",
            "0.json",
        ],
        check=True,
    )
    second = ts.summary("1.tar", "zones.json", filters="gamma:value=1")
    assert_array_equal(
        (ts.Summary.load("0.json") + second).sum, box_sums(photos).sum(0)
    )
    second.save("1.json")
    merged = subprocess.check_output(
        [*command, "--merge", "0.json", "1.json"], text=True
    )
    assert (
        f",{box_sums(photos)[:, 1, 2].sum():.0f}," in merged.splitlines()[-1]
    )


def test_files_are_measured_in_order(photos: Array) -> None:
    found = ts.measure("photos", BOXES)
    assert_array_equal(found["sum"], box_sums(photos).ravel())
    assert found["file"][::6].tolist() == [
        f"photos/{n}.png" for n in range(12)
    ]


def test_a_bad_file_is_reported_and_the_rest_are_done(photos: Array) -> None:
    Path("photos/0.png").write_bytes(Path("photos/0.png").read_bytes()[:99])
    with pytest.warns(ts.Notice, match="photos/0.png"):
        rest = ts.summary("photos")
    assert_array_equal(rest.sum, photos[1:].sum((0, 1, 2)))
    assert len(rest.failures) == rest.inputs_failed == 1
    with pytest.warns(ts.Notice, match="photos/0.png"):
        assert len(list(ts.images("photos"))) == 11
    with pytest.raises(ts.FileError, match="photos/0.png"):
        ts.summary("photos", errors="raise")
    with pytest.raises(ts.Notice):
        ts.measure("photos")  # The tests make warnings errors.
    with pytest.raises(FileNotFoundError, match="absent.png"):
        ts.read("absent.png")


@pytest.mark.parametrize("name", ["a.json", "a.geojson", "a.zip"])
def test_regions_are_written_and_read(name: str) -> None:
    zones = ts.Regions(BOXES, "center", ["door", "Hof"])
    ts.write_regions(name, zones)
    back = ts.read_regions(name)
    assert back.names == ["door", "Hof"]
    assert ts.rasterize(back, (HEIGHT, WIDTH), output="instances").sum(
        (1, 2)
    ).tolist() == [8 * 5, 19 * 13]


def test_a_coco_file_is_matched_to_the_image(photos: Array) -> None:
    images = [
        {"id": n, "file_name": f"{n}.png", "width": WIDTH, "height": HEIGHT}
        for n in range(2)
    ]
    Path("coco.json").write_text(
        json.dumps(
            {
                "images": images,
                "categories": [{"id": 1, "name": "cat"}],
                "annotations": [
                    {
                        "id": n,
                        "image_id": n,
                        "category_id": 1,
                        "segmentation": [BOXES[n].ravel().tolist()],
                    }
                    for n in range(2)
                ],
            }
        )
    )
    cats = ts.read_regions("coco.json", image="photos/1.png")
    assert (cats.names, cats[0].rule) == (["cat"], "coco")
    assert_array_equal(
        ts.measure(photos[1], cats)["sum"][0],
        photos[1, 6:19, 8:27].sum((0, 1)),
    )
    with pytest.raises(ValueError, match="30x24"):
        ts.measure(photos[1, 1:], cats)


def test_regions_pickle() -> None:
    bitmap = ts.Regions.from_labels(MASKS[1])
    zones = ts.Regions(
        [BOXES[0], *bitmap], names=["a", "b"], shape=(HEIGHT, WIDTH)
    )
    back = pickle.loads(pickle.dumps(zones))
    assert back == zones
    assert_array_equal(
        ts.rasterize(back, back.shape, output="instances"), MASKS
    )
