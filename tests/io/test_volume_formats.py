"""What must hold for all volume formats: geometry across conversions and operations, budgets, and damage."""

import gzip
import zlib

import numpy as np
import pytest
import SimpleITK as sitk
from volumes import affine, assert_refused, assert_same, info, itk_affine, itk_image, read, samples, write

DEFLATE = ("--compression", "deflate")
FILES = [("a.nii",), ("a.nii.gz",), ("a.nrrd",), ("a.nrrd", *DEFLATE), ("a.mha",), ("a.mha", *DEFLATE), ("a.mrc",)]
ORIENTED = [".nii.gz", ".nrrd", ".mhd", ".zarr"]


@pytest.mark.parametrize("last", ORIENTED[:3])
@pytest.mark.parametrize("middle", ORIENTED)
def test_a_ramp_keeps_its_place_through_operations(tamis, tmp_path, middle, last):
    def ramp(shape, matrix):
        """Each sample is a linear function of its position, so linear operations must keep that true."""
        return np.tensordot([3, -2, 1] @ matrix[:3], [*np.indices(shape)[::-1], np.ones(shape)], 1)

    sitk.WriteImage(itk_image(ramp((12, 14, 16), affine())), tmp_path / "in.mha")
    tamis("crop", "in.mha", f"middle{middle}", "--region", "z=2:12,y=1:13", "then", "bin", "--factor", 2)
    inner = ["then", "crop", "--region", "z=1:9,y=1:11,x=1:15"]
    tamis("resize", f"middle{middle}", f"last{last}", "--scale", 2, "--method", "linear", *inner)
    written = sitk.ReadImage(tmp_path / f"last{last}")
    np.testing.assert_allclose(sitk.GetArrayFromImage(written), ramp((8, 10, 14), itk_affine(written)), atol=1e-4)


@pytest.mark.parametrize("name", ["a.nii", "a.nrrd", "a.mha", "a.mrc", "a.zarr"])
def test_the_unit_survives_and_no_spacing_is_invented(tamis, name):
    write(tamis, samples((3, 4, 5)), "zyx", name)
    assert [info(tamis, name)[key] for key in ("spacing", "origin", "unit", "orientation")] == [None] * 4
    tamis("convert", name, name, "--input-spacing", "z=2um,yx=0.1um", "--overwrite")
    described = info(tamis, name)
    micrometres = {"um": 1, "angstrom": 1e-4}[described["unit"]]
    assert [described["spacing"][axis] * micrometres for axis in "zyx"] == pytest.approx([2, 0.1, 0.1])


@pytest.mark.parametrize("axes", ["tyx", "yxc", "zcyx", "xyz", "tczyx"])
@pytest.mark.parametrize("output", [("a.nii.gz",), ("a.nrrd",), ("a.mhd", *DEFLATE), ("a.zarr",)], ids=" ".join)
def test_axes_keep_their_meaning(tamis, output, axes):
    array = samples((6, 5, 4, 3, 2)[: len(axes)])
    write(tamis, array, axes, *output)
    stored_axes = info(tamis, output[0])["axes"]
    assert_same(read(tamis, output[0]), np.einsum(f"{axes}->{stored_axes}", array))


@pytest.mark.parametrize("output", [*FILES, ("a.zarr",)], ids=" ".join)
def test_streams_within_a_budget(tamis, output):
    array = samples((48, 300, 400), "uint16") >> 9
    write(tamis, array, "zyx", *output, "--memory", "8M")
    # Wrapping makes the reader jump to the end and back.
    padded = read(tamis, output[0], "--memory", "8M", "then", "pad", "--width", 2, "--border", "wrap")
    assert_same(padded, np.pad(array, 2, "wrap"))


def test_compressed_output_is_one_stream_whatever_the_threads(tamis):
    array = samples((13, 256, 400), "uint16")
    array[5:] >>= 12
    one = write(tamis, array, "zyx", "one.nii.gz", "--threads", 1, "--memory", "4M").read_bytes()
    assert write(tamis, array, "zyx", "many.nii.gz", "--threads", 5).read_bytes() == one
    assert zlib.decompressobj(wbits=31).decompress(one) == gzip.decompress(one)
    assert gzip.decompress(one).endswith(array.tobytes())
    assert len(one) < 0.7 * array.nbytes


@pytest.mark.parametrize("output", FILES, ids=" ".join)
def test_truncation_is_an_error(tamis, output):
    path = write(tamis, samples((6, 20, 30)), "zyx", *output, "--input-spacing", "2mm")
    content = path.read_bytes()
    for length in (3, 40, 130, 349, 1030, len(content) // 2, len(content) - 5, len(content) - 1):
        path.write_bytes(content[:length])
        assert_refused(tamis, path.name, path.name)
