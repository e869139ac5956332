"""The rows of video."""

import json
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from rows import Bench, Row
from sides import Command, Side

FRAMES = 300
ZONES = [[[100, 120], [760, 90], [820, 520], [140, 600]],
         [[1000, 200], [1800, 260], [1500, 700]],
         [[500, 700], [1200, 680], [1350, 1000], [420, 1020]]]
FFMPEG = ["ffmpeg", "-v", "error", "-nostdin", "-y"]


def write_once(path: Path, *arguments: str | Path) -> None:
    if not path.exists():
        unfinished = path.with_name(f"part-{path.name}")
        subprocess.run([*FFMPEG, *arguments, unfinished], check=True)
        unfinished.replace(path)


@dataclass
class ZonesCommand(Command):
    """Films the clip first, and repeats it if a longer one is wanted."""

    clip: Path
    zones: Path
    longer: Path | None

    def warm_up(self) -> None:
        self.zones.write_text(json.dumps(ZONES))
        # Grain gives it the bit rate of a camera's.
        write_once(self.clip, "-f", "lavfi", "-i",
                   "testsrc2=s=1920x1080:r=30,noise=alls=4:allf=t",
                   "-frames:v", str(FRAMES), "-c:v", "libx264", "-preset",
                   "veryfast", "-b:v", "8M", "-pix_fmt", "yuv420p")
        if self.longer:
            write_once(self.longer, "-stream_loop", "9", "-i", self.clip,
                       "-c", "copy")
        self.run()


@dataclass
class VideoCaptureScript(Side):
    arguments: list[str]
    printed: str = field(default="", init=False)

    def run(self) -> float:
        script = Path(__file__).with_name("video_opencv.py")
        start = time.perf_counter()
        # Debian's own Python is the one that sees Debian's OpenCV.
        self.printed = subprocess.check_output(
            ["/usr/bin/python3", "-B", script, *self.arguments], text=True)
        return time.perf_counter() - start

    def answer(self) -> list[float]:
        if not self.printed:
            self.run()
        return [float(word) for word in self.printed.split()]


def video_rows(b: Bench) -> dict[str, Row]:
    clip, zones = b.folder / "clip.mp4", b.folder / "zones.json"

    def measure(longer: Path | None = None) -> Side:
        command = b.command(b.texelscope, "measure", longer or clip,
                            "--regions", zones, "--threads", str(b.threads))
        return ZonesCommand(command.words, command.table, clip, zones, longer)

    def opencv() -> Side:
        return VideoCaptureScript([str(clip), str(zones), str(b.threads)])

    decode = Command([*FFMPEG, "-i", str(clip), "-pix_fmt", "rgb24",
                      "-f", "null", "-"], b.folder / "table.csv")
    first, second, script = measure(), measure(), opencv()
    return {
        "video": Row(
            f"Three zones over {FRAMES} frames of 1080p H.264", first,
            yardstick=("`ffmpeg` to RGB", decode), at_most=1.15,
            checks=[(first, opencv())], rounds=5),
        "video-python": Row(
            "The same, against Python", second,
            yardstick=("`cv2.VideoCapture` + `meanStdDev`", script),
            at_most=1 / 1.7, checks=[(second, script)], rounds=5),
        "video-long": Row(
            "The same video, ten times as long",
            measure(b.folder / "long.mp4"), yardstick=("once", measure()),
            memory_grows=True, same_memory=True, rounds=2),
    }
