"""Files in a graph: one that is read block by block, and one that is saved from blocks."""

import os
from typing import Any

import numpy as np

from tamis import _native
from tamis._dask.whole import Staged
from tamis._dask.tasks import Conclusion
from tamis._files import open_source, write
from tamis._image import image_of
from tamis._planner import context_for
from tamis._types import Path
from tamis._values import Description, Destination


class FileArray:
    """What `dask.array.from_array` takes. Each read opens the file, since a source serves one thread at a time."""

    def __init__(self, path: Path, limits: dict[str, Any]) -> None:
        self.description = Description(*open_source(path, limits).description)
        self.path, self.limits = os.path.abspath(path), limits
        self.shape, self.dtype = self.description.shape, np.dtype(self.description.dtype)
        self.ndim = len(self.shape)

    def __getitem__(self, region: tuple[slice, ...]) -> np.ndarray[Any, Any]:
        source = _native.Source(self.path, {}, context_for(self.limits))
        if source.description[:2] != self.description[:2]:
            raise OSError(f"{self.path}: its shape or type has changed since the Dask array was made")
        block = np.empty([part.stop - part.start for part in region], self.dtype)
        source.read(tuple(part.start for part in region), block)
        return block


def save(file: Destination, staged: Staged) -> Conclusion:
    """Writes the file from the blocks."""
    write(file.path, image_of(staged.gathered(), staged.image), **file.options)
    return {}, None
