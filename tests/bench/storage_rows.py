"""The rows of archives."""

import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from rows import Bench, Row
from sides import Command, Side


@dataclass
class TarCommand(Command):
    """Packs the files first, unless the tar is newer than they are."""

    folder: Path
    tar: Path

    def warm_up(self) -> None:
        written = self.folder.stat().st_mtime
        if not self.tar.exists() or self.tar.stat().st_mtime < written:
            unfinished = self.tar.with_suffix(".part")
            subprocess.run(["tar", "--sort=name", "-cf", unfinished,
                            "-C", self.folder, "."], check=True)
            unfinished.replace(self.tar)
        self.run()


@dataclass
class TarfileScript(Side):
    tar: Path
    printed: str = field(default="", init=False)

    def run(self) -> float:
        script = Path(__file__).with_name("tarfile_opencv.py")
        start = time.perf_counter()
        # Debian's own Python is the one that sees Debian's OpenCV.
        self.printed = subprocess.check_output(
            ["/usr/bin/python3", "-B", script, self.tar], text=True)
        return time.perf_counter() - start

    def answer(self) -> list[float]:
        return [float(word) for word in self.printed.split()]


def against(work: str, ours: Side, yardstick: tuple[str, Side],
            at_most: float, rounds: int) -> Row:
    return Row(work, ours, yardstick=yardstick, at_most=at_most,
               checks=[(ours, yardstick[1])], rounds=rounds, reads="frames")


def storage_rows(b: Bench) -> dict[str, Row]:
    folder, tar = b.folder / "png", b.folder / "png.tar"

    def packed() -> Side:
        command = b.sum(tar.name)
        return TarCommand(command.words, command.table, folder, tar)

    return {
        "tar": against(f"`sum` of {b.files:,} PNG files in one tar", packed(),
                       ("their folder", b.sum("png")), 1, 5),
        "tar-python": against(
            "The same, against Python", packed(),
            ("`tarfile` + `cv2.imdecode`", TarfileScript(tar)), 1 / 8,
            1 if b.files > 200_000 else 3),
    }
