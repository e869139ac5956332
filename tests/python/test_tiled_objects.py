"""Objects of frames that are worked through in tiles."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage import filters, measure, morphology, segmentation

from test_nuclei import field
from test_objects import clouds
from test_tiles import command, table, write_boxes

SHAPE = (300, 410)
# Tiles of 128x32 pixels, unless a margin needs more.
TINY_TILES = "--max-pixels 20000"
FIGURES = "--columns count,centroid_x,centroid_y,major,perimeter,min,max"


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(pixels, **layout):
    tifffile.imwrite("a.tif", pixels, **(layout or {"tile": (16, 16)}))
    return pixels


def rows_in_tiles(options, tiles=TINY_TILES):
    """Each object's size and place, which are those of one piece."""
    line = f"measure a.tif --objects {options} {FIGURES}"
    whole = command(line)
    for threads in 1, 3:
        assert command(f"{line} {tiles} --threads {threads}") == whole
    rows = [row.split(",")[-7:-4] for row in whole.splitlines()[1:]]
    return np.array([[float(cell or "nan") for cell in row] for row in rows])


def assert_finds(options, labels):
    expected = [
        (each.area, each.centroid[1] + 0.5, each.centroid[0] + 0.5)
        for each in measure.regionprops(labels)
    ]
    assert expected
    np.testing.assert_allclose(rows_in_tiles(options), expected, rtol=1e-12)


@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f4"])
@pytest.mark.parametrize("method", ["otsu", "triangle", "li"])
def test_levels_are_scikit_images(method, dtype):
    image = np.exp(clouds(1, SHAPE, 4) / 2) * 25 + 7
    image = save((image * (100 if dtype in "u2 i4" else 1)).astype(dtype))
    exact = image.astype(float) if dtype == "f4" else image
    level = getattr(filters, f"threshold_{method}")
    keys = {"tolerance": 1e-12} if (method, dtype) == ("li", "f4") else {}
    assert_finds(method, measure.label(image > level(exact, **keys)))


@pytest.mark.parametrize("offset, gain", [(-3, 1), (1e4, 0.1), (0, 1e-20)])
def test_li_settles_the_last_bits_of_floats(offset, gain):
    image = save((clouds(2, SHAPE, 1) * gain + offset).astype("f4"))
    level = filters.threshold_li(image.astype(float), tolerance=gain * 1e-13)
    assert_finds("li", measure.label(image > np.float32(level)))


def spiral():
    """One line, which winds through every tile."""
    y, x = np.indices(SHAPE) - np.reshape(SHAPE, (2, 1, 1)) / 2
    turns = np.hypot(x, y) / 14 - np.arctan2(y, x) / (2 * np.pi)
    return (turns % 1 < 0.4) & (turns < 10)


def test_a_spiral_and_the_corners_of_tiles_join():
    mask = spiral()
    assert np.bincount(measure.label(mask)[mask]).max() > 20_000
    # Pairs that meet only at a corner, in both ways.
    for x in range(16, 49, 16):
        for y in range(16, 290, 16):
            turn = (x + y) // 16 % 2
            mask[y - 1, x - turn] = mask[y, x - 1 + turn] = True
    mask[31, 383] = mask[32, 384] = mask[64, 383] = mask[63, 384] = True
    save(mask.astype("u1"))
    assert_finds("level:value=0", measure.label(mask))


@pytest.mark.parametrize("layout", [{}, {"rowsperstrip": 7}])
@pytest.mark.parametrize("holes", [0, 1])
def test_holes_sizes_and_edges_are_of_whole_objects(holes, layout):
    mask = clouds(3, SHAPE, 1.2) > 0.7
    y, x = np.indices(SHAPE)
    away = np.hypot(x - 130, y - 140)
    mask = np.where(abs(away - 90) < 6, abs(away - 90) < 3, mask)
    save(mask.astype("u1"), **layout)
    filled = mask if holes else ndimage.binary_fill_holes(mask)
    assert filled[away < 90].all() != holes
    assert_finds(f"level:value=0,holes={holes}", measure.label(filled))
    labels = segmentation.clear_border(measure.label(filled))
    sizes = np.bincount(labels.ravel())[labels]
    assert_finds(
        f"level:value=0,holes={holes},edges=0,min=12,max=90",
        labels * ((sizes >= 12) & (sizes <= 90)),
    )


