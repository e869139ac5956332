import tarfile
from pathlib import Path

import pytest
from PIL import Image

from support import HEIGHT, WIDTH, Array, noise


@pytest.fixture
def photos(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Array:
    """In a new working folder: photos/0.png to 11.png, and two tars."""
    monkeypatch.chdir(tmp_path)
    frames = noise((12, HEIGHT, WIDTH, 3))
    Path("photos").mkdir()
    for index, frame in enumerate(frames):
        Image.fromarray(frame).save(f"photos/{index}.png")
        with tarfile.open(f"{index // 6}.tar", "a") as archive:
            archive.add(f"photos/{index}.png", f"{index}.png")
    return frames
