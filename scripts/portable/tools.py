"""Where scripts/portable/build puts things."""

import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
TOP = SOURCE / "build/portable"
TREE, ENV, LEAN, OLDEST, DEBIAN = (
    TOP / name for name in ("tree", "env", "lean", "oldest", "debian")
)
CXX = ENV / "bin/x86_64-conda-linux-gnu-g++"
STRIP = ENV / "bin/x86_64-conda-linux-gnu-strip"
PATCHELF = ENV / "bin/patchelf"
SYSROOT = ENV / "x86_64-conda-linux-gnu/sysroot"


class Refusal(Exception):
    """The packages would not be fit to give out."""


def run(*command: str | Path) -> str:
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True
    ).stdout
