"""The rows of the Python package."""

import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from figure_rows import PYTHON, Answering
from rows import Answer, Bench, Row
from sides import Program, Side

CASES = Path(__file__).with_name("python_cases.py")
CUDA_PROGRAM = "build/bench/bench_cuda"


@dataclass
class Served(Side):
    """Its program runs only from the row's warm-up until its answer."""

    command: list[str]
    case: str
    share: float = 1
    allowance: float = 0
    program: Program = field(init=False)

    def warm_up(self) -> None:
        self.program = Program(self.command)
        self.run()

    def run(self) -> float:
        seconds = self.program.ask(f"time {self.case}")[0]
        return seconds * self.share + self.allowance

    def answer(self) -> Answer:
        found = self.program.ask(f"answer {self.case}")
        self.program.process.communicate()
        return found


def python_rows(b: Bench) -> dict[str, Row]:
    def python(case: str, program: str = PYTHON, share: float = 1) -> Side:
        words = ["env", "PYTHONPATH=build/python", program, "-B", str(CASES)]
        words += [case, str(b.threads), str(b.folder)]
        return Served(words, case, share)

    def row(
        work: str, ours: Side, name: str, theirs: Side, most: float
    ) -> Row:
        return Row(
            work,
            ours,
            yardstick=(name, theirs),
            at_most=most,
            checks=[(ours, theirs)],
        )

    command = b.command(
        b.texelscope, "summary", b.folder / "png", "--threads", str(b.threads)
    )
    summary = Answering(
        command.words,
        command.table,
        lambda rows: [float(rows[0]["frames"]), float(rows[0]["sum"])],
    )
    measure = "`ts.measure`: mean, stddev and max of 200 discs in 512×512 u16"
    rows = {
        "python-sum": row(
            "`ts.sum` of 50,000 frames of 64×64",
            python("sum:ours"),
            "NumPy",
            python("sum:numpy"),
            1 / 8,
        ),
        "python-measure-scipy": row(
            measure,
            python("measure:ours"),
            "`scipy.ndimage`",
            python("measure:scipy"),
            1 / 10,
        ),
        "python-measure-cv2": row(
            measure,
            python("measure:ours"),
            "a `cv2` loop over crops",
            python("measure:cv2"),
            1 / 5,
        ),
        "python-triangle": row(
            "`ts.fill_poly` of one small triangle",
            python("triangle:ours"),
            "`cv2.fillPoly`",
            python("triangle:cv2"),
            2,
        ),
        "python-summary": row(
            f"`ts.summary` of {b.files:,} PNG files",
            python("summary:ours"),
            "the command",
            summary,
            1.1,
        ),
        "python-dask": row(
            "The same on two Dask workers of one thread",
            python("summary:2"),
            "one worker",
            python("summary:1"),
            1 / 1.8,
        ),
    }
    for name in ("python-summary", "python-dask"):
        rows[name].reads, rows[name].rounds = "frames", 3

    if coco := os.environ.get("TEXELSCOPE_PEERS"):
        # A turn draws 50 images.
        rows["python-instances"] = row(
            "`ts.rasterize` of a COCO image's 7 instances",
            python("instances:ours", share=1 / 50),
            "pycocotools",
            python("instances:pycocotools", coco, 1 / 50),
            1 / 2,
        )

    cuda = [CUDA_PROGRAM, "1", str(b.folder), "0"]
    if subprocess.run(cuda, input=b"", capture_output=True).returncode != 0:
        print(
            "There is no CUDA card, so the rows of tensors are left out",
            file=sys.stderr,
        )
        return rows
    for case, call in (("fill", "fill_poly"), ("sum", "sum")):
        rows[f"python-cuda-{case}"] = row(
            f"`ts.{call}` on a CUDA tensor, until it is queued",
            python(f"card:{case}"),
            "the C++ call and 0.02 ms",
            Served(cuda, case, allowance=2e-5),
            1,
        )
    return rows
