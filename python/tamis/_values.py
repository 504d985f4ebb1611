"""Options as plain values: hashable, so that plans can be found by them, and picklable, so that Dask can send them."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np


class Named(dict[str, Any]):
    """Values by axis name."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))


class Several(tuple[Any, ...]):
    """The images of an option that takes any number of them."""

    __slots__ = ()


def freeze(value: Any) -> Any:
    """`value` with tuples for lists and `Named` for mappings."""
    if isinstance(value, list | tuple) and not isinstance(value, Description | Several):
        return tuple(map(freeze, value))
    if isinstance(value, Mapping):
        return Named({name: freeze(item) for name, item in value.items()})
    return value


class Description(NamedTuple):
    """Everything about an image except its samples, in the order in which the native module gives it."""

    shape: tuple[int, ...]
    dtype: str
    axes: str | None = None
    spacing: Mapping[str, float] | None = None
    origin: Mapping[str, float] | None = None
    unit: str | None = None
    orientation: Mapping[str, tuple[float, float, float]] | None = None
    mm_by_custom: bool = False
    color: str | None = None
    channel_names: tuple[str, ...] = ()
    content: str | None = None
    vector_frame: Mapping[str, tuple[float, float, float]] | None = None
    displays: tuple[Any, ...] = ()
    records: tuple[Any, ...] = ()


# These have no hash, so no plan is kept under them: an array or a file may change between calls.


class Weights:
    """A small image, of which a plan keeps a copy."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, samples: np.ndarray[Any, Any], description: Description) -> None:
        self.samples, self.description = samples, description


class SecondInput:
    """An `Image` or a path. It may be large, so a pipeline refers to it, and each run reads it anew."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, source: Any) -> None:
        self.source = source

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class Destination:
    """A path, and the options of `write`."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, path: str, options: dict[str, Any]) -> None:
        self.path, self.options = path, options

    def overwriting(self) -> "Destination":
        """The same, with leave to replace a file."""
        return Destination(self.path, {**self.options, "overwrite": True})


class Bound(NamedTuple):
    """A second input as the native module takes it."""

    description: Description
    # An open file or exported samples. For a run in blocks it is a number, by which the plan asks for them.
    samples: Any


def dtype_name(dtype: Any) -> str | None:
    """The name of a type of NumPy, PyTorch or JAX."""
    if dtype is None:
        return None
    if isinstance(dtype, str) and dtype == "bfloat16":  # NumPy does not know that name.
        return dtype
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    name: str = np.dtype(dtype).name
    return name
