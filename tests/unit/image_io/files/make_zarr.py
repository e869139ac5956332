"""Writes the Zarr 3 stores here. It needs zarr-python 3."""

from pathlib import Path

import numpy as np
import zarr
from zarr.codecs import BloscCodec, BytesCodec, GzipCodec, TransposeCodec

frames = np.arange(3 * 42 * 36, dtype="u2").reshape(3, 42, 36) % 251
# These chunks are left out.
frames[:, :16, :8] = 7

for name, how in {
    "sharded": {
        "chunks": (1, 8, 8),
        "shards": (3, 24, 40),
        "compressors": BloscCodec(cname="zstd", shuffle="shuffle"),
    },
    "transposed": {
        "chunks": (2, 32, 36),
        "filters": TransposeCodec(order=(2, 0, 1)),
        "serializer": BytesCodec(endian="big"),
        "compressors": GzipCodec(),
        "chunk_key_encoding": {"name": "v2", "separator": "."},
    },
}.items():
    zarr.create_array(
        Path(__file__).parent / f"{name}.zarr",
        data=frames,
        fill_value=7,
        dimension_names="zyx",
        overwrite=True,
        **how,
    )
