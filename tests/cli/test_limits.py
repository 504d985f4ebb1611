"""Absurd options and small files that claim too much, in a process that may take 1 GiB."""

import gzip
import json
import resource
import struct
import zlib

import numpy as np
import pytest


@pytest.fixture
def capped(tamis, is_sanitized):
    """Runs the command, which must succeed or refuse in words."""

    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 28, 1 << 28))
        if not is_sanitized:  # A sanitizer reserves terabytes of addresses.
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    def run(*words):
        # A GPU's driver reserves addresses too, and so does each thread.
        threads = [] if "--threads" in words else ["--threads", 2]
        device = [] if "--device" in words else ["--device", "cpu"]
        result = tamis(*words, *threads, *device, status=None, preexec_fn=cap, timeout=60)
        assert result.returncode in (0, 1, 2), result.stderr
        assert result.returncode == 0 or result.stderr.startswith("tamis: ")
        # Neither the words of the C++ library, nor advice to set a budget, tell the user what is wrong.
        assert not any(word in result.stderr for word in ("std::", "vector", "basic_string", "out of memory"))
        return result

    return run


COUNTS = ["99999999999999", "9223372036854775807", "-9223372036854775808", "2147483647"]
REALS = ["1e30", "1e308", "1e-320", "1e9", "-1e30", "inf", "nan"]

WITH_A_COUNT = [
    "gaussian --sigma 1 --derivative {}",
    "box --size {}",
    "box --radius {}",
    "box --size 3 --anchor {}",
    "box --size 3 --iterations {}",
    "frequency --lowpass 0.1 --order {}",
    "resize --size {}",
    "resize --size x={}",
    "resize --size x={},y=1 --method nearest",
    "resize --size x={},y=1 --method fourier",
    "resize --fit {}",
    "bin --factor {}",
    "bin --factor {} --reduce sum",
    "pad --width {}",
    "pad --width x=0:{}",
    "pad --to {}",
    "pad --to x={}",
    "pad --multiple-of {}",
    "crop --region x=0:{}",
    "crop --region x=0:{} --border wrap",
    "crop --region x={}:3 --border mirror",
    "convert --threads {}",
    "convert --device cuda:{}",
    "convert --shape {0},{0} --input-dtype uint8",
    "convert --shape 2,2 --input-dtype uint8 --offset {}",
]
WITH_A_REAL = [
    "gaussian --sigma {}",
    "gaussian --sigma {}um --input-spacing 1um",
    "gaussian --sigma 1um --input-spacing {}um",
    "gaussian --sigma 1 --truncate {}",
    "gaussian --sigma 1 --value {}",
    "separable --kernel {0}:{0}",
    "dog --sigma {}",
    "dog --sigma 1 --sigma2 {}",
    "dog --sigma 1 --truncate {}",
    "frequency --gaussian {}",
    "frequency --gaussian {} --border mirror",
    "frequency --dog {},0.1",
    "frequency --lowpass {}",
    "frequency --lowpass {} --border mirror",
    "frequency --highpass {}",
    "resize --scale {}",
    "resize --spacing {} --input-spacing 1",
    "resize --spacing {} --input-spacing 1 --keep-extent",
    "resize --isotropic --input-spacing z={},yx=1",
    "resize --scale 2 --cubic {}",
    "pad --width 1 --value {}",
    "convert --range 0:{}",
    "convert --range 0:1 --from 0:{}",
    "convert --clip 0:{}",
    "convert --memory {}",
    "convert --device-memory {}",
]


@pytest.mark.parametrize("line", WITH_A_COUNT + WITH_A_REAL)
def test_an_absurd_value_gives_an_image_or_a_refusal(capped, tmp_path, volume, line):
    operation, options = line.split(" ", 1)
    output = tmp_path / "out.npy"
    for value in COUNTS if line in WITH_A_COUNT else REALS:
        result = capped(operation, "in.npy", output, *options.format(value).split())
        assert output.exists() == (result.returncode == 0), value
        if output.exists():
            assert np.load(output).ndim in (2, volume.ndim), value
            output.unlink()


@pytest.mark.parametrize("value", COUNTS)
@pytest.mark.parametrize(("output", "option"), [("out.zarr", "--levels"), ("out.jpg", "--quality")])
def test_an_absurd_option_of_a_format_is_named(capped, volume, output, option, value):
    result = capped("crop", "in.npy", output, "--region", "z=0:1", option, value)
    assert result.returncode == 2
    assert option in result.stderr


@pytest.mark.parametrize(
    "output", ["out.npy", "out.nii.gz", "out.mha --compression deflate", "out.png", "out.zarr --compression none"]
)
def test_an_output_that_no_disk_could_hold_is_refused(capped, tmp_path, output):
    np.save(tmp_path / "in.npy", np.zeros((2, 2), "uint16"))
    result = capped("pad", "in.npy", *output.split(), "--to", 2**27)
    assert result.returncode == 1
    assert "cannot write it" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.npy"]


