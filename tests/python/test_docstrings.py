"""Runs the examples of the docstrings and of the manual."""

import doctest
import json
import re
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import texelscope as ts
import texelscope.dask
from support import SOURCE

PAGE = SOURCE / "docs/python.md"


@pytest.fixture
def samples(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("frames").mkdir()
    Image.new("RGB", (6, 8), (50, 100, 150)).save("frames/1.png")
    Image.new("RGB", (6, 8), (52, 104, 156)).save("frames/2.png")
    with tarfile.open("frames.tar", "w") as archive:
        archive.add("frames/1.png", "1.png")
        archive.add("frames/2.png", "2.png")
    np.save("stack.npy", np.ones((5, 8, 6), np.uint16))
    door = {
        "type": "Feature",
        "properties": {"name": "door"},
        "geometry": {
            "type": "Polygon",
            "coordinates": [[[1, 1], [4, 1], [4, 4], [1, 4], [1, 1]]],
        },
    }
    Path("zones.json").write_text(json.dumps(door))


@pytest.mark.usefixtures("samples")
def test_every_example_runs() -> None:
    runner = doctest.DocTestRunner()
    examples = doctest.DocTestFinder(recurse=False).find(ts)
    for module in (ts, ts.dask):
        for holder in filter(callable, map(vars(module).get, module.__all__)):
            examples += doctest.DocTestFinder().find(holder, module=False)
    for test in examples:
        test.globs = {"np": np, "ts": ts}
        runner.run(test)
    assert runner.failures == 0
    assert runner.tries > 30


@pytest.mark.skipif(not PAGE.exists(), reason="there is no checkout")
@pytest.mark.usefixtures("samples")
def test_the_manuals_examples_run() -> None:
    """Those that need another package or a cluster are left out."""
    blocks = re.findall(
        r"^```python\n(.*?)^```", PAGE.read_text(), re.M | re.S
    )
    own = [block for block in blocks if not re.search("torch|Cluster", block)]
    assert len(own) >= 3
    exec("".join(own), {})
