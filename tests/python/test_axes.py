"""Selecting, joining, flipping and cropping by content, on arrays, in Dask and from file to file."""

from dataclasses import replace

import dask.array as da
import numpy as np
import pytest
import tamis
import xarray
from numpy.testing import assert_allclose, assert_array_equal

VOLUME = np.random.default_rng(0).integers(1, 4096, (9, 14, 11), np.uint16)
PADDED = np.pad(VOLUME, [(2, 5), (0, 3), (4, 1)])
SAGITTAL = tamis.Geometry(orientation={"x": (0, 1, 0), "y": (0, 0, -1), "z": (1, 0, 0)})
START = tamis.Pipeline()

CASES = {
    "select": (START.select({"y": 4}), PADDED[:, 4]),
    "select two": (START.select({"z": 3, "x": 5}), PADDED[3, :, 5]),
    "flip": (START.flip("zx"), PADDED[::-1, :, ::-1]),
    "concatenate": (START.join([PADDED[:, 3:8], PADDED[:, :1]], "y"), PADDED[:, np.r_[:17, 3:8, :1]]),
    "stack": (START.join([PADDED + i for i in range(1, 9)], "t"), np.stack([PADDED + i for i in range(9)])),
    "nonzero": (START.crop(nonzero=True), VOLUME),
    "margin": (START.flip("y").crop(nonzero=True, margin=2).flip("y"), PADDED[:13, :16, 2:]),
    "like": (START.pad(multiple_of=7).crop(like=PADDED, place="center"), PADDED),
}


@pytest.mark.parametrize("case", CASES)
def test_as_numpy_everywhere(case, tmp_path):
    chain, expected = CASES[case]
    assert_array_equal(chain(PADDED), expected, strict=True)
    assert_array_equal(chain(da.from_array(PADDED, (5, 6, 7))).compute(), expected, strict=True)
    np.save(tmp_path / "in.npy", PADDED)
    chain.run(tmp_path / "in.npy", tmp_path / "out.npy", memory="1M")
    assert_array_equal(np.load(tmp_path / "out.npy"), expected, strict=True)


def test_reorient_in_dask():
    lazy = tamis.reorient(tamis.Image(da.from_array(VOLUME, 5), "zyx", SAGITTAL), "LPS")
    assert_array_equal(lazy.array.compute(), VOLUME[:, ::-1].transpose(1, 2, 0))
    assert lazy.geometry.orientation == {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1)}


def test_joining_dask_arrays_keeps_the_blocks_small():
    first = da.from_array(VOLUME, (3, 7, 11))
    for along, expected in (("z", np.concatenate), ("t", np.stack)):
        lazy = tamis.join(first, [first + 1, first + 2], along)
        assert_array_equal(lazy.compute(), expected([VOLUME, VOLUME + 1, VOLUME + 2]))
        assert np.prod(lazy.chunksize) <= np.prod(first.chunksize)


def test_a_pipeline_finds_the_box_of_each_input():
    chain = START.crop(nonzero=True)
    assert chain(np.array([0, 1, 2, 0])).tolist() == [1, 2]
    assert chain(np.array([0, 0, 0, 3])).tolist() == [3]


def test_a_save_before_the_crop_is_written_once(tmp_path):
    START.save(tmp_path / "whole.npy").crop(nonzero=True)(PADDED)
    assert_array_equal(np.load(tmp_path / "whole.npy"), PADDED)


def test_masks_stay_boolean():
    mask = PADDED > 2000
    for result in (tamis.join(mask, mask, "c"), tamis.crop(mask, nonzero=True), tamis.select(mask, {"z": 3})):
        assert result.dtype == bool
    assert tamis.join(mask, PADDED.astype(np.uint8), "c").dtype == np.uint8


def test_types_join_without_loss():
    assert tamis.join(np.uint16([65535]), np.int8([-1]), "x").tolist() == [65535, -1]
    assert tamis.join(np.uint64([2**64 - 1]), np.uint8([1]), "x").tolist() == [2**64 - 1, 1]
    with pytest.raises(ValueError, match="no type holds"):
        tamis.join(np.int64([2**60 + 1]), np.float32([1]), "x")


def test_the_dims_of_an_xarray_follow():
    named = xarray.DataArray(VOLUME, dims=("channel", "row", "col"))
    assert tamis.select(named, {"c": 1}).dims == ("row", "col")
    assert tamis.join(named, named, "t").dims == ("t", "channel", "row", "col")


def test_channels_come_apart_and_together_again():
    cells = tamis.Image(VOLUME[:3], "cyx", channel_names=("DAPI", "488", "0"))
    first, *rest = (tamis.select(cells, {"c": name}) for name in cells.channel_names)
    assert tamis.join(first, rest, "c").channel_names == cells.channel_names
    assert_array_equal(tamis.select(cells, {"c": 488}).array, VOLUME[1])
    assert tamis.flip(cells, "c").channel_names == ("0", "488", "DAPI")
    with pytest.raises(ValueError, match="another order"):
        tamis.join(cells, tamis.flip(cells, "c"), "t")


@pytest.mark.parametrize(
    ("chain", "words"),
    [
        (START.select({"z": 9}), "from 0 to 8"),
        (START.select({"z": -1}), "from 0 to 8"),
        (START.select({"z": "top"}), "give an index"),
        (START.join(VOLUME[:, 1:], "z"), "only along z"),
        (START.join([], "z"), "one image or more"),
        (START.flip("xx"), "twice"),
        (START.reorient("RAS"), "how it lies in space"),
        (START.reorient("RLS"), "one each of"),
        (START.multiply(0).crop(nonzero=True), "every sample is 0"),
        (START.crop({"x": (0, 2)}, nonzero=True), "nonzero"),
        (START.crop(like=VOLUME[1:]), "place"),
        (START.crop(nonzero=True, margin=-1), "margin"),
    ],
)
def test_refusals(chain, words):
    with pytest.raises(ValueError, match=words):
        chain(VOLUME)


def test_a_crop_off_the_grid_is_refused():
    image = tamis.Image(VOLUME, "zyx", tamis.Geometry(spacing=dict.fromkeys("zyx", 1), origin=dict.fromkeys("zyx", 0)))
    with pytest.raises(ValueError, match="another spacing along x"):
        tamis.crop(image, like=tamis.bin(image, {"x": 2}))
    with pytest.raises(ValueError, match="between the samples along x"):
        tamis.crop(image, like=tamis.Image(VOLUME, "zyx", replace(image.geometry, origin={"x": 0.5})))


@pytest.mark.parametrize(
    "chain",
    [START.frequency(lowpass=0.2, border="mirror"), START.spectrum(), START.resize(scale=0.7, method="fourier")],
    ids=repr,
)
def test_fourier_transforms_of_a_file_that_does_not_fit(chain, tmp_path, noise):
    volume = noise(45, 96, 101)
    np.save(tmp_path / "in.npy", volume)
    with pytest.warns(UserWarning, match="spool"):
        chain.run(tmp_path / "in.npy", tmp_path / "out.npy", memory="2M", device="cpu")
    whole = chain(volume)
    assert_allclose(np.load(tmp_path / "out.npy"), whole, rtol=0, atol=1e-5 * whole.max())
