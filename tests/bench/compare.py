"""Runs texelscope and OpenCV in turns, checks that they agree, and prints a Markdown table.

The exit status is 1 if an answer differs or a target is missed.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from coco_rows import coco_rows
from compare_rows import compare_rows
from device_rows import device_rows
from figure_rows import figure_rows
from instance_rows import instance_rows
from label_rows import label_rows
from moving_rows import moving_rows
from object_rows import object_rows
from python_rows import python_rows
from rows import Bench, Row, all_rows, close
from shader_rows import shader_rows
from sides import Case, Command, Program, Side
from storage_rows import storage_rows
from tile_rows import tile_rows
from video_rows import video_rows
from window_rows import window_rows

ROW_GROUPS = [
    all_rows,
    device_rows,
    shader_rows,
    label_rows,
    coco_rows,
    figure_rows,
    storage_rows,
    tile_rows,
    video_rows,
    object_rows,
    compare_rows,
    moving_rows,
    window_rows,
    python_rows,
    instance_rows,
]


def generate(bench: Bench, what: str) -> None:
    """Writes the files once. They are kept for the next run."""
    stamp = bench.folder / f"{what}.done"
    wanted = str(bench.files) if what == "frames" else ""
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Writing the {what} to {bench.folder}", file=sys.stderr)
    stamp.unlink(missing_ok=True)
    if what == "frames":
        shutil.rmtree(bench.folder / "png", ignore_errors=True)
    bench.peers[0].ask(f"answer write_{what}")
    os.sync()
    stamp.write_text(wanted)


def measure(row: Row) -> None:
    sides = [row.ours, *row.peers] + ([row.yardstick[1]] if row.yardstick else [])
    # Where a turn is so long that there is only one, ours warms the page cache for all.
    for side in sides if row.rounds > 1 else [row.ours]:
        side.warm_up()
    for _ in range(row.rounds):
        for side in sides:
            side.turns.append(side.run())


def answers_agree(row: Row) -> bool:
    def answer_of(side: Side | list[float]) -> list[float]:
        if isinstance(side, list):
            return side
        if isinstance(side, Case) and not side.turns:
            side.warm_up()
        return side.answer()

    if row.memory_grows and row.yardstick:
        return answer_of(row.ours)[0] == 10 * answer_of(row.yardstick[1])[0]
    ours = answer_of(row.ours) if row.peers else []
    return all([row.agree(ours, answer_of(peer)) for peer in row.peers]
               + [close(answer_of(a), answer_of(b)) for a, b in row.checks])


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def cost(side: Side) -> str:
    memory = f", {side.peak_megabytes:.0f} MB" if isinstance(side, Command) and side.peak_megabytes else ""
    return duration(side.seconds) + memory


def targets(row: Row) -> dict[str, bool]:
    """Each target of the row in words, and whether it is met."""
    ours = row.ours
    met: dict[str, bool] = {}
    if row.faster:
        met[f"{row.faster:g}× as fast as Debian's OpenCV"] = row.peers[0].seconds >= row.faster * ours.seconds
    if row.yardstick and row.at_most:
        yardstick = row.yardstick[1]
        met[f"at most {row.at_most:.3g}"] = ours.seconds <= row.at_most * yardstick.seconds and (
            not row.memory_grows or ours.peak_megabytes <= row.at_most * yardstick.peak_megabytes)
    if row.yardstick and row.same_memory:
        met["the same memory, within a tenth"] = ours.peak_megabytes <= 1.1 * row.yardstick[1].peak_megabytes
    if row.megabytes:
        met[f"under {row.megabytes:g} MB"] = ours.peak_megabytes < row.megabytes
    if len(row.peers) > 1 and (row.peers[1].seconds < ours.seconds or not met):
        met["not behind OpenCV 5"] = row.peers[1].seconds >= ours.seconds
    return met


def table_line(row: Row, names: list[str], met: dict[str, bool]) -> str:
    """Of the peers, only the fastest is shown."""
    others = sorted(zip(names, row.peers), key=lambda named: named[1].seconds)[:1]
    others += [row.yardstick] if row.yardstick else []
    against = "; ".join(f"{name}: {cost(side)}" for name, side in others)
    ratios = "; ".join(f"{row.ours.seconds / side.seconds:.3g}" for _, side in others)
    missed = "".join(f" (**missed: {target}**)" for target, held in met.items() if not held)
    return "| " + " | ".join([row.work, cost(row.ours), against, (ratios + missed).strip()]) + " |"


def table_head(bench: Bench) -> list[str]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return [f"{model[1] if model else os.uname().machine}, {bench.threads} threads, {bench.ours.about}.", "",
            "| work | texelscope | against | ratio |", "|" + " --- |" * 4]


def run_viewer(lines: list[str]) -> bool:
    """The viewer's benchmark judges itself. What it prints goes under the table."""
    program = Path("build/tests/viewer_bench")
    if not program.exists():
        return True
    result = subprocess.run([program], stdout=subprocess.PIPE, text=True, check=False)
    block = ["", "```text", result.stdout.rstrip(), "```"]
    print(*block, sep="\n")
    lines += block
    return result.returncode == 0


