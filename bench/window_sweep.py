"""Medians and erosion by boxes of every size, of noise and of a photograph. No peer should be faster anywhere."""

import itertools
from collections.abc import Iterator
from functools import partial
from importlib import import_module

import numpy as np
import tamis

from bench.analysis import Analysis, Lab, Trial
from bench.analysis_rank import GPU_MEDIANS, flat_peers
from bench.reference import to_host
from bench.rows import F32, U8, U16, faster
from bench.workload import Array

WINDOW = "window"
SIZES = (2, 3, 4, 5, 6, 7, 9, 11, 15, 21, 31, 45, 67, 101)
PLANE = (2048, 2048)
CURVES = (
    ("median", U8, "noise"),
    ("median", U8, "photograph"),
    ("median", U16, "noise"),
    ("median", U16, "photograph"),
    ("median", F32, "noise"),
    ("erode", U16, "noise"),
)


def photograph(lab: Lab, dtype: str) -> Array:
    """Mirrored until it fills the plane. In 16 bits it has the 12 that many cameras give."""
    camera = import_module("skimage.data").camera()
    picture = np.pad(camera, [(0, n) for n in lab.shape], "symmetric")[: lab.shape[0], : lab.shape[1]].astype(dtype)
    if dtype == U16:
        picture = picture * 16 + np.random.default_rng(0).integers(16, size=lab.shape, dtype=dtype)
    return lab.xp.asarray(picture)


def spot_error(source: Array, size: int, place: int, result: Array) -> float:
    """Sorts the windows of some outputs, those at the corners among them."""
    padded = np.pad(to_host(source), (size // 2, size), "edge")
    got = to_host(result)
    for y, x in itertools.product(*(np.linspace(0, n - 1, 6).astype(int) for n in source.shape)):
        if got[y, x] != np.sort(padded[y : y + size, x : x + size], None)[place]:
            return np.inf
    return 0.0


def prepare(operation: str, size: int, dtype: str, content: str, lab: Lab) -> Trial:
    source, out = lab.random() if content == "noise" else photograph(lab, dtype), lab.zeros()
    run = lab.call(getattr(tamis.Pipeline(), operation)(size=size), source, out=out)
    error = partial(spot_error, source, size, size * size // 2 if operation == "median" else 0)
    return Trial(run, error, list(flat_peers(operation, np.ones((size, size), bool), source, out, lab)))


def window_sweep(on_gpu: bool) -> Iterator[Analysis]:
    target = faster(1, *GPU_MEDIANS) if on_gpu else faster(1)
    for (operation, dtype, content), size in itertools.product(CURVES, SIZES):
        label = f"{operation} size={size} of {content}"
        trial = partial(prepare, operation, size, dtype, content)
        yield Analysis(WINDOW, label, dtype, PLANE, trial, 2 * np.dtype(dtype).itemsize, targets=(target,))
