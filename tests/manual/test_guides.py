"""The guides run, give what they promise, and show pictures of that."""

import doctest
import runpy

import nibabel
import numpy as np
import pytest
import tifffile
import zarr
from numpy.testing import assert_allclose, assert_array_equal
from pages import ROOT, blocks
from PIL import Image

DRAWING = runpy.run_path(str(ROOT / "scripts/draw_guides.py"))


@pytest.fixture
def follow(tamis_path, tmp_path, monkeypatch):
    def run(guide):
        monkeypatch.chdir(tmp_path)
        DRAWING["follow"](guide, tamis_path, tmp_path)
        for name, picture in DRAWING["GUIDES"][guide](tmp_path).items():
            kept = np.array(Image.open(ROOT / f"docs/images/{name}.png"), int)
            assert_allclose(picture, kept, atol=2, err_msg=name)

    return run


def centre_and_spread(volume, near):
    """Of the light in a box, in samples."""
    index = np.mgrid[tuple(slice(n - 7, n + 8) for n in near)]
    weights = volume[tuple(index)].clip(0).ravel()
    index = index.reshape(3, -1)
    return np.average(index, 1, weights), np.sqrt(np.trace(np.cov(index, aweights=weights)))


def test_beads_lie_where_they_were_put_and_get_sharper(follow):
    follow("light-sheet.md")
    truth = runpy.run_path(str(ROOT / "scripts/simulate_light_sheet.py"))
    store = zarr.open_group("sheet.ome.zarr", mode="r")
    upright, sharp = tifffile.imread("upright.tif"), store["0"][...]
    assert sorted(store.array_keys()) == ["0", "1", "2"]
    for bead in truth["BEADS"] / truth["PIXEL"]:
        (_, before), (centre, after) = (centre_and_spread(each, bead.round().astype(int)) for each in (upright, sharp))
        assert_allclose(centre, bead, atol=0.5)
        assert after < 0.6 * before


def test_a_mask_comes_back_exactly(follow):
    follow("ct.md")
    scan, organs, given, target, result = (
        nibabel.load(f"{name}.nii.gz") for name in ("ct", "organs", "input", "target", "result")
    )
    assert nibabel.aff2axcodes(given.affine) == tuple("RAS")
    assert_allclose(given.header.get_zooms(), 2.5)
    assert all(length % 16 == 0 for length in given.shape)
    assert target.shape == given.shape
    assert_array_equal(target.affine, given.affine)
    assert_array_equal(result.affine, scan.affine)
    assert_array_equal(np.asarray(result.dataobj), np.asarray(organs.dataobj), strict=True)

    examples = doctest.DocTestParser().get_doctest("".join(blocks("docs/guides/ct.md", "python")), {}, "ct", None, 0)
    assert doctest.DocTestRunner().run(examples) == (0, len(examples.examples))
