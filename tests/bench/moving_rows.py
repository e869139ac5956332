"""The rows of the filters that move pixels, and of a training image."""

import os
import sys
from pathlib import Path

from python_rows import Served
from rows import Bench, Row

CASES = Path(__file__).with_name("moving_cases.py")
WARP = "warp:matrix=1.152/-0.336/32/0.336/1.152/-64,width=640,height=640"
NORMALIZE = "normalize:mean=0.485/0.456/0.406,std=0.229/0.224/0.225"

# Its name and words, its peer, how many times faster ours must be, and its
# case: the picture, the result's axes, the error allowed, and the steps.
WORK = [
    ("resize-area", "`area` resize of the frame to 640", "OpenCV 5", 2,
     "frame+HWC+1+resize:long=640,method=area"),
    ("resize-linear", "`linear` resize of the frame to 640", "libvips", 2,
     "frame+HWC+1+resize:long=640"),
    ("resize-plain", "`linear` resize of the frame by 0.6, with `antialias=0`",
     "OpenCV 5", 2, "frame+HWC+1+resize:factor=0.6,antialias=0"),
    ("resize-larger", "`linear` resize of 640×480 RGB to 1024", "OpenCV 5", 2,
     "photo+HWC+1+resize:long=1024"),
    ("warp", "`warp` of 640×480 RGB to 640×640", "OpenCV 5", 1,
     f"photo+HWC+1+{WARP}"),
    ("warp-normalize", "The same, normalised to float CHW",
     "OpenCV 5 with NumPy", 5, f"photo+CHW+0.02+{WARP}+{NORMALIZE}"),
    ("flip", "`flip` of the frame", "OpenCV 5", 1, "frame+HWC+0+flip:axis=x"),
    ("rotate", "`rotate` of the frame", "OpenCV 5", 1, "frame+HWC+0+rotate"),
]


def moving_rows(b: Bench) -> dict[str, Row]:
    python = os.environ.get("TEXELSCOPE_PEERS")
    if not python:
        print("TEXELSCOPE_PEERS does not name a Python with OpenCV 5 and "
              "libvips, so resize and warp are left out", file=sys.stderr)
        return {}
    words = ["env", "PYTHONPATH=build/python", python, "-B", str(CASES)]
    rows = {}
    for name, work, peer, times, case in WORK:
        ours, theirs = (
            Served([*words, own, str(b.threads), str(b.folder)], own)
            for own in (f"ours+{case}", f"peer+{case}")
        )
        rows[name] = Row(work, ours, yardstick=(peer, theirs),
                         at_most=1 / times,
                         checks=[(ours, [0]), (theirs, [0])])
    return rows
