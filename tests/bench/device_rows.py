"""The rows of fused steps and of memory on GL, and the closest CPU races."""

import array
import json
import random
import sys
from pathlib import Path

from rows import Bench, Row, within
from sides import Side

SIDE = 1100
REGIONS = 1000


def write_grey(path: Path, samples: list[int]) -> Path:
    words = array.array("H", samples)
    if sys.byteorder == "little":
        words.byteswap()
    path.write_bytes(b"P5 %d %d 65535\n" % (SIDE, SIDE) + words.tobytes())
    return path


def memory_rows(b: Bench) -> dict[str, Row]:
    chance = random.Random(1)
    area = SIDE * SIDE
    image = write_grey(b.folder / "crowded.pgm",
                       chance.choices(range(65536), k=area))
    labels = write_grey(b.folder / "scattered.pgm",
                        chance.choices(range(1, REGIONS + 1), k=area))
    corners = [(0, 0), (SIDE - 20, 0), (SIDE - 20, SIDE - 20), (0, SIDE - 20)]
    polygons = b.folder / "large.json"
    polygons.write_text(json.dumps([
        [[x + chance.randrange(20), y + chance.randrange(20)]
         for x, y in corners] for _ in range(REGIONS)]))

    def row(work: str, regions: Path) -> Row:
        def on(device: str) -> Side:
            return b.command(b.texelscope, "measure", image,
                             "--regions", regions, "--device", device)

        ours = on("gl")
        return Row(f"GL `measure` of 1,000 {work}, at 1100×1100", ours,
                   checks=[(ours, on("cpu"))], megabytes=400, rounds=1)

    return {"gl-labels": row("scattered labels", labels),
            "gl-polygons": row("large polygons", polygons)}


def device_rows(b: Bench) -> dict[str, Row]:
    fused = b.case("gl_four_steps")
    rows = {
        "gl-steps": Row("Four pointwise filters in a row, on GL", fused,
                        yardstick=("one", b.case("gl_one_step")), at_most=1.5,
                        checks=[(fused, b.case("gl_four_passes"))]),
        "gray": Row("`gray`", b.case("gray"), b.theirs("gray"), 1.1,
                    agree=within(1)),
    }
    if len(b.peers) > 1:
        ours, five = b.case("sum"), b.theirs("sum_split")[1]
        rows["sum-split"] = Row("Sum, OpenCV split by hand", ours,
                                yardstick=("OpenCV 5", five), at_most=1 / 1.1,
                                checks=[(ours, five)])
    return rows | memory_rows(b)
