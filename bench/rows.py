"""The standard workloads and their targets. The GPU targets are set for an H100."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bench.workload import Shape, Target, Workload

F32, F64, U8, U16 = "float32", "float64", "uint8", "uint16"
SLIDE, SMALL_SLIDE = (6207, 5995), (2070, 2000)
BANDS = (0.2, 0.1)


def floor(factor: float) -> Target:
    return Target("floor", factor)


def faster(times: float, *libraries: str) -> Target:
    return Target("peer", 1 / times, libraries)


def gaussian(row: str, dtype: str, shape: Shape, sigma: float, *targets: Target, **more: Any) -> Workload:
    return Workload(row, "gaussian", dtype, shape, sigma=(sigma,) * len(shape), targets=targets, **more)


def box(row: str, dtype: str, shape: Shape, size: int, *targets: Target, **more: Any) -> Workload:
    return Workload(row, "box", dtype, shape, size=size, targets=targets, **more)


def resize(row: str, shape: Shape, resized: Shape, method: str, *targets: Target, dtype: str = F32) -> Workload:
    return Workload(row, "resize", dtype, shape, resized=resized, method=method, targets=targets)


def compared(workload: Workload, factor: float, baseline: Workload) -> Workload:
    """`workload`, held to `factor` times the baseline's time per byte."""
    return replace(workload, targets=(Target("baseline", factor),), baseline=baseline)


def gpu_rows() -> Iterator[Workload]:
    plane, color, cube = (8192, 8192), (4096, 4096), (512, 512, 512)
    for row, sigma, target in (
        ("G1", 1, floor(1.25)),
        ("G1", 2, floor(1.25)),
        ("G2", 4, floor(1.7)),
        ("G3", 8, faster(4)),
        ("G3", 16, faster(4)),
        ("G3", 64, faster(8)),
    ):
        yield gaussian(row, F32, plane, sigma, target)
    for row, sigma, target in (("G4", 1, floor(1.35)), ("G4", 2, floor(2)), ("G5", 4, faster(6)), ("G5", 8, faster(8))):
        yield gaussian(row, F32, cube, sigma, target)
    for sigma in (1, 2):
        # It moves half the bytes, so twice the time per byte is the same time.
        yield compared(gaussian("G6", U16, cube, sigma), 2, gaussian("G6", F32, cube, sigma))
    yield Workload("G7", "gaussian", U16, (301, 703, 655), sigma=(1, 2.5, 2.5), targets=(faster(7),))
    yield compared(gaussian("G8", U8, color, 2, channels=3), 1.3, gaussian("G8", U8, (4096, 12288), 2))
    grey_halving = resize("G8", (4096, 12288), (2048, 6144), "cubic", dtype=U8)
    yield compared(replace(grey_halving, shape=color, resized=(2048, 2048), channels=3), 1.3, grey_halving)

    yield resize("G9", SLIDE, SMALL_SLIDE, "cubic", floor(1.5))
    yield resize("G9", SLIDE, SMALL_SLIDE, "area", floor(1.25))
    yield resize("G10", (2048, 2048), (1024, 1024), "cubic", faster(1, "NPP"))
    yield resize("G11", (2048, 2048), plane, "cubic", floor(1.3))
    yield resize("G12", cube, (256, 256, 256), "linear", floor(1.4))
    yield resize("G13", (128, 1024, 1024), (400, 1024, 1024), "linear", floor(1.2))
    yield resize("G14", (200, 512, 512), (333, 400, 400), "spline", faster(8, "CuPy", "cuCIM"))
    yield Workload("G15", "dog", F32, cube, sigma=(1.5, 2), targets=(faster(7),))

    for row, dtype, shape, channels, factors in (
        ("G16", U8, plane, 1, (2, 4, 4)),
        ("G17", U8, color, 4, (2.2, 4, 4)),
        ("G18", F32, plane, 1, (1.3, 2, 2.5)),
    ):
        for size, factor in zip((5, 29, 101), factors, strict=True):
            yield box(row, dtype, shape, size, floor(factor), channels=channels)
    yield box("G19", F32, cube, 9, floor(1.4))
    yield Workload("G20", "pad", F32, cube, size=32, targets=(floor(1.15),))
    yield Workload("G20", "pad", F32, cube, size=32, in_place=True, targets=(floor(2.5),))
    for dtype, lengths in ((F32, color), (F64, color), (F32, SLIDE), (F32, (256, 256, 256))):
        yield Workload("G21", "frequency", dtype, lengths, sigma=BANDS, targets=(faster(1.25),))

    from_host = gaussian("G22", F32, cube, 2, faster(3.5), on_host=True)
    yield from_host
    for whole in (from_host, replace(from_host, shape=(512, 1024, 1024))):
        quarter = math.prod(whole.shape)  # In bytes, since a sample has four.
        yield compared(replace(whole, row="W3", device_memory=quarter), 1 / 0.7, whole)

    yield from close_gpu_rows()


