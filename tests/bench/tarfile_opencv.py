"""Sums a tar's images as a data loader would. Prints the count and total."""

import sys
import tarfile
from importlib import import_module


def main(path: str) -> None:
    # Debian's OpenCV has no type hints.
    cv2, numpy = import_module("cv2"), import_module("numpy")
    count = total = 0
    with tarfile.open(path) as archive:
        for member in archive:
            if content := archive.extractfile(member):
                encoded = numpy.frombuffer(content.read(), numpy.uint8)
                image = cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)
                count += 1
                total += int(cv2.sumElems(image)[0])
    print(count, total)


if __name__ == "__main__":
    main(sys.argv[1])
