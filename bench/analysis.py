"""The frame of the analysis rows. Each family is a module `analysis_NAME.py` beside this one, with a function
`analyses(on_gpu)` that yields its `Analysis` rows."""

import math
import os
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from bench.machine import Machine, Peer, Run
from bench.reference import to_host
from bench.workload import Array, Shape, Target

CUBE, STACK = (512, 512, 512), (256, 512, 512)


@dataclass(frozen=True)
class Trial:
    """An analysis, with its arrays made."""

    run: Run
    # The largest error in what `run` returns, over its bound.
    error: Callable[[Any], float]
    peers: Sequence[Peer] = ()


@dataclass(frozen=True)
class Analysis:
    row: str
    # With its options, such as "median size=3".
    operation: str
    dtype: str
    shape: Shape
    prepare: Callable[["Lab"], Trial]
    # For the floor, both for each sample of `shape`: the bytes that must be read and written, and the arithmetic.
    sample_bytes: float
    sample_multiply_adds: float = 0
    targets: tuple[Target, ...] = ()
    on_host: bool = False

    @property
    def bytes_moved(self) -> int:
        return round(self.sample_bytes * math.prod(self.shape))

    @property
    def multiply_adds(self) -> float:
        return self.sample_multiply_adds * math.prod(self.shape)

    def __str__(self) -> str:
        name, _, options = self.operation.partition(" ")
        return f"{name} {self.dtype} {'x'.join(map(str, self.shape))} {options}".strip()

    def shrunk(self, divisor: int) -> "Analysis":
        return replace(self, shape=tuple(max(n // divisor, 5) for n in self.shape))


class Lab:
    """Makes an analysis's arrays and calls, on either device."""

    def __init__(self, analysis: Analysis, machine: Machine) -> None:
        self._analysis = analysis
        self._machine = machine
        self.shape = analysis.shape
        self.on_gpu = machine.device == "cuda"
        # NumPy or CuPy.
        self.xp = import_module("cupy") if self.on_gpu else np
        self.threads = len(os.sched_getaffinity(0))

    def random(self, dtype: str | None = None, shape: Shape | None = None) -> Array:
        """Integers over their whole range from 0, or floats from 0 to 1. By default, of the row's type and shape."""
        return self._machine.random(replace(self._analysis, dtype=dtype or self._analysis.dtype), shape or self.shape)

    def zeros(self, dtype: str | None = None, shape: Shape | None = None) -> Array:
        return self.xp.zeros(shape or self.shape, dtype or self._analysis.dtype)

    def call(self, pipeline: Callable[..., Any], source: Array, **more: Any) -> Run:
        return partial(pipeline, source, **{"axes": "zyx"[-source.ndim :], "device": self._machine.device, **more})


def local_error(source: Array, exact: Callable[[Array], Array], reach: int, bound: float, result: Array) -> float:
    """Checks an operation whose outputs depend on the inputs within `reach`, at two corners and inside.

    `exact` computes it for a block in float64. A NaN counts as infinitely wrong, as does any error if `bound` is 0.
    """
    largest = 0.0
    for place in (0, 0.6, 1):
        starts = [int(place * max(n - 8, 0)) for n in source.shape]
        block = tuple(slice(max(start - reach, 0), start + 8 + reach) for start in starts)
        inner = tuple(
            slice(start - around.start, start - around.start + 8) for start, around in zip(starts, block, strict=True)
        )
        wanted = exact(np.asarray(to_host(source[block]), np.float64))[inner]
        difference = float(np.abs(to_host(result[block][inner]) - wanted).max())
        largest = max(largest, np.inf if np.isnan(difference) else difference)
    return largest / bound if bound else np.inf if largest else 0.0


def order_of(analysis: Analysis) -> tuple[str, int]:
    return analysis.row[0], int(analysis.row[1:])


def analysis_rows(on_gpu: bool) -> Iterator[Analysis]:
    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    families = (import_module(f"bench.{name}") for name in names if name.startswith("analysis_"))
    yield from sorted((row for family in families for row in family.analyses(on_gpu)), key=order_of)
