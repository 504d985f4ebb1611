"""Indexing as NumPy's, with a description that follows."""

import operator
from typing import Any, TypeAlias

import numpy as np

from tamis._values import Description

# Along one axis: an index, which drops the axis, or the indices that are kept.
Pick: TypeAlias = int | range

# A record ends in a flag for each of these, which says whether a change of it makes the record false.
_ASPECTS = ("samples", "scale", "grid", "channels", "times")


def picks_of(index: Any, shape: tuple[int, ...]) -> tuple[Pick, ...]:
    """One for each axis."""
    given = list(index) if isinstance(index, tuple) else [index]
    dots = [place for place, each in enumerate(given) if each is Ellipsis] or [len(given)]
    given[dots[0] : dots[0] + 1] = [slice(None)] * (len(shape) - len(given[: dots[0]] + given[dots[0] + 1 :]))
    if len(given) != len(shape):
        raise IndexError(f"there are {len(given)} indices for {len(shape)} axes")
    picks: list[Pick] = []
    for each, length in zip(given, shape, strict=True):
        if not isinstance(each, slice) and (isinstance(each, bool) or np.ndim(each) or not hasattr(each, "__index__")):
            raise TypeError(
                f"an index is a {type(each).__name__}; give whole numbers and slices, or index np.asarray(image)"
            )
        if not isinstance(each, slice) and not -length <= operator.index(each) < length:
            raise IndexError(f"the index {each} is outside an axis of length {length}")
        picks.append(range(length)[each])
    return tuple(picks)


def axes_of(image: Description) -> str:
    """Its own, or the default ones."""
    if image.axes:
        return image.axes
    if not 1 <= len(image.shape) <= 3:
        raise ValueError(f'the axes of an image of shape {image.shape} have no default; give it axes=, such as "czyx"')
    return "zyx"[-len(image.shape) :]


def direction(image: Description, axis: str) -> np.ndarray[Any, Any]:
    """Of a step along a spatial axis, as x, y and z."""
    return np.array(image.orientation[axis] if image.orientation else [float(axis == each) for each in "xyz"])


def picked(image: Description, picks: tuple[Pick, ...]) -> Description:
    """The description of a part, whose samples keep their places in space."""
    axes = axes_of(image)
    kept = {axis: pick for axis, pick in zip(axes, picks, strict=True) if isinstance(pick, range)}
    for axis, pick, length in zip(axes, picks, image.shape, strict=True):
        indices = pick if isinstance(pick, range) else range(pick, pick + 1)
        if indices != range(length) and len(indices) > 0:
            image = _channels(image, indices) if axis == "c" else _moved(image, axis, indices)
            aspect = _ASPECTS.index({"c": "channels", "t": "times"}.get(axis, "grid"))
            image = image._replace(records=tuple(each for each in image.records if not each[-1][aspect]))
    # A plane keeps its thickness and its place along z.
    spacing = {axis: step for axis, step in (image.spacing or {}).items() if axis in kept or axis == "z"}
    return image._replace(shape=tuple(map(len, kept.values())), axes="".join(kept), spacing=spacing)


def _channels(image: Description, indices: range) -> Description:
    def of(each: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(each[i] for i in indices) if len(each) > max(indices) else ()

    color = (
        "rgb"
        if (image.color, indices) == ("rgba", range(3))
        else "separate"
        if image.color and len(indices) > 1
        else None
    )
    return image._replace(
        color=color, channel_names=of(image.channel_names), displays=of(image.displays), vector_frame=None
    )


def _moved(image: Description, axis: str, indices: range) -> Description:
    spacing, origin = dict(image.spacing or {}), dict(image.origin or {})
    if axis not in spacing:
        # The first sample has moved by an unknown distance.
        along = (
            {each for each, share in zip("xyz", direction(image, axis), strict=True) if share}
            if axis != "t" and indices[0]
            else set()
        )
        return image._replace(origin={each: place for each, place in origin.items() if each not in along})
    step = indices.step if len(indices) > 1 else 1
    if axis != "t":
        for each, offset in zip("xyz", direction(image, axis) * spacing[axis] * indices[0], strict=True):
            if offset:
                origin[each] = origin.get(each, 0.0) + float(offset)
        if step < 0:
            turned = {each: direction(image, each) * (-1 if each == axis else 1) + 0.0 for each in "zyx"}
            image = image._replace(orientation={each: tuple(vector.tolist()) for each, vector in turned.items()})
    return image._replace(spacing={**spacing, axis: spacing[axis] * abs(step)}, origin=origin)