def test_a_tiff_with_more_tiles_than_memory_can_list_is_refused(capped, tmp_path):
    np.save(tmp_path / "in.npy", np.zeros((2, 2), "uint8"))
    assert capped("pad", "in.npy", "out.tif", "--to", 6_000_000, "--compression", "zstd").returncode == 1


def npy(side):
    header = f"{{'descr': '<u2', 'fortran_order': False, 'shape': ({side}, {side}, {side})}}".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


def tiff(side, compression=1, tiled=False, description=b""):
    side = min(side * 128, 2**32 - 1)
    blocks = {322: 16, 323: 16, 324: 8, 325: 4} if tiled else {273: 8, 278: side, 279: 4}
    if description:
        side = blocks[278] = 1
    tags = {256: side, 257: side, 258: 32, 259: compression, 262: 1, **blocks}
    entries = {tag: struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items()}
    if description:
        entries[270] = struct.pack("<HHII", 270, 2, len(description), 12)
    directory = struct.pack("<H", len(entries)) + b"".join(entries[tag] for tag in sorted(entries)) + bytes(4)
    return b"II*\0" + struct.pack("<I", 12 + len(description)) + bytes(4) + description + directory


def ome(side):
    sizes = f'SizeX="1" SizeY="1" SizeZ="{side}" SizeC="{side}" SizeT="{side}" DimensionOrder="XYZCT"'
    return tiff(1, description=f"<OME><Image><Pixels {sizes}/></Image></OME>".encode())


def png(side):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    side = min(side * 128, 2**31 - 1)
    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 16, 6, 0, 0, 1))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(99))) + chunk(b"IEND")


def jpeg(kind):
    frame = b"\xff" + kind + struct.pack(">HBHHB", 11, 8, 65500, 65500, 1) + b"\1\x11\0"
    return b"\xff\xd8\xff\xdb\0\x43\0" + b"\1" * 64 + frame + b"\xff\xda\0\x08\1\1\0\0\0\0\0\xff\xd9"


def nifti(side):
    header = bytearray(544)
    struct.pack_into("<i8shh8q", header, 0, 540, b"n+2\0\r\n\x1a\n", 4, 16, 3, side, side, side, 1, 1, 1, 1)
    struct.pack_into("<q", header, 168, 544)
    return bytes(header)


def mrc(side):
    return (struct.pack("<4i", side, side, side, 1).ljust(208, b"\0") + b"MAP DD").ljust(1030, b"\0")


def nrrd(side, encoding):
    fields = f"type: short\ndimension: 3\nsizes: {side} {side} {side}\nendian: little\nencoding: {encoding}"
    return f"NRRD0004\n{fields}\n\n".encode() + gzip.compress(bytes(99))


def metaimage(side, more):
    fields = f"NDims = 3\nDimSize = {side} {side} {side}\nElementType = MET_SHORT\n{more}"
    return f"{fields}\nElementDataFile = LOCAL\n".encode() + zlib.compress(bytes(99))


def dicom(side):
    def attribute(element, kind, value, group=0x28):
        return struct.pack("<HH2sH", group, element, kind, len(value)) + value

    numbers = {0x10: min(side, 65535), 0x11: min(side, 65535), 0x100: 16}
    return b"".join(
        [
            bytes(128) + b"DICM" + attribute(0, b"UL", struct.pack("<I", 28), 2),
            attribute(0x10, b"UI", b"1.2.840.10008.1.2.1\0", 2) + attribute(8, b"IS", b"%10d" % side),
            *(attribute(element, b"US", struct.pack("<H", number)) for element, number in numbers.items()),
            struct.pack("<HH2sHII", 0x7FE0, 0x10, b"OW", 0, 4, 0),
        ]
    )


CLAIMS = {
    "npy": npy,
    "tiff": tiff,
    "tiff-deflate": lambda side: tiff(side, 8),
    "tiff-tiles": lambda side: tiff(side, tiled=True),
    "imagej": lambda side: tiff(1, description=b"ImageJ=1\nchannels=%d\nslices=%d\nframes=%d\n" % (side, side, side)),
    "tifffile": lambda side: tiff(1, description=json.dumps({"shape": [side, side, side, 1, 1]}).encode()),
    "ome": ome,
    "png": png,
    "jpeg-progressive": lambda _: jpeg(b"\xc2"),
    "jpeg-arithmetic": lambda _: jpeg(b"\xca"),
    "pnm": lambda side: b"P6 %d %d 65535 abc" % (side * 128, side * 128),
    "pnm-text": lambda side: b"P3 %d %d 65535 1 2 3" % (side, side),
    "nifti": nifti,
    "nifti-gzip": lambda side: gzip.compress(nifti(side)),
    "mrc": mrc,
    "mrc-gzip": lambda side: gzip.compress(mrc(side)),
    "nrrd": lambda side: nrrd(side, "raw"),
    "nrrd-gzip": lambda side: nrrd(side, "gzip"),
    "nrrd-text": lambda side: nrrd(side, "ascii"),
    "metaimage": lambda side: metaimage(side, "HeaderSize = -1"),
    "metaimage-zlib": lambda side: metaimage(side, "CompressedData = True"),
    "dicom": dicom,
}
# The cube of one is a terabyte of 16-bit samples, and that of the other overflows 64 bits.
SIDES = [8192, 2**31 - 1]


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("kind", CLAIMS)
def test_a_small_file_that_claims_too_much_is_refused(capped, tmp_path, kind, side):
    (tmp_path / "claim").write_bytes(CLAIMS[kind](side))
    result = capped("convert", "claim", "out.nii.gz")
    assert result.returncode == 1
    assert result.stderr.startswith("tamis: claim: ")
    assert "its content is none of" not in result.stderr
    assert not (tmp_path / "out.nii.gz").exists()


