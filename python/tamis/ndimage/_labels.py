"""Numbering the connected objects of a mask."""

import math
from typing import Any

import numpy as np

from tamis.ndimage._arrays import Array, HostArray, available, beside, cast, is_lazy, nonzero, on_whole, to_host
from tamis.ndimage._chain import Chain
from tamis.ndimage._request import ArgumentError, Request
from tamis.ndimage._structures import generate_binary_structure


def label(input: Any, structure: Any = None, output: Any = None) -> Any:
    """The labels and their number, as `scipy.ndimage.label`. For a Dask array the number is lazy too."""
    request = Request(input, output)
    image = nonzero(request.input)
    neighbours = generate_binary_structure(image.ndim, 1) if structure is None else to_host(structure).astype(bool)
    if neighbours.shape != (3,) * image.ndim or not np.array_equal(neighbours, np.flip(neighbours)):
        raise ArgumentError(f"structure must be symmetric about its centre, and have the shape {(3,) * image.ndim}")
    labels = components(image, neighbours)
    count = 0 if 0 in request.shape else labels.max() if is_lazy(labels) else int(labels.max())
    if output is None:
        return labels, count
    if is_lazy(labels):
        return labels.map_blocks(_checked, count, request.dtype, meta=labels._meta).astype(request.dtype), count
    labels = request.deliver(_checked(labels, count, request.dtype))
    return count if labels is output else (labels, count)


def components(image: Array, neighbours: HostArray) -> Array:
    """The labels of a boolean array, in the order of their first samples. `neighbours` is symmetric, and 3 long."""
    shape = tuple(image.shape)
    dtype = available("int32" if math.prod(shape) < 2**31 else "int64", image)
    neighbours = np.array(neighbours)
    neighbours[(1,) * image.ndim] = True
    long = [axis for axis, length in enumerate(shape) if length > 1]
    joined = [axis for axis in long if np.delete(neighbours, 1, axis).any()]
    core = neighbours[tuple(slice(None) if axis in joined else 1 for axis in range(image.ndim))]
    usual = [n for n in range(1, len(joined) + 1) if np.array_equal(core, generate_binary_structure(len(joined), n))]
    if 0 in shape or not usual or len(joined) > 3 or joined != long[-len(joined) :]:
        return on_whole(lambda whole: cast(beside(_joined(to_host(whole), neighbours), whole), dtype), dtype, image)

    # Along leading axes nothing joins. Their images go one below the other, with a blank row between them.
    height, *rest = (shape[axis] for axis in joined)
    stack = math.prod(shape[: joined[0]])
    if stack > 1:
        image = Chain(image.reshape(stack, height, *rest), [1]).cropped({1: (0, height + 1)}, {"value": 0}).mask()
    chain = Chain(image.reshape(-1, *rest), range(len(joined)))
    labels = chain.then("label", connectivity=usual[0]).run(dtype)
    return (labels.reshape(stack, height + 1, *rest)[:, :height] if stack > 1 else labels).reshape(shape)


def _joined(image: HostArray, neighbours: HostArray) -> HostArray:
    """A union-find on the host, for any neighbours. It joins the parts that the operation can find by faces."""
    faces = np.zeros_like(neighbours)
    for axis in reversed([axis for axis, length in enumerate(image.shape) if length > 1 and image.size][-3:]):
        ends = (1,) * axis + (slice(None, None, 2),) + (1,) * (image.ndim - 1 - axis)
        if not neighbours[ends].all():
            break
        faces[ends] = True
    numbers = components(image, faces) if faces.any() else np.cumsum(image).reshape(image.shape) * image
    # The root of an object is its first part.
    roots = np.arange(numbers.max(initial=0) + 1)
    offsets = np.argwhere(neighbours & ~faces) - 1
    for offset in offsets[: len(offsets) // 2]:
        here, there = (tuple(slice(max(d, 0), min(d, 0) or None) for d in each) for each in (offset, -offset))
        touches = image[here] & image[there] & (numbers[here] != numbers[there])
        pairs = np.stack([numbers[here][touches], numbers[there][touches]])
        while (pairs := (pairs := roots[pairs])[:, pairs[0] != pairs[1]]).size:
            np.minimum.at(roots, pairs.max(axis=0), pairs.min(axis=0))
            while not np.array_equal(roots, higher := roots[roots]):
                roots = higher
    return np.asarray((np.cumsum(roots == np.arange(len(roots)), dtype=numbers.dtype) - 1)[roots][numbers])


def _checked(labels: Array, count: int, dtype: str) -> Array:
    exact = {"bool": 1, "bfloat16": 2**8, "float16": 2**11, "float32": 2**24, "complex64": 2**24}
    if count > (np.iinfo(dtype).max if "int" in dtype else exact.get(dtype, 2**53)):
        raise ArgumentError(f"there are {count} objects, which output cannot number in {dtype}; give a wider type")
    return labels
