"""Affine maps, warping by a field, and deskewing."""

import ctypes
import math
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

import numpy as np
import tamis

from bench import npp
from bench.analysis import CUBE, STACK, Analysis, Lab, Trial
from bench.gpu_peers import NDIMAGE_MODULES
from bench.machine import Peer, Run
from bench.ndimage import SPLINE_ORDER
from bench.reference import resize_kernel, to_host
from bench.rows import F32, U16, faster, floor
from bench.workload import SUPPORT, Array, Shape

PLANE, SHEET = (8192, 8192), (600, 256, 1024)
# In degrees, and in pixels.
SHEET_ANGLE, SHEET_STEP = 30, 2
SINE, COSINE = math.sin(math.radians(SHEET_ANGLE)), math.cos(math.radians(SHEET_ANGLE))


def interpolated(source: Array, position: Array, method: str) -> float:
    """In float64, with zeros outside."""
    reach = SUPPORT[method]
    taps = [
        np.arange(max(math.floor(p) - reach, 0), min(math.ceil(p) + reach, n))
        for p, n in zip(position, source.shape, strict=True)
    ]
    if not all(map(len, taps)):
        return 0.0
    block = np.asarray(to_host(source[tuple(slice(each[0], each[-1] + 1) for each in taps)]), np.float64)
    for each, p in zip(taps, position, strict=True):
        block = np.tensordot(resize_kernel(method, np.abs(each - p)), block, 1) / resize_kernel(method, np.zeros(()))
    return float(block)


def spot_error(exact: Callable[[Array], float], bound: float, result: Array) -> float:
    """At a hundred random outputs. A NaN counts as infinitely wrong."""
    outputs = np.random.default_rng(0).integers(0, result.shape, (100, result.ndim))
    errors = [abs(float(result[tuple(output)]) - exact(output)) for output in outputs]
    return float(np.nan_to_num(np.max(errors), nan=np.inf)) / bound


def turn_about_centre(shape: Shape) -> Array:
    """The rows (M b) of a turn by half a radian, in a volume about two axes."""
    c, s = math.cos(0.5), math.sin(0.5)
    matrix = np.array([[c, -s], [s, c]])
    if len(shape) == 3:
        matrix = np.array([[1, 0, 0], [0, c, -s], [0, s, c]]) @ np.array([[c, 0, -s], [0, 1, 0], [s, 0, c]])
    centre = (np.array(shape) - 1) / 2
    return np.c_[matrix, centre - matrix @ centre]


def x_first(rows: Array) -> Array:
    return np.c_[rows[::-1, -2::-1], rows[::-1, -1]]


def ndimage_affine(lab: Lab, module: str, rows: Array, method: str, source: Array, out: Array) -> Run:
    arguments = (source, lab.xp.asarray(rows[:, :-1]), list(rows[:, -1]), out.shape, out, SPLINE_ORDER[method])
    return partial(import_module(module).affine_transform, *arguments)


def npp_affine(rows: Array, method: str, source: Array, out: Array) -> Run:
    target, pitch, _ = npp.image(out)
    pointer, stride, size = npp.image(source)
    arguments = (pointer, size, stride, npp.whole(source), target, pitch, npp.whole(out))
    coefficients = (ctypes.c_double * 6)(*x_first(rows).ravel())
    return partial(npp.call, "nppig", "nppiWarpAffineBack_32f_C1R", *arguments, coefficients, npp.INTERPOLATION[method])


def opencv_affine(lab: Lab, rows: Array, method: str, source: Array, out: Array) -> Run:
    cv2 = import_module("cv2")
    cv2.setNumThreads(lab.threads)
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if method == "linear" else cv2.INTER_CUBIC)
    return partial(cv2.warpAffine, source, x_first(rows), out.shape[::-1], out, flags)


def diplib_affine(lab: Lab, rows: Array, method: str, source: Array) -> Run:
    """It takes the forward map about the centre, column by column."""
    dip = import_module("diplib")
    dip.SetNumberOfThreads(lab.threads)
    forward = list(np.linalg.inv(x_first(rows)[:, :-1]).T.ravel())
    return partial(dip.AffineTransform, dip.Image(source, None), forward, "linear" if method == "linear" else "3-cubic")


def itk_affine(lab: Lab, rows: Array, method: str, source: Array, out: Array) -> Run:
    sitk = import_module("SimpleITK")
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(lab.threads)
    transform = sitk.AffineTransform(x_first(rows)[:, :-1].ravel(), x_first(rows)[:, -1])
    interpolator = sitk.sitkLinear if method == "linear" else sitk.sitkBSpline
    return partial(sitk.Resample, sitk.GetImageFromArray(source), out.shape[::-1], transform, interpolator)


def ndimage_modules(lab: Lab) -> dict[str, str]:
    return NDIMAGE_MODULES if lab.on_gpu else {"SciPy": "scipy.ndimage"}


