"""SciPy's `ndimage` with its signatures, defaults and modes, for every kind of array that Tamis takes.

>>> from tamis import ndimage
>>> ndimage.uniform_filter(np.array([0.0, 3.0, 6.0, 0.0]), 3)
array([1., 3., 3., 2.])
>>> ndimage.label(ndimage.binary_opening([1, 1, 1, 0, 1, 0, 1, 1, 1]))
(array([1, 1, 1, 0, 0, 0, 2, 2, 2], dtype=int32), 2)

It differs from SciPy on purpose. An integer result is rounded once and saturated, where SciPy truncates after each axis
and wraps around. A NaN changes exactly the outputs whose window holds it. The manual's page on ndimage has the rest.
"""

import sys
import typing

from tamis.ndimage._binary import (
    binary_closing,
    binary_dilation,
    binary_erosion,
    binary_fill_holes,
    binary_hit_or_miss,
    binary_opening,
    binary_propagation,
)
from tamis.ndimage._distance import distance_transform_cdt, distance_transform_edt
from tamis.ndimage._fourier import fourier_ellipsoid, fourier_gaussian, fourier_shift, fourier_uniform
from tamis.ndimage._gaussian import gaussian_filter, gaussian_filter1d, gaussian_gradient_magnitude, gaussian_laplace
from tamis.ndimage._grey import (
    black_tophat,
    grey_closing,
    grey_dilation,
    grey_erosion,
    grey_opening,
    morphological_gradient,
    morphological_laplace,
    white_tophat,
)
from tamis.ndimage._interpolation import (
    affine_transform,
    map_coordinates,
    rotate,
    shift,
    spline_filter,
    spline_filter1d,
    zoom,
)
from tamis.ndimage._labels import label
from tamis.ndimage._linear import (
    convolve,
    convolve1d,
    correlate,
    correlate1d,
    laplace,
    prewitt,
    sobel,
    uniform_filter,
    uniform_filter1d,
)
from tamis.ndimage._measurements import (
    center_of_mass,
    extrema,
    find_objects,
    histogram,
    maximum,
    maximum_position,
    mean,
    median,
    minimum,
    minimum_position,
    standard_deviation,
    sum,
    sum_labels,
    value_indices,
    variance,
)
from tamis.ndimage._rank import (
    maximum_filter,
    maximum_filter1d,
    median_filter,
    minimum_filter,
    minimum_filter1d,
    percentile_filter,
    rank_filter,
)
from tamis.ndimage._structures import generate_binary_structure, iterate_structure

__all__ = [
    "affine_transform",
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_fill_holes",
    "binary_hit_or_miss",
    "binary_opening",
    "binary_propagation",
    "black_tophat",
    "center_of_mass",
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "distance_transform_cdt",
    "distance_transform_edt",
    "extrema",
    "find_objects",
    "fourier_ellipsoid",
    "fourier_gaussian",
    "fourier_shift",
    "fourier_uniform",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "generate_binary_structure",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "histogram",
    "iterate_structure",
    "label",
    "laplace",
    "map_coordinates",
    "maximum",
    "maximum_filter",
    "maximum_filter1d",
    "maximum_position",
    "mean",
    "median",
    "median_filter",
    "minimum",
    "minimum_filter",
    "minimum_filter1d",
    "minimum_position",
    "morphological_gradient",
    "morphological_laplace",
    "percentile_filter",
    "prewitt",
    "rank_filter",
    "rotate",
    "shift",
    "sobel",
    "spline_filter",
    "spline_filter1d",
    "standard_deviation",
    "sum",
    "sum_labels",
    "uniform_filter",
    "uniform_filter1d",
    "value_indices",
    "variance",
    "white_tophat",
    "zoom",
]

_CALLBACK = "calls a Python function, which Tamis's kernels cannot; take it from scipy.ndimage"
_LEFT_OUT = {
    "distance_transform_bf": "is not here; distance_transform_edt and distance_transform_cdt give the same distances",
    "generic_filter": _CALLBACK,
    "generic_filter1d": _CALLBACK,
    "generic_gradient_magnitude": _CALLBACK,
    "generic_laplace": _CALLBACK,
    "geometric_transform": _CALLBACK,
    "labeled_comprehension": _CALLBACK,
    "vectorized_filter": _CALLBACK,
    "watershed_ift": "is not here; take it from scipy.ndimage, or flood the image's gradient with tamis.watershed",
}

# A type checker would take any name for one that this gives.
if not typing.TYPE_CHECKING:

    def __getattr__(name: str) -> typing.NoReturn:
        if name not in _LEFT_OUT:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        # `from tamis.ndimage import name` would drop the message of an AttributeError.
        is_import = sys._getframe(1).f_code.co_name == "_handle_fromlist"
        raise (ImportError if is_import else AttributeError)(f"{name} {_LEFT_OUT[name]}")
