"""How an image shows itself: in a few lines, and as a picture in a notebook."""

import math
import os
from typing import Any

import numpy as np

from tamis import _native
from tamis._file_array import FileArray
from tamis._libraries import library_of
from tamis._planner import DEFAULT_CONTEXT
from tamis._slicing import axes_of
from tamis._values import Description

_LONGEST_SIDE = 512
_TINTS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 0, 255), (0, 255, 255), (255, 255, 0)]


def summary(array: Any, image: Description) -> str:
    """It reads no sample."""

    def listed(values: Any) -> str:
        return ", ".join(f"{axis}={value:g}" for axis, value in values.items())

    lengths = (
        ", ".join(f"{axis}={n}" for axis, n in zip(image.axes, image.shape, strict=False))
        if image.axes
        else image.shape
    )
    home = array.name if isinstance(array, FileArray) else type(array).__module__.partition(".")[0]
    lines = [f"tamis.Image: {lengths}, {image.dtype}{', labels' * (image.content == 'labels')}, in {home}"]
    unit = f" {image.unit}" if image.unit else ""
    if space := {axis: step for axis, step in (image.spacing or {}).items() if axis != "t"}:
        lines.append(f"  spacing   {listed(space)}{unit}")
    if "t" in (image.spacing or {}):
        lines.append(f"  interval  {dict(image.spacing or {})['t']:g} s")
    if image.origin:
        lines.append(f"  origin    {listed(image.origin)}{unit}")
    if image.channel_names or image.color not in (None, "separate"):
        lines.append(f"  channels  {', '.join(image.channel_names) or image.color}")
    return "\n".join(lines)


def picture(array: Any, image: Description) -> bytes:
    """A PNG of the middle plane of the first time point. It reads no more than that."""
    axes = axes_of(image)
    shown = [axis for axis in axes if axis in "zyx"][-2:]
    step = math.ceil(
        max((n for axis, n in zip(axes, image.shape, strict=True) if axis in shown), default=1) / _LONGEST_SIDE
    )
    picks = {"t": 0, "c": slice(len(_TINTS)), **dict.fromkeys(shown, slice(None, None, step))}
    part = array[tuple(picks.get(axis, n // 2) for axis, n in zip(axes, image.shape, strict=True))]
    plane = library_of(part).to_numpy(part)
    plane = (
        np.moveaxis(plane, [axis for axis in axes if axis in ("c", *shown)].index("c"), -1)
        if "c" in axes
        else plane[..., None]
    )
    plane = plane.reshape((1,) * (3 - plane.ndim) + plane.shape)
    pixels = np.ascontiguousarray(
        _colored_labels(plane[..., 0]) if image.content == "labels" else _colored(plane, image), np.uint8
    )
    from tempfile import TemporaryDirectory  # Slow to import, and seldom needed.

    with TemporaryDirectory() as folder:
        path = os.path.join(folder, "picture.png")
        _native.write(path, pixels, Description(pixels.shape, "uint8", "yxc", color="rgb"), {}, DEFAULT_CONTEXT, 0)
        with open(path, "rb") as file:
            return file.read()


def _colored_labels(labels: np.ndarray[Any, Any]) -> Any:
    hues = labels[..., None].astype(np.float64) * (math.sqrt(5) - 1) / 2 - np.arange(3) / 3
    return (labels != 0)[..., None] * np.clip(160 + 200 * np.cos(2 * np.pi * hues), 30, 255)


def _colored(plane: np.ndarray[Any, Any], image: Description) -> Any:
    """The contrast is stretched as by `tamis preview`."""
    if image.color in ("rgba", "gray_alpha"):
        plane = plane[..., :-1]
    values = (np.abs(plane) if plane.dtype.kind == "c" else plane).astype(np.float64)
    channels = values.shape[-1]
    tints = {1: [(255, 255, 255)], 2: [_TINTS[1], _TINTS[3]]}.get(channels, _TINTS[:channels])
    stated = [display[0] for display in image.displays[:channels]]
    if channels > 1 and len(stated) == channels and all(stated):
        tints = stated
    light = np.zeros((*values.shape[:2], 3))
    for channel, tint in zip(np.moveaxis(values, -1, 0), tints, strict=True):
        counted = values if image.color in ("rgb", "rgba") else channel
        counted = counted[np.isfinite(counted)]
        ranges: Any = np.percentile(counted, [[0.2, 99.8], [0, 100]]) if counted.size else []
        low, high = next(((low, high) for low, high in ranges if low < high), (0, 1))
        light += np.nan_to_num(np.clip((channel - low) / (high - low), 0, 1))[..., None] * tint
    return light.clip(0, 255).round()
