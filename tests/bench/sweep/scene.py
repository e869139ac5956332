"""The inputs of one size and format, each made on first use."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray

Array = NDArray[Any]

SIZES = {
    "28": (28, 28),
    "224": (224, 224),
    "1024": (768, 1024),
    "4K": (2160, 3840),
}
TYPES = {
    "u8": np.uint8,
    "u16": np.uint16,
    "f32": np.float32,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "f64": np.float64,
}
LABELS = 49
STACK_BYTES = 16 << 20


def in_opencvs_order(image: Array) -> Array:
    """Its own inverse."""
    if image.ndim < 3 or image.shape[2] < 3:
        return image
    return image[..., [2, 1, 0, 3][: image.shape[2]]]


@dataclass
class Scene:
    size: str
    kind: str
    channels: int
    folder: Path

    @property
    def words(self) -> list[str]:
        return [self.size, self.kind, f"c{self.channels}"]

    @property
    def shape(self) -> tuple[int, int]:
        return SIZES[self.size]

    @property
    def white(self) -> int:
        return {"u8": 255, "u16": 65535, "f32": 1, "f64": 1}.get(
            self.kind, 32767
        )

    @cached_property
    def image(self) -> Array:
        """A slope with noise, which compresses as a photograph does."""
        noise = np.random.default_rng(1).random(
            (*self.shape, self.channels), np.float32
        )
        slope = np.linspace(0, 0.9, self.shape[1], dtype=np.float32)
        image = (slope[:, None] + 0.1 * noise) * self.white
        return image.astype(TYPES[self.kind]).squeeze()

    @cached_property
    def polygon(self) -> Array:
        """A star of 12 vertices, over about a third of the frame."""
        turns = np.arange(12) * np.pi / 6
        radii = np.tile([0.45, 0.25], 6)
        shares = 0.5 + radii * [np.cos(turns), np.sin(turns)]
        return np.ascontiguousarray(shares.T * self.shape[::-1], np.int32)

    @cached_property
    def zone(self) -> Array:
        """The corners of a square of up to 200 pixels a side."""
        side = min(200, self.shape[0] // 2)
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (side - 1)
        return (square + self.shape[0] // 4).astype(np.int32)

    @cached_property
    def mask(self) -> Array:
        canvas = np.zeros(self.shape, np.uint8)
        return cv2.fillPoly(canvas, [self.polygon], (255,))

    @cached_property
    def labels(self) -> Array:
        """A grid of cells, with background between them."""
        y, x = (np.arange(side) * 28 // side for side in self.shape)
        cells = y[:, None] // 4 * 7 + x // 4 + 1
        return (cells * (y[:, None] % 4 > 0) * (x % 4 > 0)).astype(np.uint16)

    @property
    def frames(self) -> int:
        """Enough that the command's start is a small part of its time."""
        return min(max(STACK_BYTES // self.image.nbytes, 2), 2000)

    @cached_property
    def stack(self) -> Path:
        path = self.folder / "stack.npy"
        frame = self.image.reshape(*self.shape, self.channels)
        np.save(path, np.broadcast_to(frame, (self.frames, *frame.shape)))
        return path

    def file(self, extension: str) -> Path:
        """The image, as a peer writes it."""
        path = self.folder / f"image.{extension}"
        if path.exists():
            return path
        if extension == "npy":
            np.save(path, self.image)
        elif extension.endswith("tif"):
            tifffile.imwrite(
                path,
                self.image,
                photometric="rgb" if self.channels > 2 else "minisblack",
                planarconfig="contig" if self.channels > 1 else None,
                compression="zlib" if "deflate" in extension else None,
            )
        else:
            quality = [cv2.IMWRITE_WEBP_QUALITY, 80] * (extension == "webp")
            cv2.imwrite(str(path), in_opencvs_order(self.image), quality)
        return path
