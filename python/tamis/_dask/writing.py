"""Writing a Dask array. Its blocks meet in a raw file, from which any format is written in its own order."""

import math
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from dask.callbacks import Callback

from tamis import _native
from tamis._dask.graph import with_known_chunks
from tamis._dask.tasks import Part
from tamis._image import Image, describe
from tamis._libraries import library_of
from tamis._planner import Planner, context_for
from tamis._progress import reporting
from tamis._values import Destination


@dataclass(frozen=True)
class _RawFile:
    """Any process that reaches it may store blocks in it."""

    path: str
    shape: tuple[int, ...]
    dtype: str

    def __setitem__(self, region: tuple[slice, ...], block: Any) -> None:
        # Mapped for one block only, so that no more than that counts as memory.
        part = np.memmap(self.path, self.dtype, "r+", shape=self.shape)[region]
        part[...] = library_of(block).to_numpy(Part(part.shape, self.dtype).checked(block))


def write_blocks(file: Destination, image: Image, call: Mapping[str, Any], tell: Callable[[float], Any]) -> None:
    """Computes each block once. That is the first half of the progress."""
    array, known = with_known_chunks(image.array), describe(image)
    plan, output = Planner(()).plan(known, call)
    _native.try_creating(file, output)
    beside = next(folder for folder in Path(file.path).absolute().parents if folder.is_dir())

    def count(key: Any, result: Any, graph: Any, state: Any, worker: Any) -> None:
        tell(min(len(state["finished"]) / len(graph), 1) / 2)

    with tempfile.TemporaryDirectory(prefix=".tamis.", dir=beside) as folder:
        raw = _RawFile(os.path.join(folder, "blocks.raw"), known.shape, known.dtype)
        with open(raw.path, "wb") as created:
            # Reserved now, since a disk that fills under a mapped file ends the process.
            os.posix_fallocate(created.fileno(), 0, math.prod(raw.shape) * array.dtype.itemsize)
        with Callback(posttask=count):  # type: ignore[no-untyped-call]
            array.store(raw, lock=False)
        layout = {"shape": raw.shape, "input_dtype": raw.dtype.replace("bool", "uint8"), "axes": plan.input_axes}
        with reporting(lambda done: tell((1 + done) / 2)):
            _native.Source(raw.path, layout, context_for(call)).stream(plan, file.path, file.options)
