"""Files as lazy layers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from tamis._files import list_series, open_lazily
from tamis._image import Display, Image

# The data, the keywords of a layer, and its kind.
Layer: TypeAlias = tuple[Any, dict[str, Any], str]

_TINTS = ("green", "magenta", "cyan", "yellow", "red", "blue")
_TILE = 1024


def get_reader(path: str | list[str]) -> Callable[[str], list[Layer]] | None:
    """What opens `path`, unless Tamis finds no image there."""
    try:
        return read_layers if isinstance(path, str) and list_series(path) else None
    except (OSError, ValueError):
        return None


def read_layers(path: str) -> list[Layer]:
    """A layer for each channel of each image, of which the first is shown, with any labels."""
    layers: list[Layer] = []
    every = list_series(path)
    readable = [(number, series) for number, series in enumerate(every) if series.problem is None]
    if not readable:
        raise OSError(every[0].problem)
    for number, series in readable:
        levels = [open_lazily(path, {"series": number, "level": level}) for level in range(series.levels)]
        name = Path(path).name + f" [{series.name or number}]" * (len(every) > 1)
        common = {"visible": number == readable[0][0] or levels[0].content == "labels"}
        layers += [(data, common | keywords, kind) for data, keywords, kind in _layers(levels, name)]
    return layers


def placement(image: Image, axes: str) -> dict[str, list[Any]]:
    """The keywords that put a layer with these axes in its place. Its orientation is left out: napari slices badly."""
    geometry = image.geometry
    units = ("s" if axis == "t" else geometry.unit for axis in axes)
    return {
        "scale": [geometry.spacing.get(axis, 1.0) for axis in axes],
        "translate": [geometry.origin.get(axis, 0.0) for axis in axes],
        "units": [(axis in geometry.spacing and unit) or "pixel" for axis, unit in zip(axes, units, strict=True)],
    }


def _layers(levels: list[Image], name: str) -> Iterator[Layer]:
    image = levels[0]
    stated = image.axes or "tczyx"[-image.ndim :]
    axes = "".join(axis for axis in "tzyx" if axis in stated)
    arrays = [_arranged(level, stated, axes, is_tiled=len(levels) > 1) for level in levels]
    # For the writer, which keeps what a layer cannot say.
    metadata = {"tamis": replace(image, array=None, axes=stated)}
    common = {"axis_labels": list(axes), "multiscale": len(levels) > 1, "metadata": metadata, **placement(image, axes)}

    def data(channels: int | slice) -> Any:
        picked = [array[..., channels] for array in arrays]
        return picked if len(picked) > 1 else picked[0]

    if image.color in ("rgb", "rgba"):
        yield data(slice(None)), {**common, "name": name, "rgb": True}, "image"
        return
    count = arrays[0].shape[-1]
    for channel in range(count):
        title = image.channel_names[channel] if image.channel_names else f"{name} c={channel}" if count > 1 else name
        if image.content == "labels" and image.dtype.kind in "iu":
            yield data(channel), {**common, "name": title}, "labels"
            continue
        look = _look(image.displays[channel] if image.displays else Display(), title)
        shared = {"colormap": _TINTS[channel % len(_TINTS)], "blending": "additive"} if count > 1 else {}
        yield data(channel), {**common, "name": title, "rgb": False, **shared, **look}, "image"


def _arranged(image: Image, stated: str, axes: str, is_tiled: bool) -> Any:
    """A Dask array in planes or tiles, with these axes and then the channels."""
    within = {"y": _TILE if is_tiled else -1, "x": _TILE if is_tiled else -1}
    within["c"] = -1 if image.color in ("rgb", "rgba") else 1
    array = image.to_dask(tuple(within.get(axis, 1) for axis in stated))
    if "c" not in stated:
        array, stated = array[..., None], stated + "c"
    return array.transpose([stated.index(axis) for axis in axes + "c"])


def _look(display: Display, name: str) -> dict[str, Any]:
    look: dict[str, Any] = {}
    if display.table or display.color:
        colors = np.array(display.table or ((0, 0, 0), display.color)) / 255
        look["colormap"] = {"name": name, "colors": colors}
    if display.range and display.range[0] < display.range[1]:
        look["contrast_limits"] = display.range
    return look
