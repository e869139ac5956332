"""Frames that are worked through in tiles, which --max-pixels forces."""

import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
import zarr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage.measure import label, regionprops

import texelscope as ts
from support import BUILD, noise

SHAPE = (1100, 1300)
SMALL_TILES = "--max-pixels 90000"
# A pyramid's own tiles are 512 pixels a side.
LARGE_TILES = "--max-pixels 800000"
# Left, top, right and bottom: in one tile, across many, and off the image.
ZONES = [
    (5, 6, 40, 30),
    (100, 20, 1200, 1000),
    (250, 50, 270, 140),
    (1290, 1000, 1400, 1200),
    (2000, 0, 2010, 10),
]


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_boxes("zones.geojson", ZONES)


def write_boxes(name, boxes):
    rings = [
        [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]
        for x0, y0, x1, y1 in boxes
    ]
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [ring]},
        }
        for ring in rings
    ]
    Path(name).write_text(
        json.dumps({"type": "FeatureCollection", "features": features})
    )


def command(line, status=0):
    done = subprocess.run(
        [BUILD / "texelscope", *line.split()], capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def table(line):
    return np.genfromtxt(
        io.StringIO(command(line)), delimiter=",", names=True, ndmin=1
    )


def save(pixels, **layout):
    tifffile.imwrite(
        "a.tif", pixels, **(layout or {"tile": (64, 64)}), compression="zlib"
    )
    return pixels


def zone_masks():
    masks = np.zeros((len(ZONES), *SHAPE), bool)
    for mask, (left, top, right, bottom) in zip(masks, ZONES):
        mask[top:bottom, left:right] = True
    return masks


@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f4", "f8"])
@pytest.mark.parametrize("layout", [{}, {"rowsperstrip": 7}])
def test_figures_are_those_of_numpy(dtype, layout):
    values = np.random.default_rng(1).normal(128, 30, SHAPE).clip(0, 255)
    scale = {"u2": 200, "i4": -70000}.get(dtype, 1)
    pixels = save((values * scale).astype(dtype), **layout)
    line = (
        f"measure a.tif {SMALL_TILES} --columns "
        "count,sum,stddev,min,max,median,p99.5,nonzero,area"
    )
    rows = [*table(line), *table(f"{line} --regions zones.geojson")]
    masks = [np.ones(SHAPE, bool), *zone_masks()]
    assert len(rows) == len(masks) and rows[-1]["count"] == 0
    for row, mask in zip(rows, masks[:-1]):
        own = pixels[mask].astype("f8")
        expected = [own.size, own.sum(), own.std(), own.min(), own.max()]
        expected += [*np.percentile(own, [50, 99.5]), np.count_nonzero(own)]
        assert_allclose(list(row)[-9:], [*expected, own.size], rtol=1e-9)


@pytest.mark.parametrize("dtype", ["u1", ">u2", "<i2", ">u4"])
@pytest.mark.parametrize("channels", [1, 3, 5])
@pytest.mark.parametrize("planes", ["contig", "separate"])
@pytest.mark.parametrize("layout", [{"tile": (32, 48)}, {"rowsperstrip": 7}])
def test_the_horizontal_predictor_is_undone(dtype, channels, planes, layout):
    pixels = np.random.default_rng(3).integers(0, 2**32, (70, 101, channels))
    pixels = pixels.astype(dtype)
    stored = np.moveaxis(pixels, 2, 0) if planes == "separate" else pixels
    save(
        stored.squeeze(), predictor=True, photometric="minisblack",
        planarconfig=planes if channels > 1 else None, metadata=None,
        byteorder=pixels.dtype.byteorder, **layout,
    )
    assert_array_equal(ts.read("a.tif"), pixels.squeeze())
    stack = ts.Stack("a.tif")
    for top in (3, 40):
        window = pixels.squeeze()[top:top + 20, 50:]
        assert_array_equal(stack[0, top:top + 20, 50:], window)


@pytest.mark.parametrize("device", ["cpu", "gl"])
def test_a_filter_and_a_fill_leave_no_seam(device):
    pixels = save(noise((*SHAPE, 3)))
    command(
        f"filter a.tif -f erode:radius=3,shape=square -o b.tif {LARGE_TILES} "
        f"--device {device}"
    )
    assert_array_equal(
        tifffile.imread("b.tif"),
        ndimage.minimum_filter(pixels, (7, 7, 1), mode="nearest"),
    )
    command(
        f"fill a.tif --regions zones.geojson --value 9 -o c.tif {LARGE_TILES} "
        f"--device {device}"
    )
    pixels[zone_masks().any(0)] = 9
    assert_array_equal(tifffile.imread("c.tif"), pixels)


@pytest.mark.parametrize(
    "options",
    [
        "-f gaussian:sigma=2 -f pixelate:size=7 -f difference:with=input",
        "-f tophat:radius=9 --regions zones.geojson --nodata 77",
        "-f crop:x=301,y=90,width=900,height=800 -f median:radius=2",
        "-f crop:x=301,y=90,width=600,height=500 -f stretch -f flip:axis=x",
    ],
)
def test_images_are_those_of_one_piece(options):
    save(noise(SHAPE, "u2"))
    command(f"filter a.tif {options} -o whole.tif")
    command(f"filter a.tif {options} -o tiled.tif {LARGE_TILES}")
    assert_array_equal(
        tifffile.imread("tiled.tif"), tifffile.imread("whole.tif"), strict=True
    )


@pytest.mark.parametrize(
    "line",
    [
        "measure a.tif -f gaussian:sigma=3 --regions zones.geojson",
        "measure a.tif --nodata 7 --columns count,sum,p10",
        "measure a.tif --regions zones.geojson --ring 4 "
        "--columns mean,inner_median,perimeter,area",
        "measure a.tif --regions zones.geojson --where mean>100",
        "summary a.tif a.tif --columns count,mean,p25",
    ],
)
def test_tables_are_those_of_one_piece(line):
    save(noise((*SHAPE, 3)))
    assert command(f"{line} {SMALL_TILES}") == command(line)


def test_only_the_tiles_of_a_region_are_read():
    pixels = save(noise(SHAPE))
    with tifffile.TiffFile("a.tif") as file:
        last = file.pages[0].dataoffsets[-1]
    with open("a.tif", "r+b") as file:
        file.seek(last)
        file.write(bytes(40))
    write_boxes("one.geojson", ZONES[:1])
    row = table(f"measure a.tif --regions one.geojson {SMALL_TILES}")[0]
    assert row["sum"] == pixels[6:30, 5:40].sum()
    assert "a.tif" in command(f"sum a.tif {SMALL_TILES}", 1)
    failure = command(f"filter a.tif -f invert -o b.tif {LARGE_TILES}", 1)
    assert "a.tif" in failure
    assert not list(Path().glob("*b.tif*"))


def test_objects_are_found_in_a_region_of_a_frame_past_the_limit():
    smooth = ndimage.gaussian_filter(noise(SHAPE).astype("f4"), 3)
    pixels = save(smooth.round().astype("u1"))
    write_boxes("one.geojson", [(1100, 900, 1290, 1090)])
    line = "measure a.tif --prepare invert --objects level:value=130"
    rows = table(f"{line} --regions one.geojson {LARGE_TILES}")
    part = pixels[900:1090, 1100:1290]
    expected = regionprops(label(255 - part > 130), part)
    assert len(expected) > 20
    assert rows["sum"].tolist() == [
        each.image_intensity.sum() for each in expected
    ]


def test_a_mask_is_drawn_in_tiles():
    save(noise(SHAPE))
    command(
        "mask --like a.tif --regions zones.geojson --labels -o m.tif "
        + LARGE_TILES
    )
    expected = np.zeros(SHAPE, "u2")
    for number, mask in enumerate(zone_masks(), 1):
        expected[mask] = number
    assert_array_equal(tifffile.imread("m.tif"), expected, strict=True)


@pytest.mark.parametrize(
    "line",
    [
        "mask --like a.tif -o m/a.zarr",
        f"mask --like a.tif -o m/a.zarr {LARGE_TILES}",
        "mask a.tif -o m/a.zarr",
    ],
)
def test_the_levels_of_a_mask_mix_no_labels(line):
    save(noise(SHAPE))
    Path("m").mkdir()
    command(f"{line} --regions zones.geojson --labels")
    store = zarr.open("m/a.zarr", mode="r")
    assert store["0"][:].max() == 4
    assert_array_equal(store["1"], store["0"][..., ::2, ::2])


def test_a_label_image_is_read_in_bands():
    labels = np.zeros((2100, 2100), "u4")
    labels[5:2090, 7:9], labels[2000:, 100:200] = 70000, 3
    tifffile.imwrite("labels.tif", labels, tile=(256, 256), compression="zlib")
    pixels = save(noise(labels.shape))
    rows = table(f"measure a.tif --regions labels.tif {LARGE_TILES}")
    assert rows["sum"].tolist() == [
        pixels[labels == value].sum() for value in (3, 70000)
    ]


def halved(plane):
    even = np.pad(plane, [(0, side % 2) for side in plane.shape], "edge")
    corners = [even[y::2, x::2].astype(int) for y in (0, 1) for x in (0, 1)]
    return (sum(corners) + 2) // 4


def test_a_pyramid_opens_in_other_readers():
    stack = noise((2, 2, *SHAPE), "u2")
    described = {"axes": "TCYX", "Channel": {"Name": ["a<b", "GFP"]}}
    described |= {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
    tifffile.imwrite("a.ome.tif", stack, tile=(128, 128), metadata=described)
    for name in "b.tif", "b.zarr":
        command(f"filter a.ome.tif -f invert -o {name} {LARGE_TILES}")
        assert_array_equal(ts.read(name), ~stack.transpose(0, 2, 3, 1))
        assert ts.Stack(name).levels == [SHAPE, (550, 650), (275, 325)]
    smallest = halved(halved(~stack[1, 0]))
    with tifffile.TiffFile("b.tif") as file:
        assert_array_equal(file.series[0].asarray(), ~stack)
        assert_array_equal(file.series[0].levels[2].asarray()[1, 0], smallest)
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    assert pixels["PhysicalSizeX"] == 0.5
    assert [each["Name"] for each in pixels["Channel"]] == ["a<b", "GFP"]
    store = zarr.open("b.zarr", mode="r")
    assert_array_equal(store["0"][:, :, 0], ~stack)
    assert_array_equal(store["2"][1, 0, 0], smallest)
    level = store.attrs["multiscales"][0]["datasets"][1]
    assert level["coordinateTransformations"][0]["scale"][-2:] == [1, 1]
    subprocess.check_call(["vips", "copy", "b.tif[subifd=1,page=2]", "c.tif"])
    assert_array_equal(tifffile.imread("c.tif"), smallest)

    assert "never written over" in command(
        "filter a.ome.tif -f invert -o b.zarr", 1
    )
    assert ".zarr" in command(
        f"filter a.ome.tif -f invert -o b.npy {LARGE_TILES}", 1
    )


@pytest.mark.parametrize("tiles", ["", LARGE_TILES])
def test_mask_pages_go_with_their_frames(tiles):
    frames = noise((2, *SHAPE), "u1")
    present = noise(frames.shape, "u1") > 9
    present[0, 300:900, 77:700] = False
    with tifffile.TiffWriter("a.tif") as file:
        for frame, mask in zip(frames, present):
            how = {"tile": (128, 128), "metadata": None}
            file.write(frame, **how)
            file.write(mask, photometric="mask", subfiletype=4, **how)
    command(f"filter a.tif -f flip:axis=x -o b.tif {tiles}")
    frames, present = frames[..., ::-1], present[..., ::-1]
    with tifffile.TiffFile("b.tif") as file:
        assert_array_equal(file.series[0].asarray(), frames)
        assert_array_equal(file.pages.get(5).asarray(), present[1])
    expected = np.where(present, frames, np.nan)
    with pytest.warns(ts.Notice, match="missing"):
        assert_array_equal(ts.read("b.tif"), expected)
        assert_array_equal(ts.read("b.tif", level=2), expected[:, ::4, ::4])


def test_a_pyramid_keeps_uneven_times():
    times = [0, 0.5, 4]
    described = {"axes": "TYX", "Plane": {"DeltaT": times}}
    stack = noise((3, 600, 600), "u1")
    tifffile.imwrite("a.ome.tif", stack, tile=(64, 64), metadata=described)
    command("filter a.ome.tif -f invert -o b.tif --max-pixels 300000")
    assert list(table("measure b.tif --columns time")["time"]) == times


def test_a_pyramid_does_not_depend_on_the_threads():
    save(noise(SHAPE))
    for threads in 1, 3:
        command(
            f"filter a.tif -f invert -o {threads}.tif --threads {threads} "
            + LARGE_TILES
        )
    assert Path("1.tif").read_bytes() == Path("3.tif").read_bytes()


def test_regions_are_scaled_to_a_level():
    pixels = noise((1024, 1280))
    ts.write("a.zarr", pixels)
    write_boxes("one.geojson", [(100, 200, 300, 260)])
    row = table("measure a.zarr --regions one.geojson --level 1")[0]
    assert row["sum"] == halved(pixels)[100:130, 50:150].sum()
