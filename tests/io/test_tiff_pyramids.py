"""Pyramids in OME-TIFF, as tifffile reads them."""

import numpy as np
import pytest
import tifffile
import zarr
from test_zarr import halved
from test_zarr_stores import commonest
from volumes import assert_same, samples


def levels_of(path):
    with tifffile.TiffFile(path) as file:
        assert file.is_ome
        (series,) = file.series
        assert all(level.keyframe.is_tiled for level in series.levels)
        assert all(level.keyframe.is_reduced for level in series.levels[1:])
        return [level.asarray() for level in series.levels]


@pytest.mark.parametrize(
    ("axes", "shape", "compression"),
    [("yx", (530, 1100), "none"), ("tczyx", (2, 2, 3, 21, 37), "zstd"), ("zyxc", (2, 37, 50, 3), "deflate")],
)
def test_each_page_has_its_levels(writes, reads, axes, shape, compression):
    image = samples(shape, "uint8").astype("float32")
    writes("out.ome.tif", image, axes, "--levels", 3, "--compression", compression, "--input-spacing", "0.5um")
    assert reads("out.ome.tif", image, axes).spacing["x"] == 0.5
    levels = levels_of("out.ome.tif")
    assert len(levels) == 3
    for level in levels:
        assert_same(level, image)
        image = halved(image, [axes.index("y"), axes.index("x")])


def test_auto_goes_on_until_a_plane_is_one_tile_and_may_be_run_again(writes):
    for _ in range(2):
        writes("out.ome.tif", samples((9, 1030)), "yx", "--levels", "auto", "--overwrite", "--compression", "lzw")
    assert [level.shape for level in levels_of("out.ome.tif")] == [(9, 1030), (5, 515), (3, 258)]


def test_labels_and_alpha_shrink_as_in_zarr(tamis, writes, refuses):
    labels = np.random.default_rng(1).integers(0, 3, (21, 37), "uint32")
    writes("labels.ome.tif", labels, "yx", "--levels", 2, "--labels")
    assert_same(levels_of("labels.ome.tif")[1], commonest(labels))
    refuses(".written.npy", "--no-labels", "--levels", 2, output="out.ome.tif", status=2)
    refuses(".written.npy", ".ome.tif", "--levels", 2, output="out.tif", status=2)

    tifffile.imwrite("in.tif", samples((21, 37, 4), "uint8"), extrasamples=["unassalpha"])
    for name in "out.ome.tif", "out.zarr":
        tamis("convert", "in.tif", name, "--levels", 2)
    assert_same(levels_of("out.ome.tif")[1], zarr.open_group("out.zarr")["1"][...].transpose(1, 2, 0))
