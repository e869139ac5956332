import io
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

import texelscope as ts
import texelscope.dask
from support import LAYOUTS, MASKS, noise


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def encoded(image, kind="PNG"):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


def as_array(content):
    return np.frombuffer(content, "u1")


@pytest.mark.parametrize(
    "wrap", [bytes, bytearray, memoryview, io.BytesIO, as_array]
)
def test_bytes_are_decoded(wrap):
    pixels = noise((5, 7, 3))
    content = encoded(Image.fromarray(pixels))
    assert_array_equal(ts.read(wrap(content)), pixels)
    again = pickle.loads(pickle.dumps(ts.Stack(wrap(content))))
    assert_array_equal(again[0], pixels)
    with pytest.raises(ts.FileError, match="the bytes"):
        ts.read(wrap(content[:50]))


@pytest.mark.parametrize("stored", ["L", "LA", "RGB", "RGBA", "P"])
def test_a_mode_gives_pillows_channels(stored):
    image = Image.fromarray(noise((5, 7, 4))).convert(stored)
    rgb = np.array(image.convert("RGB"))
    assert_array_equal(ts.read(encoded(image), mode="rgb"), rgb)
    stack = ts.Stack(encoded(image), mode="gray")
    assert stack.frame_shape == stack[0].shape == (5, 7)
    assert np.abs(stack[0] - rgb @ [0.299, 0.587, 0.114]).max() <= 0.5 + 1e-9


@pytest.mark.parametrize(
    "key",
    [
        np.s_[2:5], np.s_[::-2], np.s_[4:2], np.s_[-2:99], np.s_[[5, 0, 5]],
        np.s_[np.arange(7) % 3 == 0], np.s_[3, 1:3], np.s_[1::3, :, -1],
        np.s_[..., 0], np.s_[[]], np.int64(2), np.s_[[0, 1], [4, 2]],
        np.s_[0, :, [1, 2]], np.s_[[[0, 1], [2, 3]], 1:4], np.s_[[[5], [3]]],
    ],
)
def test_a_stack_is_sliced_as_its_array_is(key):
    frames = noise((7, 6, 5, 3), "u2")
    tifffile.imwrite("a.tif", frames, photometric="rgb")
    assert_array_equal(ts.Stack("a.tif")[key], frames[key], strict=True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_is_written(layout):
    frames = noise((3, 6, 5, 3), "u2")
    ts.write("a.tif", LAYOUTS[layout](frames))
    assert_array_equal(tifffile.imread("a.tif"), frames)


def test_images_and_masks_open_in_pillow():
    pixels = noise((3, 6, 5))
    ts.write(Path("a.png"), pixels, axes="CHW")
    assert_array_equal(Image.open("a.png"), pixels.transpose(1, 2, 0))
    ts.write("a.png", ts.read("a.png")[::-1])
    assert_array_equal(Image.open("a.png"), pixels.transpose(1, 2, 0)[::-1])
    ts.write("mask.png", MASKS[0])
    assert_array_equal(Image.open("mask.png"), MASKS[0] * 255)
    ts.write("masks.npy", MASKS)
    assert_array_equal(np.load("masks.npy"), MASKS)


def test_a_video_has_its_frames_and_its_rate():
    frames = noise((4, 16, 18, 3))
    ts.write("a.mkv", (frame for frame in frames), fps=10)
    raw = subprocess.check_output(
        "ffmpeg -v error -i a.mkv -f rawvideo -pix_fmt rgb24 -".split()
    )
    assert raw == frames.tobytes()
    with pytest.warns(ts.Notice, match="lossy"):
        ts.write("a.mp4", frames, fps=10)
    rate = subprocess.check_output(
        "ffprobe -v error -show_entries stream=avg_frame_rate -of csv a.mp4",
        shell=True,
    )
    assert rate.strip() == b"stream,10/1"


def test_a_stack_is_written_with_its_rate_scale_and_names():
    about = {"axes": "TCYX", "finterval": 0.25, "unit": "um"}
    tifffile.imwrite(
        "a.tif", noise((3, 2, 6, 5), "u2"), imagej=True, resolution=(2, 2),
        metadata=about | {"Labels": [*"pq"] * 3},
    )
    ts.write("b.tif", ts.Stack("a.tif"))
    with tifffile.TiffFile("b.tif") as copy:
        assert copy.series[0].axes == "TCYX"
        assert copy.imagej_metadata["finterval"] == 0.25
        assert copy.pages[0].get_resolution() == (2, 2)
    assert ts.Stack("b.tif").channel_names == ["p", "q"]
    with pytest.warns(ts.Notice, match="drops its last channel"):
        ts.read("a.tif", mode="gray")


def test_what_cannot_be_written_leaves_the_old_file():
    Path("a.png").write_bytes(b"old")
    Path("a.tif").write_bytes(b"old")
    with pytest.raises(ts.FileError, match="cannot hold"):
        ts.write("a.png", np.zeros((4, 4), "f4"))
    with pytest.raises(ts.FileError, match="frame 1"):
        ts.write("a.tif", [noise((4, 4)), noise((4, 5))])
    assert [file.read_bytes() for file in Path().iterdir()] == [b"old"] * 2


def test_globs_name_shards(photos):
    whole = ts.summary(photos)
    assert ts.summary("*.tar") == ts.summary("{0..1}.tar") == whole
    assert ts.dask.summary("?.tar") == whole
    assert ts.list_inputs("photos/1*") == [
        "photos/1.png", "photos/10.png", "photos/11.png"
    ]
    with pytest.raises(FileNotFoundError):
        ts.summary("*.zip")


def test_channel_files_count_once_however_they_are_split():
    fields = noise((3, 4, 4, 2))
    for index, field in enumerate(fields):
        for word, plane in zip("ab", field.transpose(2, 0, 1)):
            Image.fromarray(plane).save(f"{index}_{word}.png")
    assert_array_equal(ts.read("1_b.png", channel_files=["a", "b"]), fields[1])
    found = ts.dask.summary(".", channel_files="_a,_b", files_per_task=1)
    assert_array_equal(found.sum, fields.sum((0, 1, 2)))
