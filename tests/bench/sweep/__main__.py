"""Times each operation, through each face, beside its fastest peer.

Every side has one thread. The worst rows come first. The exit status is 1 if
an answer differs.
"""

import argparse
import itertools
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .faces import FACES, Build
from .operations import OPERATIONS, Operation
from .scene import SIZES, TYPES, Scene
from .timing import Side, race

# Without --full, the dearest rows are timed in only the usual formats.
USUAL = {("u8", 1), ("u8", 3), ("u16", 1), ("f32", 1)}
KERNEL_TYPES = ("u8", "u16", "f32")


@dataclass
class Row:
    words: list[str]
    seconds: float
    peer: str
    peer_seconds: float
    differs_from: list[str]

    @property
    def ratio(self) -> float:
        return self.seconds / self.peer_seconds

    def line(self) -> str:
        verdict = ", ".join(f"differs from {p}" for p in self.differs_from)
        cells = [*self.words, duration(self.seconds), self.peer]
        cells += [duration(self.peer_seconds), f"{self.ratio:.2f}", verdict]
        return "| " + " | ".join(cells) + " |"


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.4g} ms"


def is_usual(size: str, kind: str, channels: int, face: str) -> bool:
    usual = (kind, channels) in USUAL
    if face == "command":
        return usual and size in ("28", "1024")
    if kind not in KERNEL_TYPES:
        return channels == 1 and size in ("28", "1024")
    return usual or size != "4K"


def chosen(words: list[str], arguments: argparse.Namespace) -> bool:
    """Each argument names a word of the row, or several with commas."""
    return all(
        any(
            wish in (word, *word.split("-"))
            for word in words
            for wish in argument.split(",")
        )
        for argument in arguments.words
    )


def rows_of(
    operation: Operation, scene: Scene, faces: dict[str, Side]
) -> Iterator[Row]:
    peers = operation.peer_sides(scene)
    if not peers:
        return
    groups = [{k: v for k, v in faces.items() if k != "command"}]
    rivals = [peers]
    if "command" in faces:
        groups.append({"command": faces["command"]})
        rivals.append(operation.peer_batches(scene))
    for ours, theirs in zip(groups, rivals):
        if not ours:
            continue
        answers = race({**ours, **theirs}, keep=set(ours))
        fastest = min(theirs, key=lambda name: theirs[name].seconds)
        for face, side in ours.items():
            yield Row(
                [operation.name, *scene.words, face],
                side.seconds,
                fastest,
                theirs[fastest].seconds,
                [
                    peer
                    for peer in theirs
                    if not operation.agree(answers[face], answers[peer], scene)
                ],
            )


def sweep(arguments: argparse.Namespace, folder: Path) -> Iterator[Row]:
    build = Build(arguments.build)
    for size, kind, channels in itertools.product(SIZES, TYPES, (1, 2, 3, 4)):
        scene = Scene(size, kind, channels, folder)
        for operation in OPERATIONS:
            faces = {
                face: side
                for face, make in FACES.items()
                if chosen([operation.name, *scene.words, face], arguments)
                and (arguments.full or is_usual(size, kind, channels, face))
                and operation.suits(scene)
                and (side := make(build, operation, scene))
            }
            if faces:
                yield from rows_of(operation, scene, faces)
        for file in folder.iterdir():
            file.unlink()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench sweep",
        description=__doc__,
        epilog="Operations: "
        + ", ".join(operation.name for operation in OPERATIONS)
        + f". Sizes: {', '.join(SIZES)}. Types: {', '.join(TYPES)}."
        + f" Channels: c1 to c4. Faces: {', '.join(FACES)}.",
    )
    parser.add_argument(
        "words",
        nargs="*",
        metavar="WORD",
        help="only rows with all of these, as in: sum,median3 u8 python",
    )
    parser.add_argument(
        "--full", action="store_true", help="every format at every size"
    )
    parser.add_argument(
        "--top", type=int, metavar="N", help="print only the worst N rows"
    )
    parser.add_argument("--build", type=Path, default=Path("build"))
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    np.seterr(all="ignore")
    with tempfile.TemporaryDirectory() as folder:
        rows = list(sweep(arguments, Path(folder)))
    if not rows:
        sys.exit("No row has all of those words. --help lists them.")
    rows.sort(key=lambda row: (bool(row.differs_from), row.ratio))
    heads = "operation,size,type,channels,face,ours,peer,its time,ratio,answer"
    print("| " + heads.replace(",", " | ") + " |\n|" + " --- |" * 10)
    for row in rows[::-1][: arguments.top]:
        print(row.line())
    slower = sum(row.ratio > 1 for row in rows)
    wrong = sum(bool(row.differs_from) for row in rows)
    print(f"\n{len(rows)} rows: {slower} are slower, and {wrong} differ.")
    return int(wrong > 0)


sys.exit(main())
