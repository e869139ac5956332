"""On a cluster of worker processes."""

import os
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask.array
import numpy as np
import pytest
import tifffile
from distributed import Client, LocalCluster, WorkerPlugin
from numpy.testing import assert_array_equal

import texelscope as ts
import texelscope.dask
from support import BOXES, HEIGHT, WIDTH, Array, box_sums, noise


@pytest.fixture(scope="module", autouse=True)
def client(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Client]:
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={
                "dashboard_address": "127.0.0.1:0",
                "dashboard": False,
            },
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        Client(cluster) as opened,
    ):
        yield opened


@pytest.mark.parametrize(
    "inputs", ["photos", ["0.tar", "photos/0.png", "1.tar"], []]
)
@pytest.mark.usefixtures("photos")
def test_files_give_one_processs_result(inputs: Any) -> None:
    # These paths are relative, and the workers started in another folder.
    options = {"exclude": "3.*", "filters": "invert"}
    assert ts.dask.summary(inputs, BOXES, **options) == ts.summary(
        inputs, BOXES, **options
    )
    ours = ts.dask.measure(
        inputs, BOXES, columns="sum,p5", files_per_task=5, **options
    )
    assert list(ours) == list(
        ts.measure(inputs, BOXES, columns="sum,p5", **options)
    )


def test_many_parts_merge_to_numpys_sum(photos: Array) -> None:
    ts.write_regions("zones.json", BOXES)
    total = ts.dask.summary(["photos"] * 3, "zones.json", files_per_task=1)
    assert_array_equal(total.sum, 3 * box_sums(photos).sum(0))


@pytest.mark.parametrize("chunks", [(3, -1, -1, -1), (4, 1, 10, 7)])
def test_an_array_in_any_chunks(chunks: tuple[int, ...]) -> None:
    frames = np.random.default_rng(1).random(
        (10, 3, HEIGHT, WIDTH), np.float32
    )
    array = dask.array.from_array(frames, chunks)
    assert ts.dask.summary(array, axes="NCHW") == ts.summary(
        frames, axes="NCHW"
    )
    ours = ts.dask.measure(array, BOXES, axes="NCHW")
    assert list(ours) == list(ts.measure(frames, BOXES, axes="NCHW"))
    assert list(ts.dask.measure(array[0, 0])) == list(ts.measure(frames[0, 0]))


def test_a_bad_file_is_reported_and_the_rest_are_done(photos: Array) -> None:
    Path("photos/11.png").write_text("no picture")
    with pytest.warns(ts.Notice, match="^photos/11.png") as seen:
        total, table = ts.dask.summary("photos"), ts.dask.measure("photos")
    assert len(seen) == 2
    assert total.failures == table.failures == [str(seen[0].message)]
    assert_array_equal(total.sum, photos[:11].sum((0, 1, 2)))
    assert_array_equal(table["sum"], photos[:11].sum((1, 2)).ravel())
    with pytest.raises(ts.FileError, match="11.png"):
        ts.dask.summary("photos", errors="raise")
    with pytest.raises(TypeError, match="colums"):
        ts.dask.measure("photos", colums="mean")


@pytest.mark.usefixtures("photos")
def test_a_set_of_files_that_spans_tasks_is_read_once() -> None:
    planes = noise((2, HEIGHT, WIDTH))
    places = "".join(
        f'<TiffData FirstZ="{z}" IFD="0" PlaneCount="1">'
        f'<UUID FileName="{z}.ome.tif">urn:uuid:{z}</UUID></TiffData>'
        for z in range(2)
    )
    Path("set").mkdir()
    for z, plane in enumerate(planes):
        tifffile.imwrite(
            f"set/{z}.ome.tif",
            plane,
            metadata=None,
            ome=False,
            description=(
                '<?xml version="1.0"?><OME xmlns='
                '"http://www.openmicroscopy.org/Schemas/OME/2016-06" '
                f'UUID="urn:uuid:{z}"><Image ID="Image:0"><Pixels '
                f'DimensionOrder="XYZCT" Type="uint8" SizeX="{WIDTH}" '
                f'SizeY="{HEIGHT}" SizeZ="2" SizeC="1" SizeT="1">{places}'
                "</Pixels></Image></OME>"
            ),
        )
    with pytest.warns(ts.Notice, match="read once"):
        assert ts.dask.summary("set", files_per_task=1).sum == planes.sum()


