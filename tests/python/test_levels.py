"""Windows and levels of what tifffile, libvips and zarr-python write."""

import json
import shutil
import subprocess
from pathlib import Path

import numcodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

import texelscope as ts
from support import BUILT_BY_PIP, SOURCE, noise
from zarr_stores import create_array, create_group, save_array

FILES = SOURCE / "tests/unit/image_io/files"


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def expect_frames(stack, frames):
    assert_array_equal(stack[:], frames, strict=True)
    for key in np.s_[-1, 3:40, 17:33], np.s_[::2, 20:2:-3, 5], np.s_[0, 7:7]:
        assert_array_equal(stack[key], frames[key], strict=True)


@pytest.mark.parametrize("order", "CF")
def test_an_npy_file_is_read_in_windows(order):
    frames = noise((3, 50, 45, 2), ">u2").copy(order)
    np.save("a.npy", frames)
    expect_frames(ts.Stack("a.npy"), frames.astype("u2"))
    small = ts.Stack("a.npy", max_pixels=100)
    assert_array_equal(small[1, 30:40, 9:12], frames[1, 30:40, 9:12])
    with pytest.raises(ts.FileError, match="limit of 100"):
        small.read()


def test_a_sparse_window_is_read_in_bands(monkeypatch):
    monkeypatch.setattr(ts._files, "PIXELS_IN_BAND", 900)
    frames = noise((2, 90, 70, 3), "u1")
    np.save("a.npy", frames)
    stack = ts.Stack("a.npy", max_pixels=1000)
    for key in np.s_[1, ::4, ::8], np.s_[:, 80:3:-7, ::-2], np.s_[0, :, 1::9]:
        assert_array_equal(stack[key], frames[key], strict=True)


def test_an_ome_pyramid_has_its_levels_and_their_scale():
    full = noise((2, 3, 96, 80), "u2")
    with tifffile.TiffWriter("a.ome.tif") as file:
        size = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "axes": "TCYX"}
        how = {"tile": (16, 32), "photometric": "minisblack"}
        file.write(full, subifds=2, metadata=size, compression="zlib", **how)
        for step in 2, 4:
            file.write(full[..., ::step, ::step], subfiletype=1, **how)
    frames = full.transpose(0, 2, 3, 1)
    assert ts.Stack("a.ome.tif").levels == [(96, 80), (48, 40), (24, 20)]
    expect_frames(ts.Stack("a.ome.tif"), frames)
    half = ts.Stack("a.ome.tif", level=1)
    expect_frames(half, frames[:, ::2, ::2])
    assert half.pixel_size == (1, 1)
    with pytest.raises(ts.FileError, match="no level 3"):
        ts.Stack("a.ome.tif", level=3)


@pytest.mark.parametrize(
    "name, options",
    [
        ("a.tif", "compression=deflate"),
        ("a.tif", "compression=jp2k,lossless,subifd"),
        # OpenSlide reads any tiled TIFF that is named as one of its slides.
        ("a.scn", "compression=deflate"),
    ],
)
def test_a_pyramid_of_libvips(name, options):
    full = noise((600, 700, 3))
    Image.fromarray(full).save("a.png")
    level = "subifd=0" if "subifd" in options else "page=1"
    subprocess.check_call(
        f"vips copy a.png a.tif[tile,pyramid,{options}] && "
        f"vips copy a.tif[{level}] half.png",
        shell=True,
    )
    Path("a.tif").rename(name)
    try:
        stack = ts.Stack(name)
    except ts.FileError as refusal:
        assert BUILT_BY_PIP and "OpenSlide 3 misreads" in str(refusal)
        return
    assert stack.levels[:2] == [(600, 700), (300, 350)]
    # libvips takes JPEG 2000 through YCbCr, which rounds.
    slack = 5 if "jp2k" in options else 0
    window = stack[0, 500:530, 100:690].astype(int)
    assert np.abs(window - full[500:530, 100:690]).max() <= slack
    half = ts.read(name, level=1).astype(int)
    assert np.abs(half - np.array(Image.open("half.png"))).max() <= slack


def test_an_aperio_slide_has_its_scale_and_no_label():
    full = noise((64, 96, 3))
    with tifffile.TiffWriter("a.svs") as file:
        words = "Aperio Image Library\n96x64|AppMag = 20|MPP = 0.499"
        file.write(full, tile=(16, 16), description=words, metadata=None)
        file.write(full[::8, ::8], metadata=None)
        file.write(full[::4, ::4], tile=(16, 16), metadata=None)
        file.write(full[:9, :9], subfiletype=1, metadata=None)
    slide = ts.Stack("a.svs")
    assert (len(slide), slide.levels) == (1, [(64, 96), (16, 24)])
    assert (slide.pixel_size, slide.unit) == ((0.499, 0.499), "µm")
    assert_array_equal(ts.read("a.svs", level=1), full[::4, ::4])
    assert ts.list_inputs(".") == ["./a.svs"]


