"""The rows of the filters that read a window."""

import os
import sys
from pathlib import Path

from python_rows import Served
from rows import Bench, Row

CASES = Path(__file__).with_name("window_cases.py")
GREY, DEEP, FRAME = ("grey", "uint8"), ("grey", "uint16"), ("frame", "uint8")
NAMES = {GREY: "2048×2048 u8", DEEP: "2048×2048 u16", FRAME: "the frame"}
SQUARE = "erode:shape=square,radius="

# Its name, its picture, the levels that a peer may be off by, how many times
# faster ours must be, and its steps.
WORK = [
    ("erode-2", DEEP, 0, 1, "erode:radius=2"),
    ("erode-15", DEEP, 0, 8, "erode:radius=15"),
    ("erode-50", DEEP, 0, 30, "erode:radius=50"),
    ("erode-square", DEEP, 0, 1, SQUARE + "15"),
    ("tophat", DEEP, 0, 8, "tophat:radius=15"),
    ("median-3", GREY, 0, 3, "median:radius=3"),
    ("median-8", GREY, 0, 3, "median:radius=8"),
    ("median-20", GREY, 0, 3, "median:radius=20"),
    ("median-u16", DEEP, 0, 20, "median:radius=10"),
    ("box-2", FRAME, 1, 2, "box:radius=2"),
    ("box-20", FRAME, 1, 2, "box:radius=20"),
    ("box-u16", DEEP, 1, 2, "box:radius=20"),
    ("clahe-u8", GREY, 1, 2, "clahe"),
    ("clahe-u16", DEEP, 1, 2, "clahe"),
    ("bilateral-grey", GREY, 1, 2, "bilateral:sigma=3"),
    ("bilateral-rgb", FRAME, 1, 2, "bilateral:sigma=3"),
    ("laplace", DEEP, 1, 1, "laplace:sigma=2"),
    ("convolve", FRAME, 1, 1, "convolve:kernel=0/-1/0/-1/5/-1/0/-1/0"),
    ("pixelate", FRAME, 1, 1, "pixelate:size=8"),
    ("stretch", DEEP, 1, 1, "stretch"),
    ("chain", FRAME, 0, 3, "gray+gaussian:sigma=2+threshold+open:radius=2"),
]


def window_rows(b: Bench) -> dict[str, Row]:
    python = os.environ.get("TEXELSCOPE_PEERS")
    if not python:
        print("TEXELSCOPE_PEERS does not name a Python with OpenCV 5 and "
              "libvips, so the rows of windows are left out", file=sys.stderr)
        return {}

    def served(side: str, picture: tuple[str, str], levels: int,
               steps: str) -> Served:
        case = "+".join([side, *picture, str(levels), steps])
        words = ["env", "PYTHONPATH=build/python", python, "-B", str(CASES)]
        return Served([*words, case, str(b.threads), str(b.folder)], case)

    def row(work: str, ours: Served, name: str, other: Served,
            most: float) -> Row:
        return Row(work, ours, yardstick=(name, other), at_most=most,
                   checks=[(ours, [0]), (other, [0])], rounds=3)

    rows = {
        f"window-{name}": row(
            f"`{steps.replace('+', '`, `')}` on {NAMES[picture]}",
            served("ours", picture, levels, steps), "the fastest peer",
            served("peer", picture, levels, steps), 1 / faster)
        for name, picture, levels, faster, steps in WORK
    }
    for name, step, most in (("disk", "erode:radius=", 10),
                             ("square", SQUARE, 1.5)):
        rows[f"window-growth-{name}"] = row(
            f"`erode` by a {name} of radius 150",
            served("ours", DEEP, 0, step + "150"), "radius 15",
            served("ours", DEEP, 0, step + "15"), most)
    return rows
