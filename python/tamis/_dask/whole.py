"""Whole images in a graph. One process writes a file or runs a procedure, so the blocks meet on the disk."""

import math
import os
import shutil
import tempfile
import weakref
from typing import Any, NamedTuple

import numpy as np

from tamis import _native
from tamis._dask.tasks import Conclusion, Job
from tamis._files import write
from tamis._image import image_of
from tamis._libraries import library_of
from tamis._planner import context_for
from tamis._values import Description, Destination

Region = tuple[slice, ...]


class Staging:
    """A folder for the blocks of one image."""

    def __init__(self, parent: str, name: str) -> None:
        self.path = tempfile.mkdtemp(prefix=f".{name}.", dir=parent)
        # For a computation that fails, and so never gathers them.
        self._remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def __getstate__(self) -> dict[str, Any]:
        # A copy in another process may outlive this one.
        if "_remove" in vars(self):
            self._remove.detach()
        return {"path": self.path}


def stage(number: int, staging: Staging, block: Any) -> None:
    """Puts one block into the folder."""
    library_of(block).to_numpy(block).tofile(os.path.join(staging.path, str(number)))


class Staged:
    """An image whose blocks, one for each region, are all in their folder."""

    def __init__(self, image: Description, regions: list[Region], staging: Staging, blocks: list[None]) -> None:
        self.image, self.regions, self.staging = image, regions, staging
        self.parent = os.path.dirname(staging.path)

    def gathered(self) -> np.ndarray[Any, Any]:
        """The image in one piece. The folder is removed."""
        try:
            samples = _mapped(self.image, self.parent)
            for number, region in enumerate(self.regions):
                block = os.path.join(self.staging.path, str(number))
                samples[region] = np.fromfile(block, self.image.dtype).reshape(samples[region].shape)
                os.remove(block)
        finally:
            shutil.rmtree(self.staging.path, ignore_errors=True)
        return samples


def save(file: Destination, staged: Staged) -> Conclusion:
    """Writes the file from the blocks."""
    write(file.path, image_of(staged.gathered(), staged.image), **file.options)
    return {}, None


class Performed(NamedTuple):
    """What a procedure has made."""

    image: np.ndarray[Any, Any] | None
    table: dict[str, Any] | None


def perform(phase: int, job: Job, inputs: list[Staged]) -> Performed:
    """Runs the procedure of a phase."""
    work = _native.WholePhase(job.planned[0], phase)
    images = [each.gathered() for each in inputs]
    result = None if work.result is None else _mapped(Description(*work.result), inputs[0].parent)
    exported = [library_of(image).export(image) for image in (*images, result) if image is not None]
    return Performed(result, work.perform(exported, context_for(job.call)))


def block_of(region: Region, like: Any, performed: Performed) -> Any:
    """A block of its image, in the library and on the device of `like`."""
    assert performed.image is not None
    return library_of(like).from_numpy(np.array(performed.image[region]), like)


def conclusion_of(performed: Performed) -> Conclusion:
    """Its table, without the image."""
    return {}, performed.table


def _mapped(image: Description, folder: str) -> np.ndarray[Any, Any]:
    """An array in a file without a name, which goes when the array does."""
    with tempfile.TemporaryFile(dir=folder) as file:
        # Reserved now, since a disk that fills under a mapped file ends the process.
        os.posix_fallocate(file.fileno(), 0, math.prod(image.shape) * np.dtype(image.dtype).itemsize)
        return np.memmap(file, image.dtype, "r+", shape=image.shape)
