"""Whole processes on the CPU: from file to file, and start-up."""

import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from bench.cpu import random_samples
from bench.measure import fastest, verdict
from bench.reference import expected
from bench.results import Result, Timing, timed, timed_in_turns
from bench.rows import U16, faster, gaussian
from bench.workload import Workload

BUDGET_MIB = 256
START_UP_MS = 30

# Linux counts the memory of a parent towards the peak of its child, so a small process starts the job.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print((time.perf_counter() - start) * 1e3, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""

SCIPY_JOB = """
import sys, scipy.ndimage, tifffile
tifffile.imwrite(sys.argv[2], scipy.ndimage.gaussian_filter(tifffile.imread(sys.argv[1]), 2, mode="nearest"))
"""

IMPORT_JOB = """
import time, numpy
start = time.perf_counter()
import tamis
print((time.perf_counter() - start) * 1e3)
assert "libcuda.so" not in open("/proc/self/maps").read(), "importing tamis loaded the CUDA driver"
"""


def python_prints(*words: str | Path) -> list[float]:
    """The numbers on the last line."""
    process = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=False)
    if process.returncode:
        raise RuntimeError(process.stderr[-180:])
    return [float(word) for word in process.stdout.splitlines()[-1].split()]


def time_process(patience: float, *words: str | Path, output: Path | None = None) -> tuple[Timing, float]:
    """Also gives the peak resident memory in MiB."""
    peaks = []

    def stopwatch() -> float:
        # Otherwise a run waits while the disk takes the one before.
        if output and output.is_dir():
            shutil.rmtree(output)
        elif output:
            output.unlink(missing_ok=True)
        milliseconds, peak = python_prints("-S", "-c", LAUNCHER, *words)
        peaks.append(peak)
        return milliseconds

    return timed(stopwatch, patience), max(peaks)


def command() -> str:
    found = shutil.which(os.environ.get("TAMIS", "tamis"))
    if found is None:
        raise FileNotFoundError("the tamis command is not on the path; set TAMIS to it")
    return found


def write_stack(workload: Workload, path: Path) -> Path:
    stack = import_module("tifffile").memmap(
        path, shape=workload.shape, dtype=workload.dtype, bigtiff=True, ome=True, metadata={"axes": "ZYX"}
    )
    slab = random_samples((37, *workload.shape[1:]), workload.dtype)
    for z, plane in enumerate(stack):
        plane[...] = slab[z % len(slab)]
    stack.flush()
    return path


def blur_file(workload: Workload, source: Path, result: Result, *options: str) -> float:
    """Times and checks the command, and gives its peak memory."""
    target = source.with_name("out.tif")
    words = ("--sigma", "2", "--device", "cpu", "--quiet", *options)
    result["timing"], peak = time_process(math.inf, command(), "gaussian", source, target, *words, output=target)
    read = partial(import_module("tifffile").imread, out="memmap")
    result["error"] = expected(workload, read(source)).error(read(target))
    return peak


def file_to_file(workload: Workload, with_peers: bool, patience: float, result: Result) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = write_stack(workload, Path(folder, "in.tif"))
        blur_file(workload, source, result)
        result["peers"] = []
        if with_peers:
            target = Path(folder, "peer.tif")
            timing, _ = time_process(patience, sys.executable, "-c", SCIPY_JOB, source, target, output=target)
            result["peers"].append({"library": "tifffile + SciPy", "skips": "", "timing": timing})
    result["verdicts"] = [verdict(faster(10), result["timing"]["median"], fastest(result["peers"]))]


def under_budget(workload: Workload, shallow: Workload, result: Result) -> None:
    baseline: Result = {}
    file_to_file(shallow, False, 0, baseline)
    with tempfile.TemporaryDirectory() as folder:
        peak = blur_file(workload, write_stack(workload, Path(folder, "in.tif")), result, "--memory", f"{BUDGET_MIB}M")
    result["verdicts"] = [
        {"target": "11x W1", "ratio": result["timing"]["median"] / (11 * baseline["timing"]["median"])},
        {"target": f"{BUDGET_MIB + 64} MiB resident", "ratio": peak / (BUDGET_MIB + 64)},
    ]


def small_files(count: int, workload: Workload, with_peers: bool, result: Result) -> None:
    """The peer's loop runs in this process, so only Tamis pays for starting."""
    tifffile = import_module("tifffile")
    with tempfile.TemporaryDirectory() as folder:
        inputs, outputs = [Path(folder, f"{number}.tif") for number in range(count)], Path(folder, "out")
        samples = random_samples(workload.shape, workload.dtype)
        for file in inputs:
            tifffile.imwrite(file, samples)
        words = ("gaussian", f"{folder}/*.tif", "--output-dir", outputs, "--sigma", "2", "--device", "cpu", "--quiet")

        def ours() -> float:
            shutil.rmtree(outputs, ignore_errors=True)
            return python_prints("-S", "-c", LAUNCHER, command(), *words)[0]

        def theirs() -> float:
            blur = partial(import_module("cv2").GaussianBlur, ksize=(17, 17), sigmaX=2, borderType=1)
            shutil.rmtree(outputs, ignore_errors=True)
            outputs.mkdir()
            start = time.perf_counter()
            for file in inputs:
                tifffile.imwrite(outputs / file.name, blur(tifffile.imread(file)))
            return (time.perf_counter() - start) * 1e3

        *peers, result["timing"] = timed_in_turns(*([theirs] if with_peers else []), ours)
        result["error"] = expected(workload, samples).error(tifffile.imread(outputs / inputs[-1].name))
    result["peers"] = [{"library": "tifffile + OpenCV", "skips": "", "timing": timing} for timing in peers]
    result["verdicts"] = [verdict(faster(2), result["timing"]["median"], fastest(result["peers"]))]


def start_up(timing: Callable[[], Timing], result: Result) -> None:
    result["timing"] = timing()
    result["verdicts"] = [{"target": f"{START_UP_MS} ms", "ratio": result["timing"]["median"] / START_UP_MS}]


def jobs(shrink: int, with_peers: bool, patience: float) -> Iterator[tuple[str, str, Callable[[Result], None]]]:
    """The row and the name of each, and what measures it."""
    shallow = gaussian("W1", U16, (256, 1024, 1024), 2).shrunk(shrink)
    deep = gaussian("W2", U16, (10 * shallow.shape[0], *shallow.shape[1:]), 2)
    yield "W1", f"{shallow}, TIFF to TIFF", partial(file_to_file, shallow, with_peers, patience)
    yield "W2", f"{deep}, TIFF to TIFF in {BUDGET_MIB} MiB", partial(under_budget, deep, shallow)
    yield "W4", "tamis --version", partial(start_up, lambda: time_process(math.inf, command(), "--version")[0])
    yield "W4", "import tamis", partial(start_up, lambda: timed(lambda: python_prints("-c", IMPORT_JOB)[0]))
    plane, count = gaussian("W6", U16, (256, 256), 2), max(2000 // shrink**2, 3)
    yield "W6", f"{plane}, {count} TIFF files", partial(small_files, count, plane, with_peers)
