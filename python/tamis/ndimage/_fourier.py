"""Filters on a spectrum. Each multiplies it by gains that are worked out on the host."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from tamis._types import Data
from tamis.ndimage._arrays import Array, HostArray, accepted, beside, cast, is_lazy, type_of
from tamis.ndimage._request import Reals, Request

# From this radius on, the asymptotic series of a Bessel function is right to float64.
_FAR = 25


def fourier_gaussian(input: Data, sigma: Reals, n: int = -1, axis: int = -1, output: Any = None) -> Data:
    """The spectrum after a Gaussian blur, as `scipy.ndimage.fourier_gaussian`."""
    return _filter(input, sigma, n, axis, output, partial(_separable, _bell))


def fourier_uniform(input: Data, size: Reals, n: int = -1, axis: int = -1, output: Any = None) -> Data:
    """The spectrum after the mean of a box, as `scipy.ndimage.fourier_uniform`."""
    return _filter(input, size, n, axis, output, partial(_separable, np.sinc))


def fourier_ellipsoid(input: Data, size: Reals, n: int = -1, axis: int = -1, output: Any = None) -> Data:
    """The spectrum after the mean of an ellipsoid, as `scipy.ndimage.fourier_ellipsoid`."""
    if (rank := accepted(input).ndim) > 3:
        raise NotImplementedError(f"the array has {rank} axes; an ellipsoid has at most 3")
    return _filter(input, size, n, axis, output, _ellipsoid if rank > 1 else partial(_separable, np.sinc))


def fourier_shift(input: Data, shift: Reals, n: int = -1, axis: int = -1, output: Any = None) -> Data:
    """The spectrum after a periodic shift, as `scipy.ndimage.fourier_shift`."""
    return _filter(input, shift, n, axis, output, partial(_separable, _turn), turns=True)


def _filter(
    input: Data,
    extent: Reals,
    n: int,
    axis: int,
    output: Any,
    gains: Callable[[list[HostArray]], list[HostArray]],
    *,
    turns: bool = False,
) -> Data:
    """`gains` gives factors to broadcast, from each axis's frequencies times the filter's extent along it."""
    dtype = type_of(accepted(input))
    if dtype not in ("complex64", "complex128") and (turns or dtype != "float32"):
        dtype = "complex128" if turns else "float64"
    request = Request(input, output, dtype=dtype, is_linear=True, has_complex_weights=turns)
    (halved,) = Request(input, axes=axis, is_linear=True).axes
    spectrum, extents = cast(request.input, dtype), request.per_axis(extent, "the filter's extent")
    if 0 in request.shape:
        return request.deliver(spectrum * 1)
    lines = [
        extents[each] * (np.arange(length) / n if each == halved and n > 0 else np.fft.fftfreq(length))
        for each, length in enumerate(request.shape)
    ]
    if is_lazy(spectrum):
        return request.deliver(spectrum.map_blocks(partial(_scaled, gains, lines), meta=spectrum._meta))
    return request.deliver(_scaled(gains, lines, spectrum))


def _scaled(
    gains: Callable[[list[HostArray]], list[HostArray]], lines: list[HostArray], spectrum: Array, block_info: Any = None
) -> Array:
    if block_info:
        lines = [line[slice(*place)] for line, place in zip(lines, block_info[0]["array-location"], strict=True)]
    precision = np.dtype(type_of(spectrum))
    first, *others = (
        beside(gain.astype(precision if gain.dtype.kind == "c" else np.finfo(precision).dtype), spectrum)
        for gain in gains(lines)
    )
    result = spectrum * first
    for other in others:
        result *= other
    return result


def _bell(cycles: HostArray) -> HostArray:
    return np.asarray(np.exp(-2 * (math.pi * cycles) ** 2))


def _turn(cycles: HostArray) -> HostArray:
    return np.asarray(np.exp(-2j * math.pi * cycles))


def _separable(gain: Callable[[HostArray], HostArray], lines: list[HostArray]) -> list[HostArray]:
    """Two factors, which are small beside the spectrum, and take only two trips over it."""
    first, *others = np.ix_(*map(gain, lines))
    return [first, reduce(np.multiply, others)] if others else [first]


def _ellipsoid(lines: list[HostArray]) -> list[HostArray]:
    """Opposite frequencies have the same gain, so it is worked out for one of them."""
    distinct, places = zip(*(np.unique(abs(line), return_inverse=True) for line in lines), strict=True)
    radii = math.pi * np.sqrt(reduce(np.add, (line**2 for line in np.ix_(*distinct))))
    return [(_disc if len(lines) == 2 else _ball)(radii)[np.ix_(*places)]]


def _ball(radii: HostArray) -> HostArray:
    """Near 0 its terms cancel, and the start of their series is more exact."""
    r = np.maximum(radii, 0.05)
    series = np.polynomial.polynomial.polyval(radii**2, [1, -1 / 10, 1 / 280, -1 / 15120])
    return np.asarray(np.where(radii < 0.05, series, 3 * (np.sin(r) - r * np.cos(r)) / r**3))


def _disc(radii: HostArray) -> HostArray:
    """2 J1(r) / r: by Gauss-Chebyshev quadrature over the disc's chords, and far out by Hankel's series."""
    gains, is_near = np.empty_like(radii), radii < _FAR
    near, far = radii[is_near], radii[~is_near]
    count = _FAR // 2 + 5
    angles = (np.arange(count) + 0.5) * math.pi / (2 * count)
    gains[is_near] = sum(np.cos(near * math.cos(angle)) * math.sin(angle) ** 2 for angle in angles) * 2 / count
    terms = np.cumprod([1] + [(4 - (2 * k - 1) ** 2) / (8 * k) for k in range(1, 16)])
    even, odd = (np.polynomial.polynomial.polyval(-1 / far**2, terms[start::2]) for start in (0, 1))
    phase = far - 0.75 * math.pi
    gains[~is_near] = (even * np.cos(phase) - odd / far * np.sin(phase)) * np.sqrt(8 / (math.pi * far)) / far
    return gains
