"""Numbers about labelled objects. They are computed at once, for Dask arrays too."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tamis.ndimage._arrays import HostArray, accepted, along, beside, cast, functions_of, is_complex, to_host, type_of
from tamis.ndimage._objects import Objects, measured
from tamis.ndimage._request import ArgumentError


def sum_labels(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The sum of each object, as `scipy.ndimage.sum_labels`."""
    objects = Objects(input, labels, index)
    sums, _ = _sums(objects)
    return objects.give(sums.astype(np.zeros(0, _host_type(objects)).sum().dtype) if objects.is_one else sums)


def sum(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The older name of `sum_labels`."""
    return sum_labels(input, labels, index)


def mean(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The mean of each object, as `scipy.ndimage.mean`."""
    objects = Objects(input, labels, index)
    return objects.give(_ratio(*_sums(objects)))


def standard_deviation(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The standard deviation of each object, as `scipy.ndimage.standard_deviation`."""
    objects = Objects(input, labels, index)
    columns = objects.statistics()
    return objects.give(np.where(columns["count"] > 0, columns["std"], math.nan))


def variance(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The variance of each object, as `scipy.ndimage.variance`."""
    return standard_deviation(input, labels, index) ** 2


def minimum(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The smallest sample of each object, as `scipy.ndimage.minimum`."""
    return _extremes(Objects(input, labels, index))[0]


def maximum(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The largest sample of each object, as `scipy.ndimage.maximum`."""
    return _extremes(Objects(input, labels, index))[1]


def minimum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    """Where the first smallest sample of each object is, as `scipy.ndimage.minimum_position`."""
    return _positions(Objects(input, labels, index), np.ndarray.argmin)[0]


def maximum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    """Where the first largest sample of each object is, as `scipy.ndimage.maximum_position`."""
    return _positions(Objects(input, labels, index), np.ndarray.argmax)[0]


def extrema(input: Any, labels: Any = None, index: Any = None) -> tuple[Any, ...]:
    """The minima, the maxima and the positions of both, as `scipy.ndimage.extrema`."""
    objects = Objects(input, labels, index)
    return *_extremes(objects), *_positions(objects, np.ndarray.argmin, np.ndarray.argmax)


def median(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The median of each object, as `scipy.ndimage.median`."""
    objects = Objects(input, labels, index)
    return objects.give([np.median(values) if values.size else math.nan for _, values in objects.members()])


def histogram(input: Any, min: float, max: float, bins: int, labels: Any = None, index: Any = None) -> Any:
    """The counts in equal bins for each object, or None for one that is missing, as `scipy.ndimage.histogram`."""
    objects, edges = Objects(input, labels, index), np.linspace(min, max, bins + 1)
    counts = np.empty(objects.wanted.size, object)
    for number, (_, values) in enumerate(objects.members()):
        if values.size or labels is None or index is None:
            counts[number] = np.histogram(values, edges)[0]
    return counts.reshape(objects.wanted.shape)[()]


def center_of_mass(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The mean position of each object, weighed by the input, as `scipy.ndimage.center_of_mass`."""
    objects = Objects(input, labels, index)
    masses, shape = objects.statistics()["sum"], tuple(objects.values.shape)
    values = cast(objects.values, "float64")
    moments = (values * along(np.arange(float(length)), axis, shape, values) for axis, length in enumerate(shape))
    return _tuples(objects, [_ratio(objects.statistics(moment)["sum"], masses) for moment in moments])


def find_objects(input: Any, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """The box around each label from 1 on, or None for one that is missing, as `scipy.ndimage.find_objects`."""
    labels = accepted(input)
    shape, table = tuple(labels.shape), measured(labels)
    numbers = [int(number) for number in table["label"].tolist()]
    boxes: list[tuple[slice, ...] | None] = [None] * (max_label if max_label > 0 else max([0, *numbers]))
    sides = []
    for axis in range(len(shape) if numbers else 0):
        if len(shape) > 3 and axis < len(shape) - 2:
            line = along(np.arange(shape[axis]), axis, shape, labels)
            indices = measured(labels, functions_of(labels).broadcast_to(line, shape))
            begins, ends = indices["min"], indices["max"] + 1
        else:
            begins, ends = (table["zyx"[axis - len(shape)] + end] for end in "01")
        sides.append(map(slice, begins.tolist(), ends.tolist()))
    for number, *box in zip(numbers, *sides, strict=True):
        if 0 < number <= len(boxes):
            boxes[number - 1] = tuple(box)
    return boxes


def value_indices(arr: Any, *, ignore_value: int | None = None) -> dict[Any, tuple[Any, ...]]:
    """The indices of the samples that hold each value, as `scipy.ndimage.value_indices`."""
    array = accepted(arr)
    if "int" not in type_of(array):
        raise ArgumentError(f"arr holds {type_of(array)}; it must hold integers")
    values = to_host(array).ravel()
    places = np.arange(values.size) if ignore_value is None else np.flatnonzero(values != ignore_value)
    places = places[np.argsort(values[places], kind="stable")]
    keys, begins = np.unique(values[places], return_index=True)
    indices = [beside(each, getattr(array, "_meta", array)) for each in np.unravel_index(places, tuple(array.shape))]
    parts = map(slice, begins.tolist(), [*begins[1:].tolist(), None])
    return {key: tuple(each[part] for each in indices) for key, part in zip(keys, parts, strict=True)}


def _host_type(objects: Objects) -> str:
    return type_of(objects.values).replace("bfloat16", "float32")


def _sums(objects: Objects) -> tuple[HostArray, HostArray]:
    """With the counts."""
    if not is_complex(objects.values):
        columns = objects.statistics()
        return np.asarray(columns["sum"], np.float64), columns["count"]
    real, imaginary = objects.statistics(objects.values.real), objects.statistics(objects.values.imag)
    return np.asarray(real["sum"] + 1j * imaginary["sum"]), real["count"]


def _ratio(sums: HostArray, divisors: HostArray) -> HostArray:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(sums / divisors)


def _require_samples(objects: Objects, count: Any) -> None:
    if objects.is_one and count == 0:
        raise ArgumentError("no sample is selected, so there is no smallest or largest; check labels and index")


def _extremes(objects: Objects) -> list[Any]:
    columns = objects.statistics()
    _require_samples(objects, columns["count"])
    return [objects.give(columns[name].astype(_host_type(objects))) for name in ("min", "max")]


def _positions(objects: Objects, *searches: Callable[[HostArray], Any]) -> list[Any]:
    found = np.zeros((len(searches), objects.wanted.size), np.intp)
    for number, (places, values) in enumerate(objects.members()):
        _require_samples(objects, values.size)
        if values.size:
            found[:, number] = [places[search(values)] for search in searches]
    shape = [max(length, 1) for length in objects.values.shape]
    return [_tuples(objects, list(np.unravel_index(each, shape)) if shape else []) for each in found]


def _tuples(objects: Objects, coordinates: list[HostArray]) -> Any:
    """A tuple for the one object, or a list of them."""
    tuples = list(zip(*map(np.ravel, coordinates), strict=True))
    return (tuples[0] if tuples else ()) if objects.is_one else tuples
