"""The command on files of every type, beside NumPy, tifffile and Pillow."""

import csv
import io
import statistics
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms, PngImagePlugin

from support import BUILD, SOURCE

TYPES = ["i1", "i2", "u4", "i4", "u8", "i8", "f2", "f8"]
ZONE = np.s_[2:7, 3:9]
FILL = "--regions z.json --value"
GEO = [
    (33550, "d", 3, (10.0, 20.0, 0.0)),
    (33922, "d", 6, (0.0, 0.0, 0.0, 500000.0, 4000000.0, 0.0)),
    (34735, "H", 12, (1, 1, 0, 2, 1026, 34737, 4, 0, 3072, 0, 1, 32633)),
    (34737, "s", 0, "UTM|"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("z.json").write_text("[[3,2],[8,2],[8,6],[3,6]]")


def run(words):
    done = subprocess.run(
        [BUILD / "texelscope", *words.split()], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout)))


def column(words, name):
    return [row[name] for row in run(words)]


def samples(dtype, shape=(12, 16)):
    """Of the type's whole range, with every digit in use."""
    random = np.random.default_rng(1)
    if np.dtype(dtype).kind == "f":
        offset = 1e9 if dtype == "f8" else 0
        return (offset + random.normal(0, 9, shape)).astype(dtype)
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, shape, dtype, True)


def save(name, array, **options):
    if name.endswith(".npy"):
        np.save(name, array)
    else:
        tifffile.imwrite(name, array, **options)


def load(name):
    return np.load(name) if name.endswith(".npy") else tifffile.imread(name)


def tags(name):
    with tifffile.TiffFile(name) as file:
        return {tag.code: tag.value for tag in file.pages[0].tags}


@pytest.mark.parametrize("dtype", TYPES)
def test_figures_are_of_the_stored_values(dtype):
    array = samples(dtype)
    save("a.npy", array.astype(array.dtype.newbyteorder(">")))
    save("b.tif", array, tile=(16, 16), compression="zlib", byteorder=">")
    values = array[ZONE].ravel().tolist()
    columns = "count,sum,min,max,stddev,p0,p37"
    rows = run(f"measure a.npy b.tif --regions z.json --columns {columns}")
    assert len(rows) == 2
    for row in rows:
        number = type(values[0])
        assert int(row["count"]) == len(values)
        assert number(row["min"]) == number(row["p0"]) == min(values)
        assert number(row["max"]) == max(values)
        if number is int:
            assert int(row["sum"]) == sum(values)
        assert_allclose(
            [float(row[name]) for name in ("sum", "stddev", "p37")],
            [
                float(sum(values)),
                statistics.pstdev(values),
                np.percentile(np.array(values, "f8"), 37),
            ],
            rtol=1e-12,
        )


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("suffix", [".npy", ".tif"])
def test_a_fill_keeps_the_type_and_every_other_sample(dtype, suffix):
    array = samples(dtype)
    save("a" + suffix, array)
    value = -2.5 if dtype[0] == "f" else np.iinfo(dtype).max - 1
    run(f"fill a{suffix} {FILL} {value} -o b{suffix}")
    array[ZONE] = value
    assert load("b" + suffix).dtype == array.dtype
    assert_array_equal(load("b" + suffix), array)


@pytest.mark.parametrize(
    "way", ["--device gl", "--method atomic", "--method pyramid"]
)
def test_a_gpu_that_lacks_the_type_gives_the_same_sums(way):
    array = samples("i8", (5, 12, 16))
    save("a.npy", array)
    sums = [str(sum(frame.ravel().tolist())) for frame in array]
    assert column(f"sum a.npy {way}", "sum") == sums


