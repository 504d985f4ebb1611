"""Spots among beads, and the labels and the table of blobs."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import tamis
from scipy import ndimage

from bench.analysis import CUBE, STACK, Analysis, Lab, Trial
from bench.analysis_distance import blobs, call
from bench.machine import Peer, Run
from bench.reference import to_host
from bench.rows import F32, U8, U16, faster
from bench.workload import Array

SIGMA, WIDER, THRESHOLD = 1.5, 2.4, 100
SAMPLES_PER_BEAD = 512**3 // 10_000
PROPERTIES = ["label", "area", "bbox", "centroid", "intensity_mean", "intensity_max"]


def diplib_with(threads: int) -> Any:
    dip = import_module("diplib")
    dip.SetNumberOfThreads(threads)
    return dip


def simple_itk_with(threads: int) -> Any:
    sitk = import_module("SimpleITK")
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)
    return sitk


def peaks_by_hand(filters: Any, image: Array) -> tuple[Array, Array]:
    """The response, and the mask of its peaks."""
    narrow, wide = (filters.gaussian_filter(image, sigma, mode="nearest") for sigma in (SIGMA, WIDER))
    response = narrow - wide
    return response, (response == filters.maximum_filter(response, 3, mode="nearest")) & (response > THRESHOLD)


def ndimage_spots(lab: Lab, module: str, beads: Array) -> Run:
    filters = import_module(module)
    return lambda: lab.xp.argwhere(peaks_by_hand(filters, beads.astype(F32))[1])


def diplib_spots(beads: Array, threads: int) -> Run:
    dip = diplib_with(threads)
    image = dip.Image(beads, None)

    def run() -> object:
        response = dip.Gauss(image, SIGMA, truncation=4) - dip.Gauss(image, WIDER, truncation=4)
        return dip.SubpixelMaxima(response, response > THRESHOLD)

    return run


def spots_error(beads: Array, table: dict[str, Array]) -> float:
    """In a corner of the volume."""
    side, reach = 96, 12
    response, peaks = peaks_by_hand(ndimage, np.asarray(to_host(beads[(slice(side + reach),) * 3]), np.float64))
    wanted = np.argwhere(peaks[:side, :side, :side])
    places = np.column_stack([table[axis] for axis in "zyx"])
    is_inside = (places < side - 0.5).all(1)
    if is_inside.sum() != len(wanted) or (np.abs(places[is_inside] - wanted) > 0.5).any():
        return np.inf
    return float(np.abs(table["response"][is_inside] - response[tuple(wanted.T)]).max(initial=0) / (1e-5 * 65535))


def spots(lab: Lab) -> Trial:
    points = lab.zeros(F32)
    places = np.random.default_rng(1).integers(points.size, size=points.size // SAMPLES_PER_BEAD + 1)
    points.ravel()[lab.xp.asarray(places)] = 3e5
    beads = (lab.call(tamis.Pipeline().gaussian(SIGMA), points)() + 100 * lab.random(F32)).astype(U16)
    if lab.on_gpu:
        peers = [
            Peer("CuPy", partial(ndimage_spots, lab, "cupyx.scipy.ndimage", beads)),
            Peer("cuCIM", partial(ndimage_spots, lab, "cucim.skimage._vendored.ndimage", beads)),
        ]
    else:
        peers = [
            Peer("DIPlib", partial(diplib_spots, beads, lab.threads)),
            Peer("SciPy", partial(ndimage_spots, lab, "scipy.ndimage", beads)),
        ]
    return Trial(lab.call(tamis.Pipeline().spots(SIGMA, THRESHOLD), beads), partial(spots_error, beads), peers)


def diplib_label(mask: Array, threads: int) -> Run:
    dip = diplib_with(threads)
    return partial(dip.Label, dip.Image(mask, None), 1)


def simple_itk_label(mask: Array, threads: int) -> Run:
    sitk = simple_itk_with(threads)
    return partial(sitk.ConnectedComponent, sitk.GetImageFromArray(mask.view(U8)))


def label(lab: Lab) -> Trial:
    mask = blobs(lab)
    if lab.on_gpu:
        peers = [
            Peer("CuPy", partial(call, "cupyx.scipy.ndimage", "label", mask)),
            Peer("cuCIM", partial(call, "cucim.skimage.measure", "label", mask, connectivity=1)),
        ]
    else:
        peers = [
            Peer("cc3d", partial(call, "cc3d", "connected_components", mask, connectivity=6)),
            Peer("DIPlib", partial(diplib_label, mask, lab.threads)),
            Peer("SimpleITK", partial(simple_itk_label, mask, lab.threads)),
            Peer("SciPy", partial(call, "scipy.ndimage", "label", mask)),
        ]

    def error(labels: Array) -> float:
        return 0.0 if np.array_equal(to_host(labels), ndimage.label(to_host(mask))[0]) else np.inf

    return Trial(lab.call(tamis.Pipeline().label(), mask.view(U8), out=lab.zeros("uint32")), error, peers)


def region_properties(module: str, labels: Array, values: Array) -> Run:
    return partial(import_module(module).regionprops_table, labels.view("int32"), values, PROPERTIES)


def diplib_measure(labels: Array, values: Array, threads: int) -> Run:
    dip = diplib_with(threads)
    features = ["Size", "Center", "Minimum", "Maximum", "Mean", "StandardDeviation", "MinVal", "MaxVal"]
    return partial(dip.MeasurementTool.Measure, dip.Image(labels, None), dip.Image(values, None), features)


def measure(lab: Lab) -> Trial:
    labels: Array = lab.call(tamis.Pipeline().label(), blobs(lab).view(U8))()
    values = lab.random()
    if lab.on_gpu:
        peers = [Peer("cuCIM", partial(region_properties, "cucim.skimage.measure", labels, values))]
    else:
        peers = [
            Peer("cc3d", partial(call, "cc3d", "statistics", labels), "measures no intensities"),
            Peer("DIPlib", partial(diplib_measure, labels, values, lab.threads)),
            Peer("scikit-image", partial(region_properties, "skimage.measure", labels, values)),
        ]

    def error(table: dict[str, Array]) -> float:
        inside = labels != 0
        counts, sums = (to_host(lab.xp.bincount(labels[inside], weights))[1:] for weights in (None, values[inside]))
        return 0.0 if np.array_equal(table["count"], counts) and np.array_equal(table["sum"], sums) else np.inf

    return Trial(lab.call(tamis.Pipeline().measure(values), labels), error, peers)


def analyses(on_gpu: bool) -> Iterator[Analysis]:
    rows = (
        ("A15", f"spots sigma={SIGMA}", U16, spots, 2, 7, (faster(3),)),
        ("A16", "label", U8, label, 5, 3, (faster(2, "cc3d"), faster(3, "DIPlib", "SimpleITK", "SciPy"))),
        ("A16", "measure", U16, measure, 6, 40, (faster(2, "cc3d"), faster(3))),
    )
    for row, operation, dtype, prepare, sample_bytes, times, on_cpu in rows:
        shape, targets = (CUBE, (faster(times),)) if on_gpu else (STACK, on_cpu)
        yield Analysis(row, operation, dtype, shape, prepare, sample_bytes, targets=targets)
