"""What is timed, and what makes two answers the same."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import cv2
import numpy as np

from . import moves, peers, windows
from .scene import Scene, in_opencvs_order
from .timing import Side

# Filters differ in how they treat the border.
BORDER = 8


@dataclass
class Operation:
    name: str
    # How faces.py and library.cpp do it.
    verb: str
    peers: Callable[[Scene], peers.Peers]
    # A chain's steps, or a file's extension.
    texts: list[str] = field(default_factory=list)
    types: tuple[str, ...] | None = None
    channels: tuple[int, ...] = (1, 2, 3, 4)
    # As shares of full scale, and of the samples that may be further off.
    tolerance: float = 0
    outliers: float = 0

    @property
    def gives_pixels(self) -> bool:
        return self.verb in ("fill", "rasterize", "filter", "zone", "read")

    def suits(self, scene: Scene) -> bool:
        return scene.channels in self.channels and (
            self.types is None or scene.kind in self.types
        )

    def input(self, scene: Scene) -> Any:
        if self.verb == "read":
            return scene.file(self.texts[0])
        return scene.image.copy() if self.verb == "fill" else scene.image

    def able_peers(self, scene: Scene) -> peers.Peers:
        """Those that take the scene's format, as a small one shows."""
        small = Scene("28", scene.kind, scene.channels, scene.folder / "small")
        small.folder.mkdir(exist_ok=True)
        able = []
        for name, call in self.peers(small).items():
            with contextlib.suppress(*peers.FAILURES):
                found = call(self.input(small))
                if self.verb != "read" or (
                    np.asarray(found).dtype == small.image.dtype
                    and np.asarray(found).shape == small.image.shape
                ):
                    able.append(name)
        for file in small.folder.iterdir():
            file.unlink()
        small.folder.rmdir()
        return {n: call for n, call in self.peers(scene).items() if n in able}

    def peer_sides(self, scene: Scene) -> dict[str, Side]:
        return {
            name: Side.of(partial(call, self.input(scene)))
            for name, call in self.able_peers(scene).items()
        }

    def peer_batches(self, scene: Scene) -> dict[str, Side]:
        """The command's job, in a Python that has already started."""

        def run(call: peers.Call) -> Any:
            if self.verb == "read":
                path = self.input(scene)
                for _ in range(scene.frames):
                    image = call(path)
                    stored = getattr(image, "stored", image)
                    sums = np.array(cv2.sumElems(stored)[: scene.channels])
                in_order = stored is image
                return sums if in_order else in_opencvs_order(sums[None, None])
            mode = "c" if self.verb == "fill" else "r"
            stack = np.asarray(np.load(scene.stack, mode)).squeeze()
            results = [call(frame) for frame in stack]
            if self.gives_pixels:
                with open(scene.folder / "peer.raw", "wb") as file:
                    file.writelines(map(np.ascontiguousarray, results))
            return results[0]

        return {
            name: Side.of(partial(run, call), scene.frames)
            for name, call in self.able_peers(scene).items()
        }

    def agree(self, ours: Any, theirs: Any, scene: Scene) -> bool:
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        if not self.gives_pixels or theirs.size <= 4:
            # OpenCV pads its figures to four channels.
            figures = theirs.ravel()[: ours.size]
            return figures.size == ours.size and np.allclose(
                ours.ravel(), figures, rtol=max(self.tolerance, 1e-6), atol=0
            )
        ours, theirs = ours.squeeze(), theirs.squeeze()
        if ours.shape != theirs.shape:
            return False
        if self.verb == "filter":
            inner = (slice(BORDER, -BORDER),) * 2
            ours, theirs = ours[inner], theirs[inner]
        if np.array_equal(ours, theirs):
            return True
        error = np.abs(np.subtract(ours, theirs, dtype=np.float32))
        wrong = np.count_nonzero(error > self.tolerance * scene.white)
        return wrong <= self.outliers * error.size


def filtering(name: str, *texts: str, **more: Any) -> Operation:
    return Operation(
        f"filter-{name}",
        "filter",
        partial(peers.chain, list(texts)),
        list(texts),
        types=("u8", "u16", "f32"),
        **more,
    )


def reading(extension: str, **more: Any) -> Operation:
    return Operation(
        "read-" + extension.replace(".", "-"),
        "read",
        partial(peers.reading, extension),
        [extension],
        **more,
    )


LEVEL = 1.01 / 255
BLUR, SCALE, GAMMA = "gaussian:sigma=2", "scale:factor=0.75", "gamma:value=2.2"
COLOUR: dict[str, Any] = {"channels": (3,)}
BYTES: dict[str, Any] = {"types": ("u8",)}

OPERATIONS = [
    Operation("sum", "sum", peers.total),
    Operation("measure", "measure", peers.statistics),
    Operation("mean-mask", "mask", peers.masked_mean),
    Operation("mean-labels", "labels", peers.label_means),
    Operation("fill", "fill", peers.fill),
    Operation("rasterize", "rasterize", peers.rasterize, [], ("u8",), (1,)),
    filtering("scale", SCALE, tolerance=LEVEL),
    filtering("gray", "gray", tolerance=LEVEL, **COLOUR),
    filtering("invert", "invert"),
    filtering("threshold", "threshold"),
    filtering("gamma", GAMMA, tolerance=LEVEL),
    filtering("median3", "median"),
    filtering("median5", "median:radius=2"),
    filtering("gaussian", BLUR, tolerance=2 * LEVEL),
    filtering("sharpen", "sharpen:sigma=2", tolerance=2 * LEVEL),
    filtering("sobel", "sobel", tolerance=LEVEL),
    filtering("crop", "crop:x=5,y=5"),
    filtering("subtract", "invert", "subtract:with=input"),
    filtering("points", SCALE, GAMMA, "invert", "threshold", outliers=0.02),
    filtering(
        "chain", "gray", BLUR, "threshold", "invert", outliers=0.05, **COLOUR
    ),
    *(
        Operation(f"filter-{name}", "filter", moves.peers_of(text), [text],
                  **{"types": ("u8", "u16", "f32"), **more})
        for name, text, more in moves.STEPS
    ),
    *(
        Operation(f"filter-{name}", "filter", windows.peers_of(text), [text],
                  ("u8", "u16", "f32"), channels, 2 * LEVEL)
        for name, (text, channels) in windows.SWEPT.items()
    ),
    Operation(
        "filter-zone",
        "zone",
        peers.blurred_zone,
        [BLUR],
        ("u8", "u16", "f32"),
        tolerance=2 * LEVEL,
    ),
    reading("png", types=("u8", "u16"), channels=(1, 3, 4)),
    reading("jpg", channels=(1, 3), tolerance=2 * LEVEL, **BYTES),
    reading("webp", tolerance=2 * LEVEL, **BYTES, **COLOUR),
    reading("bmp", **BYTES, **COLOUR),
    reading("pnm", types=("u8", "u16"), channels=(1, 3)),
    # OpenCV multiplies a TIFF's colours by its alpha.
    reading("tif", channels=(1, 3)),
    reading("deflate.tif", types=("u8", "u16", "f32"), channels=(1, 3)),
    reading("npy"),
]
