"""Label images that are Zarr stores, and masks of a pyramid's level."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from scipy import ndimage

import texelscope as ts
from support import noise
from test_tiles import command, table
from zarr_stores import save_array

SHAPE = (300, 420)


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_pair(store):
    pixels = noise(SHAPE, "u2")
    labels = np.zeros(SHAPE, "u4")
    labels[10:200, 50:90] = 70000
    labels[250:, 300:] = 3
    tifffile.imwrite("a.tif", pixels, tile=(64, 64))
    save_array(store, labels, chunks=(64, 100))
    return ndimage.sum_labels(pixels, labels, [3, 70000])


@pytest.mark.parametrize(
    "store, given",
    [("b.zarr", "b.zarr"), ("b.zarr", "b.zarr/"), ("set/a.zarr", "set"),
     ("set/A.zarr", "set")],
)
def test_a_store_serves_as_regions(store, given):
    sums = write_pair(store)
    rows = table(f"measure a.tif --regions {given} --max-pixels 50000")
    assert_array_equal(rows["region"], [3, 70000])
    assert_array_equal(rows["sum"], sums)


def test_a_store_is_converted_and_read_in_python():
    write_pair("b.zarr")
    command("regions b.zarr --like b.zarr -o b.geojson")
    for name in ("b.zarr", "b.geojson"):
        assert_array_equal(ts.read_regions(name).areas, [50 * 120, 190 * 40])


def test_a_mask_of_a_level_takes_regions_that_state_the_full_size():
    with tifffile.TiffWriter("a.tif") as tiff:
        tiff.write(noise(SHAPE), tile=(64, 64), subifds=1)
        tiff.write(noise(SHAPE)[::2, ::2], tile=(64, 64), subfiletype=1)
    Path("a.json").write_text(json.dumps({
        "images": [{"id": 1, "file_name": "a.tif",
                    "width": 420, "height": 300}],
        "categories": [{"id": 5, "name": "cell"}],
        "annotations": [{
            "id": 1, "image_id": 1, "category_id": 5,
            "segmentation": [[20, 40, 60, 40, 60, 100, 20, 100]],
        }],
    }))
    command("mask a.tif --regions a.json --level 1 --classes -o m.tif")
    expected = np.zeros((150, 210))
    expected[20:50, 10:30] = 5
    assert_array_equal(tifffile.imread("m.tif"), expected)


def test_summaries_under_different_stores_do_not_merge():
    write_pair("b.zarr")
    save_array("c.zarr", np.ones(SHAPE, "u4"), chunks=(64, 100))
    tifffile.imwrite("d.tif", noise(SHAPE, "u2", 1))
    command("summary a.tif --regions b.zarr --save one.json")
    command("summary d.tif --regions b.zarr --save alike.json")
    command("summary d.tif --regions c.zarr --save other.json")
    merged = table("summary --merge one.json alike.json")
    assert_array_equal(merged["frames"], [2, 2])
    refusal = command("summary --merge one.json other.json", status=1)
    assert "made alike" in refusal
