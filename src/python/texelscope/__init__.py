"""Exact masks, sums and statistics of NumPy arrays, CUDA tensors and files.

>>> import numpy as np
>>> import texelscope as ts
>>> image = np.zeros((40, 60), np.uint8)
>>> square = [(10, 10), (20, 10), (20, 20), (10, 20)]
>>> int(ts.sum(ts.fill_poly(image, [square], 1)))
121
"""

from ._core import VERSION as __version__
from ._cuda import CudaArray, free_memory
from ._errors import DeviceError, FileError, Notice
from ._files import Stack, images, list_inputs, read
from ._filters import filter
from ._instances import Matches, iou, match, write_coco
from ._measure import Measurements, columns, measure, sum
from ._objects import objects
from ._options import set_threads
from ._pixels import fill_poly, rasterize
from ._progress import Progress
from ._region import Region
from ._region_files import RegionFile, read_regions, write_regions
from ._regions import Regions
from ._steps import Step
from ._summary import Summary, summary
from ._writing import write

__all__ = [
    "CudaArray",
    "DeviceError",
    "FileError",
    "Matches",
    "Measurements",
    "Notice",
    "Progress",
    "Region",
    "RegionFile",
    "Regions",
    "Stack",
    "Step",
    "Summary",
    "__version__",
    "columns",
    "fill_poly",
    "filter",
    "free_memory",
    "images",
    "iou",
    "list_inputs",
    "match",
    "measure",
    "objects",
    "rasterize",
    "read",
    "read_regions",
    "set_threads",
    "sum",
    "summary",
    "write",
    "write_coco",
    "write_regions",
]
