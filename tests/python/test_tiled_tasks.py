"""compare, overlap, projection, profile and mask of frames in tiles."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import texelscope as ts
from support import noise
from test_tiled_steps import FOUR_TILES, SHAPE, SMALL_TILES, save, scene
from test_tiles import command, table, write_boxes

ZONES = [(5, 6, 40, 30), (100, 20, 690, 600)]
FIGURES = ["max_error", "mse", "psnr", "ssim"]


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_boxes("zones.geojson", ZONES)


@pytest.mark.parametrize("layout", [{}, {"rowsperstrip": 7}])
def test_errors_are_those_of_scikit_image(layout):
    a = save("a.tif", scene("u1"))
    b = save("b.tif", a // 2 + noise(SHAPE, seed=1) // 8, **layout)
    gaps = np.abs(a.astype(int) - b)
    mean, ssim = structural_similarity(
        a, b, gaussian_weights=True, use_sample_covariance=False, full=True
    )
    line = f"compare a.tif b.tif {SMALL_TILES}"
    assert_allclose(
        list(table(line)[0][FIGURES]),
        [gaps.max(), (gaps**2).mean(), peak_signal_noise_ratio(a, b), mean],
        rtol=1e-9,
    )
    rows = table(f"{line} --regions zones.geojson")
    for row, (left, top, right, bottom) in zip(rows, ZONES, strict=True):
        zone = np.s_[top:bottom, left:right]
        assert_allclose(
            list(row[["max_error", "mse", "ssim"]]),
            [gaps[zone].max(), (gaps[zone] ** 2).mean(), ssim[zone].mean()],
            rtol=1e-9,
        )


@pytest.mark.parametrize("name", ["d.tif", "d.zarr"])
def test_the_difference_of_stacks_is_a_pyramid(name):
    a = save("a.tif", noise((2, *SHAPE), "u2"))
    b = save("b.tif", noise((2, *SHAPE), "u2", 1))
    gaps = np.abs(a.astype(int) - b)
    rows = table(f"compare a.tif b.tif -o {name} {FOUR_TILES}")
    assert_allclose(rows["mse"], (gaps**2).mean((1, 2)), rtol=1e-12)
    assert_array_equal(ts.read(name).squeeze(), gaps)
    assert ts.Stack(name).levels == [SHAPE, (310, 355)]


def test_missing_samples_and_places_are_those_of_one_piece():
    a = save("a.tif", scene("u1", channels=(3,)))
    b = a.copy()
    b[600, 650, 1] += 40
    save("b.tif", b)
    line = f"compare a.tif b.tif --max-error 3 {SMALL_TILES}"
    assert "by 40 at x 650, y 600 of frame 0, channel 1" in command(line, 1)
    b[400:420, 500:520] = 7
    save("b.tif", b)
    line = "compare a.tif b.tif --nodata 7"
    tiled = table(f"{line} -o tiled.tif {FOUR_TILES}")
    whole = table(f"{line} -o whole.tif")
    for figure in FIGURES:
        assert_allclose(tiled[figure], whole[figure], rtol=1e-12)
    assert_array_equal(ts.read("tiled.tif"), ts.read("whole.tif"))
    line += " --max-error 99"
    assert command(f"{line} {SMALL_TILES}", 1) == command(line, 1)


def test_floats_past_full_scale_anywhere_leave_no_psnr():
    a = save("a.tif", noise(SHAPE, "f4") / 256)
    save("b.tif", a / 2)
    line = f"compare a.tif b.tif --regions zones.geojson {SMALL_TILES}"
    assert np.isfinite(table(line)["psnr"]).all()
    a[-1, -1] = 2
    save("a.tif", a)
    assert np.isnan(table(line)["psnr"]).all()


def test_overlap_scores_labels_and_objects_past_the_limit():
    truth = np.zeros(SHAPE, "u2")
    truth[10:600, 60:70], truth[500:530, 500:530], truth[5:9, 5:9] = 1, 2, 3
    found = np.roll(truth, 2, axis=1)
    save("truth.tif", truth)
    save("found.tif", found)
    save("a.tif", (found > 0).astype("u1") * 200)
    both, either = (truth > 0) & (found > 0), (truth > 0) | (found > 0)
    for options in (
        f"--found found.tif {SMALL_TILES}",
        f"--objects level:value=100 {SMALL_TILES}",
    ):
        row = table(f"overlap a.tif --regions truth.tif {options}")[0]
        assert list(row[["truth", "found", "matched"]]) == [3, 3, 2]
        assert_allclose(row["pixel_iou"], both.sum() / either.sum())


@pytest.mark.parametrize(
    "kind, reduce", [("max", np.max), ("stddev", np.std), ("sum", np.sum)]
)
def test_projections_are_those_of_numpy(kind, reduce):
    frames = noise((5, *SHAPE), "u2")
    save("a.tif", frames[:2])
    save("b.tif", frames[2:], rowsperstrip=9, photometric="minisblack")
    line = f"projection a.tif b.tif --of {kind} --ddof 0"
    command(f"{line} -o tiled.tif {FOUR_TILES}")
    command(f"{line} -o whole.tif")
    tiled = tifffile.imread("tiled.tif")
    assert_allclose(tiled, reduce(frames, axis=0), rtol=1e-6)
    assert_array_equal(tiled, tifffile.imread("whole.tif"), strict=True)


def test_each_stack_is_projected_in_tiles():
    frames = noise((2, 3, *SHAPE))
    save("a.ome.tif", frames, tile=(64, 64), metadata={"axes": "TZYX"})
    line = f"sum a.ome.tif --projection max --along z {SMALL_TILES}"
    assert table(line)["sum"].tolist() == frames.max(1).sum((1, 2)).tolist()
    present = np.ma.masked_equal(frames.reshape(6, *SHAPE), 7)
    row = table(f"sum a.ome.tif --projection mean --nodata 7 {SMALL_TILES}")
    assert_allclose(row["sum"], present.mean(0).sum(), rtol=1e-7)


def test_an_input_that_fails_is_left_out_of_a_projection():
    frames = save("a.tif", noise((2, *SHAPE)))
    save("other.tif", noise(SHAPE, "u2"))
    Path("broken.tif").write_bytes(b"II*")
    inputs = "broken.tif a.tif other.tif"
    failures = command(
        f"projection {inputs} --of min -o b.tif {FOUR_TILES}", 1
    )
    assert "broken.tif" in failures and "other.tif" in failures
    assert_array_equal(tifffile.imread("b.tif"), frames.min(0))


def test_a_profile_reads_only_what_lies_near_its_line():
    a = save("a.tif", noise(SHAPE, "u2"))
    rows = table(f"profile a.tif --line 3,300,700,300 --width 3 {FOUR_TILES}")
    assert_allclose(rows["value"], a[299:302, 3:701].mean(0), rtol=1e-12)


def test_one_mask_holds_any_number_of_labels_and_lies_where_its_image_does():
    place = [(33550, "d", 3, (30, 30, 0)),
             (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0))]
    tifffile.imwrite("map.tif", np.zeros((256, 257), "u1"), extratags=place)
    write_boxes("all.geojson", [(x, y, x + 1, y + 1)
                                for y in range(256) for x in range(257)])
    command("mask --regions all.geojson --like map.tif --labels -o labels.tif")
    with tifffile.TiffFile("labels.tif") as labels:
        assert_array_equal(labels.asarray().ravel(),
                           np.arange(1, 256 * 257 + 1))
        assert labels.pages[0].tags[33922].value == place[1][3]