def test_shaders_estimates_and_objects_take_signed_samples():
    array = np.full((12, 16), -900, "i2")
    array[ZONE] = -100
    save("a.npy", array)
    Path("s.glsl").write_text("vec4 shade(ivec2 p) { return -pixel(p); }")
    mean = array.mean()
    assert column("sum a.npy -f shader:file=s.glsl", "mean") == [f"{-mean:g}"]
    estimate = float(column("sum a.npy --method mipmap", "mean")[0])
    assert_allclose(estimate, mean, rtol=1e-5)
    assert column("measure a.npy --objects otsu", "sum") == ["-3000"]


def test_a_large_nodata_value_is_told_from_its_neighbour():
    top = 2**63 - 2
    array = np.array([[top, top - 1, 5]])
    save("a.tif", array, extratags=[(42113, "s", 0, str(top))])
    assert column("sum a.tif", "sum") == [str(top + 4)]
    run(f"fill a.tif {FILL} 0 -o b.tif")
    assert tags("b.tif")[42113] == str(top)


def test_the_difference_of_signed_frames_does_not_wrap():
    save("a.npy", np.array([[[-32768] * 5], [[32767] * 5]], "i2"))
    assert column("sum a.npy --difference", "mean") == ["0", "65535"]


def test_a_fill_of_a_flow_field_sets_both_channels():
    save("a.npy", np.ones((12, 16, 2), "f4"))
    run(f"fill a.npy {FILL} 0 -o b.npy")
    assert not load("b.npy")[ZONE].any()


# What ImageJ 1.53t makes of 0, 10, 200 and 255.
CURVES = {
    0: ([-1024, 0.5], [-1024, -1019, -924, -896.5]),
    1: ([1, 2, 0.01], [1, 22, 801, 1161.25]),
    2: ([1, 2, 0.01, 1e-3], [1, 23, 8801, 17742.625]),
    3: ([1, 2, 0.01, 1e-3, 1e-5], [1, 23.1, 24801, 60025.1313]),
    4: ([2, 0.01], [2, 2.21034184, 14.7781122, 25.6142076]),
    5: ([2, 1.5], [0, 63.2455532, 5656.85425, 8144.04691]),
    6: ([3, 2], [-3000, 8.98719682, 17.9743936, 18.7032322]),
    7: ([1, 2, 50, 9], [1, 1.30769231, 8.52941176, 8.7038134]),
    8: ([5, 2, 1.5, 40], [0, 19.7332306, 41.5811325, 15.26158]),
    9: ([1, 2, -3], [3.19722458, 6.12989871, 11.626412, 12.1059192]),
    10: ([5, 2, 50, 220], [0, 7.7151675, 156.12495, 0]),
    11: ([9, 0.01, 2], [11, 10.1435368, 3.21801755, 2.70273499]),
    12: ([1, 9, 100, 40], [1.35149547, 1.63647607, 1.35149547, 1.00439024]),
    13: ([9, 0.01, 2], [2, 2.85646324, 9.78198245, 10.297265]),
    21: ([], [2.70757008, 1.40654016, 0.105510183, 0]),
}


def save_calibrated(name, array, curve, terms, **options):
    text = f"ImageJ=1.53t\ncf={curve}\nvunit=HU\n"
    text += "".join(f"c{at}={term}\n" for at, term in enumerate(terms))
    save(name, array, description=text, metadata=None, **options)


@pytest.mark.parametrize("curve", CURVES)
def test_each_calibration_gives_imagejs_values(curve):
    terms, values = CURVES[curve]
    levels = np.array([0, 10, 200, 255], "u1").repeat(25).reshape(4, 5, 5)
    save_calibrated("a.tif", levels, curve, terms, photometric="minisblack")
    means = np.array(column("sum a.tif", "mean"), float)
    assert_allclose(means, values, rtol=1e-7)


