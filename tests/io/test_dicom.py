"""DICOM files and series, as pydicom writes them."""

import os
import struct

import imagecodecs
import nibabel
import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.encaps import encapsulate, generate_frames
from volumes import (
    OBLIQUE,
    ORIGIN,
    RAS_TO_LPS,
    affine,
    assert_refused,
    assert_same,
    info,
    read,
    samples,
    stated_affine,
)

VOLUME = samples((4, 16, 18), "uint16") >> 4
COLORS = samples((2, 9, 7, 3), "uint8")
STEP = affine()[:3, 2]
CODECS = {
    uid.JPEGLosslessSV1: lambda frame, bits: imagecodecs.jpeg8_encode(frame, lossless=True, bitspersample=bits),
    uid.JPEGLSLossless: lambda frame, _: imagecodecs.jpegls_encode(frame),
    uid.JPEGBaseline8Bit: lambda frame, _: imagecodecs.jpeg8_encode(frame, level=95),
    uid.JPEG2000Lossless: lambda frame, _: imagecodecs.jpeg2k_encode(frame, codecformat="j2k"),
    uid.JPEG2000: lambda frame, _: imagecodecs.jpeg2k_encode(frame, 50, codecformat="j2k"),
    uid.JPEG2000MCLossless: lambda frame, _: imagecodecs.jpeg2k_encode(frame),
    uid.HTJ2KLossless: lambda frame, _: imagecodecs.jpeg2k_encode(frame),
}


def item(**attributes):
    dataset = pydicom.Dataset()
    dataset.update(attributes)
    return dataset


def decimals(numbers):
    return [f"{number:.8f}" for number in numbers]


PLANE = {"PixelSpacing": [0.75, 0.5], "ImageOrientationPatient": decimals(OBLIQUE.T[:2].ravel())}


def save(path, array, syntax=uid.ExplicitVRLittleEndian, *, bits=12, color="MONOCHROME2", fragments=1, **attributes):
    dataset = item(SOPClassUID=uid.CTImageStorage, SeriesInstanceUID="1.2.3")
    dataset.set_pixel_data(array, color, 8 * array.itemsize)
    dataset.BitsStored, dataset.HighBit = bits, bits - 1
    if syntax == uid.RLELossless:
        dataset.compress(syntax)
    elif syntax in CODECS:
        frames = array.reshape(-1, *array.shape[-3 if dataset.SamplesPerPixel == 3 else -2 :])
        dataset.PixelData = encapsulate([CODECS[syntax](frame, bits) for frame in frames], fragments, has_bot=False)
        dataset["PixelData"].VR = "OB"
    elif syntax == uid.ExplicitVRBigEndian:
        dataset.PixelData = array.byteswap().tobytes()
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.update(attributes)
    path.parent.mkdir(exist_ok=True)
    pydicom.dcmwrite(path, dataset, enforce_file_format=True)
    return path


def save_series(folder, places=range(4), step=STEP, each=lambda _: {}, **attributes):
    """Neither the names nor the instance numbers are in the order of the positions."""
    for number, (place, name) in enumerate(zip(places, ["I90", "I100", "A", "I20"], strict=True)):
        placed = {"ImagePositionPatient": decimals(ORIGIN + step * place), "InstanceNumber": 9 - number}
        save(folder / name, VOLUME[number], **{**PLANE, **placed, **attributes, **each(number)})


@pytest.mark.parametrize(
    "syntax",
    [
        uid.ImplicitVRLittleEndian,
        uid.ExplicitVRLittleEndian,
        uid.ExplicitVRBigEndian,
        uid.DeflatedExplicitVRLittleEndian,
        uid.RLELossless,
        uid.JPEGLosslessSV1,
        uid.JPEGLSLossless,
        uid.JPEG2000Lossless,
    ],
)
def test_decodes_every_syntax(tamis, tmp_path, syntax):
    save(tmp_path / "in.dcm", VOLUME, syntax, fragments=3)
    assert_same(read(tamis, "in.dcm"), VOLUME)
    assert_same(read(tamis, "in.dcm", "then", "crop", "--region", "z=2:3,y=1:5"), VOLUME[2:3, 1:5])
    save(
        tmp_path / "odd.dcm",
        COLORS[..., 0].copy(),
        syntax if syntax.is_compressed else uid.ImplicitVRLittleEndian,
        bits=8,
    )
    assert_same(read(tamis, "odd.dcm"), COLORS[..., 0])


