"""Euclidean distances, and the places of the nearest zeros that they lead to."""

import math
from collections.abc import Sequence

import numpy as np

from tamis.ndimage._arrays import Array, HostArray, filled
from tamis.ndimage._chain import Chain
from tamis.ndimage._request import ArgumentError

# Of the square of a distance in float32, and with room to spare.
_ROUNDING = 4e-7
# Along a longer axis, such errors would leave many candidates.
_LONG = 2**13
# The lines of so many samples stay in the cache.
_BATCH = 2**15


def euclidean(image: Array, spacings: Sequence[float], dtype: str) -> Array:
    """The distances in a boolean array."""
    shape = tuple(image.shape)
    if 0 in shape:
        return filled(shape, 0, dtype, image)
    axes = [axis for axis, length in enumerate(shape) if length > 1] or [0]
    if len(axes) > 3:
        raise ArgumentError(f"the array has {len(axes)} axes that are longer than 1; Euclidean distances take 3")
    chain = Chain(image.reshape([shape[axis] for axis in axes]), range(len(axes))).then("distance")
    return chain.run(dtype, input_spacing=[spacings[axis] for axis in axes]).reshape(shape)


def nearest_zeros(image: HostArray, spacings: Sequence[float]) -> HostArray:
    """For each axis, the index of each sample's nearest 0. They are found among more and more axes, on the host."""
    if image.all():
        return np.zeros((image.ndim, *image.shape), np.int32)
    first, *others = sorted(range(image.ndim), key=lambda axis: image.shape[axis] <= _LONG)
    found, squares = _nearest_in_lines(image, first, spacings[first])
    places = {first: found}
    # Axes with this spacing keep their planes apart.
    far = 2 * math.hypot(*np.multiply(spacings, image.shape))
    for axis in others:
        apart = [spacing if each in (axis, *places) else far for each, spacing in enumerate(spacings)]
        estimates = euclidean(image, apart, "float32")
        estimates[estimates > 0.75 * far] = 0
        lines, estimates = (np.moveaxis(each, axis, -1) for each in (squares, estimates))
        found = np.moveaxis(_lowest_parabolas(lines, estimates, spacings[axis] ** 2), -1, axis)
        if axis != others[-1]:
            squares = np.take_along_axis(squares, found, axis) + ((found - _indices(found, axis)) * spacings[axis]) ** 2
        places = {each: np.take_along_axis(place, found, axis) for each, place in places.items()} | {axis: found}
    return np.stack([places[axis] for axis in range(image.ndim)])


def _indices(array: HostArray, axis: int) -> HostArray:
    return np.arange(array.shape[axis], dtype=np.int32).reshape([-1] + [1] * (array.ndim - 1 - axis))


def _nearest_in_lines(image: HostArray, axis: int, spacing: float) -> tuple[HostArray, HostArray]:
    """The index of the nearest 0 along one axis, and the square of its distance."""
    length, own = image.shape[axis], _indices(image, axis)
    behind = own - np.maximum.accumulate(np.where(image, -length, own), axis)
    ahead = np.flip(np.minimum.accumulate(np.flip(np.where(image, 2 * length, own), axis), axis), axis) - own
    moves = np.where(behind <= ahead, -behind, ahead)
    return own + moves, np.where(abs(moves) < length, (moves * spacing) ** 2, math.inf)


def _lowest_parabolas(heights: HostArray, estimates: HostArray, weight: float) -> HostArray:
    """For each i of each line, the first j with the least heights[j] + weight (i - j)^2.

    `estimates` has about the roots of those sums. A sum changes from i to i + 1 by no more than the parabola of either
    one's j does. That gives a number between those two j, so that each i has few candidates.
    """
    shape, length = heights.shape, heights.shape[-1]
    heights, estimates = heights.reshape(-1, length), estimates.reshape(-1, length)
    found, count = np.empty(heights.shape, np.int32), max(1, _BATCH // length)
    for rows in (slice(start, start + count) for start in range(0, len(heights), count)):
        sums = np.square(estimates[rows], dtype=np.float64) / weight
        between = np.arange(0.5, length - 1) + (sums[:, :-1] - sums[:, 1:]) / 2
        slack = _ROUNDING * (sums[:, :-1] + sums[:, 1:] + 1)
        low, high = np.zeros(sums.shape, np.intp), np.full(sums.shape, length - 1)
        low[:, 1:] = np.ceil(between - slack).clip(0, length - 1)
        high[:, :-1] = (between + slack).clip(0, length - 1)

        counts = np.maximum(high - low, 0).ravel() + 1
        starts, owners = np.cumsum(counts) - counts, np.repeat(np.arange(counts.size), counts)
        moves = np.arange(owners.size) + ((low - np.arange(length)).ravel() - starts)[owners]
        costs = heights[rows].ravel()[owners + moves] + weight * moves**2
        is_least = costs == np.minimum.reduceat(costs, starts)[owners]
        best = np.minimum.reduceat(np.where(is_least, moves, length), starts)
        found[rows] = best.reshape(sums.shape) + np.arange(length)
    return found.reshape(shape)
