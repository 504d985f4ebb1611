"""Labels and tables of objects are those of SciPy and scikit-image, under any threads, budget and chunks."""

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
import tamis
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy import ndimage
from skimage import measure, segmentation

RANDOM = np.random.default_rng(4)
FIELD = ndimage.gaussian_filter(RANDOM.normal(size=(24, 50, 70)), 1.2).astype(np.float32)
MASK = FIELD > 0.13
LABELS = ndimage.label(MASK)[0].astype(np.uint32)
SEEDS = ndimage.label(ndimage.minimum_filter(FIELD, 5) == FIELD)[0].astype(np.uint16)
VALUES = RANDOM.integers(0, 4096, FIELD.shape, np.uint16)

# Each takes a function that makes an array of the kind under test.
CALLS = {
    "label": lambda kind, **how: tamis.label(kind(MASK), 2, min_size=9, **how),
    "fill-holes": lambda kind, **how: tamis.fill_holes(kind(~MASK), **how),
    "distance": lambda kind, **how: tamis.distance(kind(~MASK), **how),
    "watershed": lambda kind, **how: tamis.watershed(kind(FIELD), kind(SEEDS), mask=kind(~MASK), **how),
    "split": lambda kind, **how: tamis.split(kind(MASK), 1, **how),
    "measure": lambda kind, **how: tamis.measure(kind(LABELS), kind(FIELD), **how),
    "spots": lambda kind, **how: tamis.spots(kind(VALUES), 1, 150, within=kind(LABELS), **how),
    "chain": lambda kind, **how: (
        tamis.Pipeline().gaussian(1).threshold(method="otsu").split(1).measure(kind(VALUES))(kind(FIELD), **how)
    ),
}


@pytest.mark.filterwarnings("ignore:.*spooled")
@pytest.mark.parametrize("name", CALLS)
def test_threads_budgets_and_dask_change_nothing(name, tmp_path):
    call = CALLS[name]
    whole = call(np.asarray, threads=3)
    assert len(whole["x"]) > 20 if isinstance(whole, dict) else whole.std() > 0
    assert_equal(call(np.asarray, threads=1, memory="400K"), whole)
    with dask.config.set({"temporary-directory": str(tmp_path)}):
        assert_equal(call(lambda array: da.from_array(array, (13, 21, 40))).compute(), whole)


@pytest.mark.parametrize("connectivity", [1, 2, 3])
def test_selected_objects_are_numbered_in_raster_order(connectivity):
    kept = segmentation.clear_border(measure.label(MASK, connectivity=connectivity))
    sizes = np.bincount(kept.ravel())[kept]
    expected = segmentation.relabel_sequential(np.where((sizes >= 3) & (sizes <= 200), kept, 0))[0]
    assert expected.max() > 3
    assert_array_equal(tamis.label(MASK, connectivity, min_size=3, max_size=200, drop_edge=True), expected)


def test_each_time_point_has_its_own_objects():
    table = pd.DataFrame(tamis.Pipeline().label().measure()(MASK, axes="tyx"))
    for t, rows in table.groupby("t"):
        assert_array_equal(rows["count"], np.bincount(ndimage.label(MASK[t])[0].ravel())[1:])


def test_a_table_is_that_of_scikit_image():
    spacing = {"z": 2.0, "y": 0.5, "x": 0.25}
    table = tamis.measure(tamis.Image(LABELS, "zyx", tamis.Geometry(spacing=spacing, unit="um")), VALUES)
    names = {"size": "area", "z_um": "centroid-0", "x_um": "centroid-2", "z0": "bbox-0", "x1": "bbox-5"}
    names |= {name: f"intensity_{name}" for name in ("mean", "std", "min", "max")}
    properties = {name.split("-")[0] for name in names.values()}
    expected = measure.regionprops_table(LABELS, VALUES, properties, spacing=tuple(spacing.values()))
    for ours, theirs in names.items():
        assert_allclose(table[ours], expected[theirs], 1e-12, err_msg=ours)


def test_the_largest_labels_take_no_more_memory_than_small_ones():
    labels = np.array([[2**64 - 1, 0, 2**40], [2**64 - 1, 0, 0]], np.uint64)
    table = tamis.measure(labels, memory="1M")
    assert (table["label"].tolist(), table["count"].tolist()) == ([2**40, 2**64 - 1], [1, 2])


def test_without_a_threshold_the_error_says_what_each_value_keeps():
    with pytest.raises(ValueError, match=r"200 keeps (\d+)") as error:
        tamis.spots(VALUES, 1)
    assert f"200 keeps {len(tamis.spots(VALUES, 1, 200)['x'])}," in str(error.value)
