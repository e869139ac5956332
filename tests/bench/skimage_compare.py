"""Prints scikit-image's seconds for the SSIM of two RGB .npy files, and then
the SSIM of each channel."""

import sys
import time

import numpy as np
from skimage import metrics  # type: ignore[import]


def main() -> None:
    a, b = np.load(sys.argv[1]), np.load(sys.argv[2])
    ssim = metrics.structural_similarity
    start = time.perf_counter()
    figures = [ssim(a[..., c], b[..., c], gaussian_weights=True, sigma=1.5,
                    use_sample_covariance=False) for c in range(3)]
    print(time.perf_counter() - start, *figures)


if __name__ == "__main__":
    main()
