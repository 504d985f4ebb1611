"""The images of xarray, SimpleITK and nibabel, to and from an array with its description."""

from importlib import import_module
from typing import Any

import numpy as np

from tamis._libraries import is_instance, library_of
from tamis._slicing import direction
from tamis._values import Description, dtype_name

_AXIS_NAMES = {
    "t": ("t", "time", "times", "timepoint", "timepoints"),
    "c": ("c", "ch", "channel", "channels", "band", "bands", "color", "colour", "rgb", "rgba"),
    "z": ("z", "depth", "plane", "planes", "slice", "slices"),
    "y": ("y", "row", "rows", "height"),
    "x": ("x", "col", "cols", "column", "columns", "width"),
}
_MILLIMETRES = {"angstrom": 1e-7, "nm": 1e-6, "um": 1e-3, "mm": 1.0, "cm": 10.0, "m": 1e3}
_UNIT_NAMES = {
    "angstrom": ("angstrom", "å"),
    "nm": ("nm", "nanometer", "nanometre"),
    "um": ("um", "µm", "μm", "micron", "micrometer", "micrometre"),
    "mm": ("mm", "millimeter", "millimetre"),
    "cm": ("cm", "centimeter", "centimetre"),
    "m": ("m", "meter", "metre"),
}
_SECONDS = {"s": 1.0, "sec": 1.0, "second": 1.0, "ms": 1e-3, "msec": 1e-3, "usec": 1e-6, "min": 60.0, "h": 3600.0}
# NIfTI's x and y point the other way.
_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])


def has_dims(data: Any) -> bool:
    """Whether `data` is an array of xarray."""
    return is_instance(data, "xarray", "DataArray") or is_instance(data, "xarray", "Variable")


def is_foreign(data: Any) -> bool:
    """Whether `data` is an image of one of these libraries."""
    return has_dims(data) or is_instance(data, "SimpleITK", "Image") or _is_nibabel(data)


def _is_nibabel(data: Any) -> bool:
    return is_instance(data, "nibabel.spatialimages", "SpatialImage")


def unpacked(data: Any, axes: str | None) -> tuple[Any, Description]:
    """Its samples, and what it says of them. `axes` stand in for the names of an xarray's dims."""
    if has_dims(data):
        return data.data, _described_by_coordinates(data, axes.lower() if axes else _axes_named(data.dims))
    return _from_nibabel(data) if _is_nibabel(data) else _from_simpleitk(data)


def packed_like(data: Any, array: Any, image: Description, input_axes: str, still_axes: str) -> Any:
    """A result in the kind of its input `data`. The samples have not moved along `still_axes`."""
    if not has_dims(data):
        return to_nibabel(array, image) if _is_nibabel(data) else to_simpleitk(array, image)
    names = dict(zip(input_axes, data.dims, strict=True))
    dims = [names.get(axis, axis) for axis in image.axes or ""]
    if not hasattr(data, "coords"):
        return type(data)(dims, array)
    result = to_xarray(array, image, dims).rename(data.name)
    still = {names[axis] for axis in still_axes}
    return result.assign_coords(
        {name: each.variable for name, each in data.coords.items() if still.issuperset(each.dims)}
    )


def _axes_named(dims: tuple[Any, ...]) -> str | None:
    if dims == tuple(f"dim_{i}" for i in range(len(dims))):  # What xarray calls axes that nobody has named.
        return None
    letters = {name: letter for letter, names in _AXIS_NAMES.items() for name in names}
    axes = "".join(letters.get(str(dim).lower(), "") for dim in dims)
    if len(set(axes)) != len(dims):
        raise ValueError(
            f"the dims {dims} do not say which axis is which; rename them to t, c, z, y and x, each at most once, "
            "or give the input's axes= one of those letters for each"
        )
    return axes


