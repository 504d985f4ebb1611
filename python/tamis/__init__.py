"""Filters, resizes and pads images and volumes, on the CPU and on NVIDIA GPUs.

Every operation takes a NumPy, CuPy, PyTorch, JAX or Dask array, an image of xarray, SimpleITK or nibabel, or an
`Image`, and returns the same kind or a table. A path is streamed, and gives an `Image`.

>>> import numpy as np, tamis
>>> volume = np.ones((20, 64, 64), np.uint16)
>>> tamis.resize(tamis.gaussian(volume, {"z": 1, "yx": 2.5}), scale=0.5).shape
(10, 32, 32)

A per-axis option is one value for every spatial axis, a dict by axis name, or a sequence in the
array's order with one entry for each spatial axis or for each axis. All operations also take:

axes
    One of the letters t, c, z, y and x for each axis, such as "yxc". The default is "x", "yx" or "zyx".
input_spacing
    The distance between samples, per axis, such as {"z": "2um", "yx": "0.5um"}.
labels
    True if the samples are labels, False if they are intensities. A boolean array is labels.
out
    Where the result goes, which may be the input. Its type is the result's.
findings
    A dict, which receives a table of what each operation has found out, such as a threshold.
progress
    A function that is told the share that is done, from 0 to 1. Or `tqdm`, or a bar of it.
device
    Where host arrays are computed: "auto", "cpu", "cuda" or "cuda:N".
threads, memory, device_memory
    Limits on what the call takes. Amounts are in bytes, or like "2G".
"""

import typing as _typing

from tamis._files import Series as Series
from tamis._files import info as info
from tamis._files import list_series as list_series
from tamis._files import read as read
from tamis._files import write as write
from tamis._image import Display as Display
from tamis._image import Geometry as Geometry
from tamis._image import Image as Image
from tamis._image import as_image as as_image
from tamis._native import __version__ as __version__
from tamis._native import devices as devices
from tamis._open import open as open
from tamis._operations import *  # noqa: F403
from tamis._pipeline import Pipeline as Pipeline

# A type checker cannot work this list out, and without one it follows the imports.
# `open` is left out, so that `from tamis import *` does not hide the built-in function.
if _typing.TYPE_CHECKING:
    from tamis import ndimage as ndimage
else:
    __all__ = ["__version__", *(name for name in dir() if not name.startswith("_") and name != "open")]

    def __getattr__(name: str) -> _typing.Any:
        if name != "ndimage":
            raise AttributeError(f"module 'tamis' has no attribute {name!r}")
        import tamis.ndimage

        return tamis.ndimage

    def __dir__() -> list[str]:
        return sorted({*globals(), "ndimage"})