def test_local_is_against_the_mean_of_a_square():
    image = save((clouds(4, SHAPE) * 300 + 2000).astype("u2"))
    level = ndimage.uniform_filter(image.astype(float), 15, mode="mirror")
    assert_finds(
        "local:radius=7,offset=-20.3,dark=1",
        measure.label(image <= level - 20.3),
    )


@pytest.mark.parametrize("height", [0.02, 0.3, 0.9])
def test_spots_stand_out_over_ways_through_other_tiles(height):
    # On the dome, the ways above 0 lead across the frame.
    y, x = np.indices(SHAPE)
    dome = -0.01 * ((x - 200.0) ** 2 + (y - 150.0) ** 2)
    save((clouds(5, SHAPE, 2) + dome).astype("f4"))
    command("filter a.tif -f laplace:sigma=2 -o response.tif")
    response = tifffile.imread("response.tif").astype(float).clip(0)
    levelled = morphology.reconstruction(response - height, response)
    tops = np.isclose(response - levelled, height, 0, 1e-12)
    assert tops.sum() > 10
    rows = rows_in_tiles(f"spots:sigma=2,height={height}")
    discs = ndimage.distance_transform_edt(~tops) <= 2 * np.sqrt(2)
    assert (len(rows), rows[:, 0].sum()) == (tops.sum(), discs.sum())


def test_the_earliest_of_equal_maxima_is_the_spot():
    image = np.zeros(SHAPE, "u1")
    image[100, :] = 200
    save(image)
    (row,) = rows_in_tiles("spots:sigma=1")
    assert row[1] < 2 and row[2] == 100.5


@pytest.mark.parametrize(
    "options",
    [
        "otsu:sigma=1.5,split=1,min=9",
        "local:radius=9,sigma=1 --prepare convert:type=f32 --nodata 120",
        "li:dark=1,holes=0,split=2 --nodata 100 --regions zones.geojson",
        "triangle --prepare tophat:radius=6 --grow 3 --ring 2",
        "otsu --regions zones.geojson --per-region --where area>30",
        "spots:sigma=2,height=3,dark=1 --regions zones.geojson --nodata 90",
        "spots:sigma=1 --prepare threshold:level=190",
        "spots:sigma=2,height=2 --within otsu:min=99,sigma=4",
        "nuclei --prepare threshold:level=150 --nodata 30",
    ],
)
def test_every_key_gives_the_rows_of_one_piece(options):
    save((clouds(6, SHAPE, 3) * 35 + 110).clip(0, 255).astype("u1"))
    boxes = [(5, 6, 90, 70), (100, 20, 300, 280), (290, 250, 500, 400)]
    write_boxes("zones.geojson", boxes)
    assert len(rows_in_tiles(options)) >= 3


def test_only_the_tiles_of_regions_are_searched():
    mask = clouds(7, SHAPE) > 1
    tifffile.imwrite(
        "a.tif", mask.astype("u1"), tile=(16, 16), compression="zlib"
    )
    with tifffile.TiffFile("a.tif") as file:
        middle = file.pages[0].dataoffsets[9 * 26 + 12]
    with open("a.tif", "r+b") as file:
        file.seek(middle)
        file.write(bytes(9))
    write_boxes("two.geojson", [(0, 0, 60, 60), (340, 230, 410, 300)])
    line = f"measure a.tif --objects otsu {TINY_TILES}"
    rows = table(f"{line} --regions two.geojson")
    assert rows["count"].sum() == mask[:60, :60].sum() + mask[230:, 340:].sum()
    assert "a.tif" in command(line, 1)


