"""How far a long call has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias, TypeVar


class Progress(NamedTuple):
    """What a `progress` function gets, up to 20 times a second and at the end.

    `done` and `total` count inputs, or the frames of one array or stack.
    `total` is None where archives hide it.
    """

    done: int
    total: int | None
    frames: int
    failed: int


Watcher: TypeAlias = "bool | Callable[[Progress], object] | None"
Report: TypeAlias = "Callable[[int, int, int, int], object] | None"
Result = TypeVar("Result")


class Line:
    """One line on standard error. A log gets a new one every 10 seconds."""

    def __init__(self) -> None:
        self.live = sys.stderr.isatty() or "ipykernel" in sys.modules
        self.start = self.shown = time.monotonic()
        self.text = ""

    def __call__(self, now: Progress) -> None:
        total = "" if now.total is None else f" of {now.total:,}"
        failed = f", {now.failed:,} failed" if now.failed else ""
        moment = time.monotonic()
        self.text = (
            f"{now.done:,}{total} done, {now.frames:,} frames{failed}, "
            f"{moment - self.start:.1f} s"
        )
        if moment - self.shown >= (0.2 if self.live else 10):
            self.shown = moment
            self.show("" if self.live else "\n")

    def show(self, end: str) -> None:
        start = "\r" if self.live else ""
        print(start + self.text, end=end, file=sys.stderr, flush=True)


@contextmanager
def reporting(progress: Watcher) -> Iterator[Report]:
    if progress is None or progress is False:
        yield None
        return
    watch: Any = Line() if progress is True else progress
    if not callable(watch):
        raise TypeError("progress must be True, False or a function")
    try:
        yield lambda done, total, frames, failed: watch(
            Progress(done, total or None, frames, failed)
        )
    finally:
        if isinstance(watch, Line) and watch.text:
            watch.show("\n")


def watched(
    work: Callable[..., Result], progress: Watcher
) -> Callable[..., Result]:
    """`work`, with a Report after its arguments if one is wanted."""
    if progress is False:
        return work

    def run(*arguments: Any) -> Result:
        with reporting(progress) as report:
            return work(*arguments, report)

    return run
