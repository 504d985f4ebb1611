"""Normalizing by percentiles, Otsu's mask, and the maximum along z."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

import numpy as np
import tamis

from bench.analysis import CUBE, STACK, Analysis, Lab, Trial, local_error
from bench.machine import Peer, Run
from bench.reference import to_host
from bench.rows import F32, U16, faster, floor
from bench.workload import Array

PERCENTILES = (1, 99.8)


def array_normalize(lab: Lab, source: Array) -> Run:
    def run() -> Array:
        low, high = lab.xp.percentile(source, PERCENTILES).astype(F32)
        return (source - low) / (high - low)

    return run


def diplib_normalize(source: Array, threads: int) -> Run:
    dip = import_module("diplib")
    dip.SetNumberOfThreads(threads)
    image = dip.Image(source, None)

    def run() -> Array:
        low, high = (dip.Percentile(image, percentile=percent)[0][0] for percent in PERCENTILES)
        return (image - low) / (high - low)

    return run


def normalize(lab: Lab) -> Trial:
    source = lab.random()
    peers = [Peer("CuPy" if lab.on_gpu else "NumPy", partial(array_normalize, lab, source))]
    if not lab.on_gpu:
        peers.append(Peer("DIPlib", partial(diplib_normalize, source, lab.threads)))
    low, high = to_host(lab.xp.percentile(source.astype(np.float64), PERCENTILES))
    run = lab.call(tamis.Pipeline().normalize(PERCENTILES), source, out=lab.zeros(F32))
    return Trial(run, partial(local_error, source, lambda block: (block - low) / (high - low), 0, 4e-6), peers)


def skimage_otsu(module: str, source: Array) -> Run:
    threshold_otsu = import_module(module).threshold_otsu
    return lambda: source > threshold_otsu(source)


def opencv_otsu(source: Array, threads: int) -> Run:
    cv2 = import_module("cv2")
    cv2.setNumThreads(threads)
    plane = source.reshape(-1, source.shape[-1])
    return partial(cv2.threshold, plane, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU, np.empty_like(plane))


def otsu_value(counts: Array) -> int:
    """With scikit-image's weights in float32, which decide among the bins of so flat a maximum."""
    weights = counts.astype(F32)
    sums = weights * np.arange(len(counts))
    below, above = np.cumsum(weights)[:-1], np.cumsum(weights[::-1])[-2::-1]
    with np.errstate(invalid="ignore"):
        gap = np.cumsum(sums)[:-1] / below - np.cumsum(sums[::-1])[-2::-1] / above
    return int(np.nanargmax(below * above * gap**2))


def otsu(lab: Lab) -> Trial:
    source = lab.random()
    if lab.on_gpu:
        peers = [Peer("cuCIM", partial(skimage_otsu, "cucim.skimage.filters", source))]
    else:
        peers = [
            Peer("OpenCV", partial(opencv_otsu, source, lab.threads)),
            Peer("scikit-image", partial(skimage_otsu, "skimage.filters", source)),
        ]
    value = otsu_value(to_host(lab.xp.bincount(source.ravel().astype(np.int32))))
    run = lab.call(tamis.Pipeline().threshold(method="otsu"), source, out=lab.zeros("uint8"))

    def error(mask: Array) -> float:
        return np.inf if (mask != (source > value)).any() else 0.0

    return Trial(run, error, peers)


def torch_maximum(source: Array) -> Run:
    return partial(import_module("torch").from_dlpack(source.view("int16")).amax, 0)


def opencv_maximum(source: Array, threads: int) -> Run:
    cv2 = import_module("cv2")
    cv2.setNumThreads(threads)
    return partial(cv2.reduce, source.reshape(len(source), -1), 0, cv2.REDUCE_MAX)


def maximum(lab: Lab) -> Trial:
    source, out = lab.random(), lab.zeros(shape=lab.shape[1:])
    peers = [Peer("CuPy" if lab.on_gpu else "NumPy", lambda: partial(source.max, 0, out=lab.xp.empty_like(out)))]
    if lab.on_gpu:
        peers.append(Peer("PyTorch", partial(torch_maximum, source), "unsigned samples"))
    else:
        peers.append(Peer("OpenCV", partial(opencv_maximum, source, lab.threads)))

    def error(result: Array) -> float:
        return np.inf if (result != source.max(0)).any() else 0.0

    return Trial(lab.call(tamis.Pipeline().project("z"), source, out=out), error, peers)


def analyses(on_gpu: bool) -> Iterator[Analysis]:
    # A floor reads the image once for a statistic, and once more to apply it.
    rows = (
        ("normalize", U16, normalize, 8, 2, (faster(3),)),
        ("normalize", F32, normalize, 12, 2, (faster(3),)),
        ("threshold method=otsu", U16, otsu, 5, 2.5, (faster(1.25, "OpenCV"), faster(3, "scikit-image"))),
        ("project along=z", U16, maximum, 2, 1.1, (faster(1.25, "OpenCV"),)),
    )
    for operation, dtype, prepare, sample_bytes, floors, on_cpu in rows:
        shape, targets = (CUBE, (floor(floors),)) if on_gpu else (STACK, on_cpu)
        yield Analysis("A8", operation, dtype, shape, prepare, sample_bytes, targets=targets)
