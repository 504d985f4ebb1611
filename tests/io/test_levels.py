"""Reading the smaller levels of pyramids."""

import json

import numpy as np
import pytest
import tifffile
from test_n5 import VOLUME, change, save_n5
from test_zarr import halved
from volumes import samples


@pytest.mark.parametrize("name", ["a.ome.tif", "a.ome.zarr"])
def test_a_level_has_its_own_samples_spacing_and_origin(writes, reads, refuses, name):
    image = samples((2, 21, 37), "uint8").astype("float32")
    writes(name, image, "cyx", "--levels", 3, "--input-spacing", "0.5um")
    assert reads(name, image, "cyx").levels == 3
    info = reads(name, halved(halved(image, [1, 2]), [1, 2]), "cyx", "--level", 2)
    assert (info.spacing, info.origin, info.unit) == ({"y": 2, "x": 2}, {"y": 0.75, "x": 0.75}, "um")
    for level in 3, -1:
        refuses(name, "3 levels, from 0 to 2", "--level", level, status=2)
    refuses(".written.npy", "1 level", "--level", 1, status=2)


def save_pyramid(path, levels):
    with tifffile.TiffWriter(path, ome=True) as file:
        file.write(levels[0], subifds=len(levels) - 1, metadata={"PhysicalSizeX": 1, "PhysicalSizeY": 1})
        for level in levels[1:]:
            file.write(level, subfiletype=1)


def test_another_programs_levels_shrink_by_any_factor_and_stack_in_a_folder(tamis, reads):
    levels = [samples(shape, "uint16") for shape in [(41, 60), (10, 15), (4, 6)]]
    for z in range(2):
        save_pyramid(f"z{z}.tif", [level + z for level in levels])
    assert reads("z0.tif", levels[1], "yx", "--level", 1).spacing == {"y": 4, "x": 4}
    assert reads("z0.tif", levels[2], "yx", "--level", 2).spacing["x"] == 10
    reads("z*.tif", np.stack([levels[1], levels[1] + 1]), "zyx", "--level", 1)
    save_pyramid("same.tif", [levels[0], levels[0]])
    assert "levels" not in json.loads(tamis("info", "--json", "same.tif").stdout)


def test_the_levels_of_n5_are_its_numbered_datasets(reads):
    save_n5("a.n5/raw/s0", VOLUME)
    smaller = save_n5("a.n5/raw/s1", VOLUME[:, ::2, ::2], downsamplingFactors=[2, 2, 1])
    change("a.n5/raw", resolution=[1, 1, 3])
    info = reads("a.n5", smaller, "zyx", "--level", 1)
    assert (info.levels, info.spacing) == (2, {"z": 3, "y": 2, "x": 2})
