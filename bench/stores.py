"""Reading N5 beside tensorstore, and OME-Zarr from a slow server beside zarr-python."""

import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import tamis

from bench.machine import wall_clock
from bench.measure import fastest, verdict
from bench.results import Result, timed_in_turns
from bench.rows import U16, faster
from bench.workload import Array, Shape

DELAY_SECONDS = 0.05
CHUNK = (32, 128, 128)
COMPRESSIONS: dict[str, dict[str, Any]] = {
    "raw": {},
    "gzip": {"level": 1},
    "zstd": {"level": 1},
    "blosc": {"cname": "lz4", "clevel": 5, "shuffle": 1},
}


def camera_noise(shape: Shape) -> Array:
    """It compresses about as a microscope's pictures do."""
    return np.random.default_rng(0).integers(100, 164, shape, np.uint16)


def race(theirs: Callable[[], Array], name: str, samples: Array, library: str, times: float, result: Result) -> None:
    timing, result["timing"] = timed_in_turns(wall_clock(theirs), wall_clock(partial(tamis.read, name)))
    if not (np.array_equal(tamis.read(name).array, samples) and np.array_equal(theirs(), samples)):
        raise RuntimeError("the samples changed")
    result["peers"] = [{"library": library, "skips": "", "timing": timing}]
    result["verdicts"] = [verdict(faster(times, library), result["timing"]["median"], fastest(result["peers"]))]


def measure_n5(compression: str, shape: Shape, result: Result) -> None:
    tensorstore = import_module("tensorstore")
    samples = camera_noise(shape)
    layout = {"dimensions": shape[::-1], "blockSize": CHUNK[::-1], "dataType": U16}
    with tempfile.TemporaryDirectory() as folder:
        spec = {"driver": "n5", "kvstore": f"file://{folder}/"}
        metadata = {**layout, "compression": {"type": compression, **COMPRESSIONS[compression]}}
        unsynced = tensorstore.Context({"file_io_sync": False})
        created = tensorstore.open({**spec, "metadata": metadata}, create=True, context=unsynced).result()
        created.T.write(samples).result()

        def theirs() -> Array:
            return tensorstore.open(spec).result().T.read().result()

        race(theirs, folder, samples, "tensorstore", 1 if compression == "raw" else 1.5, result)


class SlowFiles(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, folder: Path, *arguments: Any) -> None:
        self.folder = folder
        super().__init__(*arguments)

    def do_GET(self) -> None:
        time.sleep(DELAY_SECONDS)
        file = self.folder / self.path[1:]
        size = file.stat().st_size if file.is_file() else 0
        first, _, last = self.headers.get("Range", "0-").removeprefix("bytes=").partition("-")
        start, end = (int(first), int(last) + 1 if last else size) if first else (size - int(last), size)
        self.send_response(404 if size == 0 else 206 if "Range" in self.headers else 200)
        self.send_header("Content-Length", str(end - start if size else 0))
        if "Range" in self.headers:
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{size}")
        self.end_headers()
        if size:
            with file.open("rb") as content:
                self.connection.sendfile(content, start, end - start)

    def log_message(self, *_: Any) -> None:
        pass


class SlowServer(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_: Any) -> None:
        """A client may drop a connection that it no longer needs."""


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """In a process of its own, so that it does not share Python's lock with the peer."""
    os.environ["no_proxy"] = "127.0.0.1"
    with SlowServer(("127.0.0.1", 0), partial(SlowFiles, folder)) as server:
        process = multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True)
        process.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            process.terminate()
            process.join()


def measure_remote(options: dict[str, Any], shape: Shape, result: Result) -> None:
    zarr = import_module("zarr")
    samples = camera_noise(shape)
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as origin:
        tamis.write(Path(folder, "a.zarr"), samples, axes="zyx", chunks=CHUNK, **options)
        url = f"{origin}/a.zarr"
        race(lambda: zarr.open_group(url, mode="r")["0"][...], url, samples, "zarr-python", 1, result)


def store_jobs(shrink: int) -> Iterator[tuple[str, str, Callable[[Result], None]]]:
    shape = tuple(max(n // shrink, 5) for n in (128, 1024, 1024))
    name = f"read {U16} {'x'.join(map(str, shape))}"
    for compression in COMPRESSIONS:
        yield "S1", f"{name} .n5 {compression}", partial(measure_n5, compression, shape)
    for kind, options in ("chunks", {}), ("shards", {"shards": (64, 512, 512)}):
        yield "S2", f"{name} .zarr in {kind}, 50 ms a request", partial(measure_remote, options, shape)
