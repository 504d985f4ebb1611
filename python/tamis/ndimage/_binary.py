"""Morphology on masks. `brute_force` is accepted and changes nothing."""

import itertools
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tamis._types import Data
from tamis.ndimage._arrays import Array, accepted, beside, is_lazy, nonzero, on_whole, to_host
from tamis.ndimage._chain import Chain
from tamis.ndimage._labels import components
from tamis.ndimage._request import ArgumentError, Axes, Integers, Request
from tamis.ndimage._structures import generate_binary_structure
from tamis.ndimage._windows import Window, extremum, structure_window

# Iterations that go through a tile together. More would make its margin outweigh it.
_STEPS_PER_TRIP = 8


def binary_erosion(
    input: Data,
    structure: Any = None,
    iterations: int = 1,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Integers = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Data:
    """Where the structure fits into a mask, as `scipy.ndimage.binary_erosion`."""
    request = Request(input, output, axes, dtype="bool")
    return _in_turn(request, _window(request, structure, origin), iterations, mask, border_value, False)


def binary_dilation(
    input: Data,
    structure: Any = None,
    iterations: int = 1,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Integers = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Data:
    """The structure around each sample of a mask, as `scipy.ndimage.binary_dilation`."""
    request = Request(input, output, axes, dtype="bool")
    return _in_turn(request, _window(request, structure, origin), iterations, mask, border_value, True)


def binary_opening(
    input: Data,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Integers = 0,
    mask: Any = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Data:
    """An erosion and then a dilation, as `scipy.ndimage.binary_opening`."""
    request = Request(input, output, axes, dtype="bool")
    return _in_turn(request, _window(request, structure, origin), iterations, mask, border_value, False, True)


def binary_closing(
    input: Data,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Integers = 0,
    mask: Any = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Data:
    """A dilation and then an erosion, as `scipy.ndimage.binary_closing`."""
    request = Request(input, output, axes, dtype="bool")
    return _in_turn(request, _window(request, structure, origin), iterations, mask, border_value, True, False)


def binary_propagation(
    input: Data,
    structure: Any = None,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Data:
    """A dilation within `mask` until nothing changes, as `scipy.ndimage.binary_propagation`."""
    return binary_dilation(input, structure, 0, mask, output, border_value, origin, axes=axes)


def binary_fill_holes(
    input: Data, structure: Any = None, output: Any = None, origin: Integers = 0, *, axes: Axes = None
) -> Data:
    """A mask and the background that it cuts off from the edge, as `scipy.ndimage.binary_fill_holes`."""
    request = Request(input, output, axes, dtype="bool")
    image, window, cross = nonzero(request.input), _window(request, structure, origin), _window(request, None, 0)
    is_cross = window.anchors == cross.anchors and np.array_equal(window.as_array(), cross.as_array())
    # To the operation, an axis of length 1 has no edge.
    has_edges = all(image.shape[axis] > 1 for axis in request.axes)
    if is_cross and has_edges and max(1, image.ndim - 2) <= len(request.axes) <= 3:
        return request.deliver(Chain(image, request.axes, only=True).then("fill-holes").mask())
    return request.deliver(~_Sweep(window.mirrored(), True, True).repeat(image & False, ~image, 0))


def binary_hit_or_miss(
    input: Data,
    structure1: Any = None,
    structure2: Any = None,
    output: Any = None,
    origin1: Integers = 0,
    origin2: Integers | None = None,
    *,
    axes: Axes = None,
) -> Data:
    """Where one structure fits into a mask and another into its background, as `scipy.ndimage.binary_hit_or_miss`."""
    request = Request(input, output, axes, dtype="bool")
    if structure1 is None:
        structure1 = generate_binary_structure(len(request.axes), 1)
    hit = _window(request, structure1, origin1)
    structure2 = to_host(structure1) == 0 if structure2 is None else structure2
    miss = _window(request, structure2, origin1 if origin2 is None else origin2)
    image = nonzero(request.input)
    return request.deliver(_Sweep(hit, False, False).apply(image) & ~_Sweep(miss, False, True).apply(image))


def _window(request: Request[Any], structure: Any, origin: Integers) -> Window:
    given = generate_binary_structure(len(request.axes), 1) if structure is None else structure
    return structure_window(request, given, origin)


def _in_turn(request: Request[Data], window: Window, iterations: int, mask: Any, outside: int, *turns: bool) -> Data:
    """Erosions for each turn that is false, and dilations for each that is true."""
    iterations, image = operator.index(iterations), nonzero(request.input)
    if mask is not None:
        mask = nonzero(beside(mask, image))
        if tuple(mask.shape) != request.shape:
            raise ArgumentError(f"mask has the shape {tuple(mask.shape)}, and the input {request.shape}")
    for grows in turns:
        image = _Sweep(window.mirrored() if grows else window, bool(outside), grows).repeat(image, mask, iterations)
    return request.deliver(image)


@dataclass(frozen=True)
class _Sweep:
    """Whether any sample of a window is set or, unless it `grows`, whether all are."""

    window: Window
    outside: bool
    grows: bool

    def apply(self, image: Array, times: int = 1) -> Array:
        """So many sweeps in one trip."""
        if self.window.count == 0:
            return accepted(image & False if self.grows else image | True)
        chain = Chain(image, self.window.spread)
        border = {"border": "constant", "value": int(self.outside)}
        for _ in range(times):
            chain = extremum(chain, self.window, border, largest=self.grows)
        return chain.mask()

    def repeat(self, image: Array, mask: Array | None, times: int) -> Array:
        """Sweeps that change only the samples of `mask`. For `times` below 1, they go on until nothing changes."""
        window = self.window
        if times < 1:
            return on_whole(self._settle, "bool", image, mask)
        if mask is None and window.marks is None and window.has_centre:
            times = min(times, max(image.shape, default=1) + 1)
            lengths = tuple((length - 1) * times + 1 for length in window.lengths)
            box = Window(lengths, tuple(anchor * times for anchor in window.anchors))
            return _Sweep(box, self.outside, self.grows).apply(image)
        if is_lazy(image) and times > max(image.shape, default=1):  # Only the samples tell when it stops.
            return on_whole(self.repeat, "bool", image, mask, times)
        while times > 0:
            steps = min(times, _STEPS_PER_TRIP) if mask is None else 1
            before, image, times = image, _within(mask, image, self.apply(image, steps)), times - steps
            # With the centre, samples change only one way, so what looks the same has stopped.
            if times > 0 and window.has_centre and not is_lazy(image) and _is_same(before, image):
                break
        return image

    def _settle(self, image: Array, mask: Array | None) -> Array:
        window, marks = self.window, self.window.as_array()
        is_centred = all(each in ((1, 0), (3, 1)) for each in zip(window.lengths, window.anchors, strict=True))
        if is_centred and window.has_centre and np.array_equal(marks, np.flip(marks)) and window.spread:
            return self._flood(image, mask)
        remembered = image
        for count in itertools.count(1):
            before, image = image, _within(mask, image, self.apply(image))
            if _is_same(before, image):
                break
            if _is_same(remembered, image):
                raise ArgumentError("with this structure the result never stops changing; give a number of iterations")
            if count.bit_count() == 1:
                remembered = image
        return image

    def _flood(self, image: Array, mask: Array | None) -> Array:
        """Of the samples that can change, each connected group does so whole if one sweep reaches it."""
        free = ~image if self.grows else image
        free = free if mask is None else free & mask
        neighbours = np.pad(self.window.as_array(), [(int(length == 1),) * 2 for length in self.window.lengths])
        labels = components(free, neighbours)
        reached = to_host(labels[free & (self.apply(image) ^ image)])
        changes = np.zeros(int(labels.max()) + 1 if 0 not in labels.shape else 0, bool)
        changes[reached] = True
        return image ^ beside(changes, image)[labels]


def _within(mask: Array | None, old: Array, new: Array) -> Array:
    return new if mask is None else accepted(old ^ ((old ^ new) & mask))


def _is_same(first: Array, second: Array) -> bool:
    return not (first ^ second).any()
