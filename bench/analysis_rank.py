"""Medians, morphology and the background."""

import ctypes
import math
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import tamis

from bench import npp
from bench.analysis import CUBE, STACK, Analysis, Lab, Trial, local_error
from bench.gpu_peers import NDIMAGE_MODULES
from bench.machine import Peer, Run
from bench.rows import F32, U8, U16, faster, floor
from bench.workload import Array, Shape, Target

PLANE, LARGE_PLANE = (4096, 4096), (8192, 8192)
NDIMAGE = {"median": "median_filter", "erode": "minimum_filter", "tophat": "white_tophat"}
BALL_RADIUS = 50
# SciPy and CuPy sort each window, which takes too long beyond this many samples. DIPlib and NPP do so faster.
MOST_SORTED = 256
# For each output, scikit-image goes through a bin for each value.
MOST_BINS = 4096
HISTOGRAMS = "cuCIM histogram"
GPU_MEDIANS = ("NPP", HISTOGRAMS, *NDIMAGE_MODULES)


def footprint_of(options: dict[str, Any], rank: int) -> Array:
    if "size" in options:
        return np.ones(np.broadcast_to(options["size"], rank), bool)
    radius = options["radius"]
    inside: Array = ((np.indices((2 * radius + 1,) * rank) - radius) ** 2).sum(0) <= radius**2
    return inside


def ndimage(module: str, operation: str, footprint: Array, source: Array, out: Array) -> Run:
    on_device = footprint if module.startswith("scipy") else import_module("cupy").asarray(footprint)
    window = {"size": footprint.shape} if footprint.all() else {"footprint": on_device}
    return partial(getattr(import_module(module), NDIMAGE[operation]), source, output=out, mode="nearest", **window)


def opencv(operation: str, footprint: Array, source: Array, out: Array, threads: int) -> Run:
    """A stack goes plane by plane."""
    cv2 = import_module("cv2")
    cv2.setNumThreads(threads)
    if operation == "median":
        return partial(cv2.medianBlur, source, len(footprint), out)
    kind = cv2.MORPH_ERODE if operation == "erode" else cv2.MORPH_TOPHAT
    kernel = footprint.reshape(footprint.shape[-2:]).astype(U8)
    planes = list(zip(source.reshape(-1, *source.shape[-2:]), out.reshape(-1, *out.shape[-2:]), strict=True))
    return lambda: [cv2.morphologyEx(a, kind, kernel, b, borderType=cv2.BORDER_REPLICATE) for a, b in planes]


def opencv_takes(operation: str, footprint: Array, dtype: str) -> bool:
    is_flat = math.prod(footprint.shape[:-2]) == 1
    return is_flat and (operation != "median" or (len(footprint) % 2 == 1 and (dtype == U8 or len(footprint) <= 5)))


def diplib(operation: str, footprint: Array, source: Array, threads: int) -> Run:
    dip = import_module("diplib")
    dip.SetNumberOfThreads(threads)
    window = (
        (list(map(float, footprint.shape[::-1])), "rectangular") if footprint.all() else (dip.Image(footprint, None),)
    )
    image, border = dip.Image(source, None), ["zero order"]
    if operation == "median":
        return partial(dip.MedianFilter, image, dip.Kernel(*window), border)
    return partial(
        dip.Erosion if operation == "erode" else dip.Tophat, image, dip.SE(*window), boundaryCondition=border
    )


