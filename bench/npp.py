"""NVIDIA's NPP, loaded from the CUDA toolkit at run time, on CuPy arrays and the default stream."""

import ctypes
import os
from functools import cache
from importlib import import_module
from pathlib import Path

from bench.machine import Run
from bench.workload import Array, Workload, gaussian_weights

BORDER_REPLICATE = 2
INTERPOLATION = {"linear": 2, "cubic": 4, "area": 8}


class Pair(ctypes.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class Rectangle(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_int) for name in ("x", "y", "width", "height"))


class StreamContext(ctypes.Structure):
    """The fields that describe the card have the names of CUDA's device properties."""

    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiProcessorCount", ctypes.c_int),
        ("maxThreadsPerMultiProcessor", ctypes.c_int),
        ("maxThreadsPerBlock", ctypes.c_int),
        ("sharedMemPerBlock", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


@cache
def stream_context() -> StreamContext:
    properties = import_module("cupy").cuda.runtime.getDeviceProperties(0)
    return StreamContext(None, 0, *(properties[field[0]] for field in StreamContext._fields_[2:8]))


@cache
def library(name: str) -> ctypes.CDLL:
    if name != "nppc":
        library("nppc")
    path = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"), "lib64", f"lib{name}.so")
    try:
        return ctypes.CDLL(str(path) if path.exists() else path.name, ctypes.RTLD_GLOBAL)
    except OSError as error:
        raise ModuleNotFoundError(path.name) from error


def call(library_name: str, name: str, *arguments: object) -> None:
    if status := library(library_name)[f"{name}_Ctx"](*arguments, stream_context()):
        raise RuntimeError(f"{name} gave status {status}")


def image(array: Array) -> tuple[ctypes.c_void_p, int, Pair]:
    return ctypes.c_void_p(array.data.ptr), array.strides[0], Pair(array.shape[1], array.shape[0])


def whole(array: Array) -> Rectangle:
    return Rectangle(0, 0, array.shape[1], array.shape[0])


def sample_kind(workload: Workload) -> str:
    return {"uint8": "8u", "uint16": "16u", "float32": "32f"}[workload.dtype] + f"_C{workload.channels}R"


def resize(workload: Workload, source: Array, out: Array) -> Run:
    arguments = (*image(source), whole(source), *image(out), whole(out), INTERPOLATION[workload.method])
    return lambda: call("nppig", f"nppiResize_{sample_kind(workload)}", *arguments)


def box(workload: Workload, source: Array, out: Array) -> Run:
    size, anchor = workload.size, workload.size // 2
    arguments = (*image(source), Pair(0, 0), *image(out), Pair(size, size), Pair(anchor, anchor), BORDER_REPLICATE)
    return lambda: call("nppif", f"nppiFilterBoxBorder_{sample_kind(workload)}", *arguments)


def gaussian(workload: Workload, source: Array, out: Array) -> Run:
    """For grey float32 only: the filters for integers take integer weights."""
    cupy = import_module("cupy")
    between = cupy.empty_like(source)
    weights = cupy.asarray(gaussian_weights(workload.sigma[0]).astype("float32"))

    def run() -> None:
        kernel = (ctypes.c_void_p(weights.data.ptr), weights.size, weights.size // 2, BORDER_REPLICATE)
        call("nppif", "nppiFilterRowBorder_32f_C1R", *image(source), Pair(0, 0), *image(between), *kernel)
        call("nppif", "nppiFilterColumnBorder_32f_C1R", *image(between), Pair(0, 0), *image(out), *kernel)

    return run
