"""The sample of a given rank in a window."""

import operator
from typing import Any

from tamis._types import Data
from tamis.ndimage._request import ArgumentError, Axes, Integers, Modes, Request
from tamis.ndimage._windows import Window, chain_for, extremum, filter_window, slide


def minimum_filter(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The smallest sample of a window, as `scipy.ndimage.minimum_filter`."""
    request = Request(input, output, axes)
    return _extreme(request, filter_window(request, size, footprint, origin), mode, cval, largest=False)


def minimum_filter1d(
    input: Data,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Data:
    """The same along one axis, as `scipy.ndimage.minimum_filter1d`."""
    return minimum_filter(input, _at_least_1(size), None, output, mode, cval, origin, axes=axis)


def maximum_filter(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The largest sample of a window, as `scipy.ndimage.maximum_filter`."""
    request = Request(input, output, axes)
    return _extreme(request, filter_window(request, size, footprint, origin), mode, cval, largest=True)


def maximum_filter1d(
    input: Data,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Data:
    """The same along one axis, as `scipy.ndimage.maximum_filter1d`."""
    return maximum_filter(input, _at_least_1(size), None, output, mode, cval, origin, axes=axis)


def median_filter(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The median of a window, as `scipy.ndimage.median_filter`."""
    request = Request(input, output, axes)
    window = _rank_window(request, size, footprint, origin)
    return _ranked(request, window, window.count // 2, mode, cval)


def percentile_filter(
    input: Data,
    percentile: float,
    size: Integers | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """A percentile of a window, as `scipy.ndimage.percentile_filter`."""
    if not -100 <= percentile <= 100:
        raise ArgumentError(f"percentile is {percentile}; it must be from -100 to 100")
    request = Request(input, output, axes)
    window = _rank_window(request, size, footprint, origin)
    rank = int(window.count * float(percentile + 100 if percentile < 0 else percentile) / 100)
    return _ranked(request, window, min(rank, window.count - 1), mode, cval)


def rank_filter(
    input: Data,
    rank: int,
    size: Integers | None = None,
    footprint: Any = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The sample of a rank in a window, as `scipy.ndimage.rank_filter`."""
    request = Request(input, output, axes)
    window = _rank_window(request, size, footprint, origin)
    if not -window.count <= operator.index(rank) < window.count:
        raise ArgumentError(f"rank is {rank}, but the window has {window.count} samples")
    return _ranked(request, window, operator.index(rank) % window.count, mode, cval)


def _at_least_1(size: int) -> int:
    if size < 1:
        raise ArgumentError(f"size is {size}; it must be 1 or more")
    return size


def _rank_window(request: Request[Any], size: Integers | None, footprint: Any, origin: Integers) -> Window:
    if size is not None and footprint is None:
        size = [_at_least_1(each) for each in request.per_axis(size, "size").values()]
    return filter_window(request, size, footprint, origin)


def _extreme(request: Request[Data], window: Window, mode: Modes, cval: float, *, largest: bool) -> Data:
    border = request.border(mode, cval, is_per_axis=window.marks is None)
    return request.deliver(extremum(chain_for(request, window, border), window, border, largest=largest))


def _ranked(request: Request[Data], window: Window, rank: int, mode: str, cval: float) -> Data:
    if rank in (0, window.count - 1):
        return _extreme(request, window, mode, cval, largest=rank > 0)
    border = request.border(mode, cval, is_per_axis=False)
    chain = chain_for(request, window, border)
    if rank == window.count // 2:
        return request.deliver(slide(chain, "median", window, border))
    return request.deliver(slide(chain, "percentile", window, border, p=100 * (rank + 0.5) / window.count))
