"""`python -m bench.drop_in [WORD...]` times the calls of tamis.ndimage that hold a word, beside SciPy's."""

import statistics
import sys
import timeit
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

CALLS = [
    "gaussian_filter(a, 3)",
    "sobel(a)",
    "laplace(a)",
    "gaussian_gradient_magnitude(a, 2)",
    "median_filter(u, 5)",
    "maximum_filter(u, 10)",
    "white_tophat(u, 15)",
    "grey_erosion(a, structure=bowl)",
    "binary_dilation(m)",
    "binary_erosion(m, iterations=10)",
    "binary_fill_holes(m)",
    "binary_propagation(seeds, mask=m)",
    "rotate(a, 30)",
    "rotate(u, 30, order=1)",
    "zoom(a, 1.3)",
    "zoom(a, 1.3, order=5)",
    "shift(a, 2.5)",
    "map_coordinates(a, places, order=1)",
    "map_coordinates(a, places, order=2)",
    "fourier_gaussian(z, 3)",
    "fourier_ellipsoid(z, 9)",
    "label(m)",
    "label(m, slanted)",
    "find_objects(labels)",
    "distance_transform_edt(m)",
    "distance_transform_edt(m, return_indices=True)",
    "distance_transform_cdt(m)",
    "mean(u, labels, each)",
    "maximum(a, labels, each)",
    "center_of_mass(u, labels, each)",
    "median(u, labels, each)",
    "maximum_position(a, labels, each)",
]


def arrays(length: int = 2048) -> dict[str, Any]:
    scipy = import_module("scipy.ndimage")
    generator = np.random.default_rng(0)
    a = generator.random((length, length), np.float32)
    m = scipy.gaussian_filter(a, 6) > 0.505
    labels, count = scipy.label(m)
    return {
        "a": a,
        "u": (a * 4096).astype(np.uint16),
        "z": a * np.complex64(1j),
        "m": m,
        "seeds": m & (a < 0.001),
        "labels": labels,
        "each": np.arange(1, count + 1),
        "places": np.indices(a.shape, np.float32) + 3 * a,
        "bowl": -np.add.outer(*[np.arange(-3.0, 4) ** 2] * 2),
        "slanted": np.array([[1, 1, 0], [1, 1, 1], [0, 1, 1]]),
    }


def milliseconds(module: str, call: str, data: dict[str, Any], runs: int) -> float:
    run = partial(eval, call, vars(import_module(module)) | data)
    return 1e3 * statistics.median(timeit.repeat(run, number=1, repeat=runs))


def main(words: list[str]) -> None:
    data = arrays()
    print("| Call | Tamis, ms | SciPy, ms | Lead |\n|---|--:|--:|--:|")
    for call in CALLS:
        if not words or any(word in call for word in words):
            ours, theirs = milliseconds("tamis.ndimage", call, data, 3), milliseconds("scipy.ndimage", call, data, 3)
            print(f"| `{call}` | {ours:.1f} | {theirs:.0f} | {theirs / ours:.1f}× |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