def _described_by_coordinates(data: Any, axes: str | None) -> Description:
    """Coordinates that are evenly spaced give a geometry, and those of c the names of the channels."""
    spacing: dict[str, float] = {}
    names: tuple[str, ...] = ()
    origin, signs, unit = {}, {}, None
    for axis, dim in zip(axes or "", data.dims, strict=False):
        if dim not in getattr(data, "coords", ()):
            continue
        places, stated = data[dim].values, str(data[dim].attrs.get("units", "")).lower()
        if axis == "c":
            names = tuple(map(str, places)) if places.dtype.kind in "UO" else ()
        elif places.dtype.kind in "iuf" and len(places) > 1:
            step = (float(places[-1]) - float(places[0])) / (len(places) - 1)
            if not step or not np.allclose(np.diff(places.astype(float)), step, rtol=1e-3, atol=0):
                continue
            if axis in "zyx":
                own = next(
                    (
                        name
                        for name, aliases in _UNIT_NAMES.items()
                        if {stated, stated.removesuffix("s")} & set(aliases)
                    ),
                    None,
                )
                if spacing.keys() - {"t"} and (own is None) != (unit is None):
                    continue
                unit = unit or own
                scale = _MILLIMETRES[own] / _MILLIMETRES[unit] if own and unit else 1
                spacing[axis], origin[axis], signs[axis] = abs(step) * scale, float(places[0]) * scale, np.sign(step)
            elif stated in _SECONDS and step > 0:
                spacing["t"] = step * _SECONDS[stated]
    orientation = _orientation(np.diag([signs.get(axis, 1.0) for axis in "xyz"])) if -1 in signs.values() else None
    return Description(
        tuple(data.shape), str(dtype_name(data.dtype)), axes, spacing, origin, unit, orientation, channel_names=names
    )


def to_xarray(array: Any, image: Description, dims: list[Any]) -> Any:
    """An axis that is oblique in space gets no coordinates."""
    coordinates: dict[Any, Any] = {}
    for axis, dim, length in zip(image.axes or "", dims, image.shape, strict=True):
        step = (image.spacing or {}).get(axis)
        if axis == "c" and image.channel_names:
            coordinates[dim] = list(image.channel_names)
        elif axis == "t" and step:
            coordinates[dim] = (dim, step * np.arange(length), {"units": "s"})
        elif step and abs(sign := direction(image, axis)["xyz".index(axis)]) == 1:
            places = (image.origin or {}).get(axis, 0) + sign * step * np.arange(length)
            coordinates[dim] = (dim, places, {"units": image.unit} if image.unit else {})
    return import_module("xarray").DataArray(array, coordinates, dims)


def _orientation(columns: np.ndarray[Any, Any]) -> dict[str, Any]:
    return {axis: tuple((columns[:, i] + 0.0).tolist()) for i, axis in enumerate("xyz")}


def _placed(
    array: Any, axes: str, affine: np.ndarray[Any, Any], seconds: float | None, unit: str | None
) -> Description:
    """`affine` takes the indices along x, y and z to LPS."""
    lengths = np.linalg.norm(affine[:3, :3], axis=0)
    spacing = {axis: float(lengths["xyz".index(axis)]) for axis in axes if axis in "xyz"}
    spacing |= {"t": seconds} if "t" in axes and seconds else {}
    origin = dict(zip("xyz", affine[:3, 3].tolist(), strict=True))
    return Description(
        array.shape, array.dtype.name, axes, spacing, origin, unit, _orientation(affine[:3, :3] / lengths), unit is None
    )


def _affine_of(image: Description, axes: str) -> np.ndarray[Any, Any]:
    """From the indices along `axes`, and then along the other spatial ones, to LPS in millimetres."""
    affine = np.eye(4)
    scale = _MILLIMETRES[image.unit or "mm"]
    for i, axis in enumerate(axes + "".join(each for each in "xyz" if each not in axes)):
        affine[:3, i] = direction(image, axis) * ((image.spacing or {}).get(axis, 0) * scale or 1)
    affine[:3, 3] = [(image.origin or {}).get(axis, 0) * scale for axis in "xyz"]
    return affine


