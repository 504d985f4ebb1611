"""Outputs say which chain and which version made them, where other programs find it."""

import json
from pathlib import Path

import mrcfile
import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK
import tifffile
import zarr
from PIL import Image


def from_tiff(path):
    with tifffile.TiffFile(path) as file:
        return file.pages[0].software


def from_picture(path):
    with Image.open(path) as picture:
        return picture.info["Tamis made by"] if picture.format == "PNG" else picture.info["comment"].decode()


def from_nifti(path):
    (extension,) = nibabel.load(path).header.extensions
    return extension.content.decode()


def from_mrc(path):
    with mrcfile.open(path) as file:
        (label,) = file.get_labels()
        return label.rstrip()


READERS = {
    "tif": from_tiff,
    "ome.tif": from_tiff,
    "png": from_picture,
    "jpg": from_picture,
    "nii.gz": from_nifti,
    "nrrd": lambda path: nrrd.read_header(path)["TamisMadeBy"],
    "mha": lambda path: SimpleITK.ReadImage(path).GetMetaData("TamisMadeBy"),
    "mrc": from_mrc,
    "zarr": lambda path: zarr.open_group(path).attrs["tamis"]["made_by"],
}


@pytest.fixture
def made_by(tamis):
    np.save("private.npy", np.full((8, 9), 50, np.uint8))
    return lambda path: json.loads(tamis("info", "--json", path).stdout).get("made_by")


@pytest.mark.parametrize("extension", READERS)
def test_an_output_names_the_latest_chain_and_no_path(tamis, made_by, extension):
    version = tamis("--version").stdout.split()[1]
    first, second = f"a.{extension}", f"b.{extension}"
    tamis(
        "gaussian",
        "private.npy",
        first,
        "--sigma",
        "x=1.5",
        "then",
        "minimum",
        "--by",
        Path("private.npy").resolve(),
        "--dtype",
        "uint8",
    )
    expected = f"Tamis {version} (gaussian --sigma x=1.5 then minimum --by FILE --dtype uint8)"
    assert READERS[extension](first) == made_by(first) == expected
    tamis("convert", first, second)
    assert READERS[extension](second) == made_by(second) == f"Tamis {version} (convert)"


@pytest.mark.parametrize("extension", ["mha", "mrc"])
def test_a_short_header_says_that_the_chain_goes_on(tamis, made_by, extension):
    tamis("convert", "private.npy", f"a.{extension}", *["then", "box", "--size", 3] * 40)
    assert READERS[extension](f"a.{extension}") == made_by(f"a.{extension}")
    assert made_by(f"a.{extension}").endswith(" ...)")


def test_saved_images_numbered_files_and_labels_name_theirs(tamis, made_by):
    np.save("stack.npy", np.ones((6, 8, 9), np.uint8))
    tamis("box", "stack.npy", "z{z}.tif", "--size", 3, "then", "save", "a.zarr", "then", "add", "--by", 2)
    assert made_by("a.zarr").endswith("(box --size 3 then save --to FILE)")
    assert made_by("z1.tif").endswith("then add --by 2)")
    tamis("threshold", "a.zarr", "a.zarr/labels/mask", "--above", 0.5)
    assert made_by("a.zarr/labels/mask").endswith("(threshold --above 0.5)")
