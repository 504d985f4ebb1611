"""The little array arithmetic between operations, spelled once for NumPy, CuPy, PyTorch, JAX and Dask."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from tamis._image import Image
from tamis._libraries import NUMPY, is_instance, library_of
from tamis._values import dtype_name

# An array of any of the libraries.
Array: TypeAlias = Any
# One of NumPy's.
HostArray: TypeAlias = np.ndarray[Any, Any]

_MODULES = {"NumPy": "numpy", "CuPy": "cupy", "PyTorch": "torch", "JAX": "jax.numpy"}

# NumPy works a name out anew each time, which would take a small call longer than its work does.
_name_of = lru_cache(64)(dtype_name)


def is_lazy(array: Array) -> bool:
    """Whether it is Dask's."""
    return is_instance(array, "dask.array", "Array")


def accepted(value: Any) -> Array:
    """An array of one of the libraries. Anything else becomes one of NumPy's."""
    if isinstance(value, Image):
        raise TypeError("ndimage takes arrays; pass image.array")
    return value if is_lazy(value) else library_of(value).accept(value)


def functions_of(array: Array) -> Any:
    """The module with the functions for `array`."""
    return sys.modules["dask.array" if is_lazy(array) else _MODULES[library_of(array).name]]


def type_of(array: Array) -> str:
    """The name of its type."""
    return str(_name_of(array.dtype))


def is_complex(array: Array) -> bool:
    """Whether its samples are complex."""
    return type_of(array).startswith("complex")


def available(dtype: str, like: Array) -> str:
    """That type, or the narrower one that JAX has for it by default."""
    return str(sys.modules["jax"].dtypes.canonicalize_dtype(dtype)) if library_of(like).name == "JAX" else dtype


def cast(array: Array, dtype: str) -> Array:
    """In that type, as its library converts. It may be `array` itself."""
    dtype, library = available(dtype, array), library_of(array)
    if type_of(array) == dtype:
        return array
    return array.to(library.dtype(dtype)) if library.name == "PyTorch" else array.astype(dtype)


def nonzero(array: Array) -> Array:
    """The boolean mask of the samples that are not 0. It may be `array` itself."""
    return array if type_of(array) == "bool" else accepted(array != 0)


def to_host(array: Any) -> HostArray:
    """The samples in host memory. A Dask array is computed."""
    array = array.compute() if is_lazy(array) else array
    samples: HostArray = library_of(array).to_numpy(array)
    return samples


def beside(value: Any, like: Array) -> Array:
    """`value` in the library and on the device of `like`."""
    value = accepted(value)
    if is_lazy(like):
        return value if is_lazy(value) else functions_of(like).from_array(beside(value, like._meta), asarray=False)
    library = library_of(like)
    if library_of(value) is library and not is_lazy(value):
        return value
    # PyTorch takes neither negative strides nor read-only arrays.
    return to_host(value) if library is NUMPY else library.from_numpy(np.array(to_host(value), order="C"), like)


def along(values: HostArray, axis: int, shape: tuple[int, ...], like: Array) -> Array:
    """One value for each index of an axis, to be broadcast over `shape`."""
    line = beside(values.reshape([-1 if each == axis else 1 for each in range(len(shape))]), like)
    if not is_lazy(like) or 0 in shape:
        return line
    chunks = like.chunks if like.shape == shape else functions_of(like).empty(shape).chunks
    return line.rechunk({axis: chunks[axis]})


def filled(shape: tuple[int, ...], value: float, dtype: str, like: Array) -> Array:
    """A new array of one value."""
    return cast(beside(np.full(shape, value), like), dtype)


def joined(real: Array, imaginary: Array) -> Array:
    """The complex array of two parts. Multiplying by 1j would turn an infinity into NaN."""
    dtype, library = "complex128" if type_of(real) == "float64" else "complex64", library_of(real)
    if is_lazy(real):
        real, imaginary = functions_of(real).broadcast_arrays(real, imaginary)
        return functions_of(real).map_blocks(joined, real, imaginary, meta=real._meta.astype(dtype))
    if library.name in ("PyTorch", "JAX"):
        return sys.modules["torch" if library.name == "PyTorch" else "jax.lax"].complex(real, imaginary)
    result = library.empty(real.shape, dtype, real)
    result.real, result.imag = real, imaginary
    return result


def on_whole(
    function: Callable[..., Array], dtype: str, first: Array, *others: Any, shape: tuple[int, ...] | None = None
) -> Array:
    """`function(first, *others)`. For Dask that is one task, which gets whole arrays."""
    if not is_lazy(first):
        return function(first, *others)
    shape = first.shape if shape is None else shape
    meta = library_of(first._meta).empty((0,) * len(shape), dtype, first._meta)
    result = functions_of(first).from_delayed(sys.modules["dask"].delayed(function)(first, *others), shape, meta=meta)
    return result.rechunk(((-1,) * (len(shape) - first.ndim) + first.chunks) if 0 not in shape else -1)
