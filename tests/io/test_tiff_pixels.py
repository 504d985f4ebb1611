"""The ways in which TIFF stores samples, as other programs write them."""

import ctypes.util
import lzma
import struct
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float16", "float32", "float64"]


def save(samples, **options):
    tifffile.imwrite("a.tif", samples, **{"photometric": "minisblack", "metadata": None, **options})


def overwrite(**tags):
    with tifffile.TiffFile("a.tif", mode="r+") as file:
        for name, value in tags.items():
            file.pages[0].tags[name].overwrite(value)


@pytest.mark.parametrize("dtype", [*TYPES, "complex64", "complex128", "bool"])
@pytest.mark.parametrize("layout", [{}, {"compression": "zlib", "rowsperstrip": 5}, {"tile": (16, 32)}], ids=str)
def test_every_type_big_endian(reads, noise, dtype, layout):
    samples = noise((2, 19, 37), dtype)
    save(samples, byteorder=">", bigtiff="tile" in layout, **layout)
    reads("a.tif", samples, "zyx")


@pytest.mark.parametrize("compression", [None, "lzw", "zlib", "deflate", "zstd", "packbits", "lzma"])
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("blocks", [{"rowsperstrip": 7}, {"tile": (16, 16)}], ids=str)
def test_compressions_and_layouts(reads, noise, compression, planar, blocks):
    samples = noise((2, 37, 41, 3), "uint16")
    stored = np.moveaxis(samples, -1, 1) if planar else samples
    save(stored, photometric="rgb", planarconfig=2 if planar else 1, compression=compression, **blocks)
    assert reads("a.tif", samples, "zyxc").color == "rgb"


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint32", "float32", "float64"])
@pytest.mark.parametrize("order", "<>")
def test_predictors(reads, noise, dtype, order):
    samples = noise((19, 23), dtype)
    save(samples, compression="lzw", predictor=True, byteorder=order)
    reads("a.tif", samples, "yx")


@pytest.mark.parametrize("bits", [2, 4, 7, 10, 12, 14, 20, 31, 33, 63])
@pytest.mark.parametrize("signed", [False, True])
def test_packed_bits(reads, noise, bits, signed):
    size = next(size for size in (8, 16, 32, 64) if size >= bits)
    samples = noise((5, 13), f"{'int' if signed else 'uint'}{size}") >> (size - bits)
    digits = (samples.astype("int64")[..., None] >> np.arange(bits)[::-1]) & 1
    save(np.packbits(digits.reshape(5, -1), axis=1).view("int8"))
    overwrite(ImageWidth=13, BitsPerSample=bits, SampleFormat=2 if signed else 1)
    reads("a.tif", samples, "yx")


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_24_bits(reads, noise, order, compression):
    samples = noise((5, 7), "uint32") >> 8
    four = samples.astype(order + "u4").view("uint8").reshape(5, 7, 4)
    save((four[..., :3] if order == "<" else four[..., 1:]).reshape(5, -1), byteorder=order, compression=compression)
    overwrite(ImageWidth=7, BitsPerSample=24)
    reads("a.tif", samples, "yx")


@pytest.mark.parametrize("compression", ["group3", "group4", "packbits"])
def test_fax(reads, noise, compression):
    samples = noise((21, 43), "bool")
    Image.fromarray(samples).save("a.tif", compression=compression)
    reads("a.tif", samples, "yx")


@pytest.mark.parametrize("dtype", ["bool", "uint8", "uint16"])
def test_min_is_white_reads_black_as_zero(reads, noise, dtype):
    samples = noise((9, 11), dtype)
    save(samples, photometric="miniswhite")
    reads("a.tif", ~samples, "yx")


@pytest.mark.parametrize("metadata", [None, {}])
def test_palette(reads, noise, metadata):
    indices, colors = noise((2, 9, 11)), noise((256, 3))
    save(indices, photometric="palette", colormap=colors.T.astype("uint16") * 257, metadata=metadata)
    reads("a.tif", colors[indices], "zyxc")
    reads("a.tif", indices, "zyx", "--palette", "indices")


@pytest.mark.parametrize("blocks", [{"rowsperstrip": 16}, {"tile": (32, 32)}], ids=str)
def test_jpeg_with_subsampled_ycbcr(reads, noise, blocks):
    save(noise((50, 70, 3)), photometric="rgb", compression="jpeg", subsampling=(2, 2), **blocks)
    reads("a.tif", tifffile.imread("a.tif"), "yxc")


def test_jpeg_with_padding(reads, noise):
    block = imagecodecs.jpeg_encode(noise((64, 64)))
    save(iter([block[:-2] + bytes(16) + block[-2:]]), shape=(64, 64), dtype="uint8", compression="jpeg")
    reads("a.tif", imagecodecs.jpeg_decode(block), "yx")


