"""The distance map, between blobs that fill a sixth of the volume."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

import tamis
from scipy import ndimage

from bench.analysis import CUBE, STACK, Analysis, Lab, Trial, local_error
from bench.machine import Peer, Run
from bench.rows import F32, U8, faster
from bench.workload import Array

# No sample is further than this from a blob.
REACH = 40


def call(module: str, function: str, mask: Array, **options: object) -> Run:
    return partial(getattr(import_module(module), function), mask, **options)


def diplib(mask: Array, threads: int) -> Run:
    dip = import_module("diplib")
    dip.SetNumberOfThreads(threads)
    return partial(dip.EuclideanDistanceTransform, dip.Image(mask, None), "object", "separable")


def simple_itk(mask: Array, threads: int) -> Run:
    sitk = import_module("SimpleITK")
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)
    return partial(sitk.SignedMaurerDistanceMap, sitk.GetImageFromArray((~mask).view(U8)), squaredDistance=False)


def blobs(lab: Lab) -> Array:
    field: Array = lab.call(tamis.Pipeline().gaussian(3), lab.random(F32))()
    return field > field.mean() + field.std()


def prepare(lab: Lab) -> Trial:
    mask, out = ~blobs(lab), lab.zeros(F32)
    edt = "distance_transform_edt"
    if lab.on_gpu:
        peers = [
            Peer("CuPy", partial(call, "cupyx.scipy.ndimage", edt, mask, float64_distances=False)),
            Peer("cuCIM", partial(call, "cucim.core.operations.morphology", edt, mask)),
        ]
    else:
        peers = [
            Peer("edt", partial(call, "edt", "edt", mask, parallel=lab.threads)),
            Peer("DIPlib", partial(diplib, mask, lab.threads)),
            Peer("SimpleITK", partial(simple_itk, mask, lab.threads)),
            Peer("SciPy", partial(call, "scipy.ndimage", edt, mask)),
        ]
    run = lab.call(tamis.Pipeline().distance(), mask.view(U8), out=out)
    return Trial(run, partial(local_error, mask, ndimage.distance_transform_edt, REACH, 4e-7 * REACH), peers)


def analyses(on_gpu: bool) -> Iterator[Analysis]:
    targets = (faster(2),) if on_gpu else (faster(2, "edt"), faster(3, "DIPlib", "SimpleITK", "SciPy"))
    yield Analysis("A16", "distance", U8, CUBE if on_gpu else STACK, prepare, 5, targets=targets)
