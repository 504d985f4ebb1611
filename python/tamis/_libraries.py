"""What differs between NumPy, CuPy, PyTorch and JAX. None but NumPy is imported before its arrays are met.

A result is allocated by the library that the input came from, and filled on that library's current stream.
So its own allocator keeps the memory in stream order, as it does for its own operations.
"""

import sys
from typing import Any

import numpy as np

from tamis import _native


class Library:
    """NumPy, and whatever can be made a NumPy array."""

    name = "NumPy"

    def accept(self, array: Any) -> Any:
        """`array` as one that `export` can take. Only a layout that DLPack cannot express is copied."""
        array = np.asarray(array)
        if array.dtype.isnative and array.flags.aligned:
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def check_output(self, out: Any) -> None:
        """Refuses an `out` that cannot be written to."""
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out is a {type(out).__name__}; it must be a NumPy array")
        flags = out.flags
        if not flags.writeable:
            raise ValueError("out is read-only")
        if not (flags.aligned and out.dtype.isnative):
            raise ValueError("out must be aligned and in this machine's byte order")

    def dtype(self, name: str) -> Any:
        """The library's type of that name."""
        return np.dtype(name)

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        """A new array on the device of `like`."""
        return np.empty(shape, dtype)

    def export(self, array: Any) -> Any:
        """A DLPack capsule, or an object that gives one."""
        # NumPy's bfloat16 is an extension type, which it does not export. The plan knows the true type.
        return array.view(np.uint16) if array.dtype.kind == "V" else array

    def stream(self, array: Any) -> int:
        """The CUDA stream on which `array` is ready."""
        return 0

    def finish(self, out: Any, context: _native.Context) -> None:
        """Called once the work that fills `out` is queued."""

    def to_numpy(self, array: Any) -> Any:
        """The samples in host memory."""
        return np.asarray(array)

    def from_numpy(self, array: Any, like: Any) -> Any:
        """The samples on the device of `like`."""
        return array


class CuPy(Library):
    name = "CuPy"

    def accept(self, array: Any) -> Any:
        return array

    def check_output(self, out: Any) -> None:
        pass

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        with like.device:
            return sys.modules["cupy"].empty(shape, dtype)

    def export(self, array: Any) -> Any:
        # CuPy would round such a stride down.
        if any(stride % array.itemsize and n > 1 for stride, n in zip(array.strides, array.shape, strict=True)):
            raise ValueError(f"the strides {array.strides} are not multiples of the size of a sample; pass a copy")
        # -1 asks for no ordering between streams, since the work goes on the current one.
        return super().export(array).__dlpack__(stream=-1)

    def stream(self, array: Any) -> int:
        handle: int = sys.modules["cupy"].cuda.get_current_stream(array.data.device_id).ptr
        return handle

    def to_numpy(self, array: Any) -> Any:
        return array.get()

    def from_numpy(self, array: Any, like: Any) -> Any:
        with like.device:
            return sys.modules["cupy"].asarray(array)


class PyTorch(Library):
    name = "PyTorch"

    def accept(self, array: Any) -> Any:
        if array.requires_grad:
            raise ValueError("the tensor requires gradients, which Tamis does not compute; pass tensor.detach()")
        if not (array.is_cuda or array.is_cpu) or array.layout != sys.modules["torch"].strided:
            raise TypeError(
                f"the tensor is {array.layout} on {array.device}; Tamis takes strided tensors on the CPU or CUDA"
            )
        return array.resolve_conj().resolve_neg()

    def check_output(self, out: Any) -> None:
        if self.accept(out) is not out:
            raise ValueError("out is a conjugated or negated view")
        # Lets autograd notice that a tensor which it saved has changed.
        sys.modules["torch"].autograd.graph.increment_version(out)

    def dtype(self, name: str) -> Any:
        return getattr(sys.modules["torch"], name)

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        torch = sys.modules["torch"]
        try:
            return torch.empty(shape, dtype=dtype, device=like.device)
        except RuntimeError as error:
            if isinstance(error, torch.cuda.OutOfMemoryError) or "allocate memory" in str(error):
                raise MemoryError(str(error)) from error
            raise

    def export(self, array: Any) -> Any:
        # Unlike __dlpack__, this takes a tensor that is not on the current device.
        return sys.modules["torch"].to_dlpack(array)

    def stream(self, array: Any) -> int:
        handle: int = sys.modules["torch"].cuda.current_stream(array.device).cuda_stream if array.is_cuda else 0
        return handle

    def to_numpy(self, array: Any) -> Any:
        array = array.detach().cpu()
        return (array.float() if array.dtype == self.dtype("bfloat16") else array).numpy()

    def from_numpy(self, array: Any, like: Any) -> Any:
        return sys.modules["torch"].from_numpy(array).to(like.device)


class Jax(Library):
    """JAX has no current stream that outside work could join, so a call waits for its input and for its own end."""

    name = "JAX"

    def accept(self, array: Any) -> Any:
        if isinstance(array, sys.modules["jax"].core.Tracer):
            raise TypeError("Tamis cannot be traced by jit, grad or vmap; call it outside, or by jax.pure_callback")
        if len(array.devices()) != 1:
            raise ValueError("the JAX array is spread over several devices; put it on one with jax.device_put")
        return array

    def check_output(self, out: Any) -> None:
        raise TypeError("JAX arrays are immutable, so out= cannot be one")

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        jax = sys.modules["jax"]
        if jax.dtypes.canonicalize_dtype(dtype) != dtype:
            raise TypeError(f"the result is {dtype}, which JAX lacks by default; set jax_enable_x64 or pass dtype=")
        # Filling it is safe, immutable though it is, because nothing has seen it yet.
        try:
            return jax.numpy.zeros(shape, dtype, device=next(iter(like.devices()))).block_until_ready()
        except (RuntimeError, ValueError) as error:
            if "RESOURCE_EXHAUSTED" in str(error):
                raise MemoryError(str(error)) from error
            raise

    def export(self, array: Any) -> Any:
        return array.block_until_ready().__dlpack__()

    def finish(self, out: Any, context: _native.Context) -> None:
        context.synchronize(self.export(out), 0)

    def from_numpy(self, array: Any, like: Any) -> Any:
        return sys.modules["jax"].device_put(array, next(iter(like.devices())))


NUMPY = Library()
_KINDS = (("cupy", "ndarray", CuPy()), ("torch", "Tensor", PyTorch()), ("jax", "Array", Jax()))
_by_type: dict[type, Library] = {np.ndarray: NUMPY}


def is_instance(value: Any, module: str, kind: str) -> bool:
    """`isinstance`, without importing the module."""
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))


def library_of(array: Any) -> Library:
    """The library that `array` belongs to."""
    if known := _by_type.get(type(array)):
        return known
    found = next((library for module, kind, library in _KINDS if is_instance(array, module, kind)), NUMPY)
    _by_type[type(array)] = found
    return found
