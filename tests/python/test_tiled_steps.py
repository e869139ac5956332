"""Every kind of step on frames in tiles, which --max-pixels forces."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from support import BUILD, noise
from test_tiles import command, table, write_boxes

SHAPE = (620, 710)
# Its tiles and the pieces of a move are small, as it writes no pyramid.
SMALL_TILES = "--max-pixels 40000"
# A pyramid's tiles are 512 pixels a side, so there are four.
FOUR_TILES = "--max-pixels 400000"
TURN = "warp:matrix=0.83/-0.41/190.3/0.37/0.91/-120.7"


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stand_in = BUILD / "tests/cuda_on_host"
    monkeypatch.setenv("LD_LIBRARY_PATH", str(stand_in), prepend=os.pathsep)
    write_boxes("zones.geojson", [(5, 6, 40, 30), (100, 20, 690, 600)])


def save(name, pixels, **layout):
    colour = {"photometric": "rgb"} if pixels.shape[-1] == 3 else {}
    tifffile.imwrite(name, pixels, **(layout or {"tile": (64, 64)}), **colour)
    return pixels


def scene(dtype="u2", seed=0, channels=()):
    """Noise on a slope, so that no tile has the figures of the whole."""
    rows, columns = SHAPE
    slope = np.outer(np.linspace(1, 0.4, rows), np.linspace(0.2, 1, columns))
    values = noise((*channels, *SHAPE), dtype, seed) * slope * 0.99 + 1
    if channels:
        values = np.moveaxis(values, 0, -1)
    return (values / 37 if dtype == "f4" else values).astype(dtype)


def filtered(options, limit=FOUR_TILES):
    command(f"filter {options} -o out.tif {limit}")
    return tifffile.imread("out.tif")


def assert_as_in_one_piece(options, limit=FOUR_TILES):
    assert_array_equal(
        filtered(options, limit), filtered(options, ""), strict=True
    )


@pytest.mark.parametrize("layout", [{}, {"rowsperstrip": 7}])
def test_whole_pixels_go_where_numpy_puts_them(layout):
    pixels = save("a.tif", scene("u1", channels=(3,)), **layout)
    padded = np.pad(pixels, [(30, 0), (0, 50), (0, 0)], constant_values=9)
    blurred = ndimage.maximum_filter(pixels, (5, 5, 1), mode="nearest")
    for steps, expected in {
        "rotate:turns=1": np.rot90(pixels, -1),
        "dilate:radius=2,shape=square -f rotate:turns=3": np.rot90(blurred),
        "crop:x=20,y=-30,width=740,value=9": padded[:, 20:],
        "crop:x=900,width=5,value=9": np.full((SHAPE[0], 5, 3), 9),
        "flip:axis=y -f add:with=input": np.minimum(
            pixels[::-1].astype(int) + pixels, 255
        ),
    }.items():
        assert_array_equal(filtered(f"a.tif -f {steps}"), expected, steps)


def test_a_thumbnail_is_made_in_small_pieces():
    pixels = save("a.tif", scene("f4"))
    means = pixels.reshape(62, 10, 71, 10).mean((1, 3), "f8")
    line = "a.tif -f resize:long=71,method=area"
    assert_allclose(filtered(line, "--max-pixels 5000"), means, rtol=1e-6)
    for steps in "resize:long=90", "resize:factor=0.5 -f resize:width=33":
        assert_as_in_one_piece(
            f"a.tif -f gaussian -f {steps} -f sharpen", "--max-pixels 9000"
        )


def test_a_warp_is_that_of_scipy():
    pixels = save("a.tif", scene("f4"))
    rows_first = [[0.91, 0.37, -120.7], [-0.41, 0.83, 190.3], [0, 0, 1]]
    back = np.linalg.inv(rows_first)
    # SciPy counts from the first pixel's centre.
    back[:2, 2] += back[:2, :2].sum(1) / 2 - 0.5
    expected = ndimage.affine_transform(
        pixels, back, order=1, mode="grid-constant"
    )
    assert_allclose(filtered(f"a.tif -f {TURN}"), expected, atol=1e-4)


@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_figures_of_the_whole_input_are_those_of_numpy(dtype):
    pixels = save("a.tif", scene(dtype)).astype("f8")
    flat = save("flat.tif", scene(dtype, 1)).astype("f8")
    full, rounding = (65535, 0.51) if dtype == "u2" else (1, 1e-5)
    most = full if dtype == "u2" else np.inf
    low, high = np.percentile(pixels, [3, 90])
    stretched = (pixels - low) / (high - low) * full
    assert_allclose(
        filtered("a.tif -f stretch:low=3,high=90"),
        stretched.clip(0 if dtype == "u2" else -np.inf, most),
        atol=rounding,
    )
    assert_allclose(
        filtered("a.tif -f flatfield:with=flat.tif"),
        np.minimum(pixels * flat.mean() / flat, most),
        atol=rounding,
        rtol=1e-6,
    )


@pytest.mark.parametrize(
    "dtype, options",
    [
        ("u1", "-f clahe"),
        ("u1", "-f resize:factor=1.3,method=cubic -f pixelate:size=7"),
        ("u1", "-f resize:factor=0.9 -f clahe:tiles=3 --nodata 7"),
        ("u1", f"-f {TURN} -f median -f stretch --nodata 7"),
        ("u1", "-f flatfield:with=b.tif,dark=c.tif --nodata 7"),
        ("u1", "-f clahe -f divide:with=b.tif --regions zones.geojson"),
        ("u1", "-f convolve:with=kernel.npy -f flip:axis=x"),
        ("f4", f"-f gaussian -f {TURN}"),
        ("f4", "-f warp:matrix=1/0.1/0/0/1/0/0.0002/0.0021/1"),
        ("f4", "-f clahe:tiles=2 -f flatfield:with=input"),
        ("f4", "-f resize:width=650 -f stretch -f convert:type=u16"),
        ("i4", "-f flip:axis=x -f subtract:with=b.tif"),
    ],
)
def test_images_are_those_of_one_piece(dtype, options):
    pixels = scene(dtype, channels=(3,))
    if dtype == "f4":
        pixels[500:520, 490:530, 1] = np.nan
    save("a.tif", pixels)
    save("b.tif", scene(dtype, 1, (3,)))
    save("c.tif", noise(SHAPE) // 64)
    np.save("kernel.npy", np.arange(15, dtype="f4").reshape(3, 5) / 105)
    assert_as_in_one_piece(f"a.tif {options}")


@pytest.mark.parametrize("device", ["gl", "cuda"])
@pytest.mark.parametrize(
    "dtype, options",
    [
        ("f4", f"-f rotate:turns=1 -f {TURN} -f resize:factor=0.9 -f stretch"),
        ("u1", "-f clahe:tiles=5 -f crop:x=-9,y=3 -f resize:factor=0.2"),
        ("u1", "-f flatfield:with=b.tif -f clahe --nodata 7"),
    ],
)
def test_each_device_gives_its_own_pixels(device, dtype, options):
    save("a.tif", scene(dtype))
    save("b.tif", scene(dtype, 1))
    assert_as_in_one_piece(f"a.tif {options} --device {device}")


@pytest.mark.parametrize(
    "steps",
    [
        "rotate:turns=1",
        f"{TURN} --nodata 7",
        "resize:factor=0.3 -f stretch --nodata 7",
        "subtract:with=b.tif",
    ],
)
def test_regions_follow_the_steps(steps):
    save("a.tif", scene("u1"))
    save("b.tif", scene("u1", 1))
    line = (
        f"measure a.tif -f {steps} --regions zones.geojson "
        "--columns count,sum,median,area"
    )
    assert command(f"{line} {SMALL_TILES}") == command(line)


def test_a_fill_follows_a_move():
    pixels = save("a.tif", scene("u1"))
    pixels[6:30, 5:40] = pixels[20:600, 100:690] = 9
    command("regions zones.geojson --like a.tif --to project -o p.json")
    project = json.loads(Path("p.json").read_text())
    project["chain"] = [{"filter": "rotate", "values": {"turns": 1}}]
    project["fill"] = {"values": [9]}
    Path("p.json").write_text(json.dumps(project))
    command(f"run p.json a.tif --images out {FOUR_TILES}")
    assert_array_equal(tifffile.imread("out/a.tif"), np.rot90(pixels, -1))


def test_a_shader_takes_a_thumbnail_of_a_frame_past_the_limit():
    save("a.tif", scene("u1"))
    Path("s.glsl").write_text(
        "vec4 shade(ivec2 p) { return pixel(ivec2(p.y, p.x)); }"
    )
    steps = "-f resize:width=50,height=50 -f shader:file=s.glsl -f flip:axis=x"
    assert_as_in_one_piece(f"a.tif {steps}", SMALL_TILES)


@pytest.mark.parametrize("inputs", ["stack.tif", "0.tif 1.tif 2.tif"])
def test_the_previous_frame_is_read_in_tiles(inputs):
    frames = noise((3, *SHAPE))
    save("stack.tif", frames, tile=(64, 64), photometric="minisblack")
    for index, frame in enumerate(frames):
        save(f"{index}.tif", frame)
    changes = np.abs(np.diff(frames.astype(int), axis=0, prepend=frames[:1]))
    for options in (
        "--difference",
        "-f difference:with=previous",
        "-f rotate:turns=1 -f difference:with=previous",
    ):
        rows = table(f"sum {inputs} {options} {SMALL_TILES}")
        assert rows["sum"].tolist() == changes.sum((1, 2)).tolist()
    rows = table(
        f"sum stack.tif --frames 2: -f difference:with=previous {SMALL_TILES}"
    )
    assert rows["sum"].tolist() == [changes[2].sum()]


@pytest.mark.parametrize("limit", ["", FOUR_TILES])
def test_an_images_own_project_may_read_the_previous_frame(limit):
    Path("projects").mkdir()
    frame = np.zeros(SHAPE, "u1")
    near = [[0, 0], [150, 0], [150, 50], [0, 50]]
    for index, columns in enumerate([slice(10, 17), slice(110, 117)]):
        frame[10:20, columns] = 200
        save(f"{index}.tif", frame)
        project = {
            "format": "texelscope-project",
            "version": 3,
            "regions": [{"name": "near", "parts": [{"rings": [near]}]}],
            "objects": "level:value=100",
            "objectsInRegions": True,
            "prepare": [
                {"filter": "difference", "images": {"with": "previous"}}
            ],
        }
        Path(f"projects/{index}.json").write_text(json.dumps(project))
    rows = table(f"measure 0.tif 1.tif --regions projects {limit}")
    assert rows["sum"].tolist() == [70 * 200]
    write_boxes("new.geojson", [(110, 10, 117, 20)])
    rows = table(
        f"overlap 0.tif 1.tif --regions new.geojson --found projects {limit}"
    )
    assert rows["matched"].tolist() == [0, 1]


def test_only_the_needed_tiles_of_a_second_file_are_read():
    pixels = save("a.tif", scene("u1"))
    save("b.tif", pixels // 2, tile=(64, 64), compression="zlib")
    with tifffile.TiffFile("b.tif") as file:
        last = file.pages[0].dataoffsets[-1]
    with open("b.tif", "r+b") as file:
        file.seek(last)
        file.write(bytes(40))
    write_boxes("one.geojson", [(5, 6, 40, 30)])
    line = f"measure a.tif -f subtract:with=b.tif {SMALL_TILES}"
    row = table(f"{line} --regions one.geojson")[0]
    assert row["sum"] == (pixels - pixels // 2)[6:30, 5:40].sum()
    assert "b.tif" in command(line, 1)
