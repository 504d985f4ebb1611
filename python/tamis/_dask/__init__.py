"""Dask arrays. Each block asks the plan which input it depends on, so there are no seams."""

from tamis._dask.graph import run_lazily
from tamis._dask.writing import write_blocks

__all__ = ["run_lazily", "write_blocks"]
