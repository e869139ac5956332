"""Writes this folder's images, and the objects that scikit-image and SciPy
find in them."""

import csv

import numpy as np
import tifffile
from scipy import ndimage
from skimage import filters, measure, segmentation

SPECS = [
    "otsu", "triangle", "level:value=900", "otsu:channel=1", "otsu:dark=1",
    "triangle:channel=1,min=3", "otsu:min=20,max=150", "otsu:holes=0",
    "otsu:edges=0,min=2", "otsu:sigma=1.5", "otsu:dark=1,holes=0,edges=0",
]


def nuclei():
    """Discs, a ring round a dot, two that meet at a corner, and specks."""
    random = np.random.default_rng(4)
    y, x = np.mgrid[:64, :96]
    shapes = np.zeros((64, 96))
    for cx, cy, radius, brightness in [
            (14, 12, 7, 1500), (40, 2, 6, 1800), (70, 16, 9, 1300),
            (20, 44, 12, 1600), (55, 48, 5, 2000), (93, 50, 8, 1400)]:
        shapes[np.hypot(x - cx, y - cy) <= radius] = brightness
    away = np.hypot(x - 20, y - 44)
    shapes[(away <= 7) & (away > 2)] = 0
    shapes[28:31, 44:47] = shapes[31:34, 47:50] = 1700
    shapes[random.random(shapes.shape) < 0.002] = 1900
    second = ndimage.gaussian_filter(shapes, 2) * x / 96
    return (np.stack([shapes, second])
            + random.normal(200, 25, (2, 64, 96))).astype(np.uint16)


def objects(image, spec):
    method, _, rest = spec.partition(":")
    keys = {key: float(value) for key, value in
            (pair.split("=") for pair in rest.split(",") if pair)}
    plane = image[int(keys.get("channel", 0))]
    if "sigma" in keys:
        blur = ndimage.gaussian_filter(plane.astype(float), keys["sigma"],
                                       mode="mirror", truncate=3)
        plane = blur if plane.dtype.kind == "f" else np.rint(blur).astype(int)
    level = (keys["value"] if method == "level"
             else getattr(filters, f"threshold_{method}")(plane))
    mask = plane <= level if keys.get("dark") else plane > level
    if keys.get("holes") == 0:
        mask = ndimage.binary_fill_holes(mask)
    labels = measure.label(mask, connectivity=2)
    if keys.get("edges") == 0:
        labels = segmentation.clear_border(labels)
    return [found for found in measure.regionprops(labels)
            if keys.get("min", 0) <= found.area <= keys.get("max", np.inf)]


def main():
    whole = nuclei()
    images = {"nuclei.tif": whole, "floats.tif": whole * np.float32(0.7311)}
    with open("objects.csv", "w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["file", "spec", "counts", "sums"])
        for name, image in images.items():
            tifffile.imwrite(
                name, image, imagej=True, resolution=(2, 2),
                compression="zlib", metadata={
                    "axes": "CYX", "unit": "um", "Labels": ["DAPI", "GFP"]})
            for spec in SPECS:
                found = objects(image, spec)
                sums = [whole[1][tuple(one.coords.T)].sum() for one in found]
                table.writerow([
                    name, spec, " ".join(str(int(one.area)) for one in found),
                    " ".join(map(str, sums)) if image is whole else ""])


if __name__ == "__main__":
    main()
