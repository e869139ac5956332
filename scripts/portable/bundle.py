"""Gives programs private copies of the libraries that they need."""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

from origins import Package, check, find_library
from supplement import (
    RUNTIME,
    forget_newer_versions,
    link_supplement,
    oldest_versions,
)
from tools import OLDEST, PATCHELF, SYSROOT, Refusal, run

# Less than manylinux allows, since a bare system has neither GLib nor X11.
SYSTEM = {
    *RUNTIME,
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libdl.so.2",
    "libm.so.6",
    "libpthread.so.0",
    "libresolv.so.2",
    "librt.so.1",
    "libutil.so.1",
}


def needed_by(path: Path) -> list[str]:
    return run(PATCHELF, "--print-needed", path).split()


def private_name(name: str, content: bytes) -> str:
    """The loader shares a library between all that ask for its name."""
    stem, _, rest = name.partition(".so")
    return (
        f"{stem}-texelscope-{hashlib.sha256(content).hexdigest()[:8]}.so{rest}"
    )


def bundle(
    programs: list[Path], folder: Path, own: dict[str, Path]
) -> set[Package]:
    """Fills the folder, and returns the packages drawn on. `own` are ours."""
    folder.mkdir(parents=True, exist_ok=True)
    files, packages = list(programs), set()
    names: dict[str, str] = {}
    # The list grows as it is read.
    for file in files:
        for name in needed_by(file):
            if name in SYSTEM or name in names:
                continue
            if name in own:
                source = own[name]
            else:
                source, package = find_library(name)
                check(package)
                packages.add(package)
            names[name] = private_name(name, source.read_bytes())
            files.append(Path(shutil.copyfile(source, folder / names[name])))

    known = oldest_versions()
    newer = {file: forget_newer_versions(file, known) for file in files}
    symbols = set().union(*newer.values())
    supplement = folder / private_name(
        "libsupplement.so", repr(sorted(symbols)).encode()
    )
    link_supplement(supplement, symbols)

    for file in [*files, supplement]:
        needed = needed_by(file)
        # patchelf adds at the front. The system's runtime is asked first.
        if newer.get(file):
            runtime = [name for name in needed if name in RUNTIME]
            if runtime:
                run(
                    PATCHELF,
                    *(f for n in runtime for f in ("--remove-needed", n)),
                    file,
                )
            for name in (supplement.name, *runtime):
                run(PATCHELF, "--add-needed", name, file)
        if file not in programs:
            run(PATCHELF, "--set-soname", file.name, file)
        for name in set(needed) & set(names):
            run(PATCHELF, "--replace-needed", name, names[name], file)
        # A RUNPATH would hide a conda Python's libstdc++ from its PyTorch.
        way = os.path.relpath(folder, file.parent)
        run(PATCHELF, "--force-rpath", "--set-rpath", f"$ORIGIN/{way}", file)

    for program in programs:
        check_on_oldest_system(program, folder)
    return packages


def check_on_oldest_system(program: Path, folder: Path) -> None:
    """Has glibc 2.28's loader bind every symbol, with GCC 7's runtime."""
    places = (OLDEST / "lib", SYSROOT / "lib64")
    trace = subprocess.run(
        [SYSROOT / "lib64/ld-linux-x86-64.so.2", "--inhibit-cache", program],
        env={
            "LD_LIBRARY_PATH": ":".join(map(str, places)),
            "LD_TRACE_LOADED_OBJECTS": "1",
            "LD_BIND_NOW": "1",
            "LD_WARN": "1",
        },
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    )
    for line in trace.stdout.splitlines():
        found = re.fullmatch(r"\t(?:\S+ => (.+)|\S+) \(0x\w+\)", line)
        if found and (
            not found[1]
            or Path(found[1]).parent.resolve()
            in map(Path.resolve, (folder, *places))
        ):
            continue
        # Python itself has those.
        if not re.match(r"undefined symbol: _?Py", line):
            raise Refusal(
                f"{program.name} would not load everywhere: {line.strip()}"
            )
