"""The labels, the distances and the measurements of tamis.ndimage, against SciPy."""

import numpy as np
import pytest
import scipy.ndimage
from ndimage_cases import assert_alike, draws
from numpy.testing import assert_allclose, assert_array_equal
from tamis import ndimage

MEASUREMENTS = ["sum_labels", "mean", "variance", "standard_deviation", "median", "extrema", "center_of_mass"]


@pytest.mark.parametrize("kind", ["usual", "planes", "any"])
def test_label(kind):
    for draw in draws(kind):
        array = draw.samples(draw.shape((1, 2, 3, 4, 6)[: 4 if kind != "any" else 5]), np.int8) // 40 - 1
        rank = array.ndim
        structure = scipy.ndimage.generate_binary_structure(rank, draw.randint(1, rank))
        if kind == "planes":
            np.moveaxis(structure, draw.choice([0, 0, -1]), 0)[::2] = False
        if kind == "any":
            structure = draw.marks(structure.shape, 1 / rank**2)
            structure = structure | np.flip(structure)
        assert_alike(ndimage.label(array, structure), scipy.ndimage.label(array, structure))


def test_labels_never_wrap_around():
    stripes, out = np.arange(600) % 2, np.zeros(600, np.uint8)
    with pytest.raises(RuntimeError, match="300 objects"):
        ndimage.label(stripes, output=out)
    assert not out.any()
    assert ndimage.label(stripes[:500], output=out[:500]) == 250 == out.max()


def masks_with_a_zero(name, ranks):
    for draw in draws(name):
        shape = draw.shape(ranks)
        mask = draw.marks([3 * n for n in shape] if len(shape) < 4 else shape, draw.choice([0.5, 0.95, 1]))
        mask.flat[draw.randrange(mask.size)] = False
        yield draw, mask


def test_euclidean_distances_and_their_indices():
    for draw, mask in masks_with_a_zero("edt", (1, 2, 2, 3)):
        sampling = draw.choice([np.ones(mask.ndim), draw.samples(mask.ndim) / 20 + 0.1])
        distances, indices = ndimage.distance_transform_edt(mask, sampling, return_indices=True)
        expected = scipy.ndimage.distance_transform_edt(mask, sampling)
        assert (distances.dtype, indices.dtype) == (np.float64, np.int32)
        assert_allclose(distances, expected, rtol=1e-6)
        assert not mask[tuple(indices)].any()
        assert_allclose(np.linalg.norm((indices - np.indices(mask.shape)).T * sampling, axis=-1).T, expected)


@pytest.mark.parametrize("shape", [(9000, 3), (3, 9000), (5000, 7), (7, 5000)])
def test_indices_of_far_zeros(shape):
    mask = np.ones(shape, bool)
    mask[0, 0] = mask[2, 2] = mask[-1, -2] = False
    indices = ndimage.distance_transform_edt(mask, return_distances=False, return_indices=True)
    assert_allclose(np.hypot(*indices - np.indices(shape)), scipy.ndimage.distance_transform_edt(mask), rtol=1e-12)


@pytest.mark.parametrize(("metric", "norm"), [("taxicab", np.sum), ("chessboard", np.max)])
def test_distances_in_steps_and_their_indices(metric, norm):
    for _, mask in masks_with_a_zero(metric, (1, 2, 4)):
        distances, indices = ndimage.distance_transform_cdt(mask, metric, return_indices=True)
        assert_array_equal(distances, scipy.ndimage.distance_transform_cdt(mask, metric), strict=True)
        assert not mask[tuple(indices)].any()
        assert_array_equal(norm(abs(indices - np.indices(mask.shape)), axis=0), distances)


def test_distances_without_a_zero_and_into_arrays():
    assert np.isinf(ndimage.distance_transform_edt(np.ones((3, 4)))).all()
    assert (ndimage.distance_transform_cdt(np.ones((3, 4))) == -1).all()
    distances, indices = np.empty(3), np.empty((1, 3), np.int32)
    assert ndimage.distance_transform_edt([0, 1, 1], 2, True, True, distances, indices) is None
    assert (distances.tolist(), indices.tolist()) == ([0, 2, 4], [[0, 0, 0]])


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_measurements(name):
    for draw in draws(name):
        shape = draw.shape(least=3)
        values = draw.samples(shape, np.float64 if name == "extrema" else draw.choice([np.float64, np.uint8, np.int32]))
        labels = draw.samples(shape[draw.choice([0, 0, -1]) :]) // 20 - draw.choice([0, 1])
        labels.flat[:2] = 1, 2
        labels = draw.choice([labels.astype(np.int8), labels.astype(np.int64) * 10**10, labels / 4])
        present = np.unique(labels)
        arguments = draw.choice([[], [labels], [labels, draw.choice(present)], *[[labels, present[::-1]]] * 3])
        assert_alike(*(getattr(each, name)(values, *arguments) for each in (ndimage, scipy.ndimage)))


def test_missing_objects_and_nan():
    values, labels, index = [1, np.nan, 3, 5], [1, 1, 2, 2], [1, 2, 3]
    assert_array_equal(ndimage.sum_labels(values, labels, index), [np.nan, 8, 0])
    assert_array_equal(ndimage.minimum(values, labels, index), [np.nan, 3, 0])
    for function in ndimage.mean, ndimage.median:
        assert_array_equal(function(values, labels, index), [np.nan, 4, np.nan])
    with pytest.raises(ValueError, match="no sample"):
        ndimage.maximum(values, labels, 3)


def test_boxes_and_indices():
    for draw in draws("boxes"):
        shape = draw.shape((1, 2, 3, 4, 5))
        labels = (draw.samples(shape, np.int16) // 10 - 2) * draw.marks(shape, draw.choice([0, 0.05, 0.5]))
        most = draw.choice([0, 0, 3, 12])
        assert (
            ndimage.find_objects(labels, most)
            == scipy.ndimage.find_objects(labels, most or max(labels.max(), 1))[: most or max(labels.max(), 0)]
        )
        assert_alike(ndimage.value_indices(labels), scipy.ndimage.value_indices(labels))