def replace_table(page: Path, lines: list[str]) -> None:
    before, start, _, end, after = re.split(r"(<!-- table -->\n|<!-- end of table -->)", page.read_text())
    page.write_text(before + start + "\n".join(lines) + "\n" + end + after)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="rows whose names start with this (default: all)")
    parser.add_argument("--list", action="store_true", help="print the names of the rows")
    parser.add_argument("--files", type=int, default=1_000_000, help="how many small PNG files, a multiple of 10")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for every side")
    parser.add_argument("--folder", type=Path, default=Path("build/bench/data"), help="for the generated files")
    parser.add_argument("--write", type=Path, metavar="PAGE", help="also replace the table in this Markdown page")
    arguments = parser.parse_args()
    if arguments.files < 10 or arguments.files % 10 or arguments.threads < 1:
        parser.error("--files is a positive multiple of 10, and --threads is at least 1")
    return arguments


def start(arguments: argparse.Namespace) -> Bench:
    arguments.folder.mkdir(parents=True, exist_ok=True)
    settings = [str(arguments.threads), str(arguments.folder), str(arguments.files)]
    names = ["ours", "opencv"] + (["opencv5"] if os.environ.get("TEXELSCOPE_PEERS") else [])
    ours, *peers = (Program([f"build/bench/bench_{name}", *settings]) for name in names)
    return Bench(ours, peers, "build/texelscope", arguments.folder, arguments.files, arguments.threads)


def main() -> int:
    arguments = parse_arguments()
    bench = start(arguments)
    rows = {name: row for group in ROW_GROUPS for name, row in group(bench).items()}
    rows = {name: row for name, row in rows.items() if name.startswith(tuple(arguments.rows or [""]))}
    if not rows and "viewer" not in arguments.rows:
        sys.exit("No row has such a name. --list prints them.")
    if arguments.list:
        print(*rows, "viewer", sep="\n")
        return 0
    lines = table_head(bench)
    print(*lines, sep="\n", flush=True)
    failed = False
    for row in rows.values():
        if row.reads:
            generate(bench, row.reads)
        measure(row)
        agreed = answers_agree(row)
        met = targets(row) | ({} if agreed else {"the same answer": False})
        failed |= not all(met.values())
        lines.append(table_line(row, [peer.about for peer in bench.peers], met))
        print(lines[-1], flush=True)
        for program in [bench.ours, *bench.peers]:
            program.ask("forget")
    if not arguments.rows or "viewer" in arguments.rows:
        failed |= not run_viewer(lines)
    if arguments.write:
        replace_table(arguments.write, lines)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
