"""Calls of every function of tamis.ndimage, and random arguments for them."""

import random

import numpy as np
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

MODES = ["reflect", "mirror", "nearest", "wrap", "constant", "grid-wrap", "grid-constant"]
CASES = 25

_rng = np.random.default_rng(3)
_smooth = scipy.ndimage.gaussian_filter(_rng.random((7, 14, 17)), 1)
_mask = _smooth > np.quantile(_smooth, 0.6)
ARRAYS = {
    "a": (_rng.random(_mask.shape) * 100).astype(np.float32),
    "z": (_rng.random(_mask.shape) + 1j * _rng.random(_mask.shape)).astype(np.complex64),
    "m": _mask,
    "seeds": _rng.random(_mask.shape) < 0.01,
    "labels": scipy.ndimage.label(_mask)[0],
    "places": _rng.uniform(-2, 12, (3, 5, 6)).astype(np.float32),
}
_KERNEL = _rng.random((2, 3, 3))
_CONSTANTS = {"np": np, "k": _KERNEL, "f": _KERNEL > 0.4, "each": [2, 0, 1, 99]}

# Each is SciPy's too. Their results do not depend on how ties are broken.
CALLS = [
    "gaussian_filter(z, 1, truncate=2)",
    "gaussian_filter1d(a, 2, 0, order=1)",
    "gaussian_laplace(a, 1)",
    "gaussian_gradient_magnitude(a, (1, 1, 2), mode='constant', cval=3)",
    "uniform_filter(a, 4)",
    "uniform_filter1d(a, 3, origin=1)",
    "convolve(z, k * (1 + 2j))",
    "convolve(m, f)",
    "correlate(a, k)",
    "convolve1d(a, [1, 2], 1)",
    "correlate1d(a, [1j, 2])",
    "sobel(a, 1)",
    "prewitt(a)",
    "laplace(a)",
    "minimum_filter(a, 4, origin=1)",
    "maximum_filter(a, footprint=f)",
    "minimum_filter1d(m, 3)",
    "maximum_filter1d(a, 4)",
    "median_filter(a, 3)",
    "percentile_filter(a, 20, footprint=f)",
    "rank_filter(a, -3, 3, axes=(0, 2))",
    "grey_erosion(a, structure=k[0], axes=(1, 2))",
    "grey_dilation(a, footprint=f)",
    "grey_opening(a, 3)",
    "grey_closing(a, 2)",
    "white_tophat(a, 3)",
    "black_tophat(m, 3)",
    "morphological_gradient(a, 3)",
    "morphological_laplace(a, 3)",
    "binary_erosion(m, border_value=1)",
    "binary_dilation(seeds, iterations=3, mask=m)",
    "binary_opening(labels)",
    "binary_closing(m, f, 2)",
    "binary_propagation(seeds, mask=m)",
    "binary_propagation(seeds, np.ones((1, 2, 2)), m)",
    "binary_fill_holes(~m)",
    "binary_fill_holes(~m, np.ones((3, 3)), axes=(1, 2))",
    "binary_hit_or_miss(m, [[[1, 1, 0]]])",
    "generate_binary_structure(3, 2)",
    "iterate_structure(f, 3)[1:-1]",
    "spline_filter(a)",
    "spline_filter1d(z, 4, 1, np.complex64)",
    "shift(a, (0.5, -1.25, 2))",
    "shift(z, 0.3, order=5, mode='grid-wrap')",
    "zoom(a, 1.5, order=1)",
    "zoom(a, (1, 2, 0.6), order=2, mode='grid-constant', grid_mode=True)",
    "zoom(m, 2, order=0)",
    "rotate(a, 25, (1, 2), cval=7)",
    "rotate(a, 25, order=4, mode='mirror')",
    "affine_transform(a, [[1, 0.1], [0.3, 1], [0, 0.7]], 0.2, (4, 9), order=1, mode='wrap')",
    "map_coordinates(a, places)",
    "map_coordinates(labels, places, np.float32, order=2, prefilter=False)",
    "fourier_gaussian(z, 1.5)",
    "fourier_uniform(a, 3, 32)",
    "fourier_ellipsoid(z, (2, 3, 4))",
    "fourier_shift(z, (1, 0.5, -2))",
    "label(m)",
    "label(m, [np.zeros((3, 3)), np.ones((3, 3)), np.zeros((3, 3))], np.int16)",
    "label(m, [np.eye(3)] * 3)",
    "distance_transform_edt(~seeds, (2, 1, 0.5))",
    "distance_transform_edt(~seeds, (np.pi, np.e, 1), False, True)[0]",
    "distance_transform_cdt(~seeds)",
    "distance_transform_cdt(~seeds, 'taxicab')",
    "sum(a)",
    "sum_labels(z.real, labels, each)",
    "mean(a, labels)",
    "variance(a, labels, [1, 2])",
    "standard_deviation(a, labels, 1)",
    "minimum(a, labels, each)",
    "maximum(a, m)",
    "median(a, labels, [1, 2])",
    "minimum_position(a, labels, each)",
    "maximum_position(a)",
    "extrema(a, labels, [1, 2])",
    "center_of_mass(a, labels, [1, 2])",
    "histogram(a, 10, 90, 4, labels, each)",
    "find_objects(labels)",
    "value_indices(labels, ignore_value=0)",
]


def called(call, module, place=lambda array: array):
    """The result of a call of that module's, on arrays that `place` has put into another library."""
    functions = {name: getattr(module, name) for name in module.__all__}
    return eval(call, functions | _CONSTANTS | {name: place(array) for name, array in ARRAYS.items()})


def assert_alike(actual, expected, fetch=np.asarray, has_wide_types=True):
    """Compares arrays, and whatever holds them."""
    if isinstance(expected, dict):
        actual, expected = list(actual.items()), list(expected.items())
    if isinstance(expected, list | tuple) or getattr(expected, "dtype", None) == np.dtype(object):
        for pair in zip(actual, expected, strict=True):
            assert_alike(*pair, fetch, has_wide_types)
    elif isinstance(expected, np.ndarray):
        actual = actual if isinstance(actual, np.ndarray) else fetch(actual)
        assert actual.shape == expected.shape
        assert actual.dtype == expected.dtype or not has_wide_types
        if expected.dtype.kind in "fc":
            assert_allclose(actual, expected, rtol=0, atol=2e-5 * abs(expected).max())
        else:
            assert_array_equal(actual, expected)
    elif isinstance(expected, float | np.floating):
        assert_allclose(actual, expected, rtol=1e-5)
    else:
        assert actual == expected


class Draw(random.Random):
    """Random arguments."""

    def samples(self, shape, dtype=np.float64):
        return (np.random.default_rng(self.getrandbits(32)).random(shape) * 100).astype(dtype)

    def marks(self, shape, share=0.6):
        return self.samples(shape) < 100 * share

    def shape(self, ranks=(1, 2, 2, 3, 3, 4), least=1):
        rank = self.choice(ranks)
        return tuple(self.randint(least, max(least, 12 if rank < 3 else 6)) for _ in range(rank))

    def axes(self, rank):
        """The argument, and the axes that it stands for."""
        axes = sorted(self.sample(range(rank), self.randint(1, rank)))
        return (axes, axes) if self.random() < 0.4 else (None, list(range(rank)))

    def origins(self, lengths):
        return [self.randint(-(n // 2), (n - 1) // 2) if self.random() < 0.4 else 0 for n in lengths]


def draws(name):
    """A seeded source for each case of a test."""
    return [Draw(f"{name} {case}") for case in range(CASES)]
