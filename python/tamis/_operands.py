"""Options that are images or files. Each function here takes one kind of them from the caller."""

import numbers
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tamis import _native
from tamis._file_array import FileArray, open_source
from tamis._files import read_whole
from tamis._foreign import is_foreign
from tamis._image import Image, as_image, describe
from tamis._libraries import NUMPY, is_instance, library_of
from tamis._paths import expanded, is_path
from tamis._planner import DEFAULT_CONTEXT
from tamis._types import Limits, Path
from tamis._values import Bound, Description, Destination, SecondInput, Several, Weights


def weights(source: Any, keyword: str) -> Weights | None:
    """A kernel or the like, as floats in host memory."""
    if source is None:
        return None
    image = read_whole(source, {}, as_weights=True) if is_path(source) else as_image(source)
    samples = library_of(image.array).to_numpy(image.array)
    if samples.dtype.kind not in "biuf":
        raise TypeError(f"{keyword} holds {samples.dtype}; it must hold real numbers")
    samples = np.asarray(samples, np.float32 if samples.dtype == np.float32 else np.float64)
    return Weights(samples, describe(Image(samples, image.axes, image.geometry)))


def matrix(source: Any, keyword: str) -> list[list[float]] | None:
    """Rows of numbers, or a file of them."""
    if source is None:
        return None
    if is_path(source):
        return _native.read_matrix(expanded(source))
    rows = np.asarray(source if isinstance(source, list | tuple) else library_of(source).to_numpy(source), np.float64)
    if rows.ndim != 2:
        raise ValueError(f"{keyword} has the shape {rows.shape}; it must have rows and columns")
    return [list(map(float, row)) for row in rows]


def transform(source: Any, keyword: str) -> list[list[float]] | None:
    """A file of ITK's, or the rows of its map."""
    return _native.read_transform(expanded(source)) if is_path(source) else matrix(source, keyword)


def table(source: Any, keyword: str) -> list[tuple[str, list[float]]] | None:
    """The columns that hold numbers, of a file, a dict or a data frame."""
    if source is None:
        return None
    if is_path(source):
        source = _native.read_table(expanded(source))
    if not hasattr(source, "items"):
        raise TypeError(f"{keyword} is a {type(source).__name__}; it must be a file, or columns by their names")
    columns = ((str(name), np.asarray(values)) for name, values in source.items())
    # A position that holds text stays, so that it is refused rather than missed.
    return [
        (name, values.astype(np.float64).tolist())
        for name, values in columns
        if values.dtype.kind in "iuf" or name.lower() in set("tzyx")
    ]


def grid(like: Any, keyword: str) -> Description | None:
    """An image of which only the axes and the geometry count."""
    if like is None:
        return None
    if is_path(like):
        return Description(*open_source(like, {}).description)
    image = as_image(like)
    return (
        describe(image)
        if isinstance(like, Image) or is_foreign(like)
        else Description(tuple(np.shape(like)), "float32", image.axes)
    )


def second_input(source: Any, keyword: str) -> SecondInput | None:
    """An image that is read beside the input."""
    if source is None:
        return None
    if isinstance(source, numbers.Number):
        raise TypeError(f"{keyword} is a number; it must be an array, an Image or a file")
    return SecondInput(source if is_path(source) else as_image(source))


def image_or_choice(source: Any, keyword: str, *choices: str) -> SecondInput | str | None:
    """One of a few words, or a second input. A file of such a name needs a `Path`, or "./" before it."""
    return source if isinstance(source, str) and source.lower() in choices else second_input(source, keyword)


def second_inputs(sources: Any, keyword: str) -> Several | None:
    """One image, or a list or tuple of them."""
    if sources is None:
        return None
    listed = sources if isinstance(sources, list | tuple) else [sources]
    if any(each is None or isinstance(each, numbers.Number) for each in listed):
        raise TypeError(f"{keyword} must be an array, an Image or a file, or a list of those")
    return Several(second_input(each, keyword) for each in listed)


def operand(source: Any, keyword: str) -> Any:
    """A number, or a second input."""
    if getattr(source, "ndim", None) == 0:  # Such as the mean of an array, which in Dask stays lazy.
        is_lazy = is_instance(source, "dask.array", "Array")
        source = source.reshape(1) if is_lazy else library_of(source).to_numpy(source).item()
    return source if isinstance(source, numbers.Number) else second_input(source, keyword)


def destination(path: Path | None, **options: Any) -> Destination | None:
    """A file that a step writes."""
    return None if path is None else Destination(expanded(path), options)


class Loan:
    """The second inputs of one run on the array `first`, or on a file.

    A library keeps its GPU work in the order of its own stream. An array of another library or GPU has to be ready
    before the run, and must outlast it, so the call then waits for both.
    """

    def __init__(self, call: Mapping[str, Any], first: Any = None) -> None:
        self._limits = {name: call.get(name) for name in Limits.__annotations__}
        self._order = None if first is None else _queue_of(first)
        self.must_wait = False

    def bind(self, second: SecondInput) -> Bound:
        """Opens a file, or borrows the samples of an array."""
        if is_path(second.source):
            source = open_source(second.source, self._limits)
            return Bound(Description(*source.description), source)
        if isinstance(second.source.array, FileArray):
            return Bound(describe(second.source), second.source.array.reopened(self._limits))
        library = library_of(second.source.array)
        array = library.accept(second.source.array)
        if library is not NUMPY and _queue_of(array) != self._order:
            DEFAULT_CONTEXT.synchronize(library.export(array), library.stream(array))
            self.must_wait = True
        return Bound(describe(replace(second.source, array=array)), library.export(array))


def _queue_of(array: Any) -> tuple[str, str]:
    return library_of(array).name, str(getattr(array, "device", "cpu"))
