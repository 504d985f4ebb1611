"""The plugin, in napari's validator and its model of a viewer, with no display."""

from importlib.resources import files

import dask.array as da
import npe2
import numpy as np
import pytest
import tamis
from napari.components import ViewerModel
from numpy.testing import assert_allclose, assert_array_equal

GEOMETRY = tamis.Geometry({"z": 2.0, "y": 0.5, "x": 0.25}, {"z": 1.0, "y": -3.0, "x": 7.0}, "um")


@pytest.fixture(scope="module")
def manifest():
    found = npe2.PluginManifest.from_file(files("tamis") / "napari.yaml")
    plugins = npe2.PluginManager.instance()
    plugins.register(found)
    yield found
    plugins.unregister(found.name)


@pytest.fixture
def viewer(manifest):
    return ViewerModel()


@pytest.fixture
def stack(noise):
    displays = tamis.Display((0, 0, 255), (5, 80)), tamis.Display((255, 128, 0), (0, 60))
    return tamis.Image(noise(2, 4, 40, 60, dtype=np.uint16), "czyx", GEOMETRY, None, ("DAPI", "actin"), None, displays)


def test_the_manifest_is_valid(manifest):
    manifest.validate_imports()
    assert [len(manifest.contributions.readers), len(manifest.contributions.writers)] == [1, 2]


@pytest.mark.parametrize("name", ["a.ome.zarr", "a.ome.tif"])
def test_channels_open_lazily_with_scale_colours_and_levels(viewer, stack, tmp_path, name):
    tamis.write(tmp_path / name, stack, levels=3)
    first, second = viewer.open(tmp_path / name, plugin="tamis")
    assert (first.name, second.name) == stack.channel_names
    assert [level.shape[-2:] for level in second.data] == [(40, 60), (20, 30), (10, 15)]
    assert isinstance(second.data[0], da.Array)
    assert_array_equal(second.data[0], stack.array[1])
    assert_allclose([second.scale, second.translate], [[2, 0.5, 0.25], [1, -3, 7]])
    assert str(second.units[0]) == "micrometer"
    assert_allclose(second.colormap.colors[-1], [1, 128 / 255, 0, 1], atol=1e-6)
    assert list(first.contrast_limits) == [5, 80]

    assert viewer.layers.save(str(tmp_path / "b.ome.tif"), plugin="tamis")
    saved = tamis.read(tmp_path / "b.ome.tif")
    assert_array_equal(saved, stack)
    assert (saved.axes, saved.geometry, saved.channel_names) == ("czyx", GEOMETRY, stack.channel_names)
    assert saved.displays == stack.displays


def test_every_format_that_is_written_opens_again(viewer, manifest, noise, tmp_path):
    plane = noise(20, 30, 3, dtype=np.uint8)
    for number, extension in enumerate(manifest.contributions.writers[0].filename_extensions):
        path = tmp_path / f"{number}{extension}"
        samples = plane if extension == ".ppm" else plane[..., 0]
        assert viewer.add_image(samples, rgb=samples.ndim == 3).save(str(path), plugin="tamis")
        (layer,) = viewer.open(path, plugin="tamis")
        assert layer.rgb == (extension == ".ppm")
        assert_allclose(np.squeeze(layer.data), samples, atol=30 if extension.startswith(".jp") else 0)


def test_labels_keep_their_place(viewer, stack, tmp_path):
    turned = {"x": (0.0, 1.0, 0.0), "y": (-1.0, 0.0, 0.0), "z": (0.0, 0.0, 1.0)}
    geometry = tamis.Geometry(GEOMETRY.spacing, GEOMETRY.origin, "mm", turned)
    tamis.write(tmp_path / "a.nii", tamis.Image(stack.array[0] // 30, "zyx", geometry, content="labels"))
    (layer,) = viewer.open(tmp_path / "a.nii", plugin="tamis")
    assert type(layer).__name__ == "Labels"
    layer.save(str(tmp_path / "b.nii.gz"), plugin="tamis")
    assert tamis.read(tmp_path / "b.nii.gz").geometry == geometry
    layer.scale = 3, 1, 1
    layer.save(str(tmp_path / "b.nii.gz"), plugin="tamis")
    moved = tamis.read(tmp_path / "b.nii.gz")
    assert (moved.content, moved.geometry.spacing, moved.geometry.unit) == ("labels", {"z": 3, "y": 1, "x": 1}, "mm")


def test_the_labels_in_a_store_open_with_it(viewer, stack, tmp_path):
    tamis.write(tmp_path / "a.ome.zarr", stack[0])
    tamis.write(tmp_path / "a.ome.zarr/labels/bright", tamis.threshold(stack[0], above=50))
    assert [type(each).__name__ for each in viewer.open(tmp_path / "a.ome.zarr", plugin="tamis")] == ["Image", "Labels"]


def test_what_a_file_would_lose_is_refused(viewer, noise, tmp_path):
    with pytest.raises(OSError, match="turned"):
        viewer.add_image(noise(20, 30), rotate=30).save(str(tmp_path / "a.tif"), plugin="tamis")
    viewer.layers[0].rotate = 0
    viewer.add_image(noise(20, 31))
    with pytest.raises(OSError, match="one by one"):
        viewer.layers.save(str(tmp_path / "a.tif"), plugin="tamis")
    assert not list(tmp_path.iterdir())
