"""From a raw stack of nuclei to a table of them, as a whole process."""

import itertools
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from bench.jobs import LAUNCHER, command, python_prints, time_process
from bench.measure import fastest, verdict
from bench.results import Result, timing_of
from bench.rows import faster
from bench.workload import Array, Shape

SHAPE = (128, 1024, 1024)
# In micrometres. Each nucleus lies near the middle of a cube of its own, and many touch a neighbour.
PLANE, PIXEL = 0.5, 0.25
PITCH, JITTER, RADII = 12.8, 2.4, (3.8, 5.2)
BUDGET_MIB = 1024
# The share by which the count may be off.
COUNT_BOUND = 0.02
CHAIN = """subtract {raw} {table} --by {dark} then background --radius yx=20um then gaussian --sigma 0.5um
           then threshold --method otsu then split --sigma 1um then measure --intensity {raw}"""


def nuclei(shape: Shape, random: np.random.Generator) -> tuple[Array, int]:
    """Their light, and their number."""
    light = np.zeros(shape, np.uint16)
    spacing = np.array([PLANE, PIXEL, PIXEL])
    cubes = list(itertools.product(*(range(int(n)) for n in np.multiply(shape, spacing) / PITCH + 1e-9)))
    for cube in cubes:
        centre = ((np.array(cube) + 0.5) * PITCH + random.uniform(-JITTER, JITTER, 3)) / spacing
        radii = random.uniform(*RADII, 3) / spacing
        box = tuple(
            slice(max(int(c - r), 0), min(int(c + r) + 2, n)) for c, r, n in zip(centre, radii, shape, strict=True)
        )
        inside = sum(((i - c) / r) ** 2 for i, c, r in zip(np.ogrid[box], centre, radii, strict=True)) <= 1
        light[box][inside] = random.integers(700, 1000)
    return light, len(cubes)


def write_inputs(shape: Shape, repeats: int, folder: Path) -> int:
    """Writes raw.tif, with the same nuclei so many times along z, and dark.tif. It returns the number of nuclei."""
    tifffile = import_module("tifffile")
    random = np.random.default_rng(1)
    light, count = nuclei(shape, random)
    dark = random.integers(90, 110, shape[1:], np.uint16)
    tifffile.imwrite(folder / "dark.tif", dark)
    y, x = np.ogrid[: shape[1], : shape[2]]
    haze = 300 + 200 * np.sin(y / 400) * np.cos(x / 500)
    sizes = {"PhysicalSizeZ": PLANE, "PhysicalSizeY": PIXEL, "PhysicalSizeX": PIXEL}
    stack = tifffile.memmap(
        folder / "raw.tif",
        shape=(repeats * shape[0], *shape[1:]),
        dtype=np.uint16,
        bigtiff=True,
        ome=True,
        metadata={"axes": "ZYX", **sizes},
    )
    for z, plane in enumerate(light):
        stack[z :: shape[0]] = dark + random.poisson(haze + plane)
    stack.flush()
    return repeats * count


def count_error(table: Path, count: int) -> float:
    return abs(len(table.read_text().splitlines()) - 1 - count) / (COUNT_BOUND * count)


def count_nuclei(folder: Path, count: int, patience: float, result: Result, *options: str) -> float:
    """Times and checks the command, and gives its peak memory."""
    table = folder / "nuclei.csv"
    paths = {"raw": folder / "raw.tif", "dark": folder / "dark.tif", "table": table}
    words = [word.format(**paths) for word in shlex.split(CHAIN)]
    result["timing"], peak = time_process(patience, command(), *words, "--quiet", *options, output=table)
    result["error"] = count_error(table, count)
    return peak


def in_memory(shape: Shape, device: str, with_peers: bool, result: Result) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count = write_inputs(shape, 1, folder)
        count_nuclei(folder, count, 15, result, "--device", device)
        result["peers"] = []
        if with_peers:
            # It takes minutes, so it runs once.
            script, table = Path(__file__).with_name("nuclei_peer.py"), folder / "peer.csv"
            words = (script, folder / "raw.tif", folder / "dark.tif", table, str(PLANE), str(PIXEL))
            milliseconds, _ = python_prints("-S", "-c", LAUNCHER, sys.executable, *words)
            result["error"] = max(result["error"], count_error(table, count))
            result["peers"].append(
                {"library": "SciPy + scikit-image", "skips": "", "timing": timing_of([milliseconds])}
            )
    if device == "cpu":
        result["verdicts"] = [verdict(faster(20), result["timing"]["median"], fastest(result["peers"]))]


def under_budget(shape: Shape, result: Result) -> None:
    baseline: Result = {}
    in_memory(shape, "cpu", False, baseline)
    with tempfile.TemporaryDirectory() as name:
        count = write_inputs(shape, 10, Path(name))
        peak = count_nuclei(Path(name), count, 0, result, "--device", "cpu", "--memory", f"{BUDGET_MIB}M")
    result["verdicts"] = [
        {"target": "13x J1", "ratio": result["timing"]["median"] / (13 * baseline["timing"]["median"])},
        {"target": f"{BUDGET_MIB + 64} MiB resident", "ratio": peak / (BUDGET_MIB + 64)},
    ]


def nuclei_jobs(device: str, shrink: int, with_peers: bool) -> Iterator[tuple[str, str, Callable[[Result], None]]]:
    """The row and the name of each, and what measures it."""
    depth, *plane = shape = tuple(max(n // shrink, least) for n, least in zip(SHAPE, (26, 104, 104), strict=True))
    name = f"nuclei uint16 {{}}x{plane[0]}x{plane[1]}, TIFF to CSV"
    yield "J1", name.format(depth), partial(in_memory, shape, device, with_peers and device == "cpu")
    if device == "cpu":
        yield "J3", f"{name.format(10 * depth)} in {BUDGET_MIB} MiB", partial(under_budget, shape)
