"""Each operation through Python, the library and the command."""

import csv
import ctypes
import importlib
import json
import subprocess
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .operations import Operation
from .scene import LABELS, Array, Scene
from .timing import Side

# In the order of texelscope::SampleType.
LIBRARY_TYPES = "u1 u2 f4 i1 i2 u4 i4 u8 i8 f2 - f8".split()


class Build:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def package(self) -> Any:
        sys.path.insert(0, str(self.folder / "python"))
        return importlib.import_module("texelscope")

    @cached_property
    def library(self) -> Any:
        path = self.folder / "bench/bench_sweep.so"
        call = ctypes.CDLL(str(path)).timeCalls
        call.restype = ctypes.c_double
        return call


def through_python(build: Build, work: Operation, scene: Scene) -> Side:
    ts, given, texts = build.package, work.input(scene), work.texts
    polygons = [scene.zone if work.verb == "zone" else scene.polygon]
    shape, value = scene.shape, (1,) * scene.channels
    marks = {"mask": lambda: scene.mask, "labels": lambda: scene.labels}
    mask = marks[work.verb]() if work.verb in marks else None
    both = ["mean", "stddev"]
    calls: dict[str, Callable[[], Any]] = {
        "sum": lambda: ts.sum(given, threads=1),
        "measure": lambda: ts.measure(given, columns=both, threads=1),
        "mask": lambda: ts.measure(
            given, mask=mask, columns="mean", threads=1
        ),
        "labels": lambda: ts.measure(
            given, labels=mask, columns="mean", threads=1
        ),
        "fill": lambda: ts.fill_poly(given, polygons, value),
        "rasterize": lambda: ts.rasterize(polygons, shape),
        "filter": lambda: ts.filter(given, texts, alpha=False, threads=1),
        "zone": lambda: ts.filter(given, texts, polygons, threads=1),
        "read": lambda: ts.read(given, threads=1),
    }
    side = Side.of(calls[work.verb])
    if work.verb in ("measure", "mask", "labels"):
        columns = both if work.verb == "measure" else ["mean"]
        return Side(side.turn, lambda: [side.answer()[c] for c in columns])
    return side


class Frame(ctypes.Structure):
    """As in library.cpp."""

    _fields_ = [("data", ctypes.c_void_p)] + [
        (name, ctypes.c_int) for name in ("height", "width", "depth", "type")
    ]

    @staticmethod
    def of(array: Array) -> Any:
        shape = (*array.shape, 1)[:3]
        kind = LIBRARY_TYPES.index(array.dtype.str[1:])
        return ctypes.byref(Frame(array.ctypes.data, *shape, kind))


def through_library(build: Build, work: Operation, scene: Scene) -> Side:
    image = scene.image
    ring = scene.zone if work.verb == "zone" else scene.polygon
    other = {
        "mask": lambda: scene.mask,
        "labels": lambda: scene.labels,
    }.get(work.verb, lambda: ring)()
    text = " ".join(work.texts)
    if work.verb == "read":
        text = str(work.input(scene))
    if work.verb == "filter":
        like = build.package.filter(image, work.texts, alpha=False, threads=1)
        result = np.zeros_like(like)
    elif work.verb == "rasterize":
        result = np.zeros(scene.shape, np.uint8)
    elif work.gives_pixels:
        result = image.copy() if work.verb == "fill" else np.zeros_like(image)
    else:
        rows = {"measure": 2, "labels": LABELS}.get(work.verb, 1)
        result = np.zeros((rows, scene.channels))

    def turn(calls: int) -> float:
        frames = (Frame.of(array) for array in (image, other, result))
        seconds: float = build.library(
            work.verb.encode(), text.encode(), *frames, calls
        )
        return seconds if seconds >= 0 else sys.exit(f"{work.name} failed")

    return Side(turn, result.copy)


def through_command(
    build: Build, work: Operation, scene: Scene
) -> Side | None:
    """A stack or a list of files, start-up included, for each frame."""
    folder, verb = scene.folder, work.verb
    keeps_alpha = verb == "filter" and scene.channels in (2, 4)
    if verb == "rasterize" or keeps_alpha:
        return None
    output = folder / ("ours.npy" if work.gives_pixels else "ours.csv")
    regions = folder / "regions.json"
    ring = scene.zone if verb == "zone" else scene.polygon
    regions.write_text(json.dumps(ring.tolist()))
    steps = [word for text in work.texts for word in ("-f", text)]
    columns = ["mean", "stddev"] if verb == "measure" else ["mean"]
    figures = ["measure", "--columns", ",".join(columns)]
    if verb in ("mask", "labels"):
        np.save(folder / "marks.npy", getattr(scene, verb))
    if verb == "read":
        listed, output = folder / "list.txt", folder / "ours.csv"
        listed.write_text(f"{work.input(scene)}\n" * scene.frames)
        words: list[Any] = ["sum", "--list", listed]
    else:
        words = {
            "sum": ["sum"],
            "measure": figures,
            "mask": [*figures, "--mask", folder / "marks.npy"],
            "labels": [*figures, "--regions", folder / "marks.npy"],
            "fill": ["fill", "--regions", regions, "--value", "1"],
            "filter": ["filter", *steps],
            "zone": ["filter", *steps, "--regions", regions],
        }[verb] + [scene.stack]
    if verb == "fill":
        words[-2] = ",".join("1" * scene.channels)
    words = [build.folder / "texelscope", *words, "-o", output]

    def answer() -> Any:
        if output.suffix == ".npy":
            return np.load(output, "r")[0].copy()
        with output.open() as table:
            rows = list(csv.DictReader(table))
        rows = rows[: len(rows) // scene.frames]
        names = ["sum"] if verb in ("sum", "read") else columns
        return [float(row[name]) for name in names for row in rows]

    def run() -> None:
        subprocess.run([*words, "--threads", "1"], check=True)

    return Side(Side.of(run, scene.frames).turn, answer)


FACES: dict[str, Callable[[Build, Operation, Scene], Side | None]] = {
    "python": through_python,
    "library": through_library,
    "command": through_command,
}
