"""JPEG 2000 in TIFF, in Aperio's slides and in DICOM."""

from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from pydicom import uid
from pydicom.data import get_testdata_file
from pydicom.encaps import encapsulate, generate_frames
from test_dicom import COLORS, VOLUME, save


@pytest.mark.parametrize("blocks", [{"tile": (16, 32)}, {"rowsperstrip": 16}])
@pytest.mark.parametrize(("dtype", "axes"), [("uint8", "yxc"), ("uint16", "yx"), ("int16", "yx"), ("uint16", "cyx")])
def test_tiff(tamis, reads, noise, dtype, axes, blocks):
    samples = noise([{"y": 37, "x": 45, "c": 3}[axis] for axis in axes], dtype)
    color = {"photometric": "rgb", "planarconfig": "separate" if axes == "cyx" else "contig"} if "c" in axes else {}
    tifffile.imwrite("a.tif", samples, compression="jpeg2000", metadata=None, **color, **blocks)
    samples = np.moveaxis(samples, 0, -1) if axes == "cyx" else samples
    reads("a.tif", samples, "yxc"[: samples.ndim])
    tamis("crop", "a.tif", "part.npy", "--region", "y=15:20")
    np.testing.assert_array_equal(np.load("part.npy"), samples[15:20])


def save_slide(path, samples, compression):
    """The whole, a thumbnail, a level, a label and an overview."""
    with tifffile.TiffWriter(path) as file:
        common = {"description": "Aperio Image Library v12|AppMag = 20|MPP = 0.25", "metadata": None}
        tiled = {"tile": (32, 32), "compression": compression, **common}
        file.write(samples, **tiled)
        file.write(samples[::2, ::2], **common)
        file.write(samples[::4, ::4], **tiled)
        file.write(samples[:9, :9], subfiletype=1, **common)
        file.write(samples[:8, :20], subfiletype=9, **common)


@pytest.mark.parametrize("compression", [33005, "jpeg"])
def test_a_slide_and_its_levels(reads, refuses, noise, compression):
    save_slide("a.svs", noise((80, 120, 3)), compression)
    for level, size, options in (0, 0.25, ()), (1, 1, ("--level", 1)):
        info = reads("a.svs", tifffile.imread("a.svs", level=level), "yxc", *options)
        assert (info.spacing, info.unit, info.color) == ({"y": size, "x": size}, "um", "rgb")
    refuses("a.svs", "has 2 levels", "--level", 2, status=2)


def test_a_slide_of_luma_and_chroma_comes_as_rgb(tamis, noise):
    stored = noise((32, 32, 3))
    tile = imagecodecs.jpeg2k_encode(stored, codecformat="j2k", mct=False)
    layout = {"shape": stored.shape, "dtype": "uint8", "tile": (32, 32), "photometric": "rgb"}
    tifffile.imwrite("a.svs", iter([tile]), compression=33003, description="Aperio Image", metadata=None, **layout)
    tamis("convert", "a.svs", "a.npy")
    np.testing.assert_allclose(np.load("a.npy"), pydicom.pixels.convert_color_space(stored, "YBR_FULL", "RGB"), atol=1)


def test_tiles_that_lie(refuses_at_once, noise):
    sound = imagecodecs.jpeg2k_encode(noise((32, 32)), codecformat="j2k")
    # The sizes of the picture begin at byte 8, and those of its own tiles at byte 24.
    huge, tiny = (2**30).to_bytes(4) * 2, (1).to_bytes(4) * 2
    for tile, words in [
        (sound[:-200], "is JPEG 2000, but"),
        (sound[:8] + huge + sound[16:24] + huge + sound[32:], "does not describe"),
        (sound[:8] + huge + sound[16:24] + tiny + sound[32:], "no sound header"),
        (imagecodecs.jpeg2k_encode(noise((32, 16))), "too small"),
        (imagecodecs.jpeg2k_encode(noise((32, 32), "uint16")), "16 bits"),
    ]:
        tifffile.imwrite("a.tif", iter([tile]), shape=(32, 32), dtype="uint8", tile=(32, 32), compression="jpeg2000")
        refuses_at_once("a.tif", words)


@pytest.mark.parametrize(
    "name",
    [
        "693_J2KI.dcm",
        "J2K_pixelrep_mismatch.dcm",
        "JPEG2000.dcm",
        "MR_small_jp2klossless.dcm",
        "examples_jpeg2k.dcm",
    ],
)
def test_the_samples_of_pydicom(tamis, name):
    dataset = pydicom.dcmread(path := get_testdata_file(name, download=False))
    tamis("convert", path, "a.npy")
    np.testing.assert_array_equal(np.load("a.npy"), pydicom.pixels.apply_modality_lut(dataset.pixel_array, dataset))


def test_a_frame_in_a_jp2_file(tamis):
    dataset = pydicom.dcmread(path := get_testdata_file("GDCMJ2K_TextGBR.dcm", download=False))
    (frame,) = generate_frames(dataset.PixelData, number_of_frames=1)
    tamis("convert", path, "a.npy")
    np.testing.assert_array_equal(np.load("a.npy"), imagecodecs.jpeg2k_decode(frame))


def test_dicom_in_colour_signed_and_lossy(reads):
    path = Path("a.dcm")
    reads(save(path, COLORS[0], uid.JPEG2000Lossless, bits=8, color="RGB"), COLORS[0], "yxc")
    signed = VOLUME[0].astype("int16") - 2048
    reads(save(path, signed, uid.JPEG2000Lossless), signed, "yx")
    # What overshoots the 12 bits must not wrap around.
    edges = np.where(VOLUME[0] > 2048, 4095, 0).astype("uint16")
    lossy = imagecodecs.jpeg2k_encode(edges, 60, codecformat="j2k")
    decoded = imagecodecs.jpeg2k_decode(lossy)
    assert decoded.max() > 4095
    reads(save(path, edges, uid.JPEG2000, PixelData=encapsulate([lossy])), decoded.clip(0, 4095), "yx")