def test_a_large_strip_that_cannot_be_decoded_by_rows(tamis):
    """Only libtiff writes JBIG."""
    libtiff = ctypes.CDLL(ctypes.util.find_library("tiff"))
    libtiff.TIFFOpen.restype = ctypes.c_void_p
    file = ctypes.c_void_p(libtiff.TIFFOpen(b"a.tif", b"w"))
    for tag, value in {256: 8192, 257: 4200, 258: 1, 259: 34661, 262: 1, 278: 4200}.items():
        libtiff.TIFFSetField(file, tag, value)
    stripes = b"\xf0" * (1024 * 4200)
    written = libtiff.TIFFWriteEncodedStrip(file, 0, ctypes.create_string_buffer(stripes), ctypes.c_long(len(stripes)))
    libtiff.TIFFClose(file)
    if written < 0:
        pytest.skip("this libtiff lacks JBIG")
    tamis("crop", "a.tif", "a.npy", "--region", "y=4199:4200,x=0:8", "--memory", "64M")
    assert np.load("a.npy").tolist() == [[1, 1, 1, 1, 0, 0, 0, 0]]


def test_alpha_and_separate_samples(reads, noise):
    samples = noise((9, 11, 2))
    save(samples, extrasamples=["unassalpha"])
    assert reads("a.tif", samples, "yxc").color == "gray_alpha"
    samples = noise((5, 9, 11))
    save(samples, planarconfig="separate")
    assert reads("a.tif", samples, "cyx").color == "separate"


def test_associated_alpha_is_divided_out(reads, tamis):
    stored = np.array([[[40, 20, 0, 51], [9, 8, 7, 255], [0, 0, 0, 0]]] * 2, "uint8")
    expected = np.array([[[200, 100, 0, 51], [9, 8, 7, 255], [0, 0, 0, 0]]] * 2, "uint8")
    for samples, planar in (stored, "contig"), (np.moveaxis(stored, -1, 0), "separate"):
        save(samples, photometric="rgb", extrasamples=["assocalpha"], planarconfig=planar)
        assert reads("a.tif", expected, "yxc").color == "rgba"
        tamis("crop", "a.tif", "green.npy", "--region", "c=1:2", "--overwrite")
        np.testing.assert_array_equal(np.load("green.npy"), expected[..., 1:2])


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("layout", [{}, {"compression": "zlib", "tile": (16, 16)}], ids=str)
def test_orientation(reads, tamis, noise, orientation, layout):
    samples = noise((2, 19, 37, 3))
    tags = [(274, "H", 1, orientation, True)]
    save(samples, photometric="rgb", extratags=tags, resolution=(20000, 40000), resolutionunit=3, **layout)
    pictures = [Image.fromarray(plane) for plane in samples]
    for picture in pictures:
        picture.getexif()[274] = orientation
    upright = np.array([ImageOps.exif_transpose(picture) for picture in pictures])
    spacing = reads("a.tif", upright, "zyxc").spacing
    assert (spacing["y"], spacing["x"]) == ((0.25, 0.5) if orientation < 5 else (0.5, 0.25))
    tamis("crop", "a.tif", "part.npy", "--region", "y=2:7,x=1:18")
    np.testing.assert_array_equal(np.load("part.npy"), upright[:, 2:7, 1:18])


def test_an_index_past_the_palette(reads, refuses):
    indices = np.array([[0, 1, 2, 200]], "uint8")
    save(indices, photometric="palette", colormap=np.zeros((3, 256), "uint16"))
    overwrite(ColorMap=[0, 300, 600] * 3)
    refuses("a.tif", "past the palette's 3 colours")
    reads("a.tif", indices, "yx", "--palette", "indices")


def test_empty_strips_are_zeros(reads, noise):
    samples = noise((64, 64))
    save(samples[:2], rowsperstrip=2)
    with tifffile.TiffFile("a.tif") as file:
        offset = file.pages[0].dataoffsets[0]
    overwrite(ImageLength=64, StripOffsets=[offset] + [0] * 31, StripByteCounts=[128] + [0] * 31)
    samples[2:] = 0
    reads("a.tif", samples, "yx")


@pytest.mark.parametrize("compression", ["zlib", "lzma", "zstd"])
def test_a_wrong_checksum(refuses, writes, noise, compression):
    samples = noise((16, 16))
    if compression == "zstd":
        writes("a.tif", samples, "yx", "--compression", "zstd")
    else:
        # The strip is filled up beyond the image, so its checksum comes well after the last sample.
        encode = zlib.compress if compression == "zlib" else lzma.compress
        save(iter([encode(samples.tobytes() + bytes(9000))]), shape=(16, 16), dtype="uint8", compression=compression)
    with tifffile.TiffFile("a.tif") as file:
        start = file.pages[0].dataoffsets[0]
    content = bytearray(Path("a.tif").read_bytes())
    content[start + 100] ^= 1
    Path("a.tif").write_bytes(content)
    refuses("a.tif", "damaged")