@pytest.mark.parametrize("planar", [0, 1])
@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.RLELossless, uid.JPEGLSLossless])
@pytest.mark.parametrize("color", ["RGB", "YBR_FULL"])
def test_color_comes_as_rgb(tamis, tmp_path, color, syntax, planar):
    planes = {"PixelData": COLORS.transpose(0, 3, 1, 2).tobytes()} if planar and not syntax.is_compressed else {}
    save(tmp_path / "in.dcm", COLORS, syntax, bits=8, color=color, PlanarConfiguration=planar, **planes)
    np.testing.assert_allclose(
        read(tamis, "in.dcm"), pydicom.pixels.convert_color_space(COLORS, color, "RGB"), atol=color != "RGB"
    )


@pytest.mark.parametrize("planar", [0, 1])
def test_a_jpeg_stream_decides_how_its_channels_lie(tamis, tmp_path, planar):
    lossless = imagecodecs.jpeg8_encode(COLORS[0], lossless=True, colorspace="RGB", outcolorspace="RGB")
    attributes = {"bits": 8, "color": "RGB", "PlanarConfiguration": planar, "PixelData": encapsulate([lossless])}
    assert_same(read(tamis, save(tmp_path / "in.dcm", COLORS[0], uid.JPEGLosslessSV1, **attributes)), COLORS[0])


@pytest.mark.parametrize("syntax", [uid.RLELossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEG2000Lossless])
def test_a_frame_that_ends_early_is_not_filled_in(tamis, tmp_path, syntax):
    (frame,) = generate_frames(pydicom.dcmread(save(tmp_path / "in.dcm", VOLUME[0], syntax)).PixelData)
    assert_refused(tamis, save(tmp_path / "in.dcm", VOLUME[0], syntax, PixelData=encapsulate([frame[:-40]])), "damaged")


@pytest.mark.parametrize("syntax", [uid.JPEGBaseline8Bit, uid.JPEGLosslessSV1])
def test_a_jpeg_frame_with_its_middle_missing_is_not_filled_in(tamis, tmp_path, noise, syntax):
    plane = noise((64, 64))
    frame = CODECS[syntax](plane, 8)
    for name, stream in ("padded.dcm", frame[:-2] + bytes(16)), ("cut.dcm", frame[:-900]):
        save(tmp_path / name, plane, syntax, bits=8, PixelData=encapsulate([stream + frame[-2:]]))
    np.testing.assert_allclose(read(tamis, "padded.dcm"), plane, atol=12)
    assert_refused(tamis, tmp_path / "cut.dcm", "premature end")


def test_lossy_jpeg_in_time(tamis, tmp_path):
    frames = np.full((2, 16, 16, 3), (200, 100, 30), "uint8")
    save(tmp_path / "in.dcm", frames, uid.JPEGBaseline8Bit, bits=8, color="YBR_FULL_422", FrameTime=40)
    np.testing.assert_allclose(read(tamis, "in.dcm"), frames, atol=2)
    described = info(tamis, "in.dcm")
    assert (described["axes"], described["color"], described["spacing"]["t"]) == ("tyxc", "rgb", 0.04)


def test_a_jpeg_frame_of_8_bits_may_be_given_16(tamis, tmp_path):
    planes = COLORS[..., 0].copy()
    assert_same(
        read(tamis, save(tmp_path / "in.dcm", planes, uid.JPEGLosslessSV1, bits=8, BitsAllocated=16)),
        planes.astype("uint16"),
    )


def test_a_big_endian_file_needs_no_preamble(tamis, tmp_path):
    content = save(tmp_path / "in", VOLUME, uid.ExplicitVRBigEndian).read_bytes()
    (tmp_path / "in").write_bytes(content[144 + struct.unpack("<I", content[140:144])[0] :])
    assert_same(read(tamis, "in"), VOLUME)