def test_a_damaged_tile_is_named_and_spoils_no_other():
    full = noise((64, 64))
    tifffile.imwrite("a.tif", full, tile=(16, 16), compression="zlib")
    with tifffile.TiffFile("a.tif") as file:
        offset = file.pages[0].dataoffsets[6]
    with open("a.tif", "r+b") as file:
        file.seek(offset)
        file.write(bytes(8))
    stack = ts.Stack("a.tif")
    with pytest.raises(ts.FileError, match="tile 6, at x 32 and y 16"):
        stack[0, 10:20, 30:40]
    assert_array_equal(stack[0, 33:, 3:], full[33:, 3:])


@pytest.mark.parametrize(
    "how",
    [
        {"compressor": numcodecs.Blosc("lz4"), "dtype": "u2"},
        {"compressor": numcodecs.Blosc("zstd", shuffle=2), "dtype": ">i4"},
        {"compressor": numcodecs.Zstd(), "dtype": "f4", "order": "F"},
        {"compressor": numcodecs.GZip(), "dimension_separator": "/"},
        {"compressor": numcodecs.Zlib(), "dtype": "u1"},
        {"compressor": None, "dtype": "f2"},
    ],
)
def test_zarr_2_with_absent_chunks(how):
    array = create_array(
        "a.zarr", shape=(7, 50, 45, 3), chunks=(3, 16, 20, 2),
        fill_value=9, **how,
    )
    array[1:5, 10:, :35] = noise((4, 40, 35, 3))
    expected = array[:].astype(array.dtype.newbyteorder("="))
    expect_frames(ts.Stack("a.zarr"), expected)


@pytest.mark.parametrize("name", ["sharded", "transposed"])
def test_zarr_3(name):
    frames = np.arange(3 * 42 * 36, dtype="u2").reshape(3, 42, 36) % 251
    frames[:, :16, :8] = 7
    expect_frames(ts.Stack(FILES / f"{name}.zarr"), frames)


def write_ome_zarr(path, levels, paths=None):
    group = create_group(path)
    for number, level in enumerate(levels):
        save_array(f"{path}/{number}", level, chunks=(1, 1, 2, 16, 16))
    units = ["minute", None] + ["nanometer"] * 3
    group.attrs["multiscales"] = [{
        "version": "0.4",
        "axes": [{"name": n, "unit": u} for n, u in zip("tczyx", units)],
        "datasets": [
            {"path": name, "coordinateTransformations": [
                {"type": "scale", "scale": [2, 1, 9, 50 << n, 50 << n]}
            ]}
            for n, name in enumerate(paths or map(str, range(len(levels))))
        ],
    }]
    group.attrs["omero"] = {"channels": [{"label": "a"}, {"label": "b"}]}


def test_ome_zarr_has_its_axes_scale_and_channels():
    full = noise((2, 2, 3, 96, 80), "u2")
    write_ome_zarr("plate.zarr/A/1/0", [full, full[..., ::2, ::2]])
    frames = full.transpose(0, 2, 3, 4, 1).reshape(6, 96, 80, 2)
    assert ts.list_inputs("plate.zarr") == ["plate.zarr/A/1/0"]
    half = ts.Stack("plate.zarr/A/1", level=1)
    expect_frames(half, frames[:, ::2, ::2])
    assert (half.tz, half.channel_names) == ((2, 3), ["a", "b"])
    assert (half.pixel_size, half.unit) == ((100, 100), "nm")
    assert (half.interval, half.alpha) == (120, False)
    assert_array_equal(ts.summary("plate.zarr").sum, frames.sum((0, 1, 2)))


def test_a_store_cannot_lead_outside_or_claim_memory():
    full = noise((1, 2, 1, 8, 8))
    write_ome_zarr("other.zarr", [full])
    for path in "../other.zarr/0", str(Path("other.zarr/0").resolve()):
        write_ome_zarr("a.zarr", [full], [path])
        with pytest.raises(ts.FileError, match="outside the store"):
            ts.Stack("a.zarr")
    notes = Path("other.zarr/0/.zarray")
    huge = {"chunks": [1, 1, 1, 99999, 99999]}
    notes.write_text(json.dumps(json.loads(notes.read_text()) | huge))
    with pytest.raises(ts.FileError, match="a chunk of 1x1x1x99999x99999"):
        ts.Stack("other.zarr")


def test_a_chunk_that_is_out_of_reach_is_not_absent():
    save_array("a.zarr", noise((40, 40), "u1"), chunks=(20, 20))
    Path("a.zarr/1.0").unlink()
    Path("a.zarr/1.0").symlink_to("not-fetched")
    with pytest.raises(ts.FileError, match=r"a\.zarr/1\.0"):
        ts.read("a.zarr")


def test_a_damaged_chunk_or_shard_is_named():
    save_array("a.zarr", noise((40, 40)), chunks=(16, 16))
    Path("a.zarr/1.2").write_bytes(Path("a.zarr/1.2").read_bytes()[:-3])
    with pytest.raises(ts.FileError, match="a.zarr: chunk 1.2: .* damaged"):
        ts.read("a.zarr")
    shutil.copytree(FILES / "sharded.zarr", "b.zarr")
    shard = Path("b.zarr/c/0/1/0")
    shard.write_bytes(shard.read_bytes()[:-1] + b"!")
    with pytest.raises(ts.FileError, match="shard c/0/1/0: .*checksum"):
        ts.read("b.zarr")
