"""The transforms and the Fourier filters of tamis.ndimage, against SciPy."""

import numpy as np
import pytest
import scipy.ndimage
from ndimage_cases import MODES, draws
from numpy.testing import assert_allclose, assert_array_equal
from tamis import ndimage


def arguments_for(name, draw, shape):
    def reals(low, high, *shape):
        return low + draw.samples(shape) * (high - low) / 100

    rank = len(shape)
    if name == "shift":
        return {"shift": reals(-9, 9, rank) * draw.marks(rank, 0.8)}
    if name == "zoom":
        # With these, no position is a tie or falls on the last sample, where SciPy's rounding decides.
        return {"zoom": [draw.choice([1, 3, 1 / 3]) for _ in shape], "grid_mode": True}
    if name == "rotate":
        return {"angle": draw.uniform(-400, 400), "axes": draw.sample(range(rank), 2), "reshape": draw.random() < 0.5}
    outputs = draw.shape((rank, rank, 1, 2, 3))
    if name == "map_coordinates":
        return {"coordinates": reals(-5, 15, rank, *outputs).astype(draw.choice([np.float64, np.float32, np.int16]))}
    outputs = outputs[:rank]
    matrix = np.eye(rank, len(outputs)) + reals(-0.5, 0.5, rank, len(outputs)) * draw.marks((rank, len(outputs)))
    return {"matrix": matrix, "offset": reals(-3, 3, rank), "output_shape": outputs}


@pytest.mark.filterwarnings("ignore:.*grid_mode")
@pytest.mark.parametrize("orders", [(0, 1), (3,), (2, 4, 5)], ids=str)
@pytest.mark.parametrize("name", ["shift", "zoom", "rotate", "affine_transform", "map_coordinates"])
def test_transforms(name, orders):
    for draw in draws(f"{name} {orders}"):
        options = {"order": draw.choice(orders), "mode": draw.choice(MODES), "cval": draw.choice([0, 30])}
        options["prefilter"] = draw.random() < 0.7
        # Along short axes, SciPy's prefilter for "reflect" is not exact.
        least = 9 if options["mode"] == "reflect" and options["order"] > 1 else 1
        ranks = (2, 3) if name == "rotate" else (1, 2, 2, 3, 4) if options["order"] < 2 else (1, 2, 2, 3)
        array = draw.samples(draw.shape(ranks, least), draw.choice([np.float64, np.float32, np.uint8]))
        options |= arguments_for(name, draw, array.shape)
        ours = getattr(ndimage, name)(array, **options)
        theirs = getattr(scipy.ndimage, name)(array, output=float, **options)
        assert (ours.dtype, ours.shape) == (array.dtype, theirs.shape)
        is_inexact = options["order"] > 1 and options["mode"] in ("reflect", "nearest", "grid-constant")
        tolerance = 1e-2 if is_inexact else 1e-9 if array.dtype == np.float64 else 1e-3
        if array.dtype == np.uint8:
            theirs, tolerance = theirs.clip(0, 255), tolerance + 0.5
        assert_allclose(ours, theirs, rtol=0, atol=tolerance, err_msg=repr(options))


def test_spline_filter():
    for draw in draws("spline_filter"):
        array = draw.samples((draw.randint(20, 30), draw.randint(20, 30)), draw.choice([np.float32, np.int16]))
        options = {"order": draw.randint(2, 5), "mode": draw.choice(MODES)}
        assert_allclose(
            ndimage.spline_filter(array, **options), scipy.ndimage.spline_filter(array, **options), atol=1e-9
        )


def test_zoom_keeps_its_last_sample():
    """SciPy's last position lies beyond the array by its rounding, and so gives cval."""
    for order in range(6):
        assert_allclose(ndimage.zoom(np.ones(28), 14 / 28 + 0.43, order=order), 1)
        assert_allclose(ndimage.zoom(np.ones((1, 32)), (3, 16 / 32), order=order), 1)


def test_quarter_turns_and_whole_shifts_copy(noise):
    labels = noise(5, 8, dtype=np.int64) + 2**60
    for quarters in range(-4, 5):
        assert_array_equal(ndimage.rotate(labels, 90 * quarters), np.rot90(labels, quarters), strict=True)
    assert_array_equal(ndimage.shift(labels, (2, -3), mode="grid-wrap"), np.roll(labels, (2, -3), (0, 1)))


@pytest.mark.parametrize("order", range(6))
def test_positions_that_are_not_finite_give_the_constant(order):
    values = ndimage.map_coordinates([1.0, 2.0, 4.0], [[np.nan, 1, np.inf, -1e300]], order=order, cval=9)
    assert_allclose(values, [9, 2, 9, 9])


@pytest.mark.parametrize("name", [name for name in ndimage.__all__ if name.startswith("fourier")])
def test_fourier_filters(name):
    for draw in draws(name):
        array = draw.samples(draw.shape((1, 2, 3)), draw.choice([np.complex128, np.complex64, np.float32, np.int16]))
        axis = draw.randrange(-array.ndim, array.ndim)
        extent = [draw.choice([0.01, 1.5, 7, 60]) for _ in array.shape]
        arguments = array, extent, draw.choice([-1, 2 * array.shape[axis] - 1]), axis
        ours, theirs = (getattr(each, name)(*arguments) for each in (ndimage, scipy.ndimage))
        assert ours.dtype == theirs.dtype
        assert_allclose(ours, theirs, rtol=0, atol=1e-8 if ours.real.dtype == np.float64 else 1e-4)
