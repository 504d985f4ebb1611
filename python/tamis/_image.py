"""An array with what a file knows about it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from tamis import _foreign, _looks, _native
from tamis._file_array import FileArray
from tamis._libraries import NUMPY, is_instance, library_of
from tamis._slicing import axes_of, picked, picks_of
from tamis._values import Description, dtype_name, freeze

_CHUNK_BYTES = 1 << 25


@dataclass(frozen=True)
class Geometry:
    """Where the samples are. Whatever is not known is left out.

    Attributes:
        spacing: The distance between samples by axis name: in `unit`, and in seconds on t.
        origin: The centre of the first sample by axis name, in `unit`.
        unit: "angstrom", "nm", "um", "mm", "cm" or "m".
        orientation: For x, y and z, the direction of a step along it in DICOM's frame (LPS).
        mm_by_custom: There is no `unit`, but files of its format are in millimetres by custom.
    """

    spacing: Mapping[str, float] = field(default_factory=dict)
    origin: Mapping[str, float] = field(default_factory=dict)
    unit: str | None = None
    orientation: Mapping[str, tuple[float, float, float]] | None = None
    mm_by_custom: bool = field(default=False, compare=False, repr=False)


class Display(NamedTuple):
    """How a viewer shows a channel. Colours are red, green and blue from 0 to 255.

    Attributes:
        color: The colour of the brightest value.
        range: The values that are shown darkest and brightest.
        table: The colours from the darkest value to the brightest, unless they are a ramp from black to `color`.
    """

    color: tuple[int, int, int] | None = None
    range: tuple[float, float] | None = None
    table: tuple[tuple[int, int, int], ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Image:
    """An array with named axes and a geometry, which every operation keeps up to date.

    Attributes:
        array: A NumPy, CuPy, PyTorch, JAX or Dask array, or the samples of a file that `open` has not read.
        axes: One of t, c, z, y and x for each axis. None leaves them to be told from the shape.
        geometry: Where the samples are.
        color: What the channels mean, if known: "rgb", "rgba", "gray_alpha" or "separate".
        channel_names: One for each channel, or none.
        content: "labels" or "intensities", if known. `read` gives "likely_labels" for what is plainly a mask.
        displays: A `Display` for each channel. Any other number of them is left out.
        vector_frame: If the channels are components of vectors: where the first (x), second and third point.
        records: What its file holds that Tamis does not interpret, for `write` to put back in that format.

    >>> image = tamis.Image(np.zeros((8, 8)), "yx", tamis.Geometry({"y": 0.5, "x": 0.5}, unit="um"))
    >>> tamis.bin(image, 2).geometry.spacing
    {'y': 1.0, 'x': 1.0}
    >>> image[2:, ::4]
    tamis.Image: y=6, x=2, float64, in numpy
      spacing   y=0.5, x=2 um
      origin    y=1 um
    """

    array: Any
    axes: str | None = None
    geometry: Geometry = field(default_factory=Geometry)
    color: str | None = None
    channel_names: tuple[str, ...] = ()
    content: str | None = None
    displays: tuple[Display, ...] = ()
    vector_frame: Mapping[str, tuple[float, float, float]] | None = None
    records: tuple[Any, ...] = ()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.array(self.array, dtype) if copy else np.asarray(self.array, dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return tuple(self.array.shape)

    @property
    def dtype(self) -> Any:
        """The type of the samples, as the array's library has it."""
        return self.array.dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        """The part that numbers and slices pick, whose samples keep their places in space. One sample is a scalar."""
        picks, whole = picks_of(index, self.shape), describe(self)
        part = self.array[index]
        if not part.shape:
            return part
        is_bare = self.axes is None and self.geometry == Geometry()
        image = whole._replace(shape=tuple(part.shape)) if is_bare else picked(whole, picks)
        if isinstance(self.array, FileArray) and part.size:
            image = image._replace(content=_native.judged(NUMPY.export(part), image))
        return image_of(part, image)

    def __repr__(self) -> str:
        return _looks.summary(self.array, describe(self))

    def _repr_png_(self) -> bytes | None:
        """A Dask array has none, since that could compute all of it."""
        if is_instance(self.array, "dask.array", "Array") or 0 in self.shape or not (self.axes or 1 < self.ndim < 4):
            return None
        return _looks.picture(self.array, describe(self))

    def to_dask(self, chunks: Any = None) -> Any:
        """The samples as a Dask array. By default its chunks are whole rows and planes, up to 32 MiB."""
        arrays = import_module("dask.array")
        if isinstance(self.array, arrays.Array):
            return self.array if chunks is None else self.array.rechunk(chunks)
        library = library_of(self.array)
        array = self.array if library.name == "CuPy" or library is NUMPY else library.to_numpy(self.array)
        if chunks is None:
            inner = (math.prod(self.shape[axis + 1 :]) * array.dtype.itemsize for axis in range(self.ndim))
            chunks = tuple(max(_CHUNK_BYTES // max(each, 1), 1) for each in inner)
        meta = np.empty(0, array.dtype) if library is NUMPY else None
        # With a random name, since the same path may hold other samples later.
        return arrays.from_array(array, chunks, name=False, fancy=False, meta=meta)

    def chunked(self, chunks: Any = None) -> "Image":
        """The same image around `to_dask(chunks)`, on which operations are lazy."""
        content = self.content
        if content is None and isinstance(self.array, FileArray):
            content = self.array.reopened({}).judged()
        return replace(self, array=self.to_dask(chunks), content=content)

    def to_xarray(self) -> Any:
        """A `DataArray` with the geometry and the channels' names as coordinates. A file is read through Dask."""
        image = _named(self)
        array = self.to_dask() if isinstance(self.array, FileArray) else self.array
        return _foreign.to_xarray(array, image, list(axes_of(image)))

    def to_simpleitk(self) -> Any:
        """A SimpleITK image in the same place, in millimetres."""
        return _foreign.to_simpleitk(self.array, _named(self))

    def to_nibabel(self) -> Any:
        """A `Nifti1Image` in the same place, in millimetres."""
        return _foreign.to_nibabel(self.array, _named(self))


def _named(image: Image) -> Description:
    known = describe(image)
    return known._replace(axes=axes_of(known))


def as_image(data: Any, axes: str | None = None) -> Image:
    """An `Image` of a plain array, or of an image of xarray, SimpleITK or nibabel with its geometry.

    `axes` name those of an xarray whose dims do not.

    >>> import xarray
    >>> tamis.as_image(xarray.DataArray(np.zeros((2, 3)), {"y": [0, 2], "x": [5, 6, 7]})).geometry.spacing
    {'y': 2.0, 'x': 1.0}
    """
    if not isinstance(data, Image):
        return image_of(*_foreign.unpacked(data, axes)) if _foreign.is_foreign(data) else Image(data)
    if not _foreign.has_dims(data.array):
        return data
    return replace(data, array=data.array.data, axes=data.axes or axes or as_image(data.array).axes)


def check_renaming(image: Image, axes: str | None) -> None:
    """`axes=` moves no sample. The same letters in another order are refused if they fit the lengths worse."""
    if not isinstance(axes, str) or not image.axes or sorted(axes.lower()) != sorted(image.axes):
        return
    old, new = (dict(zip(each, image.shape, strict=False)) for each in (image.axes, axes.lower()))
    if new.get("c", 1) > old.get("c", 1) or new.get("y", 1) * new.get("x", 1) < old.get("y", 1) * old.get("x", 1):
        raise ValueError(
            f"axes={axes!r} would only rename the axes {image.axes!r} of an image of shape {image.shape}; to reorder "
            f"them, call transpose(image, {axes!r}), or to rename them all the same, pass image.array"
        )


def describe(image: Image) -> Description:
    """The hashable description of `image`."""
    array, at = image.array, image.geometry
    geometry = freeze((at.spacing, at.origin, at.unit, at.orientation, at.mm_by_custom))
    meaning = freeze((image.color, image.channel_names, image.content, image.vector_frame))
    samples = tuple(array.shape), str(dtype_name(array.dtype)), image.axes
    return Description._make((*samples, *geometry, *meaning, tuple(image.displays), tuple(image.records)))


def image_of(array: Any, known: Description) -> Image:
    """`array` with all that is known about it."""
    orientation, frame = (each and dict(each) for each in (known.orientation, known.vector_frame))
    geometry = Geometry(
        dict(known.spacing or {}), dict(known.origin or {}), known.unit, orientation, known.mm_by_custom
    )
    displays = tuple(map(Display._make, known.displays))
    return Image(
        array, known.axes, geometry, known.color, known.channel_names, known.content, displays, frame, known.records
    )
