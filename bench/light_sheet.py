"""From the planes of an oblique light sheet to a deconvolved volume, as a whole process."""

import math
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import tamis

from bench.jobs import LAUNCHER, command, python_prints, time_process
from bench.measure import fastest, verdict
from bench.results import Result, timing_of
from bench.rows import faster
from bench.workload import Array, Shape

SHAPE = (600, 256, 1024)
# Lengths are in micrometres. The blur has one sigma within the sheet, and another along its normal.
PIXEL, STEP, ANGLE, LATERAL, AXIAL = 0.145, 0.4, 30, 0.17, 0.4
SINE, COSINE = math.sin(math.radians(ANGLE)), math.cos(math.radians(ANGLE))
# In samples: the radius of the PSF's box, and how far the beads lie apart along the planes, the rows and the columns.
REACH, PITCH = 10, 24
BACKGROUND, PEAK = 20, 2000
BUDGET_MIB = 1024
# A bead has to end up within so many samples of its place, and so many times as bright.
PLACE_BOUND, LEAST_GAIN = 0.5, 2
CHAIN = f"deskew {{sheet}} {{out}} --angle {ANGLE} --step {STEP}um then deconvolve --psf {{psf}}"


def blur(z: Array, y: Array, x: Array) -> Array:
    """At those distances from a point, in the upright volume."""
    along, across = z * SINE + y * COSINE, y * SINE - z * COSINE
    return np.exp(-((along**2 + x**2) / LATERAL**2 + across**2 / AXIAL**2) / 2)


def upright(plane: Array, row: Array, column: Array) -> tuple[Array, Array, Array]:
    return row * PIXEL * SINE, plane * STEP + row * PIXEL * COSINE, column * PIXEL


def write_inputs(shape: Shape, repeats: int, folder: Path) -> None:
    """Writes sheet.ome.zarr, with the same planes so many times, and psf.tif."""
    offsets = np.arange(-REACH, REACH + 1) * PIXEL
    tamis.write(folder / "psf.tif", blur(*np.ix_(offsets, offsets, offsets)).astype(np.float32))
    # Each bead lies in the middle of a cell of the scan.
    cell = BACKGROUND + PEAK * blur(*upright(*np.ix_(*[np.arange(PITCH) - PITCH // 2] * 3)))
    rows, columns = (np.arange(n) % PITCH for n in shape[1:])
    random = np.random.default_rng(1)
    planes = np.lib.format.open_memmap(folder / "sheet.npy", "w+", np.uint16, (repeats * shape[0], *shape[1:]))
    for k in range(shape[0]):
        planes[k :: shape[0]] = random.poisson(cell[k % PITCH][np.ix_(rows, columns)])
    planes.flush()
    spacing = {"z": f"{STEP}um", "yx": f"{PIXEL}um"}
    tamis.Pipeline().convert().run(folder / "sheet.npy", folder / "sheet.ome.zarr", input_spacing=spacing)
    (folder / "sheet.npy").unlink()


def bead_error(result: Path, shape: Shape, repeats: int) -> float:
    """Of some beads, from the first repeat to the last."""
    volume = import_module("zarr").open_array(result / "0", mode="r")
    random = np.random.default_rng(2)
    worst = 0.0
    for repeat in np.linspace(0, repeats - 1, 20).astype(int):
        # Not those of the first row, whose box would leave the volume.
        plane, row, column = random.integers((0, 1, 0), np.array(shape) // PITCH) * PITCH + PITCH // 2
        place = np.array(upright(repeat * shape[0] + plane, row, column)) / PIXEL
        box = tuple(slice(round(at) - 4, round(at) + 5) for at in place)
        light = volume[box]
        centre = np.average(np.mgrid[box].reshape(3, -1), 1, light.ravel())
        worst = max(worst, np.abs(centre - place).max() / PLACE_BOUND, LEAST_GAIN * PEAK / light.max())
    return float(worst)


def restore(folder: Path, shape: Shape, repeats: int, patience: float, result: Result, *options: str) -> float:
    """Times and checks the command, and gives its peak memory."""
    out = folder / "out.ome.zarr"
    paths = {"sheet": folder / "sheet.ome.zarr", "psf": folder / "psf.tif", "out": out}
    words = [word.format(**paths) for word in shlex.split(CHAIN)]
    result["timing"], peak = time_process(patience, command(), *words, "--quiet", *options, output=out)
    result["error"] = bead_error(out, shape, repeats)
    return peak


def in_memory(shape: Shape, device: str, with_peers: bool, result: Result) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(shape, 1, folder)
        restore(folder, shape, 1, 15, result, "--device", device)
        result["peers"] = []
        if with_peers:
            # It takes minutes, so it runs once.
            script, out = Path(__file__).with_name("light_sheet_peer.py"), folder / "peer.zarr"
            words = (script, folder / "sheet.ome.zarr", folder / "psf.tif", out, str(ANGLE), str(STEP / PIXEL))
            milliseconds, _ = python_prints("-S", "-c", LAUNCHER, sys.executable, *words)
            result["error"] = max(result["error"], bead_error(out, shape, 1))
            result["peers"].append({"library": "zarr + SciPy", "skips": "", "timing": timing_of([milliseconds])})
    if device == "cpu":
        result["verdicts"] = [verdict(faster(3), result["timing"]["median"], fastest(result["peers"]))]


def under_budget(shape: Shape, result: Result) -> None:
    baseline: Result = {}
    in_memory(shape, "cpu", False, baseline)
    with tempfile.TemporaryDirectory() as name:
        write_inputs(shape, 10, Path(name))
        peak = restore(Path(name), shape, 10, 0, result, "--device", "cpu", "--memory", f"{BUDGET_MIB}M")
    result["verdicts"] = [
        {"target": "13x J2", "ratio": result["timing"]["median"] / (13 * baseline["timing"]["median"])},
        {"target": f"{BUDGET_MIB + 64} MiB resident", "ratio": peak / (BUDGET_MIB + 64)},
    ]


def light_sheet_jobs(device: str, shrink: int, with_peers: bool) -> Iterator[tuple[str, str, Callable[[Result], None]]]:
    """The row and the name of each, and what measures it."""
    depth, *plane = shape = tuple(max(n // shrink, 2 * PITCH) for n in SHAPE)
    name = f"light sheet uint16 {{}}x{plane[0]}x{plane[1]}, OME-Zarr to OME-Zarr"
    yield "J2", name.format(depth), partial(in_memory, shape, device, with_peers and device == "cpu")
    if device == "cpu":
        yield "J3", f"{name.format(10 * depth)} in {BUDGET_MIB} MiB", partial(under_budget, shape)
