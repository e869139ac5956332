"""PyTorch's own tensors, on the CPU. scripts/prove-wheel installs it."""

import io

import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import texelscope as ts
from support import BOXES, HEIGHT, MASKS, WIDTH, box, box_sums, noise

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


class Scenes(torch.utils.data.Dataset):
    """Each item is a white box on black, under a matrix of its own."""

    def __len__(self) -> int:
        return 4

    def __getitem__(self, index: int) -> tuple[object, ...]:
        encoded = io.BytesIO()
        Image.fromarray(MASKS[1]).save(encoded, "png")
        image = torch.from_numpy(ts.read(encoded.getvalue(), mode="rgb"))
        matrix = torch.tensor([[2, 0.1 * index, 0], [0, 2, index]])
        steps = [
            ts.Step("warp", matrix=matrix, width=64, height=48),
            ts.Step("normalize", mean=[0.5, 0.5, 0.5], std=0.5),
        ]
        polygons = [box(8, 6, 28, 20)]
        image, regions = ts.filter(
            image, steps, follow=polygons, rule="center", out_axes="CHW"
        )
        quarter = regions.transform([[0.25, 0, 0], [0, 0.25, 0]], (12, 16))
        return (
            image,
            ts.rasterize(regions, (48, 64), output="instances"),
            ts.rasterize(quarter, (12, 16), output="instances"),
        )


def test_a_dataset_warps_an_image_with_its_polygons() -> None:
    loader = torch.utils.data.DataLoader(Scenes(), 4, num_workers=2)
    images, masks, quarters = next(iter(loader))
    assert images.shape == (4, 3, 48, 64) and images.dtype == torch.float32
    # The blend rounds a box's corners off.
    assert ((images[:, :1] > 0) != masks).sum((1, 2, 3)).max() <= 4
    covered = torch.nn.functional.avg_pool2d(masks.float(), 4)
    assert quarters[covered == 1].all() and not quarters[covered == 0].any()


@pytest.mark.parametrize("dtype", TYPES)
def test_a_tensor_gives_a_tensor(dtype: str) -> None:
    plain = torch.tensor(noise((2, 3, HEIGHT, WIDTH)))
    batch = plain.to(getattr(torch, dtype))
    flipped = ts.filter(batch, "flip", axes="NCHW")
    assert flipped.dtype == batch.dtype and flipped.is_contiguous()
    assert torch.equal(flipped, batch.flip(3))
    small = ts.filter(batch.float(), "resize:width=11,height=7", axes="NCHW")
    expected = torch.nn.functional.interpolate(
        batch.float(), (7, 11), mode="bilinear", antialias=True
    )
    assert torch.allclose(small, expected, atol=1e-3)
