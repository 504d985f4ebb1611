"""Means, convolutions, and derivatives by small kernels."""

from functools import partial
from typing import Any

import numpy as np

from tamis import _operands
from tamis._types import Data
from tamis.ndimage._arrays import Array, HostArray, joined, to_host
from tamis.ndimage._chain import Chain, folded
from tamis.ndimage._request import ArgumentError, Axes, Integers, Modes, Request, centre_of


def uniform_filter(
    input: Data,
    size: Integers = 3,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The mean of a box, as `scipy.ndimage.uniform_filter`."""
    request = Request(input, output, axes, is_linear=True)
    sizes = {axis: int(each) for axis, each in request.per_axis(size, "size").items() if each > 1}
    origins = request.per_axis(origin, "origin")
    anchors = {axis: centre_of(each, origins[axis]) for axis, each in sizes.items()}

    def work(array: Array, value: float) -> Chain:
        chain, border = Chain(array, sizes), request.border(mode, value)
        return chain.then("box", size=sizes, anchor=anchors, **border) if sizes else chain

    return request.deliver(request.linearly(work, cval))


def uniform_filter1d(
    input: Data,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Data:
    """The same along one axis, as `scipy.ndimage.uniform_filter1d`."""
    if size < 1:
        raise ArgumentError(f"size is {size}; it must be 1 or more")
    return uniform_filter(input, size, output, mode, cval, origin, axes=axis)


def convolve(
    input: Data,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The convolution with a kernel, as `scipy.ndimage.convolve`."""
    return _convolve(input, weights, output, mode, cval, origin, axes, correlates=False)


def correlate(
    input: Data,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The correlation with a kernel, as `scipy.ndimage.correlate`."""
    return _convolve(input, weights, output, mode, cval, origin, axes, correlates=True)


def convolve1d(
    input: Data,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Data:
    """The convolution along one axis, as `scipy.ndimage.convolve1d`."""
    return convolve(input, weights, output, mode, cval, origin, axes=axis)


def correlate1d(
    input: Data,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Data:
    """The correlation along one axis, as `scipy.ndimage.correlate1d`."""
    return correlate(input, weights, output, mode, cval, origin, axes=axis)


def sobel(input: Data, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0) -> Data:
    """The difference along an axis, weighed by 1 2 1 along the others, as `scipy.ndimage.sobel`."""
    return _smoothed_difference(Request(input, output, is_linear=True), axis, [1, 2, 1], mode, cval)


def prewitt(input: Data, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0) -> Data:
    """The difference along an axis, weighed by 1 1 1 along the others, as `scipy.ndimage.prewitt`."""
    return _smoothed_difference(Request(input, output, is_linear=True), axis, [1, 1, 1], mode, cval)


def laplace(
    input: Data, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0, *, axes: Axes = None
) -> Data:
    """The sum of the second differences, as `scipy.ndimage.laplace`."""
    request = Request(input, output, axes, is_linear=True)

    def work(array: Array, value: float) -> Chain:
        chain, border = Chain(array, request.axes), request.border(mode, value)
        terms = [chain.then("separable", kernel={axis: [1, -2, 1]}, **border) for axis in request.axes]
        return folded("add", terms or [chain], request.work)

    return request.deliver(request.linearly(work, cval))


def _smoothed_difference(request: Request[Data], axis: int, across: list[int], mode: Modes, cval: complex) -> Data:
    (axis,) = Request(request.input, axes=axis, is_linear=True).axes
    kernels = {axis: [1, 0, -1]} | {other: across for other in request.axes if other != axis}

    def work(array: Array, value: float) -> Chain:
        chain, border = Chain(array, kernels), request.border(mode, value)
        # SciPy meets cval afresh on each axis.
        for group in [{axis: kernel} for axis, kernel in kernels.items()] if border["value"] else [kernels]:
            chain = chain.then("separable", kernel=group, **border)
        return chain

    return request.deliver(request.linearly(work, cval))


def _convolve(
    input: Data, weights: Any, output: Any, mode: str, cval: complex, origin: Integers, axes: Axes, *, correlates: bool
) -> Data:
    kernel = to_host(weights)
    if kernel.dtype.kind not in "biufc":
        raise TypeError(f"weights holds {kernel.dtype}; it must hold numbers")
    request = Request(input, output, axes, is_linear=True, has_complex_weights=kernel.dtype.kind == "c")
    kernel = _centred(request, kernel, origin, correlates)

    def work(kernel: HostArray, array: Array, value: float) -> Chain:
        spread = [axis for axis, length in enumerate(kernel.shape) if length > 1] or request.axes[-1:]
        if len(spread) > 3:
            raise ArgumentError(f"weights spreads over {len(spread)} axes; Tamis takes at most 3")
        chain, border = Chain(array, spread), request.border(mode, value, is_per_axis=False)
        if not spread:
            return chain.combined("multiply", kernel.item())
        if len(spread) == 1:
            return chain.then("separable", kernel={spread[0]: kernel.ravel().tolist()}, **border)
        spatial = kernel.reshape([kernel.shape[axis] for axis in chain.spatial])
        return chain.then("convolve", kernel=_operands.weights(spatial, "weights"), **border)

    if kernel.dtype.kind != "c":
        return request.deliver(request.linearly(partial(work, kernel), cval))
    (real, imaginary), *others = (
        [request.floats(work(factor, *part)) for factor in (kernel.real, kernel.imag)] for part in request.parts(cval)
    )
    for by_real, by_imaginary in others:
        real, imaginary = real - by_imaginary, imaginary + by_real
    return request.deliver(joined(real, imaginary))


def _centred(request: Request[Any], kernel: HostArray, origin: Integers, correlates: bool) -> HostArray:
    """The kernel to convolve with, over all axes. Zeros on one side bring its centre to length // 2."""
    if kernel.ndim != len(request.axes) or kernel.size == 0:
        raise ArgumentError(f"weights has the shape {kernel.shape}; it needs one axis for each of {len(request.axes)}")
    origins = request.per_axis(origin, "origin")
    # Whatever the order of `axes`, SciPy lays the kernel's axes on them in rising order.
    kernel = np.expand_dims(kernel, [axis for axis in range(request.input.ndim) if axis not in origins])
    kernel = kernel.astype(np.promote_types(kernel.dtype, np.float64))
    centres = [centre_of(length, origins.get(axis, 0)) for axis, length in enumerate(kernel.shape)]
    if correlates:
        kernel = np.flip(kernel).conj()
        centres = [length - 1 - centre for length, centre in zip(kernel.shape, centres, strict=True)]
    zeros = [(max(0, n - 1 - 2 * at), max(0, 2 * at - n)) for n, at in zip(kernel.shape, centres, strict=True)]
    return np.pad(kernel, zeros) if np.any(zeros) else kernel
