"""What is compared, and the target of each comparison."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from sides import Case, Command, Program, Side

Answer = list[float]
Agreement = Callable[[Answer, Answer], bool]


def close(ours: Answer, theirs: Answer) -> bool:
    return all(math.isclose(a, b, rel_tol=1e-9) for a, b in zip(ours, theirs, strict=True))


def within(levels: int, share: float = 1) -> Agreement:
    """For fingerprints of images: the checksum is passed over, and the samples are compared."""

    def agree(ours: Answer, theirs: Answer) -> bool:
        near = [abs(a - b) <= levels for a, b in zip(ours[1:], theirs[1:], strict=True)]
        return sum(near) >= share * len(near)

    return agree


@dataclass
class Row:
    work: str
    ours: Side
    peers: list[Side] = field(default_factory=list)
    """Debian's OpenCV, and then OpenCV 5."""
    faster: float | None = None
    """How many times faster than Debian's OpenCV ours must be."""
    yardstick: tuple[str, Side] | None = None
    at_most: float | None = None
    """How many times the yardstick's time ours may take."""
    agree: Agreement = close
    checks: list[tuple[Side, Side | Answer]] = field(default_factory=list)
    """More answers that must be equal."""
    megabytes: float | None = None
    memory_grows: bool = False
    """`at_most` holds for peak memory too."""
    same_memory: bool = False
    """Ten times the yardstick's work must take hardly more memory."""
    rounds: int = 7
    reads: str | None = None
    """The generated files that it needs: "photo" or "frames"."""


@dataclass
class Bench:
    ours: Program
    peers: list[Program]
    texelscope: str
    folder: Path
    files: int
    threads: int

    def case(self, name: str) -> Case:
        return Case(self.ours, name)

    def theirs(self, name: str) -> list[Side]:
        return [Case(peer, name) for peer in self.peers]

    def command(self, *words: str | Path) -> Command:
        return Command([str(word) for word in words], self.folder / "table.csv")

    def sum(self, name: str) -> Command:
        return self.command(self.texelscope, "sum", self.folder / name, "--threads", str(self.threads))


def cpu_rows(b: Bench) -> dict[str, Row]:
    def row(work: str, case: str, peer: str = "") -> Row:
        return Row(work, b.case(case), b.theirs(peer or case))

    rows = {
        "sum": Row("Sum", b.case("sum"), b.theirs("sum"), 4, ("bare read", b.case("read")), 1.25),
        "sum-split": row("Sum, OpenCV split by hand", "sum", "sum_split"),
        "star": Row("Statistics in the star, mask included", b.case("star"), b.theirs("star"), 12),
        "star-split": row("The same, OpenCV split by hand", "star", "star_split"),
        "fill": Row("Fill under that mask", b.case("fill"), b.theirs("fill"), 6),
        "fill-split": row("The same, OpenCV split by hand", "fill", "fill_split"),
        "outline": Row("Mask of the outline", b.case("outline"), b.theirs("outline"), 2),
        "discs": Row("200 discs over 2,000 frames", b.case("discs"), b.theirs("discs"), 6, rounds=5),
        "more-discs": Row("2,000 discs over 2,000 frames", b.case("more_discs"), [], None,
                          ("200 discs", b.case("discs")), 10, rounds=5),
        "scale": Row("`scale`", b.case("scale"), b.theirs("scale"), None, ("`memcpy`", b.case("memcpy")), 1.3),
        "gaussian": Row("`gaussian`, sigma 2", b.case("gaussian"), b.theirs("gaussian"), 1.5, agree=within(1)),
    }
    # OpenCV rounds the blur before it sharpens, and its median repeats the edge of the frame.
    others: list[tuple[str, str, Agreement]] = [
        ("`sharpen`", "sharpen", within(2)),
        ("`sobel`", "sobel", within(1)),
        ("`median`, radius 1", "median3", within(0, 0.99)),
        ("`median`, radius 2", "median5", within(0, 0.99)),
        ("`gray`", "gray", within(1)),
        ("`gamma`", "gamma", within(1)),
        ("`invert`", "invert", close),
        ("`threshold`", "threshold", close),
    ]
    for work, case, agree in others:
        rows[case] = Row(work, b.case(case), b.theirs(case), agree=agree)
    return rows


def file_rows(b: Bench) -> dict[str, Row]:
    files, array = b.sum("png"), b.sum("frames.npy")
    return {
        "decode": Row("Decode a photographic PNG", b.case("decode"), b.theirs("decode"), 2, rounds=5, reads="photo"),
        "files": Row(f"`sum` of {b.files:,} PNG files", files, b.theirs("files"), 2.5,
                     megabytes=256, rounds=1 if b.files > 200_000 else 3, reads="frames"),
        "more-files": Row("The same, against a tenth of them", b.sum("png"), [], None,
                          (f"{b.files // 10:,} files", b.sum("png/0")), 10, memory_grows=True, rounds=3, reads="frames"),
        "npy": Row("`sum` of those frames in one `.npy`", array, [], None,
                   ("`cat`", b.command("cat", b.folder / "frames.npy")), 1.5,
                   checks=[(array, files)], megabytes=256, rounds=5, reads="frames"),
        "small": Row("`sum` of one small file", b.command(b.texelscope, "sum", b.folder / "png/0/0/0.png"), [], None,
                     ("`--version`", b.command(b.texelscope, "--version")), 2, rounds=101, reads="frames"),
    }


def gl_rows(b: Bench) -> dict[str, Row]:
    outline, star = b.case("gl_outline"), b.case("gl_star_mask")
    part, whole = b.case("gl_fill_part"), b.case("gl_fill_all")
    frames, image = b.case("gl_frames"), b.case("gl_image")
    reduce, textbook = b.case("gl_reduce"), b.case("gl_textbook")
    cpu_sum, cpu_outline, cpu_star = b.case("sum"), b.case("outline"), b.case("star_mask")
    return {
        "gl-mask": Row("GL mask of the outline", outline, yardstick=("the star", star), at_most=5,
                       checks=[(outline, cpu_outline), (star, cpu_star)]),
        "gl-fill": Row("GL fill of 500×500", part, yardstick=("whole frame", whole), at_most=1 / 7,
                       checks=[(part, [0]), (whole, [0])]),
        "gl-frames": Row("GL sum of 50,000 frames of 64×64", frames, yardstick=("one image", image), at_most=2,
                         checks=[(frames, image)], rounds=5),
        "gl-reduce": Row("GL `reduce`", reduce, yardstick=("textbook kernel", textbook), at_most=0.1,
                         checks=[(reduce, cpu_sum), (textbook, cpu_sum)], rounds=5),
    }


def all_rows(bench: Bench) -> dict[str, Row]:
    return cpu_rows(bench) | file_rows(bench) | gl_rows(bench)
