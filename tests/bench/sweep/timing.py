"""Contestants, and how they take turns."""

import itertools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

TURN_SECONDS = 0.001
ROUNDS = 5
LONG_SECONDS = 0.01


@dataclass
class Side:
    # Makes that many calls, and gives the seconds of one.
    turn: Callable[[int], float]
    # What the last call found.
    answer: Callable[[], Any]
    seconds: float = math.inf

    @staticmethod
    def of(call: Callable[[], Any], frames: int = 1) -> "Side":
        found = None

        def turn(calls: int) -> float:
            nonlocal found
            start = time.perf_counter()
            for _ in itertools.repeat(None, calls):
                # Its memory is then free for the next result.
                found = None
                found = call()
            return (time.perf_counter() - start) / calls / frames

        return Side(turn, lambda: found)


def race(sides: dict[str, Side], keep: set[str]) -> dict[str, Any]:
    """Gives each side its least time, and returns their answers.

    A peer that is far behind another stops early.
    """
    lengths = {}
    answers = {}
    for name, side in sides.items():
        start = time.perf_counter()
        side.seconds = side.turn(1)
        lengths[name] = time.perf_counter() - start
        answers[name] = side.answer()
    for turn in range(ROUNDS):
        best = min(s.seconds for n, s in sides.items() if n not in keep)
        for name, side in sides.items():
            long = lengths[name] > LONG_SECONDS
            behind = name not in keep and side.seconds > 3 * best
            if (behind and (turn > 0 or long)) or (long and turn > 1):
                continue
            calls = math.ceil(TURN_SECONDS / lengths[name])
            start = time.perf_counter()
            side.seconds = min(side.seconds, side.turn(calls))
            lengths[name] = (time.perf_counter() - start) / calls
    return answers
