"""tamis.ndimage against SciPy: its linear filters, and what all its functions share."""

import inspect

import dask.array
import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st
from ndimage_cases import CALLS, assert_alike, called, draws
from numpy.testing import assert_allclose, assert_array_equal
from tamis import ndimage

MODES = st.sampled_from(
    ["reflect", "mirror", "nearest", "wrap", "constant", "grid-mirror", "grid-wrap", "grid-constant"]
)
CVALS = st.sampled_from([0.0, 10.0, -3.5])
SIGMAS = st.floats(0.3, 4)
ORDERS = st.sampled_from([0, 0, 0, 1, 2, 3, 4])
TRUNCATES = st.sampled_from([4.0, 2.5, 1.0, 0])
RADII = st.none() | st.integers(0, 12)
many = settings(max_examples=100)


@st.composite
def arrays(draw):
    rank = draw(st.integers(1, 5))
    shape = draw(st.lists(st.integers(1, 23 if rank < 4 else 6), min_size=rank, max_size=rank))
    dtype = draw(st.sampled_from([np.float64, np.float32, np.uint8, np.int16, np.int64]))
    array = (np.random.default_rng(draw(st.integers(0, 99))).random(shape) * 100).astype(dtype)
    return draw(st.sampled_from([array, array.T, array[::-1]]))


def draw_axes(data, array):
    """The argument, and how many axes it names."""
    axes = data.draw(st.none() | st.lists(st.integers(0, array.ndim - 1), min_size=1, unique=True))
    return axes, array.ndim if axes is None else len(axes)


def draw_axis(data, array):
    return data.draw(st.integers(-array.ndim, array.ndim - 1))


def one_or_each(data, values, count):
    return data.draw(values | st.lists(values, min_size=count, max_size=count))


