"""The rows of an image that is worked through in tiles, against libvips."""

import csv
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from rows import Bench, Row
from sides import Command

SIDE = 20_480
CELLS_ACROSS = 316
TILED = "[tile,tile-width=512,tile-height=512,compression=zstd,bigtiff]"
PYRAMID = (
    "[tile,tile-width=512,tile-height=512,compression=deflate,bigtiff,"
    "pyramid,subifd]"
)


def write_slide(slide: Path) -> None:
    """Noise of 16 bits, which is smooth over a few pixels."""
    small, large = slide.with_name("small.v"), slide.with_name("large.v")
    quarter = str(SIDE // 4)
    for step in (
        ["gaussnoise", small, quarter, quarter, "--mean=3000", "--sigma=300"],
        ["resize", small, large, "4", "--kernel=linear"],
        ["cast", large, f"{slide}{TILED}", "ushort"],
    ):
        subprocess.run(["vips", *map(str, step)], check=True)
    small.unlink()
    large.unlink()


def write_octagons(path: Path, across: int, radius: int) -> None:
    near = radius * 5 // 12
    half = [(radius, near), (near, radius), (-near, radius), (-radius, near)]
    corners = [*half, *((-x, -y) for x, y in half), half[0]]
    centres = [(2 * at + 1) * SIDE // (2 * across) for at in range(across)]
    rings = (
        [(x + dx, y + dy) for dx, dy in corners]
        for y in centres
        for x in centres
    )
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [ring]},
        }
        for ring in rings
    ]
    path.write_text(
        json.dumps({"type": "FeatureCollection", "features": features})
    )


@dataclass
class SlideCommand(Command):
    """Its answer is the mean of the whole slide, or of `written`."""

    folder: Path
    written: Path | None = None

    def warm_up(self) -> None:
        if not (self.folder / "cells.geojson").exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            write_slide(self.folder / "slide.tif")
            write_octagons(self.folder / "zone.geojson", 1, 250)
            write_octagons(self.folder / "cells.geojson", CELLS_ACROSS, 12)
        self.run()

    def answer(self) -> list[float]:
        printed = self.printed().splitlines()
        if self.written:
            mean = ["vips", "avg", str(self.written)]
            return [round(float(subprocess.check_output(mean)), -1)]
        if len(printed) == 1:
            return [float(printed[0])]
        return [float(next(csv.DictReader(printed))["mean"])]


def tile_rows(b: Bench) -> dict[str, Row]:
    folder = b.folder / "slide"
    slide = folder / "slide.tif"

    def command(*words: str | Path, written: Path | None = None) -> Command:
        table = b.folder / "table.csv"
        return SlideCommand(list(map(str, words)), table, folder, written)

    def ours(*words: str | Path, written: Path | None = None) -> Command:
        threads = f"--threads={b.threads}"
        return command(b.texelscope, *words, threads, written=written)

    def vips(*words: str | Path, written: Path | None = None) -> Command:
        threads = f"--vips-concurrency={b.threads}"
        return command("vips", *words, threads, written=written)

    def against_vips(work: str, sides: list[Command], memory: int) -> Row:
        return Row(work, sides[0], yardstick=("libvips", sides[1]),
                   at_most=0.5, checks=[(sides[0], sides[1])],
                   megabytes=memory, rounds=3)

    def measuring(name: str) -> Command:
        return ours("measure", slide, "--regions", folder / f"{name}.geojson")

    blurred = [folder / f"blurred-{side}.tif" for side in (0, 1)]
    cells = measuring("cells")
    first_cell = ours("measure", slide, "--regions", folder / "cells.geojson",
                      "-f", "crop:x=0,y=0,width=64,height=64")
    version = b.command(b.texelscope, "--version")
    return {
        "tiles-sum": against_vips(
            f"`sum` of a tiled {SIDE:,}² u16 TIFF",
            [ours("sum", slide), vips("avg", slide)], 150),
        "tiles-gaussian": against_vips(
            "`gaussian` of it, to a pyramid",
            [ours("filter", slide, "-f", "gaussian:sigma=2", "-o", blurred[0],
                  written=blurred[0]),
             vips("gaussblur", slide, f"{blurred[1]}{PYRAMID}", "2",
                  "--min-ampl=0.01", written=blurred[1])], 300),
        "tiles-zone": Row("One zone of 500×500 in it", measuring("zone"),
                          yardstick=("`--version`", version), at_most=5,
                          rounds=21),
        "tiles-cells": Row(f"{CELLS_ACROSS ** 2:,} cells in it", cells,
                           yardstick=("its `sum`", ours("sum", slide)),
                           at_most=1.5, checks=[(cells, first_cell)],
                           megabytes=300, rounds=3),
    }
