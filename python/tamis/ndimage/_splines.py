"""B-splines of any order and over any axes, which the arrays' own libraries sum where no operation does."""

import math
import operator
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from tamis.ndimage._arrays import Array, HostArray, along, available, cast, functions_of, is_lazy, type_of
from tamis.ndimage._chain import Chain
from tamis.ndimage._request import ArgumentError, Border, border_named

# Beyond a flat border, the coefficients of order 5 are within a millionth of it after so many samples.
_MARGIN = 16
# A position this near to the outermost sample is on it, as in the operations.
_SLACK = 1e-9
_FARTHEST = 2.0**40
# On the host, the taps of so many positions stay in the cache.
_HOST_BATCH = 2**13
_DEVICE_BATCH = 2**22


def b_spline(order: int, fraction: Any) -> list[Any]:
    """The weights of the order + 1 taps, by de Boor's recurrence."""
    weights = [fraction * 0 + 1]
    for degree in range(1, order + 1):
        rising = [(fraction + (degree - 1 - k)) / degree * weight for k, weight in enumerate(weights)]
        falling = list(map(operator.sub, weights, rising))
        weights = [falling[0], *map(operator.add, rising, falling[1:]), rising[-1]]
    return weights


def sampled_b_spline(order: int) -> list[float]:
    """The filter from coefficients to samples."""
    return b_spline(order, 0.0)[:-1] if order % 2 else b_spline(order, 0.5)


@cache
def prefilter(order: int) -> tuple[float, ...]:
    """Its inverse, as far as float64 can tell: a decaying term for each root of it within the unit circle."""
    polynomial = np.polynomial.Polynomial(sampled_b_spline(order))
    poles = [root for root in polynomial.roots().real if abs(root) < 1]
    radius = math.ceil(math.log(2**-53) / math.log(max(map(abs, poles))))
    distances = abs(np.arange(-radius, radius + 1))
    weights = np.sum([pole ** (distances + len(poles) - 1) / polynomial.deriv()(pole) for pole in poles], axis=0)
    return tuple((weights / weights.sum()).tolist())


