"""Each of the command's options, as a keyword, gives the command's table."""

import csv
import io
import pickle
import random
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest

import texelscope as ts
from support import BUILD, BUILT_BY_PIP, noise

DEVICE = "cpu" if BUILT_BY_PIP else "gl"
CHOICES = [
    ("--nodata 7", {"nodata": 7.0}),
    ("--frames 1::2", {"frames": slice(1, None, 2)}),
    ("--difference", {"difference": True}),
    ("--pixel-size 0.5x2", {"pixel_size": (0.5, 2)}),
    ("--rule coco", {"rule": "coco"}),
    ("--select cell", {"select": ["cell"]}),
    ("-f median -f invert", {"filters": ["median", "invert"]}),
    ("--projection mean", {"projection": "mean"}),
    ("--background dark", {"background": "dark"}),
    ("--baseline :4", {"baseline": slice(4)}),
    ("--interval 0.25", {"interval": 0.25}),
    ("--ddof 1", {"ddof": 1}),
    (f"--device {DEVICE}", {"device": DEVICE}),
]


@pytest.fixture
def stack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("stack.npy", noise((6, 20, 24)) // 16)
    Path("zones.csv").write_text(
        "cell,1,2\ncell,15,3\ncell,9,17\ndark,16,10\ndark,23,10\ndark,20,19\n"
    )


@pytest.mark.parametrize("seed", range(30))
def test_any_mix_gives_the_commands_table(stack, seed):
    flags = "--region-columns name,x,y --columns mean,stddev,p20,area,time"
    options = {"region_columns": ["name", "x", "y"]}
    for flag, keywords in random.Random(seed).sample(CHOICES, seed % 6):
        flags += " " + flag
        options.update(keywords)
    printed = subprocess.run(
        [BUILD / "texelscope", "measure", "stack.npy", "--regions"]
        + ["zones.csv", *flags.split()],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ts.Notice)
        found = ts.measure(
            "stack.npy",
            "zones.csv",
            columns="mean,stddev,p20,area,time",
            **options,
        )
    assert list(found.keys()) == list(rows[0])
    for name, column in found.table().items():
        cells = [row[name] for row in rows]
        if name not in ("file", "region"):
            cells = [float(cell or "nan") for cell in cells]
        np.testing.assert_array_equal(column, cells, f"{name} of {flags}")


def test_advice_names_a_keyword_that_can_be_taken(stack):
    Path("boxes.json").write_text("[[1, 1, 6, 5], [4, 3, 8, 7]]")
    with pytest.raises(ts.FileError, match="say which with `shapes=xywh`"):
        ts.read_regions("boxes.json")
    file = ts.RegionFile("boxes.json", shapes="xywh")
    file = pickle.loads(pickle.dumps(file))
    found = ts.measure(np.ones((20, 20), "u1"), file.regions_for())
    assert found["count"].ravel().tolist() == [30, 56]


def test_a_wrong_keyword_or_value_is_refused(stack):
    with pytest.raises(TypeError, match="no_data"):
        ts.read("stack.npy", no_data=1)
    with pytest.raises(TypeError, match="shapes"):
        ts.read("stack.npy", shapes="xywh")
    with pytest.raises(ValueError, match="`projection` takes mean"):
        ts.summary("stack.npy", projection="median")
    with pytest.raises(ValueError, match="`baseline`"):
        ts.summary("stack.npy", baseline=(0, 2))