def affine_peers(lab: Lab, rows: Array, method: str, source: Array, out: Array) -> Iterator[Peer]:
    if source.ndim == 2 and lab.on_gpu:
        yield Peer("NPP", partial(npp_affine, rows, method, source, out))
    elif source.ndim == 2:
        yield Peer("OpenCV", partial(opencv_affine, lab, rows, method, source, out))
    if not lab.on_gpu and method != "spline" and source.shape == out.shape:
        yield Peer("DIPlib", partial(diplib_affine, lab, rows, method, source))
    # These have splines, and no Keys's cubic.
    if method == "cubic":
        return
    if not lab.on_gpu:
        yield Peer("SimpleITK", partial(itk_affine, lab, rows, method, source, out))
    for library, module in ndimage_modules(lab).items():
        yield Peer(library, partial(ndimage_affine, lab, module, rows, method, source, out))


def affine(method: str, lab: Lab) -> Trial:
    source, out, rows = lab.random(), lab.zeros(), turn_about_centre(lab.shape)
    run = lab.call(tamis.Pipeline().affine(rows, method=method), source, out=out)
    error = partial(spot_error, lambda output: interpolated(source, rows @ [*output, 1], method), 1e-5)
    return Trial(run, error, list(affine_peers(lab, rows, method, source, out)))


def ndimage_warp(lab: Lab, module: str, field: Array, source: Array, out: Array) -> Run:
    positions = lab.xp.indices(source.shape, F32) + field
    return partial(import_module(module).map_coordinates, source, positions, out, 1)


def itk_warp(lab: Lab, field: Array, source: Array) -> Run:
    sitk = import_module("SimpleITK")
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(lab.threads)
    vectors = sitk.GetImageFromArray(np.stack(field[::-1], -1, dtype=np.float64), isVector=True)
    return partial(sitk.Resample, sitk.GetImageFromArray(source), sitk.DisplacementFieldTransform(vectors))


def diplib_warp(lab: Lab, field: Array, source: Array) -> Run:
    dip = import_module("diplib")
    dip.SetNumberOfThreads(lab.threads)
    positions = np.stack((np.indices(source.shape, F32) + field)[::-1], -1)
    return partial(dip.ResampleAt, dip.Image(source, None), dip.Image(positions, 3), "linear")


def warp(lab: Lab) -> Trial:
    source, out = lab.random(), lab.zeros()
    field = 3 * lab.xp.sin(lab.xp.indices(lab.shape, F32)[::-1] / 40)
    peers = [
        Peer(name, partial(ndimage_warp, lab, module, field, source, out))
        for name, module in ndimage_modules(lab).items()
    ]
    if not lab.on_gpu:
        peers.append(Peer("DIPlib", partial(diplib_warp, lab, field, source)))
        peers.append(Peer("SimpleITK", partial(itk_warp, lab, field, source)))

    def exact(output: Array) -> float:
        return interpolated(source, output + to_host(field[(slice(None), *output)]), "linear")

    run = lab.call(tamis.Pipeline().warp(field, method="linear"), source, out=out)
    return Trial(run, partial(spot_error, exact, 1e-5), peers)


def upright(shape: Shape) -> Shape:
    planes, rows, columns = shape
    return int((rows - 1) * SINE + 1e-9) + 1, int((planes - 1) * SHEET_STEP + (rows - 1) * COSINE) + 1, columns


def deskew(lab: Lab) -> Trial:
    """The peers interpolate along the scan, which is as much work, but splits beads."""
    source, out = lab.random(), lab.zeros(shape=upright(lab.shape))
    rows = np.array([[-COSINE / SINE / SHEET_STEP, 1 / SHEET_STEP, 0, 0], [1 / SINE, 0, 0, 0], [0, 0, 1, 0]])

    def exact(output: Array) -> float:
        plane, row, column = rows @ [*output, 1]
        feet = (
            np.array([k, row + (plane - k) * SHEET_STEP * COSINE, column]) for k in math.floor(plane) + np.arange(2)
        )
        return float(sum((1 - abs(plane - foot[0])) * interpolated(source, foot, "linear") for foot in feet))

    run = lab.call(tamis.Pipeline().deskew(SHEET_ANGLE, step=SHEET_STEP), source, out=out, input_spacing=1)
    return Trial(
        run, partial(spot_error, exact, 0.5 + 4e-6 * 65535), list(affine_peers(lab, rows, "linear", source, out))
    )


def analyses(on_gpu: bool) -> Iterator[Analysis]:
    cube = CUBE if on_gpu else STACK
    for method, times in (("linear", 1.25), ("cubic", 1.5)):
        target = faster(times) if on_gpu else faster(1.25, "OpenCV")
        yield Analysis("A9", f"affine method={method}", F32, PLANE, partial(affine, method), 8, targets=(target,))
    for method, times in (("linear", 2.5), ("spline", 6)):
        target = faster(times if on_gpu else 3)
        yield Analysis("A10", f"affine method={method}", F32, cube, partial(affine, method), 8, targets=(target,))
    yield Analysis("A11", "warp method=linear", F32, cube, warp, 20, targets=(floor(1.25) if on_gpu else faster(3),))
    shape = SHEET if on_gpu else STACK
    sample_bytes = 2 + 2 * math.prod(upright(shape)) / math.prod(shape)
    yield Analysis("A11", "deskew", U16, shape, deskew, sample_bytes, targets=(floor(2) if on_gpu else faster(3),))
