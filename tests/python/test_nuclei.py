"""The finder `nuclei`, on generated fields and on public ones."""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import texelscope as ts

pytestmark = pytest.mark.filterwarnings("ignore:.*no object")


def field(radius=10, cover=0.25, bright=80, noise=4, side=256, seed=0):
    """Mottled ellipses that may press on each other, and their labels."""
    rng = np.random.default_rng(seed)
    y, x = np.indices((side, side))
    nearest, labels = np.ones((side, side)), np.zeros((side, side), int)
    placed = np.zeros((0, 3))
    while np.pi * (placed[:, 2] ** 2).sum() < cover * side**2:
        new = *rng.uniform(0, side, 2), radius * rng.uniform(0.8, 1.2)
        gaps = np.hypot(*(placed[:, :2] - new[:2]).T)
        if (gaps > 0.87 * (placed[:, 2] + new[2])).all():
            placed = np.vstack([placed, new])
            turned = (x - new[0] + 1j * (y - new[1])) * 1j ** rng.uniform(0, 2)
            out = np.hypot(turned.real / 1.15, turned.imag * 1.15) / new[2]
            labels[out < nearest] = len(placed)
            nearest = np.minimum(nearest, out)
    levels = np.r_[0, bright * rng.lognormal(0, 0.3, len(placed))]
    mottle = ndimage.gaussian_filter(rng.normal(size=x.shape), radius / 8)
    image = levels[labels] * (1.1 - 0.3 * nearest**2)
    image *= 1 + 0.12 * mottle / mottle.std()
    image = 0.9 * ndimage.gaussian_filter(image, 0.9) + 25
    image += 0.1 * ndimage.gaussian_filter(image, radius)
    return image + rng.normal(0, noise, x.shape), labels


def matches(image, truth, **keys):
    """Twice the pairs at IoUs of 0.5 to 0.95, and the objects of both."""
    found = ts.objects(image, "nuclei", **keys)
    labels = ts.rasterize(found, truth.shape, output="labels")
    shared = np.zeros((truth.max() + 1, len(found) + 1))
    np.add.at(shared, (truth, labels), 1)
    either = shared.sum(0) + shared.sum(1)[:, None] - shared
    iou = (shared / np.maximum(either, 1))[1:, 1:]
    pairs = np.array([(iou > level / 20).sum() for level in range(10, 20)])
    return 2 * pairs, len(found) + np.count_nonzero(shared.sum(1)[1:])


def f1(image, truth, **keys):
    pairs, objects = matches(image, truth, **keys)
    return pairs[0] / objects


@pytest.mark.parametrize("radius, side", [(5, 160), (10, 256), (32, 400)])
@pytest.mark.parametrize("dtype, gain", [("u1", 1), ("u2", 90), ("f4", 1e-3)])
def test_any_size_and_depth_needs_no_setting(radius, side, dtype, gain):
    image, truth = field(radius, side=side)
    assert f1((image.clip(0, 255) * gain).astype(dtype), truth) > 0.93


def test_crowded_and_dim():
    image, truth = field(cover=0.5, bright=16, noise=5)
    assert f1(image.clip(0).astype(np.uint8), truth) > 0.88


def test_light_may_be_uneven():
    image, truth = field(bright=600, noise=8, side=384, cover=0.15)
    y, x = np.indices(truth.shape) / 384
    dome = np.exp(-((x - 0.4) ** 2 + (y - 0.6) ** 2) / 0.2)
    for light in (dome, (x + y) / 2):
        assert f1((image + 1000) * (0.25 + light), truth) > 0.95


def test_a_bright_speck_is_no_nucleus_and_hides_none():
    image, truth = field(cover=0.05, bright=300)
    clean = len(ts.objects(image, "nuclei"))
    away = ndimage.distance_transform_edt(truth == 0)[9:-9, 9:-9]
    y, x = np.add(np.unravel_index(away.argmax(), away.shape), 9)
    image[y - 3:y + 3, x - 3:x + 3] = 65535
    assert len(ts.objects(image, "nuclei")) == clean == truth.max()


def test_noise_has_none():
    rng = np.random.default_rng(1)
    shape = 300, 300
    white = rng.normal(size=shape)
    y, x = np.indices(shape) / 300
    for image in [
        np.rint(100 + 5 * white),
        np.rint(10 + 0.3 * white),
        np.where(rng.random(shape) < 0.001, 4000, 100 + 5 * white),
        rng.integers(0, 256, shape),
        rng.poisson(0.1, shape),
        rng.poisson(100 + 900 * np.exp(-((x - 0.5) ** 2 + y**2) / 0.3)),
        ndimage.gaussian_filter(white, 1.5),
        np.rint(50 + 100 * x),
        np.full(shape, 7),
        np.full(shape, np.nan),
        white[:1, :1],
        white[:1],
        white[:9, :2],
    ]:
        assert len(ts.objects(image.astype("f4"), "nuclei")) == 0


def test_dark_nuclei_and_missing_samples():
    image, truth = field()
    assert f1(300 - image, truth, dark=1) > 0.95
    image[:, :70], truth[:, :70] = np.nan, 0
    assert f1(image, truth) > 0.93


def test_threads_change_nothing():
    image = np.tile(field(cover=0.4)[0], (4, 5))
    for method in ("nuclei", "otsu:split=1"):
        one, three = (
            ts.objects(image, method, grow=2, threads=threads).rle()
            for threads in (1, 3)
        )
        assert one == three


def test_the_public_fields_that_it_was_tuned_on():
    folder = Path(os.environ.get("TEXELSCOPE_TEST_DATA", "/absent"), "nuclei")
    if not folder.is_dir():
        pytest.skip("TEXELSCOPE_TEST_DATA has no nuclei")
    each = [
        matches(ts.read(path), ts.read(folder / "labels" / path.name))
        for path in sorted((folder / "images").iterdir())
    ]
    scores = sum(pairs for pairs, _ in each) / sum(count for _, count in each)
    assert scores[0] > 0.94
    assert scores.mean() > 0.845