@dataclass(frozen=True)
class Spline:
    """How values between the samples are found along `axes`. Along the others, positions are whole."""

    order: int
    mode: str
    prefilter: bool
    axes: Collection[int]
    cval: float = 0.0

    def __post_init__(self) -> None:
        border_named(self.mode)
        if not 0 <= operator.index(self.order) <= 5:
            raise ArgumentError(f"order is {self.order}; it must be from 0 to 5")

    @property
    def extension(self) -> str:
        """The border that taps meet. Two modes keep every position within the array, and mirror it for the taps."""
        if self.mode in ("constant", "wrap"):
            return "mirror" if self.order > 1 else "replicate"
        return border_named(self.mode)

    @property
    def border(self) -> Border:
        """That as the options of a step."""
        return {"border": self.extension, "value": self.cval if self.extension == "constant" else None}

    def extended(self, chain: Chain, axes: Collection[int], margin: int) -> tuple[Chain, dict[int, int]]:
        """With the margins that a filter needs for its result to end in the same border as the samples."""
        margins = dict.fromkeys(axes if self.extension in ("constant", "replicate") else (), margin)
        return chain.cropped({axis: (-margin, chain.shape[axis] + margin) for axis in margins}, self.border), margins

    def wrapped(self, positions: Array, length: int) -> Array:
        """In the mode "wrap", the first sample and the last are at the same place."""
        if self.mode != "wrap":
            return positions
        last, where = length - 1, functions_of(positions).where
        if last == 0:
            return positions * 0
        beyond = where(positions > last + _SLACK, positions % last, positions)
        return where(positions < -_SLACK, last - (-positions) % last, beyond)

    def along_lines(self, array: Array, positions: dict[int, HostArray]) -> Array:
        """The values on a grid, from its positions along some of the axes. It goes axis by axis."""
        are_outside = {}
        for axis, line in positions.items():
            length = array.shape[axis]
            array, margins = self._coefficients(array, [axis])
            is_inside = self._has(line, length)
            taps = self._taps(np.where(is_inside, self.wrapped(line, length), 0), axis, array, margins)
            shape = (*array.shape[:axis], len(line), *array.shape[axis + 1 :])
            terms = [(index, along(weight, axis, shape, array)) for index, weight in taps]
            array = reduce(operator.iadd, (array[(slice(None),) * axis + (i,)] * weight for i, weight in terms))
            if not is_inside.all():
                are_outside[axis] = ~is_inside
        for axis, is_outside in are_outside.items():
            array = functions_of(array).where(along(is_outside, axis, tuple(array.shape), array), self.cval, array)
        return array

    def at(self, array: Array, positions: Array) -> Array:
        """The values at the places whose coordinates the first axis of `positions` lists."""
        coefficients, margins = self._coefficients(array, self.axes)
        positions = cast(positions, "float64")
        evaluate = partial(self._evaluate, tuple(array.shape), margins)
        if not is_lazy(array):
            return evaluate(positions, coefficients)
        # Each block may need any coefficient.
        (whole,) = coefficients.rechunk(-1).to_delayed().ravel()
        return positions.rechunk({0: -1}).map_blocks(evaluate, whole, drop_axis=0, meta=positions._meta)

    def _evaluate(self, shape: Sequence[int], margins: dict[int, int], positions: Array, coefficients: Array) -> Array:
        functions, samples = functions_of(positions), coefficients.reshape(-1)
        strides = [math.prod(coefficients.shape[axis + 1 :]) for axis in range(len(shape))]

        def total(taps: list[list[tuple[Array, Array]]], start: Any = 0) -> Array:
            if not taps:
                return samples[start]
            return reduce(operator.iadd, (weight * total(taps[1:], start + index) for index, weight in taps[0]))

        def batch(places: Array) -> Array:
            is_inside, taps = reduce(operator.and_, map(self._has, places, shape)), []
            for axis, line in enumerate(places):
                line = self.wrapped(functions.where(is_inside, line, 0), shape[axis])
                taps.append(
                    [(i * strides[axis], weight) for i, weight in self._taps(line, axis, coefficients, margins)]
                )
            return functions.where(is_inside, total(taps), self.cval)

        places, size = positions.reshape(len(shape), -1), _HOST_BATCH if functions is np else _DEVICE_BATCH
        values = [batch(places[:, start : start + size]) for start in range(0, max(places.shape[1], 1), size)]
        return functions.concatenate(values).reshape(positions.shape[1:])

    def _coefficients(self, array: Array, axes: Collection[int]) -> tuple[Array, dict[int, int]]:
        filters = self.prefilter and self.order > 1 and axes
        if not filters and self.extension != "constant":
            return array if type_of(array) == "float32" else cast(array, "float64"), {}
        chain, margins = self.extended(Chain(array, axes), axes, _MARGIN if filters else 1)
        if filters:
            chain = chain.then("separable", kernel=dict.fromkeys(axes, prefilter(self.order)), **self.border)
        return chain.run(available("float64", array)), margins

    def _has(self, positions: Array, length: int) -> Array:
        if self.mode == "constant":
            return (positions >= -_SLACK) & (positions <= length - 1 + _SLACK)
        return abs(positions) < _FARTHEST

    def _taps(self, positions: Array, axis: int, coefficients: Array, margins: dict[int, int]) -> list[tuple[Any, Any]]:
        """The indices along an axis that each position draws on, with their weights."""
        functions, length = functions_of(positions), coefficients.shape[axis]
        order = self.order if axis in self.axes else 0
        shifted = positions + (margins.get(axis, 0) - (order - 1) / 2 + (_SLACK if order == 0 else 0))
        floor = functions.floor(shifted)
        first = cast(floor, "int64")

        def held(index: Array) -> Array:
            if self.extension in ("constant", "replicate"):
                return functions.clip(index, 0, length - 1)
            if self.extension == "wrap":
                return index % length
            period = 2 * length if self.extension == "symmetric" else max(2 * length - 2, 1)
            index = index % period
            return functions.minimum(index, period - (self.extension == "symmetric") - index)

        return [(held(first + k), weight) for k, weight in enumerate(b_spline(order, shifted - floor))]
