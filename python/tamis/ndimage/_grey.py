"""Morphology on grey values. Nothing is rounded between an erosion and a dilation."""

from typing import Any, Generic

from tamis._types import Data
from tamis.ndimage._chain import Chain
from tamis.ndimage._request import Axes, Integers, Modes, Request
from tamis.ndimage._windows import chain_for, extremum, filter_window


def grey_erosion(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The smallest sample of a window, less the structure, as `scipy.ndimage.grey_erosion`."""
    grey = _Grey(Request(input, output, axes), size, footprint, structure, mode, cval, origin)
    return grey.deliver(grey.eroded(grey.start))


def grey_dilation(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The largest sample of the mirrored window, plus the structure, as `scipy.ndimage.grey_dilation`."""
    grey = _Grey(Request(input, output, axes), size, footprint, structure, mode, cval, origin)
    return grey.deliver(grey.dilated(grey.start))


def grey_opening(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """An erosion and then a dilation, as `scipy.ndimage.grey_opening`."""
    grey = _Grey(Request(input, output, axes), size, footprint, structure, mode, cval, origin)
    return grey.deliver(grey.dilated(grey.eroded(grey.start)))


def grey_closing(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """A dilation and then an erosion, as `scipy.ndimage.grey_closing`."""
    grey = _Grey(Request(input, output, axes), size, footprint, structure, mode, cval, origin)
    return grey.deliver(grey.eroded(grey.dilated(grey.start)))


def white_tophat(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The array less its opening, as `scipy.ndimage.white_tophat`."""
    grey = _Grey(Request(input, output, axes), size, footprint, structure, mode, cval, origin)
    return grey.deliver(grey.dilated(grey.eroded(grey.start)).combined("multiply", -1).combined("add", grey.input))


def black_tophat(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The closing less the array, as `scipy.ndimage.black_tophat`."""
    grey = _Grey(Request(input, output, axes), size, footprint, structure, mode, cval, origin)
    return grey.deliver(grey.eroded(grey.dilated(grey.start)).combined("subtract", grey.input))


def morphological_gradient(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The dilation less the erosion, as `scipy.ndimage.morphological_gradient`."""
    grey = _Grey(Request(input, output, axes), size, footprint, structure, mode, cval, origin)
    return grey.deliver(grey.dilated(grey.start).combined("subtract", grey.eroded(grey.start).run()))


def morphological_laplace(
    input: Data,
    size: Integers | None = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """The dilation plus the erosion less twice the array, as `scipy.ndimage.morphological_laplace`."""
    grey = _Grey(Request(input, output, axes), size, footprint, structure, mode, cval, origin)
    both = grey.dilated(grey.start).combined("add", grey.eroded(grey.start).run())
    return grey.deliver(both.combined("subtract", grey.input).combined("subtract", grey.input))


class _Grey(Generic[Data]):
    """A request with its window and its border."""

    def __init__(
        self,
        request: Request[Data],
        size: Integers | None,
        footprint: Any,
        structure: Any,
        mode: Modes,
        cval: float,
        origin: Integers,
    ) -> None:
        self.input, self.deliver = request.input, request.deliver
        self.window = filter_window(request, size, footprint, origin, structure)
        self.border = request.border(mode, cval, is_per_axis=self.window.marks is None)
        self.start = chain_for(request, self.window, self.border)

    def eroded(self, chain: Chain) -> Chain:
        return extremum(chain, self.window, self.border, largest=False)

    def dilated(self, chain: Chain) -> Chain:
        return extremum(chain, self.window.mirrored(), self.border, largest=True)
