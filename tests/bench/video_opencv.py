"""Prints the rows and the total of sums that OpenCV finds in a video."""

import json
import sys
from pathlib import Path

import cv2  # type: ignore
import numpy as np  # type: ignore


def main(video: str, zones: Path, threads: int) -> None:
    cv2.setNumThreads(threads)
    capture = cv2.VideoCapture(video)
    shape = (int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)),
             int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)))
    masks = [cv2.fillPoly(np.zeros(shape, np.uint8), [np.array(zone)], 255)
             for zone in json.loads(zones.read_text())]
    counts = [cv2.countNonZero(mask) for mask in masks]
    rows = total = 0
    while (frame := capture.read()[1]) is not None:
        for mask, count in zip(masks, counts):
            means, _ = cv2.meanStdDev(frame, mask=mask)
            rows += len(means)
            total += round(means.sum() * count)
    print(rows, total)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