@pytest.mark.parametrize(("pages", "turn"), [(1, 1), (1, 3), (2, 1), (2, 4)])
def test_a_crop_reaches_the_checksum_of_a_streamed_strip(tamis, pages, turn):
    shape = (2100, 2048)
    strips = [bytearray(zlib.compress(bytes(shape[0] * shape[1]), 1))] * pages
    crop = ["crop", "a.tif", "b.npy", "--region", "z=0:1," * (pages - 1) + "y=1000:1002", "--memory", "64M"]
    for status in 0, 1:
        strips[0] = strips[0][:-1] + bytes([strips[0][-1] ^ status])
        options = {"compression": "zlib", "rowsperstrip": shape[0], "extratags": [(274, "H", 1, turn)]}
        save(map(bytes, strips), shape=(pages, *shape), dtype="uint8", **options)
        assert ("checksum" in tamis(*crop, "--overwrite", status=status).stderr) == bool(status)


def test_a_strip_that_is_filled_up(reads, noise):
    samples = noise((16, 16))
    save(iter([zlib.compress(samples.tobytes() + bytes(9000))]), shape=(16, 16), dtype="uint8", compression="zlib")
    reads("a.tif", samples, "yx")


@pytest.mark.parametrize(("dtype", "order"), [("uint16", ">"), ("int64", "<"), ("float16", "<"), ("float64", ">")])
def test_predictors_with_channels(reads, noise, dtype, order):
    samples = noise((9, 11, 3), dtype)
    save(samples, photometric="rgb", compression="zlib", predictor=2 if "int" in dtype else 3, byteorder=order)
    reads("a.tif", samples, "yxc")


def test_empty_tiles_are_zeros(reads, noise):
    tile = noise((16, 16))
    save(iter([tile, None]), shape=(16, 32), dtype="uint8", tile=(16, 16), compression="zlib")
    reads("a.tif", np.hstack([tile, 0 * tile]), "yx")


@pytest.mark.parametrize("compression", ["zlib", "lzw", "zstd", "packbits"])
def test_one_strip_larger_than_the_budget(reads, noise, compression):
    samples = (np.arange(3000, dtype="uint16")[:, None] + np.arange(4000, dtype="uint16")) // 64
    samples[::100] = noise((30, 4000), "uint16")
    save(samples, compression=compression, rowsperstrip=3000, predictor=True)
    reads("a.tif", samples, "yx", "--memory", "20M")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"compression": "jpegxl"}, "JPEG XL"),
        ({"photometric": "cielab"}, "L*a*b*"),
        ({"photometric": "ycbcr"}, "YCbCr"),
    ],
)
def test_what_cannot_be_decoded_is_named(refuses, noise, options, words):
    save(noise((32, 32, 3)), **{"photometric": "rgb", **options})
    refuses("a.tif", words)


@pytest.mark.parametrize("compression", [None, "zlib", "lzw", "jpeg"])
@pytest.mark.parametrize("pages", [1, 3])
def test_truncation(refuses, noise, compression, pages):
    save(noise((pages, 64, 64)), compression=compression)
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[:-700])
    refuses("a.tif", "truncated")


def test_a_block_that_ends_early_is_an_error(refuses, noise):
    samples = noise((64, 64))
    for compression, block in [
        ("zlib", imagecodecs.zlib_encode(samples[:60])),
        ("jpeg", imagecodecs.jpeg_encode(samples)[:-900]),
    ]:
        save(iter([block]), shape=(64, 64), dtype="uint8", compression=compression)
        refuses("a.tif", "damaged")


@pytest.mark.parametrize("compression", [None, "zstd"])
@pytest.mark.parametrize("side", [1 << 20, 2**32 - 1])
def test_a_small_file_that_claims_a_terabyte(refuses, noise, compression, side):
    save(noise((4, 4)), compression=compression)
    overwrite(ImageWidth=side, ImageLength=side, RowsPerStrip=side)
    refuses("a.tif", "damaged")


def test_directories_in_a_loop(refuses, noise):
    save(noise((5, 40, 40)))
    with tifffile.TiffFile("a.tif") as file:
        position, target = file.pages.next_page_offset, file.pages[2].offset
    content = bytearray(Path("a.tif").read_bytes())
    struct.pack_into("<I", content, position, target)
    Path("a.tif").write_bytes(content)
    refuses("a.tif", "loop")


@pytest.mark.parametrize("compression", ["group3", "group4"])
def test_fax_rows_of_the_wrong_length_are_an_error(refuses, noise, compression):
    Image.fromarray(noise((21, 43), "bool")).save("a.tif", compression=compression)
    overwrite(ImageWidth=30)
    refuses("a.tif", "damaged")


def test_absurd_tiles_on_a_later_page_are_the_files_fault(refuses, noise):
    save(noise((2, 16, 16)), tile=(16, 16), compression="zlib")
    with tifffile.TiffFile("a.tif", mode="r+") as file:
        for name in ("TileWidth", "TileLength"):
            file.pages[1].tags[name].overwrite(1 << 30, dtype=4)
    refuses("a.tif", "a.tif: the file is damaged")