class Crash(WorkerPlugin):
    """The first worker to start a fourth task dies, with three results."""

    def __init__(self, mark: Path) -> None:
        self.mark, self.started = mark, 0

    def transition(self, key: str, start: str, finish: str, **_: Any) -> None:
        self.started += finish == "executing" and "summarize" in str(key)
        if self.started == 4:
            try:
                self.mark.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


def test_a_worker_is_killed_in_mid_run(photos: Array, client: Client) -> None:
    mark = Path("killed").absolute()
    # Dask renamed it in 2023.
    register = getattr(client, "register_plugin", None)
    (register or client.register_worker_plugin)(Crash(mark))
    total = ts.dask.summary("photos", files_per_task=1)
    assert mark.exists()
    assert total == ts.summary("photos")
    assert_array_equal(total.sum, photos.sum((0, 1, 2)))


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def write_slide(dtype: str) -> Array:
    values = np.random.default_rng(2).normal(3000, 500, (2, 700, 900))
    pixels = values.astype(dtype)
    tifffile.imwrite("slide.tif", pixels, tile=(64, 64), compression="zlib")
    return pixels


# In one tile, in two, across all the parts, and off the image.
SLIDE_ZONES = [
    np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
    for x0, y0, x1, y1 in [
        (3, 4, 30, 20), (10, 50, 40, 80), (20, 9, 880, 690), (950, 0, 960, 9)
    ]
]


@pytest.mark.parametrize("dtype", ["u2", "f4"])
@pytest.mark.parametrize("zones", [None, SLIDE_ZONES])
def test_one_images_tiles_are_shared(dtype: str, zones: Any) -> None:
    pixels = write_slide(dtype)
    options = {"max_pixels": 60000, "columns": "sum,stddev,p30,nonzero,area"}
    (part,) = ts.dask.measure_parts("slide.tif", zones, "center", **options)
    assert sum("measure_tiles" in str(key) for key in part.dask) == 4
    ours = part.compute()
    alone = ts.measure("slide.tif", zones, "center", **options)
    for name in alone.keys():
        assert_array_equal(ours[name], alone[name])
    inside = pixels[1] if zones is None else pixels[1, 9:690, 20:880]
    row = -1 if zones is None else -2
    assert ours["p30"][row] == pytest.approx(np.percentile(inside, 30))
    assert ours["sum"][row] == pytest.approx(inside.sum(dtype="f8"), rel=1e-12)


@pytest.mark.parametrize(
    "options",
    [{"filters": "stretch"}, {"objects": "otsu"}, {"projection": "max"}],
)
def test_work_that_each_part_would_repeat_is_one_task(options: Any) -> None:
    write_slide("u2")
    (part,) = ts.dask.measure_parts("slide.tif", max_pixels=60000, **options)
    assert not any("measure_tiles" in str(key) for key in part.dask)


def test_a_summary_shares_tiles_too() -> None:
    write_slide("u2")
    options = {"max_pixels": 60000, "histogram": True, "filters": "box"}
    assert ts.dask.summary("slide.tif", SLIDE_ZONES, **options) == ts.summary(
        "slide.tif", SLIDE_ZONES, **options
    )


def test_joining_reads_no_tile_and_refuses_parts_of_other_work() -> None:
    pixels = write_slide("u2")

    def run(tiles: Any, zones: Any = None) -> Any:
        batch = ts._options.batch(
            "slide.tif", zones, None, max_pixels=60000, errors="raise"
        )
        return ts._measure.measure_files(
            batch._replace(tiles=tiles), ["sum"], 0, False
        )

    made: list[bytes] = []
    for index in range(3):
        assert len(run(ts._options.Tiles(made, (index, 3)))) == 0
    tifffile.imwrite("slide.tif", pixels * 0, tile=(64, 64))
    assert_array_equal(run(ts._options.Tiles(made))["sum"], pixels.sum((1, 2)))
    with pytest.raises(OSError, match="other options"):
        run(ts._options.Tiles(made), SLIDE_ZONES)
    with pytest.raises(ValueError, match="damaged"):
        run(ts._options.Tiles([made[0][:-3]]))


def test_a_damaged_tile_fails_its_image_once() -> None:
    write_slide("u2")
    with tifffile.TiffFile("slide.tif") as tiff:
        offset = tiff.pages[0].dataoffsets[70]
    with open("slide.tif", "r+b") as file:
        file.seek(offset)
        file.write(bytes(200))
    with pytest.warns(match="slide.tif"):
        result = ts.dask.measure("slide.tif", max_pixels=60000)
    assert len(result.failures) == 1 and len(result) == 0