def test_a_calibration_reaches_every_figure_and_output():
    stored = samples("u2", (2, 12, 16))
    save_calibrated("a.tif", stored, 0, [-1024, -2], photometric="minisblack")
    values = -1024 - 2.0 * stored

    def figures(words, name):
        return np.array(column(words, name), float)

    zones = values[:, 2:7, 3:9]
    measure = "measure a.tif --regions z.json --columns min,median"
    assert_array_equal(figures(measure, "min"), zones.min((1, 2)))
    assert_array_equal(figures(measure, "median"), np.median(zones, (1, 2)))
    assert figures("summary a.tif", "sum") == values.sum()
    change = abs(values[1] - values[0]).sum()
    assert figures("sum a.tif --difference", "sum")[1] == change
    assert figures("sum a.tif --projection mean", "sum") == values.sum() / 2
    run("projection a.tif --of mean -o mean.tif")
    assert_array_equal(load("mean.tif"), values.mean(0))
    assert figures("sum mean.tif", "sum") == values.sum() / 2
    run("projection a.tif --of max -o max.tif")
    assert figures("sum max.tif", "sum") == values.min(0).sum()

    run(f"fill a.tif {FILL} 12 -o b.tif")
    assert load("b.tif").dtype == np.uint16
    assert "vunit=HU" in tags("b.tif")[270]
    assert column("measure b.tif --regions z.json", "mean") == ["-1048"] * 2
    run("mask a.tif --regions z.json -o mask.tif")
    assert column("measure mask.tif", "max") == ["255"] * 2


def test_a_geotiff_keeps_its_place_and_its_bands_and_no_comment():
    notes = (
        '<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.5</Item>'
        '<Item name="STATISTICS_MAXIMUM" sample="0">9</Item></GDALMetadata>'
    )
    array = samples("i2", (12, 16, 5))
    save(
        "a.tif",
        array,
        photometric="minisblack",
        planarconfig="contig",
        byteorder=">",
        description="a secret",
        extratags=[*GEO, (42112, "s", 0, notes)],
    )
    run(f"fill a.tif {FILL} 0 -o b.tif")
    kept = tags("b.tif")
    assert [kept[tag[0]] for tag in GEO] == [tag[3] for tag in GEO]
    assert "0.5" in kept[42112] and "STATISTICS" not in kept[42112]
    assert b"secret" not in Path("b.tif").read_bytes()
    array[ZONE] = 0
    assert kept[277] == 5
    assert_array_equal(load("b.tif"), array)


def test_a_tiff_keeps_its_polarity_and_resolution():
    save(
        "a.tif",
        samples("u1"),
        photometric="miniswhite",
        resolution=(96, 300),
        resolutionunit="inch",
    )
    run(f"fill a.tif {FILL} 0 -o b.tif")
    kept = tags("b.tif")
    assert [kept[tag] for tag in (262, 282, 283)] == [0, (96, 1), (300, 1)]
    area = "measure b.tif --columns area,unit"
    assert column(area, "area") == ["192"]
    (row,) = run(area + " --pixel-size file")
    assert row["unit"] == "inch"
    assert_allclose(float(row["area"]), 192 / 96 / 300)


@pytest.mark.parametrize("extra", ["assocalpha", "unspecified"])
def test_a_fourth_sample_keeps_its_meaning(extra):
    save("a.tif", samples("u1", (12, 16, 4)), extrasamples=[extra])
    run(f"fill a.tif {FILL} 0 -o b.tif")
    highest = column("measure b.tif --regions z.json", "max")
    assert highest == ["0", "0", "0", "255" if extra == "assocalpha" else "0"]
    assert tags("b.tif").get(338) == ((1,) if extra == "assocalpha" else None)


@pytest.mark.parametrize("source", ["png", "jpg", "tif", "webp"])
@pytest.mark.parametrize("target", ["png", "jpg", "tif", "webp"])
def test_a_colour_profile_stays(source, target):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    picture = Image.fromarray(samples("u1", (12, 16, 3)))
    picture.save(f"a.{source}", icc_profile=profile.tobytes(), dpi=(300, 300))
    run(f"fill a.{source} {FILL} 0 -o b.{target}")
    written = Image.open(f"b.{target}")
    written.load()
    assert written.info["icc_profile"] == profile.tobytes()
    if "webp" not in (source, target):
        assert_allclose(np.array(written.info["dpi"], float), 300, 1e-4)
    if target != "webp":
        run(f"filter a.{source} -f gray -o grey.{target}")
        assert not Image.open(f"grey.{target}").info.get("icc_profile")


