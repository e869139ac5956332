"""The rows of summaries, percentiles, class masks and projections."""

import csv
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from rows import Answer, Bench, Row
from sides import Command, Side

PEERS = Path(__file__).with_name("figure_peers.py")
# Debian's own Python is the one that sees Debian's NumPy and OpenCV.
PYTHON = "/usr/bin/python3"


def table_of(words: list[str]) -> list[dict[str, str]]:
    text = subprocess.check_output(words, text=True)
    return list(csv.DictReader(text.splitlines()))


@dataclass
class Generated:
    """An input, which is written once for each size."""

    kind: str
    path: Path
    size: int

    def write(self) -> None:
        stamp = self.path.with_suffix(".done")
        if not stamp.exists() or stamp.read_text() != str(self.size):
            stamp.unlink(missing_ok=True)
            subprocess.run([PYTHON, "-B", PEERS, self.kind, self.path,
                            str(self.size)], check=True)
            os.sync()
            stamp.write_text(str(self.size))


@dataclass
class Answering(Command):
    """A command whose answer is read from its table, or from its files."""

    read: Callable[[list[dict[str, str]]], Answer]
    source: Generated | None = None
    # Removed before each turn, as a file that replaces another waits for the
    # disk.
    output_folder: Path | None = None

    def run(self) -> float:
        if self.output_folder:
            shutil.rmtree(self.output_folder, ignore_errors=True)
        return super().run()

    def warm_up(self) -> None:
        if self.source:
            self.source.write()
        self.run()

    def answer(self) -> Answer:
        memory = self.table.with_suffix(".memory")
        rows = table_of(["time", "-f", "%M", "-o", str(memory), *self.words])
        self.peak_megabytes = int(memory.read_text()) * 1024 / 1e6
        return self.read(rows)


@dataclass
class Script(Side):
    """A job of figure_peers.py, which times itself."""

    job: str
    path: Path
    python: str = PYTHON
    read: Callable[[], Answer] | None = None
    printed: Answer = field(default_factory=list, init=False)

    def run(self) -> float:
        text = subprocess.check_output(
            [self.python, "-B", PEERS, self.job, self.path], text=True)
        seconds, *self.printed = (float(word) for word in text.split())
        return seconds

    def answer(self) -> Answer:
        if not self.turns:
            self.run()
        return self.read() if self.read else self.printed


def figure_rows(b: Bench) -> dict[str, Row]:
    def ours(read: Callable[[list[dict[str, str]]], Answer],
             source: Generated | None, *words: str | Path) -> Answering:
        command = b.command(b.texelscope, *words, "--threads", str(b.threads))
        return Answering(command.words, command.table, read, source)

    def sums(path: Path) -> Answer:
        rows = table_of([b.texelscope, "sum", str(path)])
        return [float(row["sum"]) for row in rows]

    # --files scales these inputs too.
    share = min(b.files / 1_000_000, 1)
    image = Generated("image", b.folder / "large.npy",
                      max(int(8192 * share ** 0.5), 64))
    stack = Generated("stack", b.folder / "deep.npy", max(int(256 * share), 2))
    coco = Generated("coco", b.folder / "coco", max(int(2000 * share), 2))
    flat = b.folder / "flat.npy"

    summary = ours(
        lambda rows: [float(rows[0]["frames"]), float(rows[0]["sum"])],
        None, "summary", b.folder / "png")
    every_sum = b.sum("png")
    quantiles = ours(
        lambda rows: [float(rows[0]["median"]), float(rows[0]["p99"])],
        image, "measure", image.path, "--columns", "median,p99")
    numpy = Script("percentiles", image.path)
    projection = ours(lambda _: sums(flat), stack,
                      "projection", stack.path, "--of", "max", "-o", flat)
    rows = {
        "summary": Row(
            f"`summary` of {b.files:,} PNG files", summary,
            yardstick=("`sum`", every_sum), at_most=1, megabytes=64,
            checks=[(summary, every_sum)], rounds=3, reads="frames"),
        "percentiles": Row(
            f"Median and p99 of a {image.size}×{image.size} u16 file",
            quantiles, yardstick=("`numpy.percentile`", numpy),
            at_most=1 / 10, checks=[(quantiles, numpy)], rounds=5),
        "projection": Row(
            f"Maximum projection of {stack.size} u16 frames of 2048×2048",
            projection, yardstick=("`cat`", b.command("cat", stack.path)),
            at_most=1.5, megabytes=256, rounds=5,
            checks=[(projection, Script("maximum", stack.path))]),
    }
    if python := os.environ.get("TEXELSCOPE_PEERS"):
        masks = ours(
            lambda _: sums(coco.path / "ours"), coco,
            "mask", coco.path / "images", "--regions", coco.path / "coco.json",
            "--classes", "-o", coco.path / "ours")
        masks.output_folder = coco.path / "ours"
        theirs = Script("classes", coco.path, python,
                        lambda: sums(coco.path / "theirs"))
        rows["class-masks"] = Row(
            f"Class masks for {coco.size:,} COCO images, as PNG", masks,
            yardstick=("pycocotools + OpenCV", theirs), at_most=1 / 4,
            checks=[(masks, theirs)], rounds=3)
    else:
        print("TEXELSCOPE_PEERS does not name a Python with pycocotools "
              "and OpenCV, so the row of class masks is left out",
              file=sys.stderr)
    return rows
