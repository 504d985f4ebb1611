"""An `Image` as a notebook meets it, and the images of SimpleITK and nibabel."""

import io

import nibabel
import numpy as np
import PIL.Image
import pytest
import SimpleITK
import tamis
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

TURN = Rotation.from_rotvec([0.3, -0.2, 0.5]).as_matrix()


@pytest.fixture
def oblique(noise):
    image = SimpleITK.GetImageFromArray(noise(8, 20, 30))
    image.SetSpacing((0.5, 0.75, 2))
    image.SetOrigin((10, -20, 30))
    image.SetDirection(TURN.ravel())
    return image


@pytest.fixture
def stack(noise):
    geometry = tamis.Geometry({"t": 30, "z": 2, "y": 0.5, "x": 0.5}, unit="um")
    return tamis.Image(noise(4, 2, 5, 20, 30, dtype=np.uint16), "tczyx", geometry, channel_names=("DAPI", "GFP"))


def assert_same_place(found, expected):
    for fact in ("GetSize", "GetSpacing", "GetOrigin", "GetDirection"):
        assert_allclose(getattr(found, fact)(), getattr(expected, fact)(), atol=1e-5)
    assert_array_equal(SimpleITK.GetArrayFromImage(found), SimpleITK.GetArrayFromImage(expected))


@pytest.mark.parametrize("index", [np.s_[2:, 5:9, :], np.s_[::3, ::-1, 25:3:-2]])
def test_slices_keep_their_place_in_space(oblique, index):
    assert_same_place(tamis.as_image(oblique)[index].to_simpleitk(), oblique[index[::-1]])


def test_slices_drop_axes_and_pick_channels(stack):
    assert (stack.shape, stack.dtype, stack.ndim, len(stack)) == ((4, 2, 5, 20, 30), np.uint16, 5, 4)
    part = stack[::2, 1:, 3]
    assert (part.axes, part.channel_names, part.geometry.origin) == ("tcyx", ("GFP",), {"z": 6})
    assert tamis.bin(part, 2).geometry.spacing["t"] == 60
    assert stack[0, 1, 2, 3, 4] == stack.array[0, 1, 2, 3, 4]
    with pytest.raises(TypeError, match="np.asarray"):
        stack[[0, 2]]
    with pytest.raises(IndexError):
        stack[4]


def test_the_repr_is_a_few_lines(stack):
    assert repr(stack).splitlines() == [
        "tamis.Image: t=4, c=2, z=5, y=20, x=30, uint16, in numpy",
        "  spacing   z=2, y=0.5, x=0.5 um",
        "  interval  30 s",
        "  channels  DAPI, GFP",
    ]


def test_the_picture_shows_the_middle_plane_in_colours(stack):
    stack.array[...] = 0
    stack.array[0, 0, 2, :10] = stack.array[0, 1, 2, :, :10] = 900
    picture = np.asarray(PIL.Image.open(io.BytesIO(stack._repr_png_())))
    assert picture[[0, 19, 19], [29, 0, 29]].tolist() == [[0, 255, 0], [255, 0, 255], [0, 0, 0]]
    assert stack.chunked()._repr_png_() is None


def test_simpleitk_goes_in_and_out(oblique):
    assert_same_place(tamis.crop(oblique, {"z": (2, 6), "x": (5, 30)}), oblique[5:, :, 2:6])
    assert tamis.resize(oblique, spacing="1mm").GetSpacing() == pytest.approx((1, 1, 1))


def test_nibabel_goes_in_and_out(oblique, tmp_path):
    SimpleITK.WriteImage(oblique, tmp_path / "a.nii")
    scan = nibabel.load(tmp_path / "a.nii")
    assert_same_place(tamis.as_image(scan).to_simpleitk(), oblique)
    cropped, expected = tamis.crop(scan, {"z": (2, 6), "x": (5, 30)}), scan.slicer[5:, :, 2:6]
    assert_allclose(cropped.affine, expected.affine, atol=1e-5)
    assert_array_equal(cropped.dataobj, expected.dataobj)
    assert_allclose(tamis.read(tmp_path / "a.nii").to_nibabel().affine, scan.affine, atol=1e-5)


def test_axes_that_were_meant_to_reorder_are_refused(noise, tmp_path):
    picture = tamis.Image(noise(20, 30, 3), "yxc")
    with pytest.raises(ValueError, match="transpose"):
        tamis.gaussian(picture, 1, axes="cyx")
    with pytest.raises(ValueError, match="transpose"):
        tamis.write(tmp_path / "a.tif", tamis.Image(noise(5, 20, 30), "zyx"), axes="xyz")
    assert tamis.convert(tamis.Image(noise(2, 30, 8, 8), "zcyx"), axes="czyx").axes == "czyx"
    assert tamis.convert(tamis.Image(noise(5, 20, 30), "zyx"), axes="tyx").axes == "tyx"
