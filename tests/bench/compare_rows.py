"""The rows of `compare`. An answer is the SSIM of each channel."""

import csv
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from rows import Bench, Row
from sides import Side


@dataclass
class OfTwoPhotos(Side):
    """Works on the photo and a blurred copy, as arrays on disk."""

    bench: Bench
    figures: list[float] = field(default_factory=list, init=False)

    def files(self) -> list[Path]:
        return [self.bench.folder / f"compared_{side}.npy" for side in "ab"]

    def warm_up(self) -> None:
        for file, step in zip(self.files(), ["scale:factor=1", "gaussian"]):
            subprocess.run(
                [self.bench.texelscope, "filter", "-f", step, "-o", file,
                 self.bench.folder / "photo.png"], check=True)

    def answer(self) -> list[float]:
        return self.figures or sys.exit("a side of compare has not run")


@dataclass
class WholeCommand(OfTwoPhotos):
    """Timed with its start, its reading and its other figures."""

    threads: int = 1

    def run(self) -> float:
        start = time.perf_counter()
        table = subprocess.check_output(
            [self.bench.texelscope, "compare", *self.files(),
             "--threads", str(self.threads)], text=True)
        seconds = time.perf_counter() - start
        rows = csv.DictReader(table.splitlines())
        self.figures = [float(row["ssim"]) for row in rows]
        return seconds


class SkimageSsim(OfTwoPhotos):
    """Times the SSIM alone."""

    def run(self) -> float:
        script = Path(__file__).with_name("skimage_compare.py")
        # Debian's own Python is the one that sees Debian's scikit-image.
        words = subprocess.check_output(
            ["/usr/bin/python3", "-B", script, *self.files()], text=True)
        seconds, *self.figures = map(float, words.split())
        return seconds


def compare_rows(b: Bench) -> dict[str, Row]:
    def row(work: str, threads: int) -> Row:
        ours, skimage = WholeCommand(b, threads), SkimageSsim(b)
        return Row(work, ours, yardstick=("scikit-image's SSIM", skimage),
                   at_most=1 / 10, checks=[(ours, skimage)], rounds=3,
                   reads="photo")

    return {"compare": row("`compare` of two photos", b.threads),
            "compare-one": row("The same on one thread", 1)}
