"""The things that are timed: cases of a benchmark program, and whole commands."""

import csv
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path


class Program:
    """A running benchmark program. side.hpp describes the conversation."""

    def __init__(self, command: list[str]) -> None:
        self.name = command[0]
        # texelscope asks for huge pages behind its images, as NumPy does, so every side gets them.
        environment = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                        env=environment)
        self.about = self.read_line().strip()
        self.cases = self.read_line().split()

    def read_line(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline() or sys.exit(f"{self.name} stopped")

    def ask(self, request: str) -> list[float]:
        print(request, file=self.process.stdin, flush=True)
        return [float(word) for word in self.read_line().split()]


@dataclass
class Side:
    """One contestant in a row, with the time of each of its turns."""

    turns: list[float] = field(default_factory=list, init=False)
    peak_megabytes: float = field(default=0, init=False)

    def run(self) -> float:
        raise NotImplementedError

    def answer(self) -> list[float]:
        raise NotImplementedError

    def warm_up(self) -> None:
        self.run()

    @property
    def seconds(self) -> float:
        return statistics.median(self.turns)


@dataclass
class Case(Side):
    """A case of a program. Of several variants, the warm-up keeps the fastest."""

    program: Program
    name: str

    def run(self) -> float:
        return self.program.ask(f"time {self.name}")[0]

    def answer(self) -> list[float]:
        return self.program.ask(f"answer {self.name}")

    def warm_up(self) -> None:
        variants = [case for case in self.program.cases if case.startswith(f"{self.name}/")]
        if variants:
            self.name = min(variants, key=self.best_of_three)
        self.run()

    def best_of_three(self, case: str) -> float:
        return min(self.program.ask(f"time {case}")[0] for _ in range(3))


@dataclass
class Command(Side):
    """A whole command. It runs with its output thrown away, except when its answer is wanted."""

    words: list[str]
    table: Path

    def run(self) -> float:
        start = time.perf_counter()
        subprocess.run(self.words, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    def printed(self) -> str:
        """Runs it once more, which also measures its memory."""
        # GNU time is small. A child of this process would report this process's memory as its own.
        memory = self.table.with_suffix(".memory")
        with self.table.open("w") as table:
            subprocess.run(["time", "-f", "%M", "-o", os.fspath(memory), *self.words], stdout=table, check=True)
        self.peak_megabytes = int(memory.read_text()) * 1024 / 1e6
        return self.table.read_text()

    def answer(self) -> list[float]:
        """The number of rows in the table of `texelscope sum`, and the total of their sums."""
        sums = [int(row["sum"]) for row in csv.DictReader(self.printed().splitlines())]
        return [len(sums), sum(sums)]
