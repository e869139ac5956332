"""Makes the inputs of figure_rows.py, and does its work the usual way.

Each job prints the seconds that it took, without Python's start-up, and then
its answer.
"""

import json
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

COCO_SIZE = (640, 480)


def write_image(path: Path, side: int) -> None:
    noise = np.random.default_rng(1).gamma(2, 3000, (side, side))
    np.save(path, noise.clip(0, 65535).astype(np.uint16))


def write_stack(path: Path, frames: int) -> None:
    random = np.random.default_rng(2)
    stack = np.lib.format.open_memmap(
        path, "w+", np.uint16, (frames, 2048, 2048))
    for frame in stack:
        frame[:] = random.integers(0, 60000, frame.shape, np.uint16)
    stack.flush()


def write_coco(folder: Path, count: int) -> None:
    """Seven outlines of 30 vertices an image, much as in COCO itself."""
    import cv2

    random = np.random.default_rng(3)
    width, height = COCO_SIZE
    (folder / "images").mkdir(parents=True, exist_ok=True)
    photo = cv2.imencode(".jpg", np.zeros((height, width, 3), np.uint8))[1]
    angles = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    for index in range(count):
        name = f"{index}.jpg"
        (folder / "images" / name).write_bytes(photo.tobytes())
        images.append({"id": index, "file_name": name,
                       "width": width, "height": height})
        for _ in range(7):
            radii = random.uniform(10, 130) * random.uniform(0.7, 1, 30)
            x = random.uniform(0, width) + radii * np.cos(angles)
            y = random.uniform(0, height) + radii * np.sin(angles)
            ring = np.stack([x.clip(0, width), y.clip(0, height)], 1)
            annotations.append({
                "id": len(annotations) + 1, "image_id": index, "iscrowd": 0,
                "category_id": int(random.integers(1, 81)),
                "segmentation": [ring.round(2).ravel().tolist()]})
    categories = [{"id": n, "name": f"class {n}"} for n in range(1, 81)]
    (folder / "coco.json").write_text(json.dumps({
        "images": images, "annotations": annotations,
        "categories": categories}))


def percentiles(path: Path) -> None:
    start = time.perf_counter()
    found = np.percentile(np.load(path), [50, 99])
    print(time.perf_counter() - start, *found)


def maximum(path: Path) -> None:
    start = time.perf_counter()
    total = np.load(path, mmap_mode="r").max(0).sum(dtype=np.uint64)
    print(time.perf_counter() - start, total)


def class_masks(folder: Path) -> None:
    import contextlib

    import cv2
    from pycocotools.coco import COCO

    shutil.rmtree(folder / "theirs", ignore_errors=True)
    start = time.perf_counter()
    with contextlib.redirect_stdout(None):
        coco = COCO(folder / "coco.json")
    (folder / "theirs").mkdir()
    for image in coco.imgs.values():
        mask = np.zeros((image["height"], image["width"]), np.uint8)
        for annotation in coco.imgToAnns[image["id"]]:
            mask[coco.annToMask(annotation) > 0] = annotation["category_id"]
        name = Path(image["file_name"]).with_suffix(".png")
        cv2.imwrite(str(folder / "theirs" / name), mask)
    print(time.perf_counter() - start)


WRITERS: dict[str, Callable[[Path, int], None]] = {
    "image": write_image, "stack": write_stack, "coco": write_coco}
JOBS: dict[str, Callable[[Path], None]] = {
    "percentiles": percentiles, "maximum": maximum, "classes": class_masks}

if __name__ == "__main__":
    if sys.argv[1] in WRITERS:
        WRITERS[sys.argv[1]](Path(sys.argv[2]), int(sys.argv[3]))
    else:
        JOBS[sys.argv[1]](Path(sys.argv[2]))
