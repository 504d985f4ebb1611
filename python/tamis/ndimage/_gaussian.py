"""Gaussian filters, and the sums of their derivatives."""

import numbers
import sys
from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from tamis._types import Data
from tamis.ndimage._arrays import Array, functions_of, is_complex
from tamis.ndimage._chain import Chain, folded
from tamis.ndimage._request import ArgumentError, Axes, Border, Integers, Modes, Reals, Request

# SciPy skips an axis whose sigma is no more than this.
_LEAST_SIGMA = 1e-15

_MAX_RADIUS_ABOVE_ORDER_2 = 2**20


def gaussian_filter(
    input: Data,
    sigma: Reals,
    order: Integers = 0,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Sequence[int | None] | None = None,
    axes: Axes = None,
) -> Data:
    """A Gaussian blur or its derivatives, as `scipy.ndimage.gaussian_filter`."""
    request = Request(input, output, axes, is_linear=True)
    bell, orders = _Bell(request, sigma, truncate, radius), request.per_axis(order, "order")
    if any(orders[axis] < 0 for axis in bell.sigmas):
        raise ArgumentError("order must be 0 or more")
    return request.deliver(request.linearly(partial(bell.filter, orders, mode), cval))


def gaussian_filter1d(
    input: Data,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Data:
    """The same along one axis, as `scipy.ndimage.gaussian_filter1d`."""
    if not sigma > 0:
        raise ArgumentError(f"sigma is {sigma}; it must be above 0")
    return gaussian_filter(input, sigma, order, output, mode, cval, truncate, radius=radius, axes=axis)


def gaussian_laplace(
    input: Data,
    sigma: Reals,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Data:
    """The sum of a blur's second derivatives, as `scipy.ndimage.gaussian_laplace`. It takes truncate and radius."""
    request = Request(input, output, axes, is_linear=True)
    bell = _Bell(request, sigma, **kwargs)

    def work(array: Array, value: float) -> Chain:
        terms = (term(array, value) for term in bell.terms(2, mode))
        if not request.axes:
            return Chain(array)
        return bell.fused("laplace", mode, array, value) or folded("add", terms, request.work)

    return request.deliver(request.linearly(work, cval))


def gaussian_gradient_magnitude(
    input: Data,
    sigma: Reals,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Data:
    """The length of a blur's gradient, as `scipy.ndimage.gaussian_gradient_magnitude`. It takes truncate and radius."""
    request = Request(input, output, axes, is_linear=True)
    bell = _Bell(request, sigma, **kwargs)
    if not request.axes:
        return request.deliver(request.linearly(lambda array, _: Chain(array)))
    if not is_complex(request.input) and (fused := bell.fused("gradient", mode, *request.parts(cval)[0])):
        return request.deliver(fused)
    slopes = (request.linearly(term, cval) for term in bell.terms(1, mode))
    squares = ((request.floats(slope) if isinstance(slope, Chain) else slope) ** 2 for slope in slopes)
    return request.deliver(functions_of(request.input).sqrt(reduce(add, squares)))


class _Bell:
    """A Gaussian's width and reach along the axes that it does not leave alone."""

    def __init__(self, request: Request[Any], sigma: Reals, truncate: float = 4.0, radius: Any = None) -> None:
        self.request = request
        self.sigmas = {
            axis: each for axis, each in request.per_axis(sigma, "sigma").items() if not each <= _LEAST_SIGMA
        }
        radii = request.per_axis(radius, "radius")
        if any(each is not None and (not isinstance(each, numbers.Integral) or each < 0) for each in radii.values()):
            raise ArgumentError("radius must be a whole number, 0 or more")
        # The operations refuse 0, and give the same radius for the number next to it.
        truncate = truncate or sys.float_info.min
        self.truncates = {
            axis: truncate if radii[axis] is None else (radii[axis] + 0.25) / each for axis, each in self.sigmas.items()
        }

    def filter(self, orders: dict[int, int], mode: Modes, array: Array, value: float) -> Chain:
        """The blur with a derivative of that order along each axis."""
        chain, border = Chain(array, self.sigmas), self.request.border(mode, value)
        highest = max((orders[axis] for axis in self.sigmas), default=0)
        for group in [list(self.sigmas)] if self._is_one_step(highest, border) else [[axis] for axis in self.sigmas]:
            first = group[0]
            if orders[first] > 2:
                kernel = _gaussian_derivative(self.sigmas[first], orders[first], self.truncates[first])
                chain = chain.then("separable", kernel={first: kernel}, **border)
            else:
                sigma, derivative = ({axis: values[axis] for axis in group} for values in (self.sigmas, orders))
                chain = chain.then(
                    "gaussian", sigma=sigma, derivative=derivative, truncate=self.truncates[first], **border
                )
        return chain

    def terms(self, order: int, mode: Modes) -> list[Callable[[Array, float], Chain]]:
        """The derivative along each axis. As in SciPy, the mode of that axis holds all around the array."""
        blur = dict.fromkeys(self.request.axes, 0)
        modes = self.request.per_axis(mode, "mode")
        return [partial(self.filter, blur | {axis: order}, each) for axis, each in modes.items()]

    def fused(self, name: str, mode: Modes, array: Array, value: float) -> Chain | None:
        """The operation that joins the terms in one trip, if it gives the same."""
        border = self.request.border(mode, value)
        is_even = len(self.sigmas) == len(self.request.axes) and len(set(border["border"].values())) == 1
        if not (is_even and self._is_one_step(1, border)):
            return None
        return Chain(array, self.sigmas).then(name, sigma=self.sigmas, truncate=min(self.truncates.values()), **border)

    def _is_one_step(self, order: int, border: Border) -> bool:
        # SciPy meets cval afresh on each axis, which shows after a derivative.
        return len(set(self.truncates.values())) == 1 and order <= 2 and (order == 0 or not border["value"])


def _gaussian_derivative(sigma: float, order: int, truncate: float) -> list[float]:
    """The weights for an order above 2, which only SciPy's interface has: a Hermite polynomial times the bell."""
    if not 0 <= truncate * sigma <= _MAX_RADIUS_ABOVE_ORDER_2:
        raise ArgumentError(
            f"the radius is {truncate * sigma}; above order 2 it is at most {_MAX_RADIUS_ABOVE_ORDER_2}"
        )
    radius = int(truncate * sigma + 0.5)
    x = np.arange(-radius, radius + 1) / sigma
    gaussian = np.exp(-x * x / 2)
    hermite = np.polynomial.hermite_e.hermeval(x, [0] * order + [(-1 / sigma) ** order])
    weights: list[float] = (hermite * gaussian / gaussian.sum()).tolist()
    return weights
