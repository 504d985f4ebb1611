"""Files that stay on the disk: `open`, `info`, paths as inputs, writing Dask arrays, and progress."""

import io
import pickle
from dataclasses import replace

import dask.array as da
import numpy as np
import pytest
import tamis
from hypothesis import given
from hypothesis.extra.numpy import basic_indices
from numpy.testing import assert_array_equal
from tqdm import tqdm

GEOMETRY = tamis.Geometry({"z": 2.0, "y": 0.5, "x": 0.5}, unit="um")
VOLUME = np.random.default_rng(1).integers(0, 4096, (12, 90, 400), np.uint16)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    path = tmp_path_factory.mktemp("lazy") / "stack.ome.tif"
    tamis.write(path, tamis.Image(VOLUME, "zyx", GEOMETRY))
    return path


@given(index=basic_indices(VOLUME.shape))
def test_a_file_slices_like_an_array(stack, index):
    assert_array_equal(tamis.open(stack)[index], VOLUME[index], strict=True)


def test_only_what_is_picked_is_read(tmp_path):
    store = tmp_path / "a.ome.zarr"
    tamis.write(store, tamis.Image(VOLUME, "zyx", GEOMETRY), chunks={"z": 1})
    for chunk in store.glob("0/7/*/*"):
        chunk.write_bytes(b"damaged")
    assert tamis.info(store)[1:4] == (VOLUME.shape, "uint16", "zyx")
    image = tamis.open(store)
    assert image.geometry.spacing == GEOMETRY.spacing
    assert_array_equal(image[::2], VOLUME[::2])
    assert_array_equal(image.to_dask((1, -1, -1))[8:], VOLUME[8:])
    with pytest.raises(OSError, match="a.ome.zarr"):
        image[7]


def test_operations_take_paths_and_lazy_images(stack, monkeypatch):
    monkeypatch.setenv("HOME", str(stack.parent))
    expected = tamis.gaussian(tamis.read(stack), "1um")
    lazy = tamis.open("~/stack.ome.tif")
    for source in (stack, "~/stack.ome.tif", lazy, pickle.loads(pickle.dumps(lazy)), lazy.chunked(50)):
        blurred = tamis.gaussian(source, "1um", memory="2M")
        assert_array_equal(blurred, expected)
        assert blurred.geometry == GEOMETRY
    assert tamis.stats(stack)["max"] == VOLUME.max()
    assert_array_equal(tamis.open(stack, 3), tamis.open(VOLUME, 3))
    assert not tamis.subtract(lazy, by=lazy).array.any()


def test_a_lazy_image_may_say_more_than_its_file(stack, tmp_path):
    frames = replace(tamis.open(stack), axes="tyx", geometry=tamis.Geometry())
    assert_array_equal(tamis.gaussian(frames, 1), tamis.gaussian(VOLUME, 1, axes="tyx"))
    tamis.write(tmp_path / "frames.ome.zarr", frames)
    assert tamis.info(tmp_path / "frames.ome.zarr").axes == "tyx"
    assert_array_equal(tamis.read(tmp_path / "frames.ome.zarr"), VOLUME)


def test_a_part_of_a_mask_is_not_taken_for_intensities(tmp_path):
    mask = np.zeros((3, 200, 200), np.uint8)
    mask[:, 40:120, 30:90], mask[:, 130:180, 100:190] = 1, 7
    tamis.write(tmp_path / "mask.tif", mask)
    lazy = tamis.open(tmp_path / "mask.tif")
    for image in (lazy, lazy[1], lazy.chunked()):
        with pytest.raises(ValueError, match="labels"):
            tamis.resize(image, scale=0.7)


def test_a_file_that_has_changed_is_refused(tmp_path):
    tamis.write(tmp_path / "a.npy", VOLUME)
    lazy = tamis.open(tmp_path / "a.npy")
    tamis.write(tmp_path / "a.npy", VOLUME[:3], overwrite=True)
    with pytest.raises(OSError, match="has changed"):
        tamis.gaussian(lazy, 1)
    with pytest.raises(FileNotFoundError):
        tamis.open(tmp_path / "b.npy")


@pytest.mark.parametrize("name", ["a.ome.tif", "a.ome.zarr", "a.nii.gz"])
def test_each_block_of_a_dask_array_is_computed_once_for_writing(tmp_path, name):
    computed = []

    def count(block):
        computed.append(block.shape)
        return block

    lazy = da.from_array(VOLUME, (5, 50, 200)).map_blocks(count, meta=VOLUME[:0])
    tamis.write(tmp_path / name, tamis.Image(lazy, "zyx", GEOMETRY), memory="8M")
    assert_array_equal(tamis.read(tmp_path / name), VOLUME)
    assert tamis.info(tmp_path / name).geometry.spacing == GEOMETRY.spacing
    with pytest.raises(FileExistsError):
        tamis.write(tmp_path / name, lazy)
    assert len(computed) == lazy.npartitions
    assert [each.name for each in tmp_path.iterdir()] == [name]


def test_a_dask_array_that_fails_leaves_nothing(tmp_path):
    lazy = da.from_array(VOLUME, 50).map_blocks(np.sqrt, meta=VOLUME[:0])
    with pytest.raises(ValueError, match="declares uint16"):
        tamis.write(tmp_path / "a.tif", lazy)
    assert not list(tmp_path.iterdir())


def test_progress_rises_to_one(stack, tmp_path):
    for call in (
        lambda **more: tamis.gaussian(stack, 2, memory="3M", **more),
        lambda **more: tamis.Pipeline().median(3).run(stack, tmp_path / "a.tif", memory="3M", **more),
        lambda **more: tamis.write(tmp_path / "b.tif", da.from_array(VOLUME, 50), **more),
    ):
        shares = []
        call(progress=shares.append)
        assert shares == sorted(shares)
        assert shares[0] < shares[-1] == 1


def test_progress_moves_a_bar_of_tqdm(capsys):
    with tqdm(file=io.StringIO()) as bar:
        tamis.gaussian(VOLUME, 2, progress=bar)
        assert bar.n == bar.total == 100
    tamis.gaussian(VOLUME, 2, progress=tqdm)
    assert "100%" in capsys.readouterr().err


def test_progress_can_stop_a_run(stack, tmp_path):
    def stop(done):
        raise KeyError(done)

    with pytest.raises(KeyError):
        tamis.Pipeline().median(3).run(stack, tmp_path / "a.tif", memory="3M", progress=stop)
    assert not list(tmp_path.iterdir())
    assert tamis.gaussian(stack, 1).shape == VOLUME.shape