def origins(length):
    return st.integers(-(length // 2), (length - 1) // 2)


def weights(*shape):
    return np.random.default_rng(sum(shape)).normal(size=shape) / np.prod(shape)


def compare(name, array, *arguments, gain=1.0, **options):
    """Judges by SciPy on float64, where it neither truncates nor rounds between axes."""
    exact = getattr(scipy.ndimage, name)(array.astype(np.float64), *arguments, **options)
    result = getattr(ndimage, name)(array, *arguments, **options)
    assert result.dtype == array.dtype
    tolerance = 100 * gain * array.ndim * (1e-11 if array.dtype.itemsize == 8 else 1e-5)
    if array.dtype.kind != "f":
        exact, tolerance = exact.clip(np.iinfo(array.dtype).min, np.iinfo(array.dtype).max), tolerance + 0.5
    assert_allclose(result.astype(np.float64), exact, rtol=0, atol=tolerance)


def gaussian_gain(count, sigma, order):
    """A bound on the sum of the absolute weights."""
    pairs = zip(np.broadcast_to(sigma, count), np.broadcast_to(order, count), strict=True)
    return np.prod([max(1, n) * (1 / each) ** n if each else 1 for each, n in pairs]).clip(min=1)


@many
@given(arrays(), st.data())
def test_gaussian_filter(array, data):
    axes, count = draw_axes(data, array)
    sigma, order = one_or_each(data, st.just(0) | SIGMAS, count), one_or_each(data, ORDERS, count)
    options = {"mode": one_or_each(data, MODES, count), "cval": data.draw(CVALS), "axes": axes}
    options |= {"truncate": data.draw(TRUNCATES), "radius": one_or_each(data, RADII, count)}
    compare("gaussian_filter", array, sigma, order, **options, gain=gaussian_gain(count, sigma, order))


@many
@given(arrays(), SIGMAS, ORDERS, MODES, CVALS, TRUNCATES, RADII, st.data())
def test_gaussian_filter1d(array, sigma, order, mode, cval, truncate, radius, data):
    arguments = sigma, draw_axis(data, array), order, None, mode, cval, truncate
    compare("gaussian_filter1d", array, *arguments, radius=radius, gain=gaussian_gain(1, sigma, order))


@many
@given(arrays(), CVALS, st.data())
def test_uniform_filter(array, cval, data):
    axes, count = draw_axes(data, array)
    size = one_or_each(data, st.integers(1, 30), count)
    origin = [data.draw(origins(int(each))) for each in np.broadcast_to(size, count)]
    compare("uniform_filter", array, size, None, one_or_each(data, MODES, count), cval, origin, axes=axes)


@many
@given(arrays(), st.integers(1, 30), MODES, CVALS, st.data())
def test_uniform_filter1d(array, size, mode, cval, data):
    compare("uniform_filter1d", array, size, draw_axis(data, array), None, mode, cval, data.draw(origins(size)))


@many
@given(st.sampled_from(["convolve", "correlate"]), arrays(), MODES, CVALS, st.data())
def test_convolve_and_correlate(name, array, mode, cval, data):
    axes, count = draw_axes(data, array)
    if count == array.ndim:
        axes = None  # When they name every axis, SciPy ignores their order even for the origins.
    # SciPy's own reflection goes wrong for a kernel several times as long as its axis.
    longest = [min(7, 2 * array.shape[axis]) for axis in sorted(axes or range(count))]
    spread = data.draw(st.permutations(range(count)))[:3]
    shape = [data.draw(st.integers(1, longest[i])) if i in spread else 1 for i in range(count)]
    lengths = dict(zip(sorted(axes or range(count)), shape, strict=True))
    origin = [data.draw(origins(lengths[axis])) for axis in axes or range(count)]
    compare(name, array, weights(*shape), None, mode, cval, origin, axes=axes)


@many
@given(st.sampled_from(["convolve1d", "correlate1d"]), arrays(), st.integers(1, 30), MODES, CVALS, st.data())
def test_convolve1d_and_correlate1d(name, array, length, mode, cval, data):
    compare(name, array, weights(length), draw_axis(data, array), None, mode, cval, data.draw(origins(length)))


@pytest.mark.parametrize("name", ["sobel", "prewitt", "laplace", "gaussian_laplace", "gaussian_gradient_magnitude"])
def test_derivatives(name):
    for draw in draws(name):
        array = draw.samples(draw.shape((1, 2, 3, 4)), draw.choice([np.float64, np.float32, np.int16]))
        argument, axes = (None, range(array.ndim)) if name in ("sobel", "prewitt") else draw.axes(array.ndim)
        modes = [draw.choice(["reflect", "nearest", "wrap", "constant"]) for _ in axes]
        options = {"mode": draw.choice([modes, modes[0], modes[0]]), "cval": draw.choice([0, 0, 5])}
        options |= {"axis": draw.choice(axes)} if name in ("sobel", "prewitt") else {"axes": argument}
        if name.startswith("gaussian"):
            options |= {"sigma": [draw.choice([1, 1, 1.5, 0]) for _ in axes], "truncate": draw.choice([4, 2])}
        if name == "gaussian_gradient_magnitude" and argument:
            continue  # SciPy then blurs along the other axes too.
        compare(name, array, **options, gain=4**array.ndim)


@pytest.mark.parametrize("call", CALLS)
def test_a_call_on_numpy_and_on_dask(call):
    expected = called(call, scipy.ndimage)
    assert_alike(called(call, ndimage), expected)
    lazy = called(call, ndimage, lambda array: dask.array.from_array(array, (4, 9, 10)))
    if getattr(expected, "ndim", 0) > 1 and "structure(" not in call:
        assert (type(lazy), lazy.dtype, lazy.shape) == (dask.array.Array, expected.dtype, expected.shape)
    assert_alike(dask.compute(lazy, scheduler="synchronous")[0], expected)


@pytest.mark.parametrize("call", CALLS)
def test_a_call_on_empty_arrays(call):
    def place(array):
        return array[:, :0]

    if call.startswith(("extrema", "minimum_position", "maximum_position", "maximum(")) and "labels" not in call:
        with pytest.raises(ValueError, match="no sample"):
            called(call, ndimage, place)
        return
    result, full = called(call, ndimage, place), called(call, ndimage)
    assert type(result) is type(full)
    if getattr(full, "ndim", 0) > 1 and not call.startswith(("affine", "rotate", "generate", "iterate")):
        assert (result.size, result.ndim, result.dtype) == (0, full.ndim, full.dtype)


def test_every_function_is_called_or_says_why_it_is_missing():
    assert {call.partition("(")[0] for call in CALLS} == set(ndimage.__all__)
    for name in set(scipy.ndimage.__all__) - set(ndimage.__all__):
        with pytest.raises(AttributeError, match=f"{name} (calls a Python function|is not here)"):
            getattr(ndimage, name)
    with pytest.raises(ImportError, match="Python function.*scipy.ndimage"):
        from tamis.ndimage import generic_filter  # noqa: F401


@pytest.mark.parametrize("name", ndimage.__all__)
def test_signatures_are_scipys(name):
    def parameters(module):
        return [(p.name, p.kind, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()]

    assert parameters(ndimage) == parameters(scipy.ndimage)


def test_output_is_a_type_or_an_array(noise):
    image = noise(20, 30, dtype=np.uint8)
    expected = scipy.ndimage.gaussian_filter(image, 2, output=np.float64)
    for output in float, np.float64, "f8", np.dtype(float), np.empty(image.shape):
        result = ndimage.gaussian_filter(image, 2, output=output)
        assert_allclose(result, expected, rtol=1e-12)
    assert result is output

    floats = image.astype(float)
    assert ndimage.gaussian_filter(floats, 2, output=floats) is floats
    assert_allclose(floats, expected, rtol=1e-12)


@pytest.mark.parametrize(
    "call",
    [
        lambda a, out: ndimage.median_filter(a, 3, origin=1, output=out),
        lambda a, out: ndimage.white_tophat(a, 3, output=out),
        lambda a, out: ndimage.rotate(a, 30, reshape=False, output=out),
        lambda a, out: ndimage.laplace(a, output=out),
        lambda a, out: ndimage.map_coordinates(a, np.indices(a.shape) * 0.9, output=out),
    ],
)
def test_output_may_overlap_or_be_swapped(call, noise):
    image = noise(12, 15)
    expected = call(image, None)
    for place in lambda a: a, lambda a: a[::-1], lambda a: np.empty(a.shape, ">f4"):
        array = image.copy()
        out = place(array)
        assert call(array, out) is out
        assert_array_equal(out, expected)


def test_axes_that_are_not_named_are_left_alone(noise):
    volume = noise(4, 9, 8)
    planes = [scipy.ndimage.gaussian_gradient_magnitude(plane, (1, 2)) for plane in volume]
    assert_allclose(ndimage.gaussian_gradient_magnitude(volume, (1, 2), axes=(1, 2)), planes, atol=1e-4)


def test_complex_results():
    samples = np.array([1, complex(2, np.inf), 3, 4, 5])
    assert_allclose(ndimage.uniform_filter(samples, 3, mode="constant", cval=3j).real, [1, 2, 3, 4, 3])
    with pytest.warns(UserWarning, match="complex") as caught:
        assert ndimage.sobel(samples, output=np.float32).dtype == np.complex64
    assert caught[0].filename == __file__
    with pytest.raises(RuntimeError, match="complex"):
        ndimage.sobel(samples, output=np.empty(5))
    with pytest.raises(TypeError, match="real"):
        ndimage.median_filter(samples, 3)


def test_a_boolean_result_is_rounded():
    assert_array_equal(ndimage.uniform_filter(np.array([0, 1, 0, 1, 1], bool), 3), [False, False, True, True, True])


def test_masks_and_lists(noise):
    mask = noise(9, 9) > 50
    assert_allclose(
        ndimage.uniform_filter(mask, output=float), scipy.ndimage.uniform_filter(mask, output=float), atol=1e-12
    )
    assert_array_equal(ndimage.correlate1d([2, 8, 0, 4], [1, 3]), scipy.ndimage.correlate1d([2, 8, 0, 4], [1, 3]))


def test_integers_are_rounded_and_nan_stays_local():
    assert_array_equal(ndimage.uniform_filter1d(np.array([0, 2, 0], np.uint8), 3), [1, 1, 1])
    assert np.isnan(ndimage.uniform_filter1d([0, np.nan, 0, 0, 0, 0], 3)).tolist() == [1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: ndimage.gaussian_filter(a, (1, 2, 3)), "sigma has 3 entries for 2 axes"),
        (lambda a: ndimage.gaussian_filter(a, np.nan), "sigma"),
        (lambda a: ndimage.gaussian_filter(a, 1, mode="edge"), "mode is 'edge'"),
        (lambda a: ndimage.gaussian_filter(a, 1, order=-1), "order"),
        (lambda a: ndimage.gaussian_filter(a, 1e30, order=3), "radius"),
        (lambda a: ndimage.gaussian_filter(a, 1, radius=1.5), "radius"),
        (lambda a: ndimage.gaussian_filter(a, 1, axes=(0, -2)), "unique"),
        (lambda a: ndimage.gaussian_filter1d(a, 1, axis=2), "out of range"),
        (lambda a: ndimage.uniform_filter(a, 3, origin=2), "from -1 to 1"),
        (lambda a: ndimage.convolve(a, [1, 2]), "one axis for each"),
        (lambda a: ndimage.convolve(a.reshape(2, 2, 4, 4), np.ones((2, 2, 2, 2))), "at most 3"),
        (lambda a: ndimage.gaussian_filter(a, 1, output=np.empty((8, 7))), "shape"),
        (lambda a: ndimage.gaussian_filter(a, 1, mode="constant", cval=1j), "array is real"),
        (lambda a: ndimage.median_filter(a), "give size or footprint"),
        (lambda a: ndimage.median_filter(a, 0), "1 or more"),
        (lambda a: ndimage.rank_filter(a, 9, 3), "has 9 samples"),
        (lambda a: ndimage.maximum_filter(a, footprint=a), "0 everywhere"),
        (lambda a: ndimage.grey_erosion(a, footprint=a + 1, structure=a[1:]), "shape of footprint"),
        (lambda a: ndimage.binary_dilation(a, mask=a[1:]), "mask has the shape"),
        (lambda a: ndimage.label(a, np.tri(3)), "symmetric"),
        (lambda a: ndimage.zoom(a, -1), "0 or more"),
        (lambda a: ndimage.zoom(a, 2, order=6), "from 0 to 5"),
        (lambda a: ndimage.shift(a, np.nan), "not finite"),
        (lambda a: ndimage.affine_transform(a, np.ones((3, 3))), "last row"),
        (lambda a: ndimage.map_coordinates(a, a), "each of the input's 2 axes"),
        (lambda a: ndimage.distance_transform_edt(a, 0), "above 0"),
        (lambda a: ndimage.distance_transform_cdt(a, "euclidean"), "taxicab"),
        (lambda a: ndimage.mean(a, a[1:]), "broadcast"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.zeros((8, 8)))
