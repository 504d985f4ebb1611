"""The arguments that SciPy's functions share, and the way from a result to their `output`."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeAlias

import numpy as np

from tamis._foreign import has_dims
from tamis._libraries import NUMPY, library_of
from tamis._reports import warn
from tamis._types import Data
from tamis._values import dtype_name
from tamis.ndimage._arrays import Array, accepted, available, cast, is_complex, is_lazy, joined, to_host, type_of
from tamis.ndimage._chain import Chain

Axes: TypeAlias = int | Sequence[int] | None
Integers: TypeAlias = int | Sequence[int]
Reals: TypeAlias = float | Sequence[float]
Modes: TypeAlias = str | Sequence[str]
# The options `border` and `value` of a step.
Border: TypeAlias = dict[str, Any]

_BORDERS = {
    "reflect": "symmetric",
    "grid-mirror": "symmetric",
    "mirror": "mirror",
    "nearest": "replicate",
    "wrap": "wrap",
    "grid-wrap": "wrap",
    "constant": "constant",
    "grid-constant": "constant",
}
_WIDE = frozenset({"int32", "uint32", "int64", "uint64", "float64", "complex128"})


class ArgumentError(ValueError, RuntimeError):
    """A wrong request. SciPy raises one or the other, so a handler for either has to catch it."""


def border_named(mode: Any) -> str:
    """Tamis's name for a mode."""
    if not isinstance(mode, str) or mode not in _BORDERS:
        raise ArgumentError(f"mode is {mode!r}; it must be one of {', '.join(_BORDERS)}")
    return _BORDERS[mode]


def listed(value: Any, count: int, name: str) -> list[Any]:
    """One value or a sequence of them, as `count` plain values."""
    if hasattr(value, "shape"):
        value = to_host(value).tolist()
    if isinstance(value, str) or not np.iterable(value):
        return [value] * count
    values = [each.item() if hasattr(each, "item") else each for each in value]
    if len(values) != count:
        raise ArgumentError(f"{name} has {len(values)} entries for {count} axes")
    return values