def test_spare_bits_are_not_part_of_the_value(tamis, tmp_path):
    signed = VOLUME.astype("int16") - 2048
    save(tmp_path / "in.dcm", signed & 0x0FFF | 0x5000)
    assert_same(read(tamis, "in.dcm"), signed)


@pytest.mark.parametrize("implicit", [False, True])
def test_needs_no_preamble_and_no_dictionary_file(tamis, tmp_path, implicit):
    dataset = pydicom.dcmread(save(tmp_path / "in", VOLUME, RescaleIntercept=-5, RescaleSlope=1))
    dataset.preamble = None
    del dataset.file_meta
    pydicom.dcmwrite(tmp_path / "in", dataset, implicit_vr=implicit, little_endian=True)
    environment = {**os.environ, "DCMDICTPATH": str(tmp_path / "absent")}
    assert_same(read(tamis, "in", env=environment), VOLUME.astype("int16") - 5)


def test_sorts_a_series_by_position(tamis, tmp_path):
    save_series(tmp_path / "ct", RescaleIntercept=-1024, RescaleSlope=1, SliceThickness=9)
    (tmp_path / "ct/notes.txt").write_text("not an image")
    report = item(SOPClassUID=uid.BasicTextSRStorage, SOPInstanceUID="1.9", SeriesInstanceUID="1.8")
    pydicom.dcmwrite(tmp_path / "ct/report", report, implicit_vr=True, enforce_file_format=True)
    assert_same(read(tamis, "ct"), VOLUME.astype("int16") - 1024)
    described = info(tamis, "ct")
    assert (described["spacing"], described["unit"]) == ({"z": 2.5, "y": 0.75, "x": 0.5}, "mm")
    np.testing.assert_allclose(stated_affine(described), affine(), atol=1e-6)


def test_each_slice_has_its_own_rescale(tamis, tmp_path):
    slopes = np.array([1, 1, 0.5, 20])
    save_series(tmp_path / "pet", each=lambda number: {"RescaleSlope": slopes[number], "RescaleIntercept": number})
    assert_same(read(tamis, "pet"), (VOLUME.T * slopes + range(4)).T.astype("float32"))


@pytest.mark.parametrize("name", ["via.nii", "via.nrrd", "via.mha", "via.zarr"])
def test_a_tilted_gantry_keeps_every_sample_in_its_place(tamis, tmp_path, name):
    tilted = affine()
    tilted[:3, 2] += OBLIQUE[:, 1]
    save_series(tmp_path / "ct", step=tilted[:3, 2])
    tamis("crop", "ct", name, "--region", "z=1:4")
    assert info(tamis, name)["spacing"]["z"] == pytest.approx(2.5)
    tamis("convert", name, "out.nii")
    tilted[:3, 3] += tilted[:3, 2]
    np.testing.assert_allclose(RAS_TO_LPS @ nibabel.load(tmp_path / "out.nii").affine, tilted, atol=1e-5)


def test_uneven_spacing_is_refused_unless_one_is_given(tamis, tmp_path):
    save_series(tmp_path / "ct", places=[0, 1, 3, 4])
    assert_refused(tamis, "ct", "uneven", "2.5 mm to 5 mm between I100 and A", "--input-spacing")
    assert_same(read(tamis, "ct", "--input-spacing", "z=3mm"), VOLUME)


