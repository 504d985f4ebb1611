"""Geometric transforms. Orders 0, 1 and 3 over up to three axes are the operations `affine` and `warp`."""

import math
import operator
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tamis import _operands
from tamis._image import Image
from tamis._reports import warn
from tamis._types import Data
from tamis.ndimage._arrays import (
    Array,
    HostArray,
    accepted,
    along,
    beside,
    cast,
    filled,
    functions_of,
    to_host,
    type_of,
)
from tamis.ndimage._chain import Chain
from tamis.ndimage._request import ArgumentError, Axes, Reals, Request, listed
from tamis.ndimage._splines import Spline, prefilter, sampled_b_spline

_METHODS = {0: "nearest", 1: "linear", 3: "spline"}

# Filtering an array costs about as much as summing the taps for one in so many of its samples.
_FEW_POSITIONS = 32


def spline_filter(input: Data, order: int = 3, output: Any = np.float64, mode: str = "mirror") -> Data:
    """The coefficients of the splines through the samples, as `scipy.ndimage.spline_filter`."""
    if order < 2:
        raise ArgumentError(f"order is {order}; it must be from 2 to 5")
    return _spline_filter(input, order, output, mode, None)


def spline_filter1d(
    input: Data, order: int = 3, axis: int = -1, output: Any = np.float64, mode: str = "mirror"
) -> Data:
    """The same along one axis, as `scipy.ndimage.spline_filter1d`."""
    return _spline_filter(input, order, output, mode, axis)


