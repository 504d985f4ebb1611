"""Transforms of oblique, flipped and sheared volumes put each sample where SimpleITK and nibabel do."""

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk  # noqa: N813
from nibabel.processing import resample_from_to
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.spatial.transform import Rotation

DIRECTIONS = {
    "straight": np.eye(3),
    "flipped": np.diag([-1.0, 1, -1]),
    "permuted": np.array([[0.0, 0, 1], [-1, 0, 0], [0, 1, 0]]),
    "oblique": Rotation.from_euler("xyz", [20, -35, 50], degrees=True).as_matrix(),
    "tilted": np.array([[1, 0, 0], [0, np.cos(0.3), 0], [0, -np.sin(0.3), 1]]),
}
CENTRE = np.array([12.0, -30, 7])


def save_volume(path, direction, size=(14, 12, 10), spacing=(1.0, 1.25, 1.5), dtype=np.float32):
    """All have the same centre. Their margins are zeros, so that it does not matter how a program treats the edge."""
    samples = np.pad(np.random.default_rng(0).uniform(1, 100, np.subtract(size[::-1], 2)), 1).astype(dtype)
    image = sitk.GetImageFromArray(samples)
    image.SetSpacing(spacing)
    image.SetDirection(DIRECTIONS[direction].ravel())
    image.SetOrigin(CENTRE - DIRECTIONS[direction] @ (np.multiply(spacing, np.subtract(size, 1)) / 2) + 0.0123)
    sitk.WriteImage(image, path)
    return image


def assert_same_image(path, expected, tolerance=2e-3):
    result = sitk.ReadImage(path)
    for name in ("GetSpacing", "GetOrigin", "GetDirection"):
        assert_allclose(getattr(result, name)(), getattr(expected, name)(), atol=1e-5)
    assert np.count_nonzero(sitk.GetArrayFromImage(expected)) > 30
    assert_allclose(sitk.GetArrayFromImage(result), sitk.GetArrayFromImage(expected), atol=tolerance)


@pytest.fixture(autouse=True)
def _in_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("theirs", DIRECTIONS)
@pytest.mark.parametrize("ours", DIRECTIONS)
def test_resize_like_any_orientation(tamis, ours, theirs):
    image = save_volume("in.nrrd", ours)
    model = save_volume("like.nrrd", theirs, (15, 17, 13), (0.9, 0.8, 0.95))
    tamis("resize", "in.nrrd", "out.nrrd", "--like", "like.nrrd", "--method", "linear")
    assert_same_image("out.nrrd", sitk.Resample(image, model))


def test_a_mask_comes_back_exactly_from_a_finer_oblique_grid(tamis):
    mask = save_volume("mask.nrrd", "flipped", dtype=np.uint8)
    model = save_volume("like.nrrd", "oblique", (60, 60, 60), (0.4, 0.4, 0.4))
    tamis("resize", "mask.nrrd", "fine.nii", "--like", "like.nrrd", "--labels")
    assert_same_image("fine.nii", sitk.Resample(mask, model, interpolator=sitk.sitkNearestNeighbor), 0)
    tamis("resize", "fine.nii", "back.nrrd", "--like", "mask.nrrd")
    assert_same_image("back.nrrd", mask, 0)


def itk_transforms():
    def nudged(transform):
        if hasattr(transform, "SetCenter"):
            transform.SetCenter(CENTRE[: transform.GetDimension()])
        parameters = np.array(transform.GetParameters())
        transform.SetParameters(parameters + np.random.default_rng(1).uniform(-0.2, 0.2, len(parameters)))
        return transform

    backwards = sitk.Euler3DTransform()
    backwards.SetComputeZYX(True)
    yield nudged(backwards)
    for rank in (2, 3):
        yield from (
            nudged(kind(rank)) for kind in (sitk.AffineTransform, sitk.ScaleTransform, sitk.TranslationTransform)
        )
    for name in ("Euler2D", "Euler3D", "Similarity2D", "Similarity3D", "Versor", "VersorRigid3D"):
        yield nudged(getattr(sitk, f"{name}Transform")())
    for name in ("ScaleVersor3D", "ScaleSkewVersor3D", "ComposeScaleSkewVersor3D"):
        yield nudged(getattr(sitk, f"{name}Transform")())
    yield sitk.CompositeTransform([nudged(sitk.Euler3DTransform()), nudged(sitk.AffineTransform(3))])


@pytest.mark.parametrize("transform", list(itk_transforms()), ids=lambda each: f"{each.GetName()}{each.GetDimension()}")
def test_each_kind_of_transform(tamis, transform):
    image = save_volume("in.nrrd", "oblique")
    model = save_volume("like.nrrd", "permuted", (15, 17, 13), (0.9, 0.8, 0.95))
    if transform.GetDimension() == 2:
        image, model = save_volume("in.nrrd", "flipped")[:, :, 4], save_volume("like.nrrd", "straight")[:, :, 4]
        sitk.WriteImage(image, "in.nrrd")
        sitk.WriteImage(model, "like.nrrd")
    # ITK writes no composite in MATLAB's format.
    binary = "t.txt" if transform.GetName() == "CompositeTransform" else "t.mat"
    sitk.WriteTransform(transform, "t.tfm")
    sitk.WriteTransform(transform, binary)
    options = ("--method", "linear", "--no-antialias")
    tamis("affine", "in.nrrd", "own.nrrd", "--transform", "t.tfm", *options)
    assert_same_image("own.nrrd", sitk.Resample(image, transform))
    tamis("affine", "in.nrrd", "out.nrrd", "--transform", binary, *options, "--like", "like.nrrd")
    assert_same_image("out.nrrd", sitk.Resample(image, model, transform))


