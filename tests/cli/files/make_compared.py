"""Writes the compared_* pairs, and scikit-image's figures for them."""

import csv

import numpy as np
from scipy import ndimage  # type: ignore[import]
from skimage import metrics  # type: ignore[import]

# The name, the shape, the sample type, full scale, and how bright it gets.
PAIRS = [
    ("rgb", (23, 70, 3), "u1", 255, 255),
    ("deep", (270, 13, 1), "u2", 65535, 4000),
    ("bright", (19, 17, 2), "f4", 1, 3000),
]


def main() -> None:
    random = np.random.default_rng(16)
    with open("compared.csv", "w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["pair", "channel", "max_error", "mse", "psnr", "ssim"])
        for name, shape, kind, peak, top in PAIRS:
            scene = ndimage.gaussian_filter(random.random(shape), (2, 2, 0))
            noisy = scene + random.normal(0, 0.03, shape)
            a, b = ((side * top).astype(kind) for side in (scene, noisy))
            np.save(f"compared_{name}_a.npy", a)
            np.save(f"compared_{name}_b.npy", b)
            for channel in range(shape[2]):
                x, y = (side[..., channel].astype(float) for side in (a, b))
                table.writerow([
                    name, channel, np.abs(x - y).max(),
                    metrics.mean_squared_error(x, y),
                    metrics.peak_signal_noise_ratio(x, y, data_range=peak),
                    metrics.structural_similarity(
                        x, y, data_range=peak, gaussian_weights=True,
                        sigma=1.5, use_sample_covariance=False)])


if __name__ == "__main__":
    main()