def npp_median(size: int, source: Array, out: Array) -> Run:
    kind = {U8: "8u", U16: "16u", F32: "32f"}[source.dtype.name] + "_C1R"
    inner, window = npp.Pair(source.shape[1] - size, source.shape[0] - size), npp.Pair(size, size)
    needed = ctypes.c_uint()
    npp.call("nppif", f"nppiFilterMedianGetBufferSize_{kind}", inner, window, ctypes.byref(needed))
    scratch = import_module("cupy").empty(max(needed.value, 1), U8)
    arguments = (*npp.image(source[size // 2 :, size // 2 :])[:2], *npp.image(out)[:2], inner, window)
    anchor = npp.Pair(size // 2, size // 2)
    return lambda: npp.call("nppif", f"nppiFilterMedian_{kind}", *arguments, anchor, ctypes.c_void_p(scratch.data.ptr))


def cucim_histogram(footprint: Array, source: Array, out: Array) -> Run:
    median = import_module("cucim.skimage.filters").median
    return partial(median, source, footprint.shape, out, algorithm="histogram")


def skimage_histogram(footprint: Array, source: Array, out: Array) -> Run:
    return partial(import_module("skimage.filters.rank").median, source, footprint, out)


def flat_peers(operation: str, footprint: Array, source: Array, out: Array, lab: Lab) -> Iterator[Peer]:
    sorted_samples = footprint.size if operation == "median" else 0
    if not lab.on_gpu:
        if sorted_samples <= MOST_SORTED:
            yield Peer("SciPy", partial(ndimage, "scipy.ndimage", operation, footprint, source, out))
        if sorted_samples <= 4 * MOST_SORTED:
            yield Peer("DIPlib", partial(diplib, operation, footprint, source, lab.threads))
        if operation == "median" and source.dtype.kind == "u" and source.max() < MOST_BINS:
            yield Peer("scikit-image", partial(skimage_histogram, footprint, source, out))
        if opencv_takes(operation, footprint, source.dtype.name):
            yield Peer("OpenCV", partial(opencv, operation, footprint, source, out, lab.threads))
        return
    if sorted_samples <= MOST_SORTED:
        for name, module in NDIMAGE_MODULES.items():
            yield Peer(name, partial(ndimage, module, operation, footprint, source, out))
    if operation == "median" and source.ndim == 2:
        if sorted_samples <= 4 * MOST_SORTED:
            yield Peer("NPP", partial(npp_median, len(footprint), source, out), skips="border")
        if source.dtype.kind == "u" and footprint.size % 2 == 1 and footprint.size > MOST_SORTED / 4:
            yield Peer(HISTOGRAMS, partial(cucim_histogram, footprint, source, out))


def prepare_flat(operation: str, options: dict[str, Any], lab: Lab) -> Trial:
    source, out = lab.random(), lab.zeros()
    footprint = footprint_of(options, source.ndim)
    peers = list(flat_peers(operation, footprint, source, out, lab))

    def exact(block: Array) -> Array:
        result = np.empty_like(block)
        ndimage("scipy.ndimage", operation, footprint, block, result)()
        return result

    reach = max(footprint.shape) // (1 if operation == "tophat" else 2)
    run = lab.call(getattr(tamis.Pipeline(), operation)(**options), source, out=out)
    return Trial(run, partial(local_error, source, exact, reach, 0), peers)


def parabolic_opening(block: Array) -> Array:
    scipy = import_module("scipy.ndimage")
    heights = -(np.arange(-BALL_RADIUS, BALL_RADIUS + 1) ** 2) / (2 * BALL_RADIUS)
    for function in (scipy.grey_erosion, scipy.grey_dilation):
        for structure in (heights[:, None], heights[None]):
            block = function(block, structure=structure, mode="nearest")
    return block


def rolling_ball(source: Array) -> Run:
    return partial(import_module("cucim.skimage.restoration").rolling_ball, source, radius=BALL_RADIUS)


def diplib_background(source: Array, threads: int) -> Run:
    dip = import_module("diplib")
    dip.SetNumberOfThreads(threads)
    return partial(dip.Tophat, dip.Image(source, None), dip.SE(math.sqrt(2 * BALL_RADIUS), "parabolic"))


def prepare_background(lab: Lab) -> Trial:
    source, out = lab.random(), lab.zeros()
    peer = (
        Peer("cuCIM", partial(rolling_ball, source))
        if lab.on_gpu
        else Peer("DIPlib", partial(diplib_background, source, lab.threads))
    )
    run = lab.call(tamis.Pipeline().background(BALL_RADIUS), source, out=out)
    error = partial(local_error, source, lambda block: block - parabolic_opening(block), 2 * BALL_RADIUS, 4e-6)
    return Trial(run, error, [peer])


def analyses(on_gpu: bool) -> Iterator[Analysis]:
    cube = CUBE if on_gpu else STACK

    def row(name: str, operation: str, dtype: str, shape: Shape, target: Target, **options: Any) -> Analysis:
        if not on_gpu:
            has_opencv = opencv_takes(operation, footprint_of(options, len(shape)), dtype)
            target = faster(1.25, "OpenCV") if has_opencv else faster(3)
        ((key, value),) = options.items()
        label = f"{operation} {key}={'x'.join(map(str, np.atleast_1d(value)))}"
        prepare = partial(prepare_flat, operation, options)
        return Analysis(name, label, dtype, shape, prepare, 2 * np.dtype(dtype).itemsize, targets=(target,))

    for dtype in (U8, U16, F32):
        for size in (3, 5):
            yield row("A1", "median", dtype, PLANE, faster(2.5, *GPU_MEDIANS), size=size)
    for size in (9, 15, 31):
        yield row("A2", "median", U16, PLANE, faster(15, *GPU_MEDIANS), size=size)
    for size, times in ((3, 10), (5, 20)):
        yield row("A3", "median", U16, STACK, faster(times), size=size)
    for shape, size, factor in ((LARGE_PLANE, 5, 1.5), (LARGE_PLANE, 31, 3), (LARGE_PLANE, 101, 4), (cube, 9, 2.5)):
        yield row("A4", "erode", U16, shape, floor(factor), size=size)
    for shape, radius, times in ((LARGE_PLANE, 3, 8), (LARGE_PLANE, 15, 20), (cube, 3, 15)):
        yield row("A5", "erode", U16, shape, faster(times), radius=radius)
    yield row("A6", "tophat", U16, cube, faster(8), size=(1, 31, 31))
    target = faster(50 if on_gpu else 3)
    yield Analysis("A6", f"background radius={BALL_RADIUS}", F32, PLANE, prepare_background, 8, targets=(target,))