def test_a_transform_of_an_image_in_micrometres_needs_its_unit(tamis):
    scan = nibabel.Nifti1Image(
        np.pad(np.random.default_rng(0).random((8, 8, 8), np.float32), 1), np.diag([20, 20, 50, 1])
    )
    scan.header.set_xyzt_units("micron")
    scan.to_filename("in.nii")
    transform = sitk.TranslationTransform(3, (0.03, -0.01, 0.06))
    sitk.WriteTransform(transform, "t.tfm")
    words = ("affine", "in.nii", "out.nii", "--transform", "t.tfm", "--method", "linear")
    assert "--transform-unit mm" in tamis(*words, status=2).stderr
    tamis(*words, "--transform-unit", "mm")
    assert_same_image("out.nii", sitk.Resample(sitk.ReadImage("in.nii"), transform), 1e-5)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_under_a_matrix_all_keeps_its_place(tamis, direction):
    save_volume("in.nrrd", direction)
    tamis("convert", "in.nrrd", "in.nii")
    np.savetxt("m.txt", [[0.1, -0.8, 0, 9], [0.9, 0.1, 0.2, -1], [0, 0.3, -0.7, 10]])
    tamis("affine", "in.nii", "out.nii", "--matrix", "m.txt", "--size", "z=13,x=16", "--method", "linear")
    result = nibabel.load("out.nii")
    assert result.shape == (16, 12, 13)
    assert_allclose(result.get_fdata(), resample_from_to(nibabel.load("in.nii"), result, 1).get_fdata(), atol=2e-3)


def ball_in_space(image):
    """The centre and the covariance of the intensities."""
    weights = sitk.GetArrayFromImage(image).T.ravel()
    steps = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    places = np.indices(image.GetSize()).reshape(3, -1).T @ steps.T + image.GetOrigin()
    return np.average(places, 0, weights), np.cov(places.T, aweights=weights, ddof=0)


@pytest.mark.parametrize("plane", ["yx", "zx", "zy"])
@pytest.mark.parametrize("direction", ["oblique", "tilted"])
def test_rotate_is_rigid_in_space(tamis, direction, plane):
    grid = save_volume("in.nrrd", direction, (34, 28, 24))
    places = sitk.GetArrayFromImage(
        sitk.PhysicalPointSource(
            size=grid.GetSize(), origin=grid.GetOrigin(), spacing=grid.GetSpacing(), direction=grid.GetDirection()
        )
    )
    ball = sitk.GetImageFromArray(np.exp(-((places - CENTRE - (3, -2, 4)) ** 2).sum(-1) / 8))
    ball.CopyInformation(grid)
    sitk.WriteImage(ball, "in.nrrd")
    tamis(
        "rotate",
        "in.nrrd",
        "out.nrrd",
        "--angle",
        50,
        "--plane",
        plane,
        "--expand",
        "--method",
        "linear",
        "--dtype",
        "float64",
    )
    first, second = (DIRECTIONS[direction][:, "xyz".index(axis)] for axis in plane)
    normal = np.cross(first, second) / np.linalg.norm(np.cross(first, second))
    middle = np.array(grid.TransformContinuousIndexToPhysicalPoint(np.subtract(grid.GetSize(), 1) / 2))
    centre, spread = ball_in_space(sitk.ReadImage("out.nrrd"))
    assert_allclose(
        centre, middle + Rotation.from_rotvec(np.radians(50) * normal).apply(ball_in_space(ball)[0] - middle), atol=0.02
    )
    # Linear interpolation adds a sixth of the squared spacing.
    assert_allclose(spread, 4.2 * np.eye(3), atol=0.25)


def test_shift_and_warp_keep_the_grid(tamis):
    image = save_volume("in.nrrd", "oblique")
    samples = sitk.GetArrayFromImage(image)
    expected = sitk.GetImageFromArray(ndimage.shift(samples, (0, 2, -0.5), order=1))
    expected.CopyInformation(image)
    tamis("shift", "in.nrrd", "shifted.nrrd", "--by", "y=2.5mm,x=-0.5", "--method", "linear")
    assert_same_image("shifted.nrrd", expected)
    np.save("field.npy", np.ones((3, *samples.shape)) * np.reshape([0, -2, 0.5], (3, 1, 1, 1)))
    tamis("warp", "in.nrrd", "warped.nrrd", "--field", "field.npy", "--method", "linear")
    assert_same_image("warped.nrrd", expected)


def test_a_grid_that_is_only_turned_gets_exact_copies(tamis):
    image = save_volume("in.nii", "oblique", dtype=np.int16)
    turned = sitk.PermuteAxes(image[::-1, :, :], (2, 0, 1))
    sitk.WriteImage(turned, "like.nii")
    tamis("resize", "in.nii", "out.nii", "--like", "like.nii")
    assert_array_equal(nibabel.load("out.nii").dataobj, nibabel.load("like.nii").dataobj)
