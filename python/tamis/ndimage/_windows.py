"""The windows of rank filters and morphology, and the steps that slide them over an array."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from tamis import _operands
from tamis._reports import warn
from tamis.ndimage._arrays import HostArray, to_host, type_of
from tamis.ndimage._chain import Chain, folded
from tamis.ndimage._request import ArgumentError, Border, Integers, Request, centre_of


@dataclass(frozen=True, eq=False)
class Window:
    """Output i comes from the inputs i - anchors + k, where k goes through the box of `lengths`.

    Only the k in `marks` count, or all of them if that is None. `heights` are what a structure adds or takes away.
    """

    lengths: tuple[int, ...]
    anchors: tuple[int, ...]
    marks: HostArray | None = None
    heights: HostArray | None = None

    @property
    def count(self) -> int:
        """The number of its samples."""
        return math.prod(self.lengths) if self.marks is None else int(self.marks.sum())

    @property
    def spread(self) -> list[int]:
        """The axes along which it is longer than 1."""
        return [axis for axis, length in enumerate(self.lengths) if length > 1]

    @property
    def has_centre(self) -> bool:
        """Whether an output depends on the input at its own place."""
        return self.marks is None or bool(self.marks[self.anchors])

    def as_array(self) -> HostArray:
        """The marks, also of a box."""
        return np.ones(self.lengths, bool) if self.marks is None else self.marks

    def mirrored(self) -> Self:
        """As a dilation takes it."""
        anchors = tuple(length - 1 - anchor for length, anchor in zip(self.lengths, self.anchors, strict=True))
        marks, heights = (None if each is None else np.flip(each) for each in (self.marks, self.heights))
        return replace(self, anchors=anchors, marks=marks, heights=heights)

    def flat_parts(self, spatial: list[int]) -> Iterator[tuple["Window", float]]:
        """The parts that have one height and are a box or lie along the `spatial` axes, each with its height."""
        others = [axis for axis in self.spread if axis not in spatial]
        if self.heights is None and (self.marks is None or not others):
            yield self, 0
            return
        places = np.argwhere(self.as_array())
        heights = np.zeros(len(places)) if self.heights is None else self.heights[self.as_array()]
        keys, groups = np.unique(np.column_stack([heights, places[:, others]]), axis=0, return_inverse=True)
        for number, key in enumerate(keys):
            part = places[groups.ravel() == number]
            corner = part.min(axis=0)
            marks = np.zeros(part.max(axis=0) - corner + 1, bool)
            marks[tuple((part - corner).T)] = True
            yield _marked(marks, tuple((self.anchors - corner).tolist())), float(key[0])


def _marked(marks: HostArray, anchors: tuple[int, ...], heights: HostArray | None = None) -> Window:
    return Window(marks.shape, anchors, None if marks.all() else marks, heights)


def laid_out(request: Request[Any], given: Any, name: str) -> HostArray:
    """A footprint or a structure over all axes. Its own lie on those of the request, in rising order."""
    array = to_host(given)
    if array.ndim != len(request.axes) or array.size == 0:
        raise ArgumentError(f"{name} has the shape {array.shape}; it needs one axis for each of {len(request.axes)}")
    return np.expand_dims(array, [axis for axis in range(request.input.ndim) if axis not in request.axes])


def structure_window(request: Request[Any], structure: Any, origin: Integers) -> Window:
    """The window of binary morphology, which may be empty."""
    marks, origins = laid_out(request, structure, "structure").astype(bool), request.per_axis(origin, "origin")
    return _marked(marks, tuple(centre_of(n, origins.get(axis, 0)) for axis, n in enumerate(marks.shape)))


def filter_window(
    request: Request[Any], size: Integers | None, footprint: Any, origin: Integers, structure: Any = None
) -> Window:
    """The window of a rank filter or of grey morphology."""
    origins = request.per_axis(origin, "origin")

    def anchors(lengths: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(centre_of(length, origins.get(axis, 0)) for axis, length in enumerate(lengths))

    if footprint is None and structure is None:
        if size is None:
            raise ArgumentError("there is no window; give size or footprint")
        sizes = {axis: int(each) for axis, each in request.per_axis(size, "size").items() if each > 1}
        origins = {axis: origins[axis] for axis in sizes}
        lengths = tuple(sizes.get(axis, 1) for axis in range(request.input.ndim))
        return Window(lengths, anchors(lengths))
    if size is not None and footprint is not None:
        warn(["ignoring size because footprint is set"])
    heights = None if structure is None else laid_out(request, structure, "structure").astype(np.float64)
    marks = laid_out(request, np.ones(np.shape(structure)) if footprint is None else footprint, "footprint") != 0
    if not marks.any():
        raise ArgumentError("footprint is 0 everywhere, so the window would be empty")
    if heights is not None and (heights.shape != marks.shape or np.isnan(heights[marks]).any()):
        raise ArgumentError("structure must have the shape of footprint, and a number wherever that is not 0")
    return _marked(marks, anchors(marks.shape), heights if heights is not None and heights[marks].any() else None)


def chain_for(request: Request[Any], window: Window, border: Border) -> Chain:
    """The input, as floats if its own type might round a height, or a constant that the result's type holds."""
    chain = Chain(request.input, window.spread)
    if window.heights is not None or (border["value"] and request.dtype != type_of(request.input)):
        return chain.then("convert", dtype=request.work)
    return chain


def slide(chain: Chain, name: str, window: Window, border: Border, **options: Any) -> Chain:
    """Appends a rank filter. For other anchors than its own, it works on a shifted part of the extended array."""
    is_mirrored = name == "dilate"
    outer, inner = {}, {}
    for axis, (n, length, anchor) in enumerate(zip(chain.shape, window.lengths, window.anchors, strict=True)):
        if anchor != (own := (length - is_mirrored) // 2):
            outer[axis], inner[axis] = (-anchor, n + length - 1 - anchor), (own, own + n)
    if not window.spread:
        return chain.cropped(outer, border)
    if window.marks is None:
        options["size"] = {axis: window.lengths[axis] for axis in window.spread}
    elif len(window.spread) > 3:
        raise ArgumentError(f"footprint spreads over {len(window.spread)} axes; unless it is a box, 3 is the most")
    else:
        marks = window.marks.reshape([window.lengths[axis] for axis in chain.spatial])
        options["footprint"] = _operands.weights(np.flip(marks) if is_mirrored else marks, "footprint")
    return chain.cropped(outer, border).then(name, **options, **border).cropped(inner)


def extremum(chain: Chain, window: Window, border: Border, *, largest: bool) -> Chain:
    """Appends the largest of the samples plus their heights, or the smallest of the samples less their heights."""
    parts = list(window.flat_parts(chain.spatial))
    if len(parts) > 1:
        chain = chain.settled()

    def term(part: Window, height: float) -> Chain:
        flat = slide(chain, "dilate" if largest else "erode", part, border)
        return flat.combined("add" if largest else "subtract", height) if height else flat

    return folded("maximum" if largest else "minimum", (term(*each) for each in parts))
