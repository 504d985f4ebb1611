"""The distance from each sample to the nearest 0, and where that 0 is."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tamis import _operands
from tamis.ndimage._arrays import (
    Array,
    accepted,
    along,
    available,
    beside,
    cast,
    functions_of,
    is_lazy,
    nonzero,
    on_whole,
    to_host,
)
from tamis.ndimage._chain import Chain
from tamis.ndimage._nearest import euclidean, nearest_zeros
from tamis.ndimage._request import ArgumentError, Reals, Request, listed
from tamis.ndimage._structures import generate_binary_structure

# Whether a step goes along one axis only.
_METRICS = {"taxicab": True, "cityblock": True, "manhattan": True, "chessboard": False}


def distance_transform_edt(
    input: Any,
    sampling: Reals | None = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """Euclidean distances, as `scipy.ndimage.distance_transform_edt`, but with the precision of float32."""
    image = _mask_of(input)
    spacings = [float(each) for each in listed(1 if sampling is None else sampling, image.ndim, "sampling")]
    if not all(0 < spacing < math.inf for spacing in spacings):
        raise ArgumentError(f"sampling is {sampling}; it must be finite and above 0")

    def places() -> Array:
        shape = (image.ndim, *image.shape)
        return on_whole(
            lambda whole: beside(nearest_zeros(to_host(whole), spacings), whole), "int32", image, shape=shape
        )

    lengths = partial(euclidean, image, spacings, available("float64", image))
    return _results(image, "float64", (return_distances, distances, lengths), (return_indices, indices, places))


def distance_transform_cdt(
    input: Any,
    metric: Any = "chessboard",
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """Distances in steps between neighbours, as `scipy.ndimage.distance_transform_cdt`. Without a 0 they are -1."""
    image = _mask_of(input)
    is_taxicab = _is_taxicab(metric, image.ndim)

    def lengths() -> Chain:
        steps = _steps(image, is_taxicab)
        return Chain(steps).then("mask", by=_operands.second_input(steps <= sum(steps.shape), "by"), value=-1)

    places = partial(_places, image, is_taxicab)
    return _results(image, "int32", (return_distances, distances, lengths), (return_indices, indices, places))


def _mask_of(input: Any) -> Array:
    image = nonzero(accepted(input))
    return image if image.ndim else image.reshape(1)


def _is_taxicab(metric: Any, rank: int) -> bool:
    if isinstance(metric, str) and metric.lower() in _METRICS:
        return _METRICS[metric.lower()]
    if not isinstance(metric, str) and (neighbours := to_host(metric) != 0).shape == (3,) * rank:
        neighbours[(1,) * rank] = True
        for connectivity in (rank, 1):
            if np.array_equal(neighbours, generate_binary_structure(rank, connectivity)):
                return connectivity == 1
    raise ArgumentError(f"metric is {metric!r}; it must be one of {', '.join(_METRICS)}, or the structure of one")


def _results(image: Array, dtype: str, *wishes: tuple[bool, Any, Callable[[], Chain | Array]]) -> Any:
    """The distances and the indices, if they are wanted and have no array to go into."""
    if not any(is_wanted for is_wanted, _, _ in wishes):
        raise ArgumentError("return_distances and return_indices are both false, so there is nothing to compute")
    shape = tuple(image.shape)
    kinds = [("distances", dtype, shape), ("indices", "int32", (image.ndim, *shape))]
    requests = []
    for (is_wanted, output, compute), (name, dtype, shape) in zip(wishes, kinds, strict=True):
        if is_wanted:
            requests.append((Request(image, output, dtype=dtype, shape=shape), compute))
        elif output is not None:
            raise ArgumentError(f"{name} is given, but return_{name} is false; set that too")
    delivered = [(request.deliver(compute()), request.out) for request, compute in requests]
    results = tuple(result for result, out in delivered if out is None)
    return results[0] if len(results) == 1 else results or None


def _steps(image: Array, is_taxicab: bool, numbers: Array = None) -> Array:
    """The number of steps to a 0; or with `numbers`, that times the array's size plus the number of that 0.

    Where there is no 0, it is more steps than the axes are long together. Each round lets the lengths travel twice as
    far, by an erosion whose cost does not grow with its size.
    """
    shape, stride = tuple(image.shape), 1 if numbers is None else math.prod(image.shape)
    never = (sum(shape) + 1) * stride
    dtype = "int16" if 2 * never < 2**15 else "float32" if 2 * never <= 2**24 else "float64"
    if 2 * never > 2**53 or available(dtype, image) != dtype:
        raise ArgumentError(f"an array of the shape {shape} is too large for this; take it in parts")
    start = Chain(image).combined("multiply", never)
    lengths = (start if numbers is None else start.combined("add", cast(numbers, dtype))).run(dtype)
    axes = [axis for axis, length in enumerate(shape) if length > 1]
    reach = 1
    while 0 not in shape and reach < max(shape) and (is_lazy(image) or lengths.max() >= reach * stride):
        for group in [[axis] for axis in axes] if is_taxicab else [axes]:
            chain = Chain(lengths, axes).then("erode", size=dict.fromkeys(group, 2 * reach + 1))
            lengths = chain.combined("add", reach * stride).combined("minimum", lengths).run(dtype)
        reach *= 2
    return lengths


def _places(image: Array, is_taxicab: bool) -> Array:
    shape, functions = tuple(image.shape), functions_of(image)
    strides = [max(math.prod(shape[axis + 1 :]), 1) for axis in range(image.ndim)]
    numbers = sum(along(np.arange(n) * strides[axis], axis, shape, image) for axis, n in enumerate(shape))
    keys = cast(_steps(image, is_taxicab, numbers), "int64")
    return functions.stack([cast(keys // stride % n, "int32") for stride, n in zip(strides, shape, strict=True)])
