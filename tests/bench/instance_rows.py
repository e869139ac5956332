"""The rows of masks as instances, against pycocotools and OpenCV 5."""

import os
import sys
from pathlib import Path

from python_rows import Served
from rows import Bench, Row

CASES = Path(__file__).with_name("instance_cases.py")


def instance_rows(_: Bench) -> dict[str, Row]:
    python = os.environ.get("TEXELSCOPE_PEERS")
    if not python:
        print(
            "TEXELSCOPE_PEERS names no Python with pycocotools and "
            "OpenCV 5, so the rows of instances are left out",
            file=sys.stderr,
        )
        return {}
    words = ["env", "PYTHONPATH=build/python", python, "-B", str(CASES)]

    def row(work: str, ours: str, name: str, theirs: str, most: float) -> Row:
        one, other = (Served([*words, case], case) for case in (ours, theirs))
        return Row(
            work,
            one,
            yardstick=(name, other),
            at_most=most,
            checks=[(one, other)],
        )

    return {
        "instances-regions": row(
            "100 masks of 1080p to regions, on one thread",
            "regions:ours", "bare read", "regions:read", 1.2,
        ),
        "instances-rle": row(
            "Their areas, boxes and RLE, from the masks",
            "encoding:ours", "pycocotools", "encoding:whole", 1 / 10,
        ),
        "instances-encoding": row(
            "The same",
            "encoding:ours", "its encoding alone", "encoding:alone", 1 / 4,
        ),
        "instances-outlines": row(
            "Their outlines, from the masks",
            "outlines:ours", "OpenCV 5", "outlines:cv2", 1 / 2,
        ),
        "instances-iou": row(
            "The IoU of 100 × 100 such regions",
            "iou:ours", "pycocotools", "iou:pycocotools", 1 / 5,
        ),
        "instances-cells": row(
            "Matching 50,000 × 50,000 cells",
            "cells:50000", "5,000 × 5,000", "cells:5000", 15,
        ),
    }
