"""What a NIfTI header says beyond its samples and their places, against nibabel."""

import struct

import nibabel
import numpy as np
import pytest
from nibabel.nifti1 import Nifti1Extension
from volumes import RAS_TO_LPS, affine, assert_same, info, read, samples

SCANNER = RAS_TO_LPS @ affine()


def image_of(shape=(6, 8, 4), dtype="float32", kind=nibabel.Nifti1Image, **options):
    return kind(samples(shape, dtype), SCANNER, **options)


@pytest.fixture
def through(tamis, tmp_path):
    """Runs an operation from one NIfTI file to another."""

    def run(image, operation="convert", *options, extension=".nii"):
        nibabel.save(image, tmp_path / f"in{extension}")
        tamis(operation, f"in{extension}", f"out{extension}", "--overwrite", *options)
        return nibabel.load(tmp_path / f"out{extension}", mmap=False)

    return run


@pytest.mark.parametrize("extension", [".nii", ".nii.gz", ".hdr"])
@pytest.mark.parametrize(("kind", "order"), [(nibabel.Nifti1Image, ">"), (nibabel.Nifti2Image, "<")])
def test_keeps_the_fields_that_it_does_not_use(through, kind, order, extension):
    image = image_of(kind=kind, header=kind.header_class(endianness=order))
    fields = {"descrip": b"TE=30;\xb5", "aux_file": b"other", "dim_info": 57, "cal_min": -1.5, "cal_max": 80}
    fields |= {"slice_code": 3, "slice_start": 1, "slice_end": 3, "slice_duration": 0.25}
    for name, value in fields.items():
        image.header[name] = value
    image.header.set_intent("f test", (3, 40), "contrast")
    image.header.extensions += [Nifti1Extension("comment", b"some words"), Nifti1Extension(14, bytes(range(1, 41)))]
    out = through(image, extension=extension)
    assert {name: out.header[name].item() for name in fields} == fields
    assert out.header.get_intent() == ("f test", (3, 40), "contrast")
    assert [(each.get_code(), each.content) for each in out.header.extensions[:-1]] == [
        (6, b"some words"),
        (14, bytes(range(1, 41))),
    ]
    assert_same(np.asarray(out.dataobj), np.asarray(image.dataobj))


@pytest.mark.parametrize("size", [-16, 0, 1 << 30])
def test_ignores_an_extension_that_does_not_fit(tamis, tmp_path, size):
    image = image_of()
    image.header.extensions.append(Nifti1Extension("comment", b"some words"))
    content = bytearray(image.to_bytes())
    struct.pack_into("<i", content, 352, size)
    (tmp_path / "in.nii").write_bytes(content)
    assert_same(read(tamis, "in.nii").T, np.asarray(image.dataobj))


def test_a_qform_of_its_own_follows_the_grid(through):
    template = np.array([[1.1, 0.1, 0, -90], [0, 0.9, 0.2, -126], [0, 0, 2, -72], [0, 0, 0, 1]])
    image = image_of()
    image.set_sform(template, "mni")
    image.set_qform(SCANNER, "scanner")
    header = through(image, "crop", "--region", "x=2:6", "then", "bin", "--factor", 2).header
    to_old_index = nibabel.affines.from_matvec(2 * np.eye(3), [2.5, 0.5, 0.5])
    assert (header["sform_code"], header["qform_code"]) == (4, 1)
    np.testing.assert_allclose(header.get_sform(), template @ to_old_index, atol=1e-4)
    np.testing.assert_allclose(header.get_qform(), SCANNER @ to_old_index, atol=1e-4)


@pytest.mark.parametrize("codes", [(2, 0), (0, 1), (3, 3)])
def test_keeps_the_frame_codes(through, codes):
    image = image_of()
    image.set_sform(SCANNER, codes[0])
    image.set_qform(SCANNER, codes[1])
    out = through(image)
    assert (out.header["sform_code"], out.header["qform_code"]) == codes
    np.testing.assert_allclose(out.affine, SCANNER, atol=1e-5)


@pytest.mark.parametrize("unit", ["hz", "ppm", "rads"])
@pytest.mark.parametrize(("shape", "axes"), [((6, 8, 4, 5), "czyx"), ((6, 8, 4, 5, 2), "ctzyx")])
def test_a_spectrum_is_not_in_seconds(tamis, through, unit, shape, axes):
    image = image_of(shape)
    image.header.set_xyzt_units("mm", unit)
    image.header["pixdim"][4], image.header["toffset"] = 0.25, 3
    out = through(image, "bin", "--factor", 2)
    described = info(tamis, "in.nii")
    assert (described["axes"], set(described["spacing"])) == (axes, set("zyx"))
    assert (out.shape[3:], out.header.get_xyzt_units()) == (shape[3:], ("mm", unit))
    assert (out.header["pixdim"][4], out.header["toffset"], out.header["intent_code"]) == (0.25, 3, 0)


def test_a_time_without_a_unit_gets_none(through):
    image = image_of((6, 8, 4, 5))
    image.header["pixdim"][4] = 2000
    header = through(image, "crop", "--region", "t=1:4").header
    assert (header["pixdim"][4], header.get_xyzt_units()[1]) == (2000, "unknown")


@pytest.mark.parametrize(
    ("shape", "intent", "axes"),
    [
        ((6, 8, 4, 3), 2006, "czyx"),
        ((6, 8, 4, 3), 1006, "czyx"),
        ((6, 8, 4, 1, 6), 1005, "czyx"),
        ((6, 8, 4, 5, 1, 2), 0, "ctzyx"),
        ((6, 8, 4, 1, 1, 1, 2), 0, "czyx"),
    ],
)
def test_channels_stay_in_their_dimension(tamis, through, shape, intent, axes):
    image = image_of(shape)
    image.header["intent_code"] = intent
    out = through(image)
    assert (info(tamis, "in.nii")["axes"], out.header["intent_code"]) == (axes, intent)
    assert_same(np.asarray(out.dataobj), np.asarray(image.dataobj))


@pytest.mark.parametrize("shape", [(6, 8, 1, 5), (6, 8, 4, 1)])
def test_an_axis_of_length_1_keeps_its_step(through, shape):
    image = image_of(shape)
    image.header.set_xyzt_units("mm", "msec")
    image.header["pixdim"][4] = 1500
    out = through(image)
    assert (out.header["pixdim"][1:5].tolist(), out.header.get_xyzt_units()) == ([0.5, 0.75, 2.5, 1.5], ("mm", "sec"))
    np.testing.assert_allclose(out.affine, SCANNER, atol=1e-5)


def test_an_unused_dimension_may_have_no_length(tamis, tmp_path):
    content = bytearray(image_of().to_bytes())
    struct.pack_into("<5h", content, 40, 4, 6, 8, 4, 0)
    (tmp_path / "in.nii").write_bytes(content)
    assert info(tamis, "in.nii")["shape"] == [4, 8, 6]


@pytest.mark.parametrize(("intent", "channels", "color"), [(2003, 3, "rgb"), (2004, 4, "rgba")])
def test_color_of_any_type_is_declared(tamis, through, intent, channels, color):
    image = image_of((6, 8, 4, 1, channels))
    image.header["intent_code"] = intent
    through(image)
    tamis("convert", "out.nii", "out.nrrd")
    tamis("convert", "out.nrrd", "back.nii")
    assert [info(tamis, name)["color"] for name in ("in.nii", "out.nrrd", "back.nii")] == [color] * 3
