"""Writes the label images of label_image_test.cpp."""

from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import tifffile
from PIL import Image, PngImagePlugin

HERE = Path(__file__).parent


def labels(first: int, second: int, kind: str,
           background: float = 0) -> npt.NDArray[Any]:
    """Two squares of 16 pixels, in 37x20."""
    array = np.full((20, 37), background, kind)
    array[2:6, 2:6] = first
    array[10:14, 20:24] = second
    return array


def main() -> None:
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", "keep me")
    indexed = Image.fromarray(labels(2, 1, "u1"), "P")
    indexed.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
    indexed.save(HERE / "palette.png", pnginfo=text, bits=4)
    Image.fromarray(labels(7, 300, "u2")).save(HERE / "deep.png", pnginfo=text)
    Image.fromarray(labels(7, 30, "u1")).save(HERE / "labels.bmp")
    tifffile.imwrite(HERE / "tiled.tif", labels(672, 500000001, "u4"),
                     tile=(16, 16), compression="zlib", predictor=True,
                     byteorder=">", description="keep me")
    tifffile.imwrite(HERE / "nan.tif", labels(3, 9, "f4", np.nan),
                     rowsperstrip=3, description="keep me")
    np.save(HERE / "long.npy", np.asfortranarray(labels(-4, 2**60 + 1, ">i8")))


if __name__ == "__main__":
    main()