def _arranged(array: Any, image: Description, order: str) -> np.ndarray[Any, Any]:
    """On the host, with the axes of `order`. Those that it lacks have length 1."""
    samples = library_of(array).to_numpy(array)
    axes = (image.axes or "") + "".join(axis for axis in order if axis not in (image.axes or ""))
    samples = samples.reshape(samples.shape + (1,) * (len(axes) - samples.ndim)).transpose(
        [axes.index(axis) for axis in order]
    )
    arranged: np.ndarray[Any, Any] = samples.view(np.uint8) if samples.dtype == bool else samples
    return arranged


def _from_simpleitk(data: Any) -> tuple[Any, Description]:
    array, rank = import_module("SimpleITK").GetArrayFromImage(data), data.GetDimension()
    if rank > 4:
        raise ValueError(f"the SimpleITK image has {rank} dimensions; Tamis takes 2 to 4")
    affine, space = np.eye(4), min(rank, 3)
    affine[:space, :space] = (np.reshape(data.GetDirection(), (rank, rank)) * data.GetSpacing())[:space, :space]
    affine[:space, 3] = data.GetOrigin()[:space]
    return array, _placed(array, "tzyx"[-rank:] + "c" * (array.ndim - rank), affine, data.GetSpacing()[-1], None)


def to_simpleitk(array: Any, image: Description) -> Any:
    """Lengths become millimetres."""
    axes = image.axes or ""
    space = "".join(axis for axis in reversed(axes) if axis in "xyz")
    space += "".join(axis for axis in "xyz" if axis not in space)[
        : max(3 if "t" in axes else 2, len(space)) - len(space)
    ]
    order = "t" * ("t" in axes) + space[::-1] + "c" * ("c" in axes)
    result = import_module("SimpleITK").GetImageFromArray(_arranged(array, image, order), isVector="c" in axes)
    affine, rank = _affine_of(image, space), result.GetDimension()
    rows = sorted("xyz".index(axis) for axis in space)
    lengths = np.linalg.norm(affine[:3, : len(space)], axis=0)
    directions = np.eye(rank)
    within = affine[rows, : len(space)] / lengths
    # Two dimensions cannot say that a plane is tilted in space.
    if np.allclose(np.linalg.norm(within, axis=0), 1):
        directions[: len(space), : len(space)] = within
    result.SetSpacing([*lengths.tolist(), (image.spacing or {}).get("t", 1)][:rank])
    result.SetDirection(directions.ravel().tolist())
    result.SetOrigin([*affine[rows, 3].tolist(), 0.0][:rank])
    return result


def _from_nibabel(data: Any) -> tuple[Any, Description]:
    array = np.asanyarray(data.dataobj).T
    if array.ndim > 5:
        raise ValueError(f"the nibabel image has {array.ndim} dimensions; Tamis takes at most 5")
    length, time = data.header.get_xyzt_units() if hasattr(data.header, "get_xyzt_units") else ("mm", "unknown")
    unit = next((name for name, aliases in _UNIT_NAMES.items() if length in aliases), None)
    seconds = float(data.header.get_zooms()[3]) * _SECONDS.get(time, 0) if array.ndim > 3 else None
    affine = data.header.get_best_affine() if data.affine is None else data.affine
    return array, _placed(array, "ctzyx"[-array.ndim :], _RAS @ affine, seconds, unit)


def to_nibabel(array: Any, image: Description) -> Any:
    """A NIfTI-1 image. Lengths become millimetres."""
    axes = image.axes or ""
    space = "".join(axis for axis in reversed(axes) if axis in "xyz")
    rest = "tc" if "c" in axes else "t" if "t" in axes else ""
    samples = _arranged(
        array, image, space + ("".join(axis for axis in "xyz" if axis not in space) + rest if rest else "")
    )
    result = import_module("nibabel").Nifti1Image(samples, _RAS @ _affine_of(image, space), dtype=samples.dtype)
    seconds = (image.spacing or {}).get("t")
    result.header.set_xyzt_units("mm" if image.unit else None, "sec" if seconds else None)
    if seconds and rest:
        result.header["pixdim"][4] = seconds
    return result
