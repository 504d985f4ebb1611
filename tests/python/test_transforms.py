"""Transforms against known truth, in Dask, and with bad options."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import tamis
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

PIXEL, BEAD_SIGMA = 0.1, 0.2


def scanned_bead(angle, step, shape):
    """A round bead in the middle of a scan, as its camera sees it, and its place."""
    k, j, i = np.indices(shape)
    turn = np.radians(angle)
    places = np.stack([j * PIXEL * np.sin(turn), k * step + j * PIXEL * np.cos(turn), i * PIXEL], -1)
    centre = places.mean((0, 1, 2)) + (0.013, 0.071, 0.022)
    return np.exp(-((places - centre) ** 2).sum(-1) / (2 * BEAD_SIGMA**2)).astype(np.float32), centre


@pytest.mark.parametrize(("angle", "step"), [(30, 0.4), (31.8, -0.4), (45, 0.25), (147.5, 0.35), (-20, 0.5)])
def test_a_bead_stays_single_and_round(angle, step):
    frames, centre = scanned_bead(angle, step, (24, 64, 20))
    geometry = tamis.Geometry({"z": 7, "y": PIXEL, "x": PIXEL}, {"z": 0, "y": 0, "x": 0}, "um")
    result = tamis.deskew(tamis.Image(frames, "zyx", geometry), angle, step=step)
    assert result.geometry.spacing == dict.fromkeys("zyx", PIXEL)
    bead = result.array
    assert ndimage.label((bead == ndimage.maximum_filter(bead, 3)) & (bead > 0.02), np.ones((3, 3, 3)))[1] == 1
    places = np.indices(bead.shape).reshape(3, -1).T * PIXEL + [result.geometry.origin[axis] for axis in "zyx"]
    assert_allclose(np.average(places, 0, bead.ravel()), centre, atol=0.02 * PIXEL)
    widths = np.sqrt(np.linalg.eigvalsh(np.cov(places.T, aweights=bead.ravel(), ddof=0)))
    assert_allclose(widths, BEAD_SIGMA, rtol=0.1)


def test_positions_stay_exact_far_along_an_axis():
    stripes = np.tile(np.float32([0, 1]), 2**19 + 40)
    result = tamis.affine(stripes, [[1 - 1e-7, 0.3]], method="linear")
    far = np.r_[2**20 - 50 : 2**20 + 50]
    assert_allclose(result[far], 1 - abs((far * (1 - 1e-7) + 0.3) % 2 - 1), atol=1e-6)


def test_labels_are_never_blended(noise):
    labels = tamis.Image(noise(20, 24, dtype=np.uint64) % 3 * np.uint64(2**60 + 1), "yx", content="labels")
    for result in (tamis.rotate(labels, 20), tamis.warp(labels, noise(2, 20, 24) / 30), tamis.shift(labels, 0.4)):
        assert result.content == "labels"
        assert_array_equal(np.unique(result.array), np.unique(labels.array))
    with pytest.raises(ValueError, match="labels"):
        tamis.rotate(labels.array, 20)


def test_operands_are_arrays_or_files(noise, tmp_path):
    frames, table = noise(2, 6, 7), pd.DataFrame({"name": ["a", "b"], "Y": [0, 2], "x": [0.0, -1.0]})
    table.to_csv(tmp_path / "shifts.csv")
    for given in (table, table.to_dict("list"), tmp_path / "shifts.csv"):
        moved = tamis.shift(frames, table=given, border="wrap", axes="tyx")
        assert_array_equal(moved, [frames[0], np.roll(frames[1], (2, -1), (0, 1))])
    rows = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 1]])
    np.save(tmp_path / "m.npy", rows)
    for given in (rows, rows[:2].tolist(), str(tmp_path / "m.npy")):
        assert_array_equal(tamis.affine(frames[0], given, size=(7, 6)), frames[0].T)


FIELD = np.random.default_rng(0).uniform(-3, 3, (3, 9, 20, 22)).astype(np.float32)
IN_DASK = {
    "affine": tamis.Pipeline().affine([[1.6, 0.1, 0, -2], [0.2, 0.9, -0.4, 3], [0, 0.4, 1, -4]], size={"z": 7}),
    "far outside": tamis.Pipeline().affine([[1, 0, 0, 0], [0, 1, 0.1, 15], [0, 0, 1, 0]], method="linear"),
    "rotate": tamis.Pipeline().rotate(35, plane="zx", expand=True, method="spline", border="wrap"),
    "shift": tamis.Pipeline().shift(table={"y": [1.5, -7], "x": [0, 0.25]}),
    "deskew": tamis.Pipeline().deskew(30, step=2).gaussian(0.5),
    "warp": tamis.Pipeline().warp(FIELD),
}


@pytest.mark.parametrize("name", IN_DASK)
def test_dask_gives_the_same(noise, name):
    frames, options = noise(2, 9, 20, 22), {"axes": "tzyx", "input_spacing": {"zyx": 1}}
    lazy = IN_DASK[name](da.from_array(frames, (1, 5, 8, 12)), **options)
    assert_array_equal(lazy.compute(scheduler="synchronous"), IN_DASK[name](frames, **options))


@pytest.mark.parametrize(
    ("operation", "options", "complaint"),
    [
        (tamis.affine, {}, "matrix"),
        (tamis.affine, {"matrix": np.eye(3)}, "3 rows of 4"),
        (tamis.affine, {"matrix": np.ones(4)}, "rows and columns"),
        (tamis.affine, {"matrix": np.ones((3, 4))}, "singular"),
        (tamis.affine, {"matrix": np.full((3, 4), np.inf)}, "finite"),
        (tamis.affine, {"matrix": np.eye(4), "transform_unit": "mm"}, "in samples"),
        (tamis.rotate, {"angle": np.nan}, "finite"),
        (tamis.rotate, {"angle": 3, "plane": "xx"}, "zy"),
        (tamis.shift, {"by": {"x": "2um"}}, "input_spacing"),
        (tamis.deskew, {"angle": 30, "step": 2}, "pixel size"),
        (tamis.deskew, {"angle": 30, "input_spacing": {"yx": 1}}, "step"),
        (tamis.deskew, {"angle": 180, "input_spacing": 1}, "all planes would lie in one"),
        (tamis.deskew, {"angle": 30, "step": "4mm", "input_spacing": "0.1um"}, "check the units"),
        (tamis.deskew, {"angle": 30, "input_spacing": 1, "method": "cubic"}, "linear"),
        (tamis.warp, {"field": np.zeros((2, 6, 7, 8))}, r"must be \(c=3, z=6, y=7, x=8\)"),
        (tamis.warp, {"field": np.zeros((3, 6, 8, 7))}, r"must be \(c=3, z=6, y=7, x=8\)"),
    ],
)
def test_bad_options(noise, operation, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        operation(noise(6, 7, 8), axes="zyx", **options)
