"""The rows of large region files."""

import csv
import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rows import Bench, Row
from sides import Command

SQUARE_REACH = 262_143
# Each takes a little under 1,000 bytes.
ANNOTATIONS = 500_000


@dataclass
class LabelCommand(Command):
    """Writes its files first, and has its own way to find the answer."""

    prepare: Callable[[], None]
    check: Callable[[Path], list[float]]

    def warm_up(self) -> None:
        self.prepare()
        self.run()

    def answer(self) -> list[float]:
        memory = self.table.with_suffix(".memory")
        with self.table.open("w") as table:
            subprocess.run(["time", "-f", "%M", "-o", os.fspath(memory),
                            *self.words], stdout=table, check=True)
        self.peak_megabytes = int(memory.read_text()) * 1024 / 1e6
        return self.check(self.table)


def total_count(table: Path) -> list[float]:
    with table.open() as rows:
        return [sum(int(row["count"]) for row in csv.DictReader(rows))]


def shared_stems(b: Bench, images: int) -> LabelCommand:
    """Image N has a box of 1 + N % 4 pixels."""
    folder = b.folder / f"stems{images}"
    labels = folder.with_suffix(".json")

    def prepare() -> None:
        for number in range(images):
            (folder / f"v{number}").mkdir(parents=True, exist_ok=True)
            (folder / f"v{number}/image.pgm").write_bytes(b"P5 4 1 255 abcd")
        labels.write_text(json.dumps({
            "images": [{"id": number, "file_name": f"v{number}/image.pgm"}
                       for number in range(images)],
            "annotations": [{"image_id": number, "category_id": 1,
                             "bbox": [0, 0, 1 + number % 4, 1]}
                            for number in range(images)]}))

    words = [b.texelscope, "measure", str(folder), "--regions", str(labels)]
    return LabelCommand(words, b.folder / "table.csv", prepare, total_count)


def vast_square(b: Bench) -> LabelCommand:
    path = b.folder / "square.json"

    def prepare() -> None:
        low, high = -SQUARE_REACH, SQUARE_REACH
        path.write_text(
            json.dumps([[low, low], [high, low], [high, high], [low, high]]))

    return LabelCommand([b.texelscope, "regions", str(path)],
                        b.folder / "table.csv", prepare, total_count)


def coco_save(b: Bench, annotations: int) -> LabelCommand:
    path = b.folder / "instances.json"
    outline = json.dumps([round(100 + 3.17 * (n * n % 97), 2)
                          for n in range(118)])

    def prepare() -> None:
        images = [{"id": number, "file_name": f"{number}.jpg", "width": 640,
                   "height": 480, "license": 1, "coco_url": "u" * 60,
                   "date_captured": "2013-11-14 17:02:52",
                   "flickr_url": "u" * 65}
                  for number in range(annotations // 7 + 1)]
        with path.open("w") as file:
            file.write(f'{{"images": {json.dumps(images)}, "annotations": [')
            for number in range(annotations):
                file.write(
                    (",\n" if number else "\n")
                    + f'{{"id": {number}, "image_id": {number // 7}, '
                    f'"category_id": 1, "segmentation": [{outline}], '
                    '"area": 1, "iscrowd": 0}')
            file.write('], "categories": [{"id": 1, "name": "cat"}]}')

    def changed_lines(_: Path) -> list[float]:
        first = path.with_name(path.name + ".bak")
        with path.open() as new, first.open() as old:
            changed = sum(a != b for a, b in zip(new, old, strict=True))
        for backup in b.folder.glob("instances.json*.bak"):
            backup.unlink()
        return [changed]

    words = ["build/bench/bench_save_label", str(path), "5.jpg"]
    return LabelCommand(words, b.folder / "table.csv", prepare, changed_lines)


def label_rows(b: Bench) -> dict[str, Row]:
    many, few = shared_stems(b, 6000), shared_stems(b, 600)
    square, save = vast_square(b), coco_save(b, ANNOTATIONS)
    return {
        "labels-stems": Row("Match 6,000 COCO names with one stem", many,
                            yardstick=("600 names", few), at_most=10,
                            checks=[(many, [15000]), (few, [1500])]),
        "labels-square": Row("`regions` of a square 524,287 pixels wide",
                             square, megabytes=200, rounds=3,
                             checks=[(square, [(2 * SQUARE_REACH + 1) ** 2])]),
        "labels-save": Row("Open a 500 MB COCO file and save one edit", save,
                           megabytes=300, rounds=1, checks=[(save, [1])]),
    }