def close_gpu_rows() -> Iterator[Workload]:
    """Wide sigmas, odd shapes, integers and working in place, held closer to the floor than the G rows are."""
    plane, cube, odd = (8192, 8192), (512, 512, 512), (411, 613, 587)
    for sigma, factor in ((8, 2.5), (16, 3.5), (64, 3.5)):
        yield gaussian("N1", F32, plane, sigma, floor(factor))
    volumes = [gaussian("N2", F32, odd, s, floor(f)) for s, f in ((1.3, 1.7), (3.1, 2.6), (11, 6), (30, 6))]
    yield from volumes
    # 0.8 times the time, for half the bytes.
    yield from (compared(replace(volume, row="N3", dtype=U16), 1.6, volume) for volume in volumes)
    for sigma, factor in ((1, 1.7), (2, 2.8)):
        yield gaussian("N5", U16, cube, sigma, floor(factor))
    blurs = [gaussian("N6", F32, shape, sigma) for shape in (plane, cube) for sigma in (1, 2)]
    for apart in (*blurs, *(box("N6", F32, plane, size) for size in (5, 29, 101))):
        yield compared(replace(apart, in_place=True), 1.25, apart)
    yield gaussian("N7", F32, cube, 2, floor(1.35), on_host=True)
    yield from (box("N8", U8, plane, size, floor(2.3)) for size in (29, 101))


def cpu_rows() -> Iterator[Workload]:
    plane, stack = (4096, 4096), (256, 512, 512)
    for dtype, channels in ((F32, 1), (U16, 1), (U8, 1), (U8, 3)):
        for sigma in (1, 2, 8, 32):
            yield gaussian("C1", dtype, plane, sigma, floor(2.5), faster(1.5, "OpenCV"), channels=channels)
    for dtype in (F32, U16):
        for sigma in (1, 2, 4):
            yield gaussian("C2", dtype, stack, sigma, floor(2.5), faster(3, "DIPlib", "SciPy"))
    for dtype in (F32, U8):
        yield resize("C3", SLIDE, SMALL_SLIDE, "cubic", floor(2.5), faster(1, "Pillow"), dtype=dtype)
        yield resize("C3", SLIDE, SMALL_SLIDE, "area", floor(2.5), faster(1, "OpenCV"), dtype=dtype)
    yield resize("C4", (2048, 2048), plane, "cubic", faster(1.3, "OpenCV"))
    yield resize("C5", stack, (128, 256, 256), "linear", floor(2.5), faster(20, "scikit-image"))
    yield resize("C5", stack, (640, 512, 512), "spline", floor(2.5), faster(20, "scikit-image"))
    for dtype, channels in ((U8, 1), (U8, 4), (F32, 1)):
        for size in (5, 29, 101):
            yield box("C6", dtype, plane, size, faster(1.5, "OpenCV"), channels=channels)
    yield Workload("C7", "dog", F32, stack, sigma=(1.5, 2), targets=(floor(2.5),))
    yield Workload("C8", "pad", F32, stack, size=32, targets=(floor(1.3),))
    for shape in (plane, SLIDE):
        for dtype in (F32, F64):
            yield Workload("C9", "frequency", dtype, shape, sigma=BANDS, targets=(faster(1.3, "SciPy"),))
    yield gaussian("C10", F32, (64, 64), 2, faster(0.5, "OpenCV"), plain_call=True)
    narrow = gaussian("N4", F32, (4001, 4003), 11)
    yield narrow
    yield from (compared(replace(narrow, sigma=(sigma, sigma)), 1.5, narrow) for sigma in (32, 64, 200))
