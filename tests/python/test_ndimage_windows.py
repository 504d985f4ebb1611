"""The rank filters and the morphology of tamis.ndimage, against SciPy."""

import numpy as np
import pytest
import scipy.ndimage
from ndimage_cases import MODES, draws
from numpy.testing import assert_allclose, assert_array_equal
from tamis import ndimage

GREY = [name for name in ndimage.__all__ if name.startswith(("grey", "morphological")) or name.endswith("tophat")]


def window_for(draw, array, most_spread):
    argument, axes = draw.axes(array.ndim)
    # SciPy's own reflection goes wrong for a window several times as long as its axis.
    lengths = [draw.randint(1, min(4, 2 * array.shape[axis])) for axis in axes]
    options = {"mode": draw.choice(MODES[:5]), "cval": draw.choice([0, 40]), "axes": argument}
    footprint = draw.marks(lengths)
    is_box = draw.random() < 0.4 or not footprint.any() or len(axes) > most_spread
    return options | {"origin": draw.origins(lengths)} | ({"size": lengths} if is_box else {"footprint": footprint})


@pytest.mark.parametrize("name", ["minimum", "maximum", "median", "percentile", "rank"])
def test_rank_filters(name):
    for draw in draws(name):
        # With one axis, SciPy's rank filters take every footprint for a box.
        array = draw.samples(draw.shape((2, 3, 4)), draw.choice([np.uint8, np.int16, np.float32, np.int64, np.float64]))
        options = window_for(draw, array, 5 if name.endswith("imum") else 3)
        count = int(np.prod(options["size"]) if "size" in options else options["footprint"].sum())
        first = {"percentile": [draw.uniform(-100, 100)], "rank": [draw.randrange(-count, count)]}.get(name, [])
        ours, theirs = (getattr(each, f"{name}_filter")(array, *first, **options) for each in (ndimage, scipy.ndimage))
        assert_array_equal(ours, theirs, repr(options), strict=True)


@pytest.mark.parametrize("name", GREY)
def test_grey_morphology(name):
    for draw in draws(name):
        array = draw.samples(draw.shape(), draw.choice([np.int16, np.float32, np.float64]))
        options = window_for(draw, array, 5)
        if "footprint" in options and draw.random() < 0.5:
            options["structure"] = draw.samples(options["footprint"].shape) // 30 - 1
        ours, theirs = (getattr(each, name)(array, **options) for each in (ndimage, scipy.ndimage))
        assert ours.dtype == theirs.dtype
        assert_allclose(ours, theirs, rtol=0, atol=1e-12 if array.dtype == np.float64 else 1e-4, err_msg=repr(options))


@pytest.mark.parametrize("name", [name for name in ndimage.__all__ if name.startswith("binary")])
def test_binary_morphology(name):
    for draw in draws(name):
        shape = draw.shape(least=draw.choice([1, 4]))
        array = draw.marks(shape, draw.choice([0.1, 0.5, 0.9])).astype(draw.choice([bool, np.int16, np.float32]))
        argument, axes = draw.axes(array.ndim)
        lengths = [draw.randint(1, min(4, shape[axis])) for axis in axes]
        structure, origin = draw.marks(lengths, draw.choice([0.5, 1])), draw.origins(lengths)
        # With its centre, a repetition comes to an end.
        structure[tuple(np.array(lengths) // 2 + origin)] = True
        structure, origin = draw.choice([(None, 0), (np.ones([3] * len(axes)), 0), *[(structure, origin)] * 2])
        options = {"axes": argument, "origin1" if name == "binary_hit_or_miss" else "origin": origin}
        if name not in ("binary_fill_holes", "binary_hit_or_miss"):
            options |= {"border_value": draw.choice([0, 1]), "mask": draw.choice([None, draw.marks(shape)])}
            if name != "binary_propagation":
                options |= {"iterations": draw.choice([1, 1, 2, 3, 11, 0]), "brute_force": True}
        ours, theirs = (getattr(each, name)(array, structure, **options) for each in (ndimage, scipy.ndimage))
        assert_array_equal(ours, theirs, repr((structure, options)), strict=True)


def test_a_constant_that_only_the_output_holds():
    options = {"output": float, "mode": "constant", "cval": -1.5}
    assert_array_equal(ndimage.minimum_filter(np.uint8([4, 5, 6, 7]), 3, **options), [-1.5, 4, 5, -1.5])


def test_a_footprint_with_a_gap_along_one_axis():
    assert_array_equal(ndimage.median_filter([1, 9, 2, 8, 3], footprint=[1, 1, 0, 0, 1], mode="wrap"), [3, 3, 3, 2, 8])


def test_differences_saturate():
    assert_array_equal(ndimage.morphological_laplace(np.uint8([0, 9, 0]), 3), [9, 0, 9])


def test_a_structure_may_be_empty():
    mask = np.array([0, 1, 1, 0, 0, 0], bool)
    assert ndimage.binary_erosion(mask, [0, 0]).all()
    assert not ndimage.binary_dilation(mask, [0, 0]).any()


def test_repetitions_end():
    mask = np.zeros((30, 30), bool)
    mask[3, 4] = True
    assert ndimage.binary_dilation(mask, iterations=10**12).all()
    assert ndimage.binary_dilation(mask, np.ones((3, 3)), iterations=10**12).all()
    with pytest.raises(ValueError, match="never stops"):
        ndimage.binary_propagation([1, 0], [1, 0, 1])


@pytest.mark.parametrize("iterations", [1, 2, 4])
def test_structures(iterations):
    for rank in range(4):
        expected = scipy.ndimage.generate_binary_structure(rank, iterations - 1)
        assert_array_equal(ndimage.generate_binary_structure(rank, iterations - 1), expected, strict=True)
    structure = np.array([[0, 1, 1], [1, 1, 0], [0, 0, 1]], bool)
    expected = scipy.ndimage.iterate_structure(structure, iterations)
    assert_array_equal(ndimage.iterate_structure(structure, iterations), expected, strict=True)