def test_a_png_keeps_its_gamma_and_no_text():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", (55555).to_bytes(4, "big"))
    chunks.add_text("Comment", "a secret")
    Image.fromarray(samples("u1")).save("a.png", pnginfo=chunks)
    run(f"fill a.png {FILL} 0 -o b.png")
    assert Image.open("b.png").info == {"gamma": 0.55555}


def test_a_pgm_keeps_its_white_while_that_holds_the_samples():
    Path("a.pgm").write_bytes(b"P5 16 12 4095\n" + bytes(2 * 16 * 12))
    for value, white in ((4095, b"4095"), (4096, b"65535")):
        run(f"fill a.pgm {FILL} {value} -o b.pgm")
        assert Path("b.pgm").read_bytes().split()[3] == white


def test_a_radiance_file_keeps_its_exposure():
    header = b"#?RADIANCE\n# a secret\nFORMAT=32-bit_rle_rgbe\nEXPOSURE=2.5\n"
    Path("a.hdr").write_bytes(header + b"\n-Y 1 +X 1\n\x80\x80\x80\x81")
    run(f"fill a.hdr {FILL} 0 -o b.hdr")
    expected = Path("a.hdr").read_bytes().replace(b"# a secret\n", b"")
    assert Path("b.hdr").read_bytes() == expected


def test_a_render_is_drawn_by_its_combined_pass():
    render = SOURCE / "tests/unit/image_io/files/blender_passes.exr"
    run(f"figure {render} --bar none -o a.png")
    assert Image.open("a.png").getpixel((0, 0)) == (89, 124, 149)
    names = column(f"sum {render} --columns channel_name", "channel_name")
    assert names[2:4] == ["ViewLayer.AO.B", "ViewLayer.Combined.R"]


def test_channels_are_named():
    Image.fromarray(samples("u1", (12, 16, 4))).save("a.png")
    names = {"axes": "CYX", "Channel": {"Name": ["DAPI", "=GFP"]}}
    save("b.ome.tif", samples("u2", (2, 12, 16)), metadata=names)
    assert column(
        "measure a.png b.ome.tif --columns channel_name,mean", "channel_name"
    ) == ["R", "G", "B", "A", "DAPI", "'=GFP"]


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_every_frame_of_an_animated_png_is_read(mode):
    frames = np.repeat(samples("u1", (1, 12, 16, 4)), 4, 0)
    for index, frame in enumerate(frames):
        frame[index:5, 3:9] = 9 * index
    first, *rest = [Image.fromarray(each).convert(mode) for each in frames]
    first.save("a.png", save_all=True, append_images=rest)
    run("filter a.png -f crop:x=0,y=0,width=16,height=12 -o b.npy")
    assert_array_equal(load("b.npy"), [np.array(first), *map(np.array, rest)])


def test_every_image_of_a_pnm_is_read():
    Path("a.pgm").write_bytes(b"P5 2 1 255 \1\2P5 1 1 999 \1\0P5 1 1 255 \7")
    assert column("sum a.pgm", "sum") == ["3", "256", "7"]


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("width", [1, 15, 16, 17, 1001])
def test_a_bmp_has_pillows_pixels(mode, width):
    picture = Image.fromarray(samples("u1", (140, width, 4))).convert(mode)
    if mode == "P":
        picture = picture.convert("RGB").convert(mode)
    picture.save("a.bmp")
    run(f"fill a.bmp {FILL} 0 -o b.npy")
    expected = np.array(picture.convert("RGBA" if mode == "RGBA" else "RGB"))
    expected[ZONE] = (0, 0, 0, 255)[: expected.shape[2]]
    assert_array_equal(load("b.npy"), expected)
