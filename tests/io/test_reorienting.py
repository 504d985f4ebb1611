"""Flipping, reorienting and cropping leave each sample where nibabel and SimpleITK have it."""

import itertools

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from nibabel.orientations import axcodes2ornt, io_orientation, ornt_transform
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from volumes import OBLIQUE, RAS_TO_LPS, affine, assert_same, itk_affine, itk_image, samples

VOLUME = samples((4, 5, 7))
SLIGHT = Rotation.from_euler("xyz", [12, -20, 9], degrees=True).as_matrix()
DIRECTIONS = {
    "straight": np.eye(3),
    "flipped": np.diag([1.0, -1, 1]),
    "oblique": SLIGHT,
    "sagittal": SLIGHT[:, [1, 2, 0]] * (1, -1, -1),
    # As from a tilted gantry: the slices are not stacked along their normal.
    "tilted": np.column_stack([(1, 0, 0), (0, np.cos(0.3), -np.sin(0.3)), (0, 0, 1)]),
}


def write_nifti(array, directions):
    image = nibabel.Nifti1Image(array.T, RAS_TO_LPS @ affine(directions))
    nibabel.save(image, "in.nii")
    return image


def assert_as_nibabel(expected):
    got = nibabel.load("out.nii")
    assert_same(np.asarray(got.dataobj), np.asarray(expected.dataobj))
    assert_allclose(got.affine, expected.affine, atol=1e-5)


def assert_as_itk(expected):
    got = sitk.ReadImage("out.nrrd")
    assert_same(sitk.GetArrayFromImage(got), sitk.GetArrayFromImage(expected))
    assert_allclose(itk_affine(got), itk_affine(expected), atol=1e-9)


@pytest.mark.parametrize("code", ["RAS", "lps", "PIR", "SLA"])
@pytest.mark.parametrize("kind", DIRECTIONS)
def test_reorient_as_nibabel(tamis, kind, code):
    image = write_nifti(np.stack([VOLUME, ~VOLUME]), DIRECTIONS[kind])
    tamis("reorient", "in.nii", "out.nii", "--to", code)
    assert_as_nibabel(image.as_reoriented(ornt_transform(io_orientation(image.affine), axcodes2ornt(code.upper()))))


def test_every_code_as_itk(tamis):
    image = itk_image(VOLUME, DIRECTIONS["sagittal"])
    sitk.WriteImage(image, "in.nrrd")
    for pairs in itertools.permutations(["RL", "AP", "SI"]):
        for code in map("".join, itertools.product(*pairs)):
            tamis("reorient", "in.nrrd", "out.nrrd", "--to", code, "--overwrite")
            assert_as_itk(sitk.DICOMOrient(image, code))


def test_a_steep_scan_keeps_its_places(tamis):
    """No order is plainly the nearest."""
    image = itk_image(VOLUME, OBLIQUE)
    sitk.WriteImage(image, "in.nrrd")
    tamis("reorient", "in.nrrd", "out.nrrd", "--to", "ASL")
    back = sitk.Resample(sitk.ReadImage("out.nrrd"), image, interpolator=sitk.sitkNearestNeighbor)
    assert_same(sitk.GetArrayFromImage(back), VOLUME)


def test_a_plane_that_leaves_y_and_x_becomes_a_volume(tamis):
    image = itk_image(VOLUME, DIRECTIONS["sagittal"])
    sitk.WriteImage(image, "in.nrrd")
    tamis("select", "in.nrrd", "out.nrrd", "--at", "z=2", "then", "reorient", "--to", "RAS")
    assert_as_itk(sitk.DICOMOrient(image[:, :, 2:3], "RAS"))


@pytest.mark.parametrize("along", ["x", "zy"])
@pytest.mark.parametrize("kind", DIRECTIONS)
def test_flip_as_both(tamis, kind, along):
    image = write_nifti(VOLUME, DIRECTIONS[kind])
    tamis("flip", "in.nii", "out.nii", "--along", along)
    assert_as_nibabel(image.slicer[tuple(slice(None, None, -1 if axis in along else 1) for axis in "xyz")])

    image = itk_image(VOLUME, DIRECTIONS[kind])
    sitk.WriteImage(image, "in.nrrd")
    tamis("flip", "in.nrrd", "out.nrrd", "--along", along)
    assert_as_itk(sitk.Flip(image, [axis in along for axis in "xyz"]))


@pytest.mark.parametrize("kind", ["sagittal", "tilted"])
def test_cropping_by_content_and_back(tamis, kind):
    image = write_nifti(np.pad(VOLUME | 1, [(3, 1), (0, 4), (2, 2)]), DIRECTIONS[kind])
    tamis("crop", "in.nii", "out.nii", "--nonzero", "--margin", "1mm")
    assert_as_nibabel(image.slicer[:, :7, 2:])
    tamis("crop", "out.nii", "out.nii", "--like", "in.nii", "--value", 0, "--overwrite")
    assert_as_nibabel(image)


@pytest.mark.parametrize("kind", ["sagittal", "tilted"])
def test_slabs_join_only_in_their_order(tamis, kind):
    image = write_nifti(VOLUME, DIRECTIONS[kind])
    for name, part in {"a.nii": slice(0, 1), "b.nii": slice(1, 3), "c.nii": slice(3, 4)}.items():
        nibabel.save(image.slicer[:, :, part], name)
    tamis("join", "a.nii", "out.nii", "--with", "b.nii", "c.nii", "--along", "z")
    assert_as_nibabel(image)
    refusal = tamis("join", "a.nii", "no.nii", "--with", "c.nii", "b.nii", "--along", "z", status=2)
    assert "image 1 of --with does not begin where" in refusal.stderr
