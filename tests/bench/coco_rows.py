"""The row of COCO polygons, against pycocotools."""

import math
import os
import random
import sys
from dataclasses import dataclass, field
from pathlib import Path

from rows import Bench, Row
from sides import Case, Program, Side

ANNOTATIONS = 400


def write_annotations(path: Path) -> None:
    """Blobs of COCO's usual sizes. ours_coco.cpp describes a line."""
    dice = random.Random(1)
    with path.open("w") as file:
        for _ in range(ANNOTATIONS):
            numbers: list[float] = [640, 480]
            for _ in range(2 if dice.random() < 0.1 else 1):
                x, y = dice.uniform(0, 640), dice.uniform(0, 480)
                radius = 5 * 40 ** dice.random()
                vertices = dice.randint(6, 50)
                numbers.append(vertices)
                for vertex in range(vertices):
                    angle = math.tau * vertex / vertices
                    reach = radius * dice.uniform(0.8, 1)
                    numbers += [round(x + reach * math.cos(angle), 2),
                                round(y + reach * math.sin(angle), 2)]
            print(*numbers, file=file)


@dataclass
class Masks(Side):
    """Its program starts when the row does. A turn is one annotation's."""

    command: list[str]
    annotations: Path
    case: Case = field(init=False)

    def warm_up(self) -> None:
        write_annotations(self.annotations)
        self.case = Case(Program(self.command), "masks")
        self.run()

    def run(self) -> float:
        return self.case.run() / ANNOTATIONS

    def answer(self) -> list[float]:
        return self.case.answer()


def coco_rows(b: Bench) -> dict[str, Row]:
    python = os.environ.get("TEXELSCOPE_PEERS")
    if not python:
        print("TEXELSCOPE_PEERS names no Python with pycocotools, "
              "so the row of COCO masks is left out", file=sys.stderr)
        return {}
    path = b.folder / "coco_polygons.txt"
    script = Path(__file__).with_name("pycocotools_masks.py")
    ours = Masks(["build/bench/bench_coco", "1", str(b.folder), "0"], path)
    theirs = Masks([python, "-B", str(script), str(path)], path)
    return {"coco-mask": Row(
        "A COCO annotation to a 640×480 mask, on one thread", ours,
        yardstick=("pycocotools", theirs), at_most=1 / 2,
        checks=[(ours, theirs)])}
