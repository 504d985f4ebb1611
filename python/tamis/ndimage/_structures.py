"""Structuring elements. They are small, and are NumPy arrays."""

from typing import Any

import numpy as np

from tamis.ndimage._arrays import HostArray, to_host
from tamis.ndimage._request import Integers, listed


def generate_binary_structure(rank: int, connectivity: int) -> HostArray:
    """The neighbours that differ along at most so many axes, as `scipy.ndimage.generate_binary_structure`."""
    return np.asarray((np.indices((3,) * rank) != 1).sum(axis=0) <= max(connectivity, 1))


def iterate_structure(structure: Any, iterations: int, origin: Integers | None = None) -> Any:
    """The structure that does the work of so many iterations, as `scipy.ndimage.iterate_structure`."""
    result = np.array(to_host(structure))
    if iterations < 2:
        return result
    lengths, places = result.shape, np.argwhere(result)
    result = result != 0
    for _ in range(iterations - 1):
        grown = np.zeros(np.add(result.shape, lengths) - 1, bool)
        for place in places:
            grown[tuple(map(slice, place, place + result.shape))] |= result
        result = grown
    return result if origin is None else (result, [iterations * each for each in listed(origin, result.ndim, "origin")])