def test_slices_that_share_positions_are_a_series_in_time(tamis, tmp_path):
    save_series(tmp_path / "mr", places=[0, 1, 0, 1], each=lambda number: {"AcquisitionNumber": number // 2})
    assert_same(read(tamis, "mr"), VOLUME.reshape(2, 2, 16, 18))


def test_names_the_slices_that_do_not_belong(tamis, tmp_path):
    save_series(tmp_path / "ct", places=[0, 0, 1, 2])
    assert_refused(tamis, "ct", "one position", "I90", "I100")
    beside = {"ImagePositionPatient": decimals(ORIGIN + 9 * OBLIQUE[:, 0])}
    save_series(tmp_path / "ct", each=lambda number: beside if number == 1 else {})
    assert_refused(tamis, "ct", "one plane", "I90", "I100")


def test_an_enhanced_file_describes_each_frame(tamis, tmp_path):
    order = [2, 0, 3, 1]
    shared = item(
        PixelMeasuresSequence=[item(PixelSpacing=PLANE["PixelSpacing"])],
        PlaneOrientationSequence=[item(ImageOrientationPatient=PLANE["ImageOrientationPatient"])],
    )
    frames = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=decimals(ORIGIN + STEP * z))],
            PixelValueTransformationSequence=[item(RescaleSlope=2, RescaleIntercept=-z)],
        )
        for z in order
    ]
    groups = {"SharedFunctionalGroupsSequence": [shared], "PerFrameFunctionalGroupsSequence": frames}
    save(tmp_path / "in.dcm", VOLUME[order], uid.ImplicitVRLittleEndian, **groups)
    assert_same(read(tamis, "in.dcm"), (2 * VOLUME.T - range(4)).T.astype("int16"))
    np.testing.assert_allclose(stated_affine(info(tamis, "in.dcm")), affine(), atol=1e-6)


def test_a_dose_states_offsets(tamis, tmp_path):
    dose = {"ImagePositionPatient": list(ORIGIN), "GridFrameOffsetVector": [0, 2.5, 5, 7.5], "DoseGridScaling": 0.5}
    save(
        tmp_path / "in.dcm",
        VOLUME,
        bits=32,
        BitsAllocated=32,
        PixelData=VOLUME.astype("<u4").tobytes(),
        **PLANE,
        **dose,
    )
    assert_same(read(tamis, "in.dcm"), VOLUME / 2)
    np.testing.assert_allclose(stated_affine(info(tamis, "in.dcm")), affine(), atol=1e-6)


@pytest.mark.parametrize(
    ("syntax", "attributes", "cause"),
    [
        (uid.HTJ2KLossless, {}, "high-throughput JPEG 2000 in DICOM"),
        (uid.JPEG2000Lossless, {"Rows": 17}, "picture of 18 x 16"),
        (uid.JPEG2000Lossless, {"Rows": 15}, "picture of 18 x 16"),
        (uid.JPEGLosslessSV1, {"Rows": 17}, "JPEG picture of 18 x 16"),
        (uid.RLELossless, {"Rows": 17}, "damaged"),
        (uid.RLELossless, {"Rows": 20000, "Columns": 20000}, "too short"),
        (uid.RLELossless, {"NumberOfFrames": 5}, "fewer than 5"),
        (uid.ExplicitVRLittleEndian, {"NumberOfFrames": 200_000}, "truncated"),
        (uid.ExplicitVRLittleEndian, {"Rows": 65535, "Columns": 65535}, "limit"),
        (uid.RLELossless, {"BitsAllocated": 1}, "1-bit"),
        (uid.ExplicitVRLittleEndian, {"PhotometricInterpretation": "PALETTE COLOR"}, "--palette indices"),
        (uid.ExplicitVRLittleEndian, {"ImageType": ["ORIGINAL", "MOSAIC"]}, "mosaic"),
    ],
)
def test_refuses_by_name(tamis, tmp_path, syntax, attributes, cause):
    assert_refused(tamis, save(tmp_path / "in.dcm", VOLUME, syntax, **attributes), cause)


def test_refuses_deep_nesting(tamis, tmp_path):
    path = save(tmp_path / "in.dcm", VOLUME, uid.ImplicitVRLittleEndian)
    level = struct.pack("<HHiHHi", 0xFFFA, 0xFFFA, -1, 0xFFFE, 0xE000, -1)
    path.write_bytes(path.read_bytes() + level * 100_000)
    assert_refused(tamis, path, "nested too deeply")


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.RLELossless, uid.JPEGLosslessSV1])
def test_a_truncated_slice_is_named(tamis, tmp_path, syntax):
    save_series(tmp_path / "ct", syntax=syntax)
    content = (tmp_path / "ct/I20").read_bytes()
    for length in (140, 200, content.index(b"\xe0\x7f\x10\x00"), len(content) - 200, len(content) - 9):
        (tmp_path / "ct/I20").write_bytes(content[:length])
        assert_refused(tamis, "ct", "I20", "truncated")
