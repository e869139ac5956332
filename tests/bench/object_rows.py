"""The rows of objects. An answer is how many there are, and their pixels."""

import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from rows import Bench, Row
from sides import Side


@dataclass
class SkimageScript(Side):
    """Times its own work, on the frames that the other sides write."""

    bench: Bench
    case: str
    printed: list[float] = field(default_factory=list, init=False)

    def warm_up(self) -> None:
        self.bench.peers[0].ask("answer write_nuclei")
        self.bench.ours.ask("answer write_discs")

    def run(self) -> float:
        script = Path(__file__).with_name("skimage_objects.py")
        # Debian's own Python is the one that sees Debian's scikit-image.
        words = subprocess.check_output(
            ["/usr/bin/python3", "-B", script, self.case, self.bench.folder],
            text=True).split()
        self.printed = [float(word) for word in words]
        return self.printed[0]

    def answer(self) -> list[float]:
        return self.printed[1:] or sys.exit("scikit-image has not run")


def object_rows(b: Bench) -> dict[str, Row]:
    ours, skimage = b.case("objects"), SkimageScript(b, "objects")
    more = b.case("more_objects")
    nuclei, reading = b.case("nuclei"), b.case("read_field")

    def against_skimage(work: str, case: str, theirs: str) -> Row:
        own, other = b.case(case), SkimageScript(b, case)
        return Row(work, own, yardstick=(theirs, other), at_most=1 / 40,
                   checks=[(own, other)], rounds=3)

    return {
        "objects": Row("Threshold, label and measure 5,000 objects",
                       b.case("objects"), b.theirs("objects"), 4),
        "objects-otsu": Row("The same at Otsu's level", b.case("objects_otsu"),
                            b.theirs("objects_otsu"), 4),
        "objects-skimage": Row("The same, against scikit-image", ours,
                               yardstick=("`regionprops_table`", skimage),
                               at_most=1 / 20, checks=[(ours, skimage)],
                               rounds=3),
        "objects-more": Row("50,000 objects", more,
                            yardstick=("5,000", b.case("objects")), at_most=10,
                            checks=[(more, b.theirs("more_objects")[0])]),
        "split": Row("Split and measure 5,000 touching discs, against "
                     "`distanceTransform` alone",
                     b.case("split"), b.theirs("distances"), 3),
        "split-skimage": against_skimage("The same, against scikit-image",
                                         "split", "`watershed`"),
        "grow": against_skimage("`--grow 5` of those", "grow",
                                "`expand_labels`"),
        "shapes": against_skimage("Their perimeter, solidity and feret",
                                  "shapes", "`regionprops_table`"),
        "nuclei": Row("`nuclei` in a field of 696×520", nuclei,
                      yardstick=("reading its PNG", reading), at_most=3,
                      checks=[(nuclei, reading)], rounds=31),
    }