@pytest.fixture(scope="module")
def slide():
    """Nuclei among fibres, on glass that is too large to be one field."""
    image, labels = field(radius=7, cover=0.15, side=400, noise=1)
    fibres = np.exp(clouds(8, labels.shape, (1, 5)) / 2) * (labels == 0)
    amount = (image - 25) / 80 + 0.18 * fibres
    density = amount[..., None] * [0.65, 0.7, 0.29] + [0.02, 0.3, 0.03]
    colors = (245 * np.exp(-density)).astype("u1")

    def laid_out(plane, glass):
        tissue = np.pad(plane, ((0, 1600), (0, 1200)), "symmetric")
        return np.pad(tissue, ((250, 250), (900, 500)), constant_values=glass)

    pixels = np.dstack([laid_out(colors[..., c], 245) for c in range(3)])
    pixels += np.random.default_rng(0).integers(0, 7, pixels.shape, "u1")
    # The tissue's mirror images join the nuclei on their borders.
    return pixels, measure.label(laid_out(labels, 0))


def test_nuclei_of_a_slide(slide):
    pixels, truth = slide
    save(pixels, tile=(128, 128), photometric="rgb")
    job = "a.tif --prepare stains:of=he --objects nuclei:channel=0"
    command(f"mask {job} --labels -o whole.tif")
    command(f"mask {job} --labels -o tiled.tif --max-pixels 800000")
    found = tifffile.imread("whole.tif")
    assert_array_equal(tifffile.imread("tiled.tif"), found)
    pairs, shared = np.unique(truth * 2**16 + found, return_counts=True)
    ours, theirs = pairs % 2**16, pairs // 2**16
    areas = np.bincount(found.ravel())[ours]
    areas += np.bincount(truth.ravel())[theirs]
    matched = ((3 * shared > areas) & (ours > 0) & (theirs > 0)).sum()
    # Some fibres are as dark as pale nuclei, and some nuclei press together.
    assert 2 * matched / (found.max() + truth.max()) > 0.88

    # Inside the tissue, over its corner, and on the glass.
    boxes = [(1200, 600, 1600, 900), (700, 100, 1200, 500), (9, 9, 200, 200)]
    for chosen in [boxes[:1], boxes[1:], [*boxes, (2300, 2000, 2900, 2400)]]:
        write_boxes("zones.geojson", chosen)
        rows = table(
            f"measure {job} --regions zones.geojson --per-region "
            "--columns area --max-pixels 800000"
        )
        expected = [
            np.count_nonzero(np.unique(truth[top:bottom, left:right]))
            for left, top, right, bottom in chosen
        ]
        assert rows["objects"][::3] == pytest.approx(expected, rel=0.1)


def test_a_background_of_domes_has_no_seam():
    image, truth = field(bright=600, noise=8, side=384, cover=0.15)
    image = np.tile(image.astype("f4") + 1000, (5, 9))
    y, x = np.ogrid[:1920, :3456]
    image *= 1 + 0.6 * np.sin(x / 170) * np.sin(y / 230)
    image[500:530, 100:3000] = np.nan
    save(image, tile=(128, 128))
    line = f"measure a.tif --objects nuclei {FIGURES}"
    whole = command(line)
    assert command(f"{line} --max-pixels 300000 --threads 3") == whole
    assert whole.count("\n") == pytest.approx(45 * truth.max(), rel=0.1)


def test_labels_may_be_more_than_16_bits_hold():
    dots = np.zeros((520, 520), "u1")
    dots[::2, ::2] = 1
    save(dots, tile=(128, 128))
    for tiles in "", "--max-pixels 270399":
        command(f"mask a.tif --objects otsu --labels -o b.tif {tiles}")
        assert_array_equal(tifffile.imread("b.tif"), measure.label(dots))


def test_compression_on_blank_glass_is_no_nucleus():
    noise = np.random.default_rng(0).normal(240, 3, (400, 400, 3))
    Image.fromarray(noise.astype("u1")).save("a.jpg", quality=70)
    job = "--prepare stains:of=he --objects nuclei:channel=0 --per-region"
    assert table(f"measure a.jpg {job}")["objects"][0] == 0


def test_a_blank_slide_has_no_nuclei():
    noise = np.random.default_rng(0).integers(240, 247, (2500, 2600), "u1")
    save(noise, tile=(256, 256))
    line = "measure a.tif --objects nuclei:dark=1 --per-region"
    assert table(f"{line} --max-pixels 800000")["objects"].tolist() == [0]