def centre_of(length: int, origin: int) -> int:
    """The index in a window that lies on the output sample."""
    centre = length // 2 + operator.index(origin)
    if not 0 <= centre < length:
        least, most = -(length // 2), (length - 1) // 2
        raise ArgumentError(f"origin is {origin}; for a window of {length} it is from {least} to {most}")
    return centre


class Request(Generic[Data]):
    """One call: its input, the axes to work along, and the type and the array that are to take the result.

    By default the result has the input's `shape` and `dtype`. Complex samples are refused, unless the work
    `is_linear`. Then they make the result complex, and so does `has_complex_weights`.
    """

    def __init__(
        self,
        input: Data,
        output: Any = None,
        axes: Axes = None,
        *,
        dtype: str | None = None,
        shape: tuple[int, ...] | None = None,
        is_linear: bool = False,
        has_complex_weights: bool = False,
    ) -> None:
        self.input = accepted(input)
        if is_complex(self.input) and not is_linear:
            raise TypeError(f"the array holds {type_of(self.input)}, and this function takes only real samples")
        self.shape = tuple(self.input.shape) if shape is None else shape
        self.axes = _numbered(axes, self.input.ndim)
        self.out = None
        if hasattr(output, "shape") and not isinstance(output, type | np.dtype):
            self.out = self._checked(output.data if has_dims(output) else output)
            output = self.out.dtype
        elif isinstance(output, np.dtype | str) and output != "bfloat16" and not np.dtype(output).isnative:
            self.out = self._checked(np.empty(self.shape, output))
        self.dtype = dtype_name(output) or available(dtype or type_of(self.input), self.input)

        if (has_complex_weights or is_complex(self.input)) and not self.dtype.startswith("complex"):
            if self.out is not None:
                raise ArgumentError(f"output holds {self.dtype}, but the result is complex")
            if output is not None:
                warn([f"promoting specified output dtype to complex, since {self.dtype} cannot hold the result"])
            self.dtype = "complex128" if self.dtype in _WIDE else "complex64"
        # The floats that the arithmetic is in.
        self.work = available("float64" if {self.dtype, type_of(self.input)} & _WIDE else "float32", self.input)

    def _checked(self, out: Array) -> Array:
        library = library_of(self.input)
        if is_lazy(self.input):
            raise TypeError("a Dask array is lazy, so output can only be a type; store the result instead")
        if library_of(out) is not library or (library is NUMPY and not isinstance(out, np.ndarray)):
            raise TypeError(
                f"output is a {type(out).__name__} but the input is a {library.name} array; use one library"
            )
        if tuple(out.shape) != self.shape:
            raise ArgumentError(f"output has the shape {tuple(out.shape)}, but the result has {self.shape}")
        if library is not NUMPY:
            library.check_output(out)
        elif not out.flags.writeable:
            raise ArgumentError("output is read-only")
        return out

    def per_axis(self, value: Any, name: str) -> dict[int, Any]:
        """One value or a sequence of them, by the number of the axis."""
        return dict(zip(self.axes, listed(value, len(self.axes), name), strict=True))

    def border(self, mode: Modes, cval: float, *, is_per_axis: bool = True) -> Border:
        """The border along each of the axes."""
        if not (is_per_axis or isinstance(mode, str)):
            raise ArgumentError("mode must be one name here, not a sequence")
        names = {axis: border_named(each) for axis, each in self.per_axis(mode, "mode").items()}
        return {"border": names, "value": float(cval) if "constant" in names.values() else None}

    def parts(self, cval: complex) -> list[tuple[Array, float]]:
        """The input with its constant, or if it is complex their real parts and their imaginary parts."""
        cval = complex(cval)
        if is_complex(self.input):
            return [(self.input.real, cval.real), (self.input.imag, cval.imag)]
        if cval.imag:
            raise ArgumentError(f"cval is {cval}, but the array is real; make that complex, or cval real")
        return [(self.input, cval.real)]

    def floats(self, result: Chain | Array) -> Array:
        """A result that is not yet the last."""
        return result.run(self.work) if isinstance(result, Chain) else cast(result, self.work)

    def linearly(self, work: Callable[[Array, float], Chain | Array], cval: complex = 0) -> Chain | Array:
        """The result of `work(array, cval)`, which for complex samples is done on each part."""
        results = [work(*part) for part in self.parts(cval)]
        return results[0] if len(results) == 1 else joined(*map(self.floats, results))

    def deliver(self, result: Chain | Array) -> Data:
        """Rounds the result to the type that is asked for, and stores it if there is an array for it."""
        is_integer = self.dtype.startswith(("int", "uint", "bool"))
        if not isinstance(result, Chain):
            result = accepted(result)
            if is_integer and type_of(result) not in ("bool", self.dtype):
                result = Chain(result)
        if isinstance(result, Chain):
            if self.dtype == "bool":
                result = result.mask()
            elif self.dtype.startswith("complex"):
                result = self.floats(result)
            else:
                result = result.run(self.dtype, out=self.out if self._is_fit_for(result) else None)
        result = self._shaped(result)
        if self.out is not None and result is not self.out:
            self.out[...] = result
        delivered: Data = cast(result, self.dtype) if self.out is None else self.out
        return delivered

    def _shaped(self, result: Array) -> Array:
        """A chain keeps the number of its input's axes."""
        return result if tuple(result.shape) == self.shape else result.reshape(self.shape)

    def _is_fit_for(self, chain: Chain) -> bool:
        """Whether the chain can write straight into the output."""
        out = self.out
        if out is None or not 0 < len(self.shape) == len(chain.shape) or chain.planner.has_operands:
            return False
        if not isinstance(out, np.ndarray):
            return True
        is_apart = out is chain.array or not np.may_share_memory(out, chain.array)
        return is_apart and out.flags.aligned and out.dtype.isnative


def _numbered(axes: Axes, rank: int) -> list[int]:
    given = list(range(rank)) if axes is None else list(map(operator.index, np.atleast_1d(to_host(axes)).tolist()))
    if not all(-rank <= axis < rank for axis in given):
        raise ArgumentError(f"the array has {rank} axes, so {axes} is out of range")
    numbers = [axis % rank for axis in given]
    if len(set(numbers)) != len(numbers):
        raise ArgumentError("axes must be unique")
    return numbers
