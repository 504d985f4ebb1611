"""Layers as files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from tamis._files import write
from tamis._image import Display, Geometry, Image
from tamis._napari.reading import Layer, placement

_UNITS = ("angstrom", "nm", "um", "mm", "cm", "m")


@contextmanager
def _heard() -> Iterator[None]:
    """napari takes a `ValueError` to mean that there is no writer, and drops its message."""
    try:
        yield
    except ValueError as error:
        raise OSError(*error.args) from None


@_heard()
def write_channels(path: str, layers: list[Layer]) -> list[str]:
    """Several layers become the channels of one image."""
    images = [_image_of(data, state) for data, state, _ in layers]
    image = images[0]
    if any((each.shape, each.dtype, each.geometry) != (image.shape, image.dtype, image.geometry) for each in images):
        raise ValueError("the layers differ in shape, type or place, so they are no channels; save them one by one")
    if image.color is not None:
        if len(images) > 1:
            raise ValueError("layers in colour are no channels; save them one by one")
        return _write(path, image, layers[0][1])
    image = replace(image, displays=tuple(_display_of(state) for _, state, _ in layers))
    if len(images) > 1:
        axes = image.axes or ""
        place = int(axes.startswith("t"))
        arrays = import_module("dask.array")
        array = arrays.stack([arrays.asarray(each.array) for each in images], place)
        names = tuple(state["name"] for _, state, _ in layers)
        image = replace(image, array=array, axes=f"{axes[:place]}c{axes[place:]}", channel_names=names)
    return _write(path, image, layers[0][1])


@_heard()
def write_labels(path: str, data: Any, state: dict[str, Any]) -> list[str]:
    """The file is marked as labels, if its format can say so."""
    return _write(path, replace(_image_of(data, state), content="labels"), state)


def _write(path: str, image: Image, state: dict[str, Any]) -> list[str]:
    holds_levels = path.lower().endswith((".zarr", ".ome.tif", ".ome.tiff"))
    # napari has asked before it names a file that exists.
    write(path, image, overwrite=True, levels="auto" if state.get("multiscale") and holds_levels else None)
    return [path]


def _image_of(data: Any, state: dict[str, Any]) -> Image:
    array = data[0] if state.get("multiscale") else data
    rank = len(state["scale"])
    if rank > 4:
        raise ValueError(f"the layer {state['name']} has {rank} axes; Tamis writes time and three of space")
    turned = np.abs(np.asarray(state["affine"]) - np.eye(rank + 1)).max() + np.abs(state["rotate"] - np.eye(rank)).max()
    if turned > 1e-9 or np.any(state["shear"]) or min(state["scale"]) <= 0:
        raise ValueError(
            f"the layer {state['name']} is turned, flipped or sheared; reset that, or the file would lose it"
        )
    axes = "".join(state["axis_labels"])
    if len(axes) != rank or len(set(axes) & set("tzyx")) != rank:
        axes = "tzyx"[-rank:]
    color = {3: "rgb", 4: "rgba"}[array.shape[-1]] if state.get("rgb") else None
    return Image(array, axes + "c" * bool(color), _geometry_of(state, axes), color)


def _geometry_of(state: dict[str, Any], axes: str) -> Geometry:
    """That of the layer's file, as far as the layer has not been moved or scaled since."""
    opened: Image = state["metadata"].get("tamis", Image(None))
    registry = import_module("pint").get_application_registry()
    shown = placement(opened, axes)
    units = [registry.Unit(str(each)) for each in state["units"]]
    is_in_place = np.allclose(shown["scale"], state["scale"], 1e-9, 0) and np.allclose(
        shown["translate"], state["translate"]
    )
    if is_in_place and units == list(map(registry.Unit, shown["units"])):
        return opened.geometry
    unit = next((name for name in _UNITS if registry.Unit(name) == units[-1]), None)
    spacing, origin = {}, dict(opened.geometry.origin)
    for axis, step, start, own in zip(axes, state["scale"], state["translate"], units, strict=True):
        wanted = "s" if axis == "t" else unit
        factor = float((1 * own).m_as(wanted)) if wanted and own.is_compatible_with(wanted) else 1.0
        spacing[axis] = step * factor
        origin |= {} if axis == "t" else {axis: start * factor}
    return Geometry(spacing, origin, unit, opened.geometry.orientation)


def _display_of(state: dict[str, Any]) -> Display:
    colors = np.asarray(state["colormap"]["colors"])[:, :3]
    red, green, blue = (round(255 * float(each)) for each in colors[-1])
    low, high = map(float, state["contrast_limits"])
    is_ramp = np.allclose(colors, np.linspace(0, 1, len(colors))[:, None] * colors[-1], atol=0.01)
    table = () if is_ramp else tuple((r, g, b) for r, g, b in np.rint(255 * colors).astype(int).tolist())
    return Display((red, green, blue), (low, high), table)
