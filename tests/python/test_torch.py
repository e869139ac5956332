"""PyTorch's own tensors, on the CPU. scripts/prove-wheel installs it."""

import pytest
from numpy.testing import assert_array_equal

import texelscope as ts
from support import BOXES, HEIGHT, MASKS, WIDTH, box_sums, noise

torch = pytest.importorskip("torch")
TYPES = "uint8 int16 int32 int64 float16 bfloat16 float32 float64".split()


@pytest.mark.parametrize("dtype", TYPES)
def test_a_tensor_is_measured_and_filled_in_place(dtype: str) -> None:
    plain = noise((2, HEIGHT, WIDTH, 4))
    planes = torch.tensor(plain).permute(0, 3, 1, 2)
    polygons = [torch.tensor(each) for each in BOXES]
    for layout in (planes, planes.contiguous()):
        batch = layout.to(getattr(torch, dtype), copy=True)
        found = ts.measure(batch, polygons, axes="NCHW")
        assert_array_equal(found["sum"], box_sums(plain))
        masked = ts.measure(batch, torch.tensor(MASKS[0]), axes="NCHW")
        assert_array_equal(masked["sum"], box_sums(plain)[:, :1])
        ts.fill_poly(batch, polygons, 7, axes="NCHW")
        filled = torch.where(torch.tensor(MASKS.any(0)), 7, planes)
        assert torch.equal(batch.double(), filled.double())


def test_a_tensor_with_gradients_is_read_but_not_filled() -> None:
    scores = 2 * torch.ones((HEIGHT, WIDTH), requires_grad=True)
    corners = torch.tensor(BOXES[0], dtype=torch.float32, requires_grad=True)
    assert ts.sum(scores) == 2 * HEIGHT * WIDTH
    assert ts.measure(scores, [corners])["sum"] == 2 * MASKS[0].sum()
    assert (ts.filter(scores, "scale:factor=2") == 4).all()
    with pytest.raises(ValueError, match="gradients"):
        ts.fill_poly(scores, BOXES, 0)


def test_a_loaders_workers_give_the_same() -> None:
    frames = torch.tensor(noise((6, HEIGHT, WIDTH)))
    ts.sum(frames)
    loader = torch.utils.data.DataLoader(
        frames, batch_size=None, num_workers=2, collate_fn=ts.sum
    )
    assert list(loader) == frames.sum((1, 2)).tolist()
