"""A flat-field correction and then a blur, beside the blur alone."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

import numpy as np
import tamis

from bench.analysis import CUBE, Analysis, Lab, Trial, local_error
from bench.machine import Peer
from bench.rows import F32, U16
from bench.workload import Array, Target, gaussian_radius

SIGMA = 1
ALONE = "Tamis's blur of float32"


def prepare(lab: Lab) -> Trial:
    source, out = lab.random(), lab.zeros(F32)
    dark, flat = 100 * lab.random(F32, lab.shape[1:]), 1 + lab.random(F32, lab.shape[1:])
    chain = tamis.Pipeline().subtract(by=dark).divide(by=flat).gaussian(SIGMA, dtype=F32)
    corrected = (source - dark) / flat

    def exact(block: Array) -> Array:
        return import_module("scipy.ndimage").gaussian_filter(block, SIGMA, mode="nearest")

    error = partial(local_error, corrected, exact, gaussian_radius(SIGMA), 4e-6 * np.iinfo(U16).max)
    alone = Peer(ALONE, partial(lab.call, tamis.Pipeline().gaussian(SIGMA), corrected, out=out), "correction")
    return Trial(lab.call(chain, source, out=out), error, [alone])


def analyses(on_gpu: bool) -> Iterator[Analysis]:
    if on_gpu:
        target = Target("peer", 1.15, (ALONE,))
        yield Analysis("N9", f"subtract then divide then gaussian sigma={SIGMA}", U16, CUBE, prepare, 6, 0, (target,))