def map_coordinates(
    input: Data,
    coordinates: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Data:
    """The values at the given places, as `scipy.ndimage.map_coordinates`."""
    array = accepted(input)
    if isinstance(coordinates, list | tuple) and coordinates and all(hasattr(each, "shape") for each in coordinates):
        coordinates = functions_of(array).stack([beside(each, array) for each in coordinates])
    positions = beside(coordinates, array)
    if positions.ndim < 2 or positions.shape[0] != array.ndim or type_of(positions).startswith("complex"):
        raise ArgumentError(
            f"coordinates is {type_of(positions)} of the shape {tuple(positions.shape)}; it must be real, and hold an "
            f"array of positions for each of the input's {array.ndim} axes"
        )
    request = Request(input, output, shape=tuple(positions.shape[1:]), is_linear=True)
    return _resample(request, Spline(order, mode, prefilter, request.axes), cval, partial(_at, positions))


def affine_transform(
    input: Data,
    matrix: Any,
    offset: Reals = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Data:
    """out[p] = input[matrix @ p + offset], as `scipy.ndimage.affine_transform`."""
    array, rows = accepted(input), to_host(matrix).astype(np.float64)
    if output_shape is None:
        is_array = hasattr(output, "shape") and not isinstance(output, type | np.dtype)
        output_shape = (output if is_array else array).shape
    shape, rank = tuple(map(operator.index, output_shape)), array.ndim
    if rows.ndim == 1:
        rows = np.diag(rows)
    elif rows.shape in ((rank, rank + 1), (rank + 1, rank + 1)):
        if not np.allclose(rows[rank:], np.eye(rank + 1)[rank], rtol=0, atol=1e-12):
            raise ArgumentError(f"the last row of matrix is {rows[rank]}; it must be zeros and then 1")
        rows, offset = rows[:rank, :rank], rows[:rank, rank].tolist()
    if rows.shape != (rank, len(shape)) or min(shape, default=0) < 0:
        raise ArgumentError(f"a matrix of the shape {np.shape(matrix)} does not lead from {shape} to {rank} axes")
    request = Request(input, output, shape=shape, is_linear=True)
    return _transform(request, Spline(order, mode, prefilter, request.axes), cval, rows, listed(offset, rank, "offset"))


def shift(
    input: Data,
    shift: Reals,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Data:
    """out[p] = input[p - shift], as `scipy.ndimage.shift`."""
    request = Request(input, output, is_linear=True)
    offset = [-each for each in request.per_axis(shift, "shift").values()]
    return _transform(request, Spline(order, mode, prefilter, request.axes), cval, np.eye(len(offset)), offset)


def zoom(
    input: Data,
    zoom: Reals,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Data:
    """The array on a finer or a coarser grid, as `scipy.ndimage.zoom`. Unlike `tamis.resize`, it aliases."""
    old = tuple(accepted(input).shape)
    factors = listed(zoom, len(old), "zoom")
    if not all(0 <= factor < math.inf for factor in factors):
        raise ArgumentError(f"zoom is {zoom}; it must be finite, and 0 or more")
    new = tuple(round(length * factor) for length, factor in zip(old, factors, strict=True))
    request = Request(input, output, shape=new, is_linear=True)
    if grid_mode and mode in ("constant", "wrap"):
        warn([f"with grid_mode, the outermost outputs lie beyond the samples; mode='grid-{mode}' is made for that"])
    # The outer edges of the two grids meet, or else their outermost samples.
    spans = [(n, m) if grid_mode else (n - 1, m - 1) for n, m in zip(old, new, strict=True)]
    steps = [n / m if m > 0 else 1 for n, m in spans]
    offset = [(step - 1) / 2 if grid_mode else 0 for step in steps]
    return _transform(request, Spline(order, mode, prefilter, request.axes), cval, np.diag(steps), offset)


def rotate(
    input: Data,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Data:
    """The array turned about its centre by so many degrees, as `scipy.ndimage.rotate`."""
    turned = Request(input, axes=axes, is_linear=True)
    plane, old = sorted(turned.axes), np.array(turned.shape)
    if len(plane) != 2 or not math.isfinite(angle):
        raise ArgumentError(f"axes is {axes} and angle is {angle}; give two axes and a finite angle")
    quarters, rest = divmod(float(angle), 90)
    # Whole quarters are exact.
    turn = 1j ** (int(quarters) % 4) * complex(math.cos(math.radians(rest)), math.sin(math.radians(rest)))
    matrix = np.eye(len(old))
    matrix[np.ix_(plane, plane)] = [[turn.real, turn.imag], [-turn.imag, turn.real]]
    new = (abs(matrix) @ old + 0.5).astype(int) if reshape else old
    request = Request(input, output, shape=tuple(new.tolist()), is_linear=True)
    offset = (old - 1) / 2 - matrix @ ((new - 1) / 2)
    return _transform(request, Spline(order, mode, prefilter, plane), cval, matrix, offset.tolist())


def _spline_filter(input: Data, order: int, output: Any, mode: str, axes: Axes) -> Data:
    if output is np.float64:  # The default, which complex samples and JAX may overrule without a word.
        request = Request(input, None, axes, dtype="float64", is_linear=True)
    else:
        request = Request(input, output, axes, is_linear=True)
    # For these two SciPy has no filter of their own.
    spline = Spline(order, {"nearest": "reflect", "grid-constant": "mirror"}.get(mode, mode), True, request.axes)

    def work(array: Array, _: float) -> Chain:
        chain = Chain(array, request.axes)
        if order < 2 or not request.axes:
            return chain
        return chain.then("separable", kernel=dict.fromkeys(request.axes, prefilter(order)), **spline.border)

    return request.deliver(request.linearly(work))


def _resample(
    request: Request[Data], spline: Spline, cval: complex, values: Callable[[Spline, Array], Chain | Array]
) -> Data:
    if not request.shape or not request.axes:
        raise ArgumentError("the input and the result need at least one axis")

    def work(array: Array, value: float) -> Chain | Array:
        if 0 in request.shape or 0 in array.shape:
            return filled(request.shape, value, "float64", array)
        return values(replace(spline, cval=value), array)

    return request.deliver(request.linearly(work, cval))


def _transform(request: Request[Data], spline: Spline, cval: complex, matrix: HostArray, offset: list[float]) -> Data:
    if not (np.isfinite(matrix).all() and np.isfinite(offset).all()):
        raise ArgumentError("the transform holds a number that is not finite")
    return _resample(request, spline, cval, partial(_through, matrix, offset, request.shape))


def _through(
    matrix: HostArray, offset: list[float], shape: tuple[int, ...], spline: Spline, array: Array
) -> Chain | Array:
    """The values at matrix @ p + offset for each p in `shape`."""
    if len(shape) == array.ndim:
        changes = matrix != np.eye(array.ndim)
        is_moved = (
            changes.any(axis=0) | changes.any(axis=1) | np.not_equal(offset, 0) | np.not_equal(shape, array.shape)
        )
        moved: list[int] = np.flatnonzero(is_moved).tolist()
        if spline.prefilter or spline.order < 2:
            spline = replace(spline, axes=moved)
        is_regular = abs(np.linalg.det(matrix)) > 1e-9 * np.linalg.norm(matrix, axis=1).prod()
        if is_regular and spline.order in _METHODS and spline.mode != "wrap" and len(moved) <= 3:
            chain, margins = _as_samples(Chain(array, moved), spline, moved)
            rows = [[*matrix[axis, chain.spatial], offset[axis] + margins.get(axis, 0)] for axis in chain.spatial]
            options = {"size": {axis: shape[axis] for axis in chain.spatial}, **_options(spline)}
            return chain.then("affine", matrix=_operands.matrix(rows, "matrix"), antialias=False, **options)
        if np.array_equal(matrix, np.diag(np.diag(matrix))):
            lines = {axis: matrix[axis, axis] * np.arange(shape[axis]) + offset[axis] for axis in spline.axes}
            return spline.along_lines(array, lines) if lines else Chain(array)
    grid = [along(np.arange(float(length)), axis, shape, array) for axis, length in enumerate(shape)]
    coordinates = [sum(map(operator.mul, grid, matrix[axis].tolist()), start) for axis, start in enumerate(offset)]
    return _at(functions_of(array).stack(coordinates), spline, array)


def _at(positions: Array, spline: Spline, array: Array) -> Chain | Array:
    """The values at the places whose coordinates the first axis of `positions` lists."""
    rank, shape = array.ndim, tuple(positions.shape[1:])
    is_unfiltered = spline.order > 1 and not spline.prefilter
    if rank > 3 or spline.order not in _METHODS:
        return spline.at(array, positions)
    if is_unfiltered and math.prod(shape) * _FEW_POSITIONS < math.prod(array.shape):
        return spline.at(array, positions)

    chain, margins = _as_samples(Chain(array, range(rank)), spline, range(rank))
    if margins or spline.mode == "wrap" or not type_of(positions).startswith("float"):
        lines = enumerate(cast(positions, "float64"))
        positions = functions_of(array).stack(
            [spline.wrapped(line, array.shape[axis]) + margins.get(axis, 0) for axis, line in lines]
        )
    # The field has as many axes as the array. Its leading ones are merged, or some of length 1 are added.
    kept = ((1,) * rank + shape)[len(shape) + 1 :]
    field = Image(positions.reshape(rank, -1, *kept), "c" + chain.letters)
    chain = chain.then("warp", field=_operands.second_input(field, "coordinates"), positions=True, **_options(spline))
    return chain


def _as_samples(chain: Chain, spline: Spline, moved: Collection[int]) -> tuple[Chain, dict[int, int]]:
    """The operations take samples, so coefficients become those first. It gives the margins that this adds."""
    if spline.prefilter or spline.order < 2:
        return chain, {}
    chain, margins = spline.extended(chain, moved, 1)
    kernels = dict.fromkeys(spline.axes, sampled_b_spline(spline.order))
    return chain.then("separable", kernel=kernels, **spline.border), margins


def _options(spline: Spline) -> dict[str, Any]:
    confined = {"confine": True, "value": spline.cval} if spline.mode == "constant" else {}
    return {"method": _METHODS[spline.order], **spline.border, **confined}
