"""Threads, forks, signals and progress."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import texelscope as ts
from support import BOXES, HEIGHT, WIDTH, Array, box_sums, noise, run_python


def test_importing_starts_no_thread_and_no_driver() -> None:
    printed = run_python("""
import os, numpy
before = len(os.listdir("/proc/self/task"))
import texelscope
print(len(os.listdir("/proc/self/task")) - before)
print(open("/proc/self/maps").read())
""")
    assert printed.startswith("0\n")
    for library in ("libcuda", "libEGL", "libGL", "libX11", "libavcodec"):
        assert library not in printed


def test_calls_release_the_gil(photos: Array) -> None:
    image = noise((1000, 1000))
    calls = [
        lambda: ts.sum(image),
        lambda: ts.measure(image, BOXES),
        lambda: ts.fill_poly(image, BOXES, 1, outside=True),
        lambda: ts.filter(image, "median"),
        lambda: ts.objects(image),
        lambda: ts.read("photos/0.png"),
        lambda: ts.summary("photos"),
    ]
    interval = sys.getswitchinterval()
    # Python itself now never takes the lock from a thread.
    sys.setswitchinterval(1000)
    try:
        for call in calls:
            gate, ran = threading.Event(), threading.Event()
            other = threading.Thread(target=lambda: gate.wait() and ran.set())
            other.start()
            gate.set()
            assert any(call() is None or ran.is_set() for _ in range(20_000))
            other.join()
    finally:
        sys.setswitchinterval(interval)


def test_threads_share_regions() -> None:
    zones = ts.Regions(BOXES)

    def check(seed: int) -> None:
        # Sizes differ, so the kept mask is replaced while others use it.
        frames = noise((4, HEIGHT + seed % 3, WIDTH, 3), seed=seed)
        assert_array_equal(
            ts.measure(frames, zones)["sum"], box_sums(frames[:, :HEIGHT])
        )

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(check, range(300)))


def test_forked_workers_use_what_the_parent_opened(photos: Array) -> None:
    subprocess.run(
        [
            "ffmpeg",
            "-v",
            "error",
            "-i",
            "photos/%d.png",
            "-c:v",
            "ffv1",
            "a.mkv",
        ],
        check=True,
    )
    large = np.ones((40, 300, 300), np.uint8)
    zones, video, reader = (
        ts.Regions(BOXES),
        ts.Stack("a.mkv", threads=2),
        ts.images("0.tar"),
    )

    def work(_: Any = None) -> None:
        assert_array_equal(ts.sum(large, threads=2), [90_000] * 40)
        assert_array_equal(ts.measure(photos, zones)["sum"], box_sums(photos))
        assert_array_equal([video[7], video[2]], photos[[7, 2]])
        assert_array_equal(ts.summary("photos").sum, photos.sum((0, 1, 2)))

    def child() -> None:
        work()
        with pytest.raises(RuntimeError, match="fork"):
            next(reader)

    work()
    children = [
        multiprocessing.get_context("fork").Process(target=child, daemon=True)
        for _ in range(3)
    ]
    for each in children:
        each.start()
    work()
    for each in children:
        each.join(100)
    assert [each.exitcode for each in children] == [0, 0, 0]


@pytest.mark.parametrize(
    "call",
    [
        "ts.sum(np.broadcast_to(big, (10**7, *big.shape)))",
        "ts.filter(big.repeat(3, 0), ['gaussian:sigma=30'] * 5000, threads=2)",
        "ts.summary(['a.npy'] * 10**5, filters='median')",
    ],
)
@pytest.mark.usefixtures("photos")
def test_ctrl_c_stops_a_call_that_would_take_hours(call: str) -> None:
    assert (
        run_python(f"""
import signal, numpy as np, texelscope as ts
np.save("a.npy", np.ones((100, 300, 300), "u1"))
big = np.ones((2000, 2000), "u1")
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    {call}
except KeyboardInterrupt:
    print(ts.sum(np.ones((2, 3), "u1")))
""")
        == "6\n"
    )


def test_python_exits_while_a_daemon_thread_works() -> None:
    assert (
        run_python("""
import threading, numpy as np, texelscope as ts
image, busy = np.ones((2000, 2000), "u1"), threading.Event()
def work():
    while ts.sum(image):
        busy.set()
threading.Thread(target=work, daemon=True).start()
print(busy.wait())
""")
        == "True\n"
    )


def test_progress(photos: Array, capsys: pytest.CaptureFixture[str]) -> None:
    seen: list[ts.Progress] = []
    ts.summary("photos", progress=seen.append)
    assert seen[-1] == (12, 12, 12, 0)
    ts.sum(photos, progress=seen.append)
    assert seen[-1] == (12, 12, 12, 0)
    ts.summary("photos")
    assert capsys.readouterr().err == ""
    ts.measure("photos", progress=True)
    assert "12 of 12 done" in capsys.readouterr().err
    with pytest.raises(ZeroDivisionError):
        ts.summary("photos", progress=lambda now: 1 / 0)
