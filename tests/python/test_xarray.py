"""The dims of an xarray name the axes."""

import dask.array as da
import numpy as np
import pytest
import tamis
import xarray
from numpy.testing import assert_array_equal


@pytest.mark.parametrize("dims", [("c", "y", "x"), ("channel", "Y", "X"), ("time", "row", "col")])
def test_only_space_is_blurred(dims):
    planes = np.arange(8.0)[:, None, None] * np.ones((8, 20, 30))
    blurred = tamis.box(tamis.gaussian(xarray.DataArray(planes, dims=dims), 2), 3)
    assert blurred.dims == dims
    np.testing.assert_allclose(blurred, planes)


def test_names_follow_their_axes(noise):
    array = noise(8, 20, 30)
    lazy = tamis.transpose(xarray.DataArray(da.from_array(array, 9), dims=("band", "y", "x")), "tyxc")
    assert lazy.dims == ("t", "y", "x", "band")
    assert isinstance(lazy.data, da.Array)
    assert_array_equal(lazy[0], np.moveaxis(array, 0, -1))


def test_names_count_wherever_an_image_is_taken(noise, tmp_path):
    labelled = xarray.DataArray(noise(8, 20, 30), dims=("c", "y", "x"))
    tamis.write(tmp_path / "a.ome.tif", labelled)
    assert tamis.read(tmp_path / "a.ome.tif").axes == tamis.convert(tamis.Image(labelled)).axes == "cyx"
    assert tamis.resize(labelled, like=xarray.DataArray(np.zeros((6, 5)), dims=("x", "y"))).shape == (8, 5, 6)


@pytest.mark.parametrize("dims", [("angle", "y", "x"), ("c", "channel", "x")])
def test_unknown_names_are_refused(noise, dims):
    labelled = xarray.DataArray(noise(8, 20, 30), dims=dims)
    with pytest.raises(ValueError, match="rename them.*axes="):
        tamis.gaussian(labelled, 1)
    assert_array_equal(tamis.gaussian(labelled, 1, axes="tyx"), tamis.gaussian(labelled.data, 1, axes="tyx"))


def test_axes_without_names_are_those_of_a_bare_array(noise):
    volume = noise(8, 20, 30)
    assert_array_equal(tamis.gaussian(xarray.DataArray(volume), 1), tamis.gaussian(volume, 1))


def test_coordinates_are_the_geometry(noise):
    places = {
        "c": ["DAPI", "GFP"],
        "y": ("y", 9 - np.arange(20) / 2, {"units": "µm"}),
        "x": ("x", np.arange(30) / 4, {"units": "um"}),
    }
    labelled = xarray.DataArray(noise(2, 20, 30), places, ("c", "y", "x"), "cells")
    assert_array_equal(tamis.gaussian(labelled, "1um"), tamis.gaussian(labelled.data, {"y": 2, "x": 4}, axes="cyx"))
    xarray.testing.assert_allclose(tamis.bin(labelled, 2), labelled.coarsen(y=2, x=2).mean())
    xarray.testing.assert_equal(tamis.as_image(labelled).to_xarray(), labelled)
    assert tamis.bin(labelled, 2).name == "cells"


def test_other_coordinates_stay_where_the_samples_do(noise):
    depths = [0, 1, 3, 7]
    labelled = xarray.DataArray(noise(4, 20, 30), {"z": depths, "well": "B2"}, ("z", "y", "x"))
    for result in (tamis.gaussian(labelled, 1), tamis.crop(labelled, {"x": (3, 9)}), tamis.label(labelled > 50)):
        assert (result.z.values.tolist(), result.well) == (depths, "B2")
    assert "z" not in tamis.flip(labelled, along="z").coords
