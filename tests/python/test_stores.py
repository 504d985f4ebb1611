"""What files have besides one array: levels, chunks, pieces, and the chain that made them."""

import numpy as np
import pytest
import tamis
import tifffile
import zarr

VOLUME = np.arange(4 * 20 * 24, dtype=np.float32).reshape(4, 20, 24)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_shards_are_written_and_levels_read():
    tamis.write("a.zarr", VOLUME, chunks=(1, 8, 8), shards={"z": 2, "yx": 16}, ome_version=0.5, levels=2)
    first = zarr.open_group("a.zarr")["0"]
    assert (first.chunks, first.shards) == ((1, 8, 8), (2, 16, 16))
    assert tamis.list_series("a.zarr")[0].levels == 2
    np.testing.assert_array_equal(tamis.read("a.zarr", level=1).array, zarr.open_group("a.zarr")["1"][...])
    with pytest.raises(ValueError, match="2 levels"):
        tamis.read("a.zarr", level=2)


def test_named_files_are_written_read_and_joined():
    tamis.write("t{t}.tif", VOLUME, axes="tyx")
    image = tamis.read("t{t}.tif")
    assert image.axes == "tyx"
    np.testing.assert_array_equal(image.array, VOLUME)
    tamis.write("part1.tif", VOLUME[:3], axes="tyx")
    tamis.write("part2.tif", VOLUME[3:], axes="tyx")
    np.testing.assert_array_equal(tamis.read("part*.tif", join="t").array, VOLUME)


def test_a_pipeline_between_files_is_recorded_until_the_image_changes():
    def software(path):
        with tifffile.TiffFile(path) as file:
            return file.pages[0].software

    tamis.write("in.tif", VOLUME)
    tamis.Pipeline().gaussian(2).save("soft.tif").bin(2).run("in.tif", "out.tif")
    assert software("soft.tif") == f"Tamis {tamis.__version__} (gaussian --sigma 2 then save --to FILE)"
    assert software("out.tif").endswith("then bin --factor 2)")
    tamis.write("copy.tif", tamis.read("out.tif"))
    tamis.write("changed.tif", tamis.box(tamis.read("out.tif"), 3))
    assert (software("copy.tif"), software("changed.tif")) == (software("out.tif"), "")