def empty_store(folder, side, chunk):
    folder.mkdir()
    array = {"zarr_format": 2, "shape": [side] * 3, "chunks": [chunk] * 3, "dtype": "<u2", "fill_value": 7}
    (folder / ".zarray").write_text(json.dumps(array))


@pytest.mark.parametrize("chunk", [1, 64])
def test_a_store_may_claim_a_terabyte_once_it_has_a_chunk(capped, tmp_path, chunk):
    empty_store(tmp_path / "in.zarr", SIDES[0], chunk)
    assert "not one chunk" in capped("info", "--stats", "in.zarr").stderr
    (tmp_path / "in.zarr/0.0.0").write_bytes(bytes(2 * chunk**3))
    assert json.loads(capped("info", "--json", "in.zarr").stdout)["shape"] == [SIDES[0]] * 3
    capped("crop", "in.zarr", "part.npy", "--region", "8000:8003")
    np.testing.assert_array_equal(np.load(tmp_path / "part.npy"), np.full((3, 3, 3), 7))
    assert "cannot write it" in capped("convert", "in.zarr", "all.npy").stderr


@pytest.mark.parametrize(("side", "chunk"), [(SIDES[1], 64), (SIDES[0], SIDES[0]), (4, SIDES[1])])
def test_a_store_past_the_limits_is_refused(capped, tmp_path, side, chunk):
    empty_store(tmp_path / "in.zarr", side, chunk)
    result = capped("convert", "in.zarr", "out.npy")
    assert result.returncode == 1
    assert "limit" in result.stderr


@pytest.mark.parametrize("name", ["out.nhdr", "out.mhd"])
def test_the_data_file_that_an_old_header_names_is_not_written(tamis, tmp_path, volume, name):
    (tmp_path / "work").mkdir()
    header = tmp_path / "work" / name
    tamis("convert", "in.npy", header)
    outside = header.with_suffix(".raw").rename(tmp_path / "outside.raw")
    header.write_text(header.read_text().replace("out.raw", "../outside.raw"))
    tamis("fftshift", header, header, "--overwrite")
    assert outside.read_bytes() == volume.tobytes()
    assert header.with_suffix(".raw").read_bytes() == np.fft.fftshift(volume).tobytes()


@pytest.mark.parametrize(("name", "data"), [("out.nhdr", "out.raw"), ("out.mhd", "out.raw"), ("out.hdr", "out.img")])
def test_a_link_in_the_place_of_a_data_file_is_not_followed(tamis, tmp_path, volume, name, data):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / data).symlink_to("../outside")
    assert data in tamis("convert", "in.npy", f"work/{name}", status=1).stderr
    assert not (tmp_path / "outside").exists()
    (tmp_path / "outside").write_text("precious")
    assert data in tamis("convert", "in.npy", f"work/{name}", "--overwrite", status=1).stderr
    assert (tmp_path / "outside").read_text() == "precious"


def test_links_in_a_store_that_is_replaced_are_not_followed(tamis, tmp_path, volume):
    tamis("convert", "in.npy", "out.zarr")
    outside = (tmp_path / "out.zarr/0").rename(tmp_path / "outside")
    (tmp_path / "out.zarr/0").symlink_to("../outside")

    def files():
        return {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()}

    before = files()
    tamis("fftshift", "out.zarr", "out.zarr", "--overwrite")
    assert files() == before
    assert not (tmp_path / "out.zarr/0").is_symlink()


@pytest.mark.parametrize("words", ["deconvolve --psf", "convolve --kernel", "erode --footprint"])
def test_weights_that_are_larger_than_memory(capped, tmp_path, words):
    np.save(tmp_path / "small.npy", np.ones((8, 8, 8), np.uint8))
    np.lib.format.open_memmap(tmp_path / "stack.npy", "w+", np.uint8, (2000, 1000, 1000))
    operation, option = words.split()
    result = capped(operation, "small.npy", "out.npy", option, "stack.npy", "--memory", "500M")
    assert "stack.npy (z=2000" in result.stderr
    assert "held whole" in result.stderr
