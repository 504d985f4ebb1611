"""The samples that `labels` and `index` pick out of an array, and what the operation `measure` says of them."""

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from tamis import _operands
from tamis.ndimage._arrays import Array, HostArray, accepted, beside, functions_of, is_lazy, nonzero, to_host, type_of
from tamis.ndimage._chain import Chain
from tamis.ndimage._request import ArgumentError

Columns: TypeAlias = dict[str, HostArray]

_STATISTICS = ("sum", "mean", "std", "min", "max")


def measured(labels: Array, values: Array = None) -> Columns:
    """The table of the labels that are not 0. Leading axes beyond three are merged, and so have no box."""
    if 0 in labels.shape:
        return {name: np.zeros(0, np.int8) for name in ("label", "count", *_STATISTICS)}
    if not 1 <= labels.ndim <= 3:
        labels, values = (each if each is None else each.reshape(-1, *labels.shape[-2:]) for each in (labels, values))
    intensity = _operands.second_input(values, "input")
    table = Chain(labels, range(labels.ndim)).then("measure", intensity=intensity).run()
    columns: Columns = table if isinstance(table, dict) else table.compute()
    return columns


class Objects:
    """One object for each of the labels in `wanted`. Unless the index is a sequence, there `is_one` only."""

    def __init__(self, input: Any, labels: Any, index: Any) -> None:
        self.values, functions = accepted(input), functions_of(accepted(input))
        self.wanted = np.array(1) if labels is None or index is None else to_host(index)
        self.is_one = self.wanted.ndim == 0
        if labels is None:
            self.labels = functions.ones_like(self.values, dtype=bool)
            return
        labels = beside(labels, self.values)
        try:
            shape = np.broadcast_shapes(tuple(self.values.shape), tuple(labels.shape))
        except ValueError:
            shapes = f"{tuple(labels.shape)}, and the input {tuple(self.values.shape)}"
            raise ArgumentError(f"labels has the shape {shapes}; they must broadcast") from None
        if index is None:
            labels = nonzero(labels) if type_of(labels).startswith(("uint", "bool")) else labels > 0
        elif self.is_one:
            labels, self.wanted = labels == self.wanted.item(), np.array(1)
        elif "float" in type_of(labels):
            labels = self._renumbered(labels)
        self.values, self.labels = (functions.broadcast_to(each, shape) for each in (self.values, labels))

    def _renumbered(self, labels: Array) -> Array:
        """With whole numbers for those that are wanted."""
        distinct, samples = np.unique(self.wanted), to_host(labels)
        self.wanted = np.searchsorted(distinct, self.wanted) + 1
        return beside((np.searchsorted(distinct, samples) + 1) * np.isin(samples, distinct), labels)

    def statistics(self, values: Array = None) -> Columns:
        """The count and the statistics of each, of the input or of other `values`. A missing object has zeros."""
        values = self.values if values is None else values
        if type_of(values).startswith("complex"):
            raise TypeError(f"the array holds {type_of(values)}, and this function takes only real samples")
        columns = self._columns(values)
        # The operation leaves NaNs out.
        if "float" in type_of(values) and (are_nan := values != values).any():
            has_nan = self._columns(accepted(are_nan))["max"] != 0
            columns |= {name: np.where(has_nan, math.nan, columns[name]) for name in _STATISTICS}
        return columns

    def _columns(self, values: Array) -> Columns:
        tables = [measured(self.labels, values)]
        if 0 in self.wanted:
            background = measured(accepted(self.labels == 0), values)
            tables.append(background | {"label": np.zeros_like(background["label"], tables[0]["label"].dtype)})
        labels = np.concatenate([table["label"] for table in tables])
        order = np.append(np.argsort(labels, kind="stable"), len(labels))
        places = np.searchsorted(labels[order[:-1]], self.wanted)
        rows = np.where(np.isin(self.wanted, labels), order[places], len(labels))
        return {
            name: np.concatenate([*(table[name] for table in tables), np.zeros(1, tables[0][name].dtype)])[rows]
            for name in ("count", *_STATISTICS)
        }

    def members(self) -> Iterator[tuple[HostArray, HostArray]]:
        """The flat indices and the values of the samples of each, in rising order and on the host."""
        labels, wanted = to_host(self.labels).ravel(), self.wanted.ravel()
        places = np.flatnonzero(labels if self.is_one else np.isin(labels, wanted))
        places = places[np.argsort(labels[places], kind="stable")]
        labels, values = labels[places], to_host(self.values).ravel()[places]
        for begin, end in zip(np.searchsorted(labels, wanted), np.searchsorted(labels, wanted, "right"), strict=True):
            yield places[begin:end], values[begin:end]

    def give(self, numbers: Any) -> Any:
        """A scalar for the one object, or else an array like the index, beside the input unless that is Dask's."""
        numbers = np.reshape(numbers, self.wanted.shape)
        return numbers[()] if self.is_one or is_lazy(self.values) else beside(numbers, self.values)
