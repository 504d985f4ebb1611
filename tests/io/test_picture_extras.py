"""What picture files and NPY hold besides one picture's samples."""

import io
import itertools
import struct
import zlib
from pathlib import Path
from unittest.mock import ANY

import numpy as np
import pytest
from PIL import Image, ImageOps, ImageSequence, PngImagePlugin
from test_pictures import chunk, png
from volumes import info

LABELS = b"Tamis content\0labels"


def with_chunks(content, *chunks):
    return content[:33] + b"".join(chunk(*each) for each in chunks) + content[33:]


def turning():
    exif = Image.Exif()
    exif[274], exif[271] = 6, "maker"
    return exif


@pytest.mark.parametrize(
    ("mode", "options"),
    [("L", {}), ("RGB", {"default_image": True}), ("RGBA", {"blend": 1}), ("RGBA", {"disposal": [0, 1, 2, 0]})],
)
def test_the_frames_of_an_animation_are_images(reads, refuses, noise, mode, options):
    frames = [noise((9, 11, 3))]
    for i in range(3):
        frames.append(frames[-1].copy())
        frames[-1][i : i + 4, 2:5] = noise((4, 3, 3))
    first, *others = (Image.fromarray(frame).convert(mode) for frame in frames)
    first.save("a.png", save_all=True, append_images=others, **options)
    refuses("a.png", "4 images")
    for number, frame in enumerate(ImageSequence.Iterator(Image.open("a.png"))):
        reads("a.png", np.asarray(frame), "yx" if mode == "L" else "yxc", "--series", number)


def test_a_frame_shows_through_the_next(reads):
    below, above = Image.new("RGBA", (2, 2), (200, 0, 0, 128)), Image.new("RGBA", (2, 2), (0, 100, 0, 64))
    below.save("a.png", save_all=True, append_images=[above], blend=1)
    reads("a.png", np.asarray(Image.alpha_composite(below, above)), "yxc", "--series", "frame 2")


@pytest.mark.parametrize("indexed", [True, False])
def test_jpeg_with_several_pictures(reads, refuses, noise, indexed):
    pictures, streams = [Image.fromarray(noise((40, 30 + i))) for i in range(2)], [io.BytesIO(), io.BytesIO()]
    for picture, stream in zip(pictures, streams, strict=True):
        picture.save(stream, "JPEG")
    Path("a.jpg").write_bytes(b"".join(stream.getvalue() for stream in streams))
    if indexed:
        pictures[0].save("a.jpg", "MPO", save_all=True, append_images=pictures[1:])
    refuses("a.jpg", "2 images")
    for number, stream in enumerate(streams):
        reads("a.jpg", np.asarray(Image.open(stream)), "yx", "--series", number)


def test_a_gain_map_goes_with_its_picture(tamis, refuses, noise):
    gains = Image.fromarray(noise((4, 4)))
    gains.encoderinfo = {"xmp": b'<x hdrgm:Version="1.0"/>'}
    Image.fromarray(noise((8, 8))).save("a.jpg", "MPO", save_all=True, append_images=[gains])
    assert "gain map" in tamis("convert", "a.jpg", "a.npy").stderr
    tamis("convert", "a.jpg", "gains.npy", "--series", 1)
    assert np.load("gains.npy").shape == (4, 4)
    refuses("a.jpg", "would lose", "--overwrite", output="a.jpg")


def test_pnm_with_several_pictures(reads, refuses):
    Path("a.pgm").write_bytes(b"P5 2 1 255\nP5\nP2 1 1 9 7 # P5\nP5 1 1 255\n\3P5 9 9 255\n")
    refuses("a.pgm", "4 images")
    for number, row in enumerate([[80, 53], [7], [3]]):
        reads("a.pgm", np.array([row], "uint8"), "yx", "--series", number)
    refuses("a.pgm", "truncated", "--series", 3)


def test_npy_with_several_arrays(reads, refuses, noise):
    arrays = noise((3, 5)), noise((2, 2), "float32")
    with open("a.npy", "wb") as file:
        for array in arrays:
            np.save(file, array)
    refuses("a.npy", "2 images")
    reads("a.npy", arrays[1], "yx", "--series", 1)


@pytest.mark.parametrize("palette", ["colors", "indices"])
def test_an_index_past_the_palette(refuses, palette):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 1, 8, 3, 0, 0, 0))
    rest = chunk(b"PLTE", bytes(9)) + chunk(b"IDAT", zlib.compress(b"\0\2\3")) + chunk(b"IEND", b"")
    Path("a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + rest)
    refuses("a.png", "index 3", "--palette", palette)


@pytest.mark.parametrize("kind", [b"tEXt", b"tIME", b"sCAL"])
def test_every_chunk_has_its_checksum_checked(refuses, noise, kind):
    Path("a.png").write_bytes(with_chunks(png(4, 4, 8, noise((4, 4))), (kind, b"\x01123\x004")).replace(b"123", b"124"))
    refuses("a.png", "CRC")


def test_damage_is_noticed_in_a_part_of_the_picture(refuses, noise):
    content = bytearray(png(300, 300, 8, noise((300, 300))))
    content[60] ^= 1
    Path("a.png").write_bytes(content)
    refuses("a.png", "CRC", "then", "crop", "--region", "y=0:2")


@pytest.mark.parametrize(("shape", "dtype"), [((5, 6), "uint8"), ((5, 6), "uint16"), ((5, 6, 3), "uint8")])
def test_a_transparent_colour_becomes_alpha(reads, noise, shape, dtype):
    samples = noise(shape, dtype)
    key = samples[2, 3].tolist()
    Image.fromarray(samples).save("a.png", transparency=tuple(key) if len(shape) == 3 else key)
    alpha = (np.atleast_3d(samples) != key).any(axis=2) * np.iinfo(dtype).max
    reads("a.png", np.dstack([samples, alpha]).astype(dtype), "yxc")


def test_png_is_turned_with_its_spacing(tamis, reads, noise):
    samples = noise((5, 6))
    chunks = (b"eXIf", turning().tobytes()[6:]), (b"sCAL", b"\x010.001\x000.002")
    Path("a.png").write_bytes(with_chunks(png(6, 5, 8, samples), *chunks))
    tamis("convert", "a.png", "b.png")
    for name in "a.png", "b.png":
        assert reads(name, np.rot90(samples, -1), "yx").spacing == {"y": 1, "x": 2}


def test_png_keeps_its_text_and_its_profile(tamis, noise):
    extras = PngImagePlugin.PngInfo()
    extras.add_text("Title", "cells", zip=True)
    extras.add_itxt("Author", "Žofie")
    extras.add(b"gAMA", struct.pack(">I", 45455))
    Image.fromarray(noise((5, 6, 3))).save("a.png", pnginfo=extras, icc_profile=b"profile", dpi=(300, 300))
    tamis("convert", "a.png", "b.png")
    assert Image.open("b.png").info == Image.open("a.png").info | {"Tamis made by": ANY}


def test_jpeg_keeps_its_segments_and_is_not_turned_twice(tamis, noise):
    profile = noise(70_000).tobytes()
    Image.fromarray(noise((16, 24, 3))).save("a.jpg", icc_profile=profile, comment="note", exif=turning())
    tamis("convert", "a.jpg", "b.jpg")
    written = Image.open("b.jpg")
    assert (written.info["icc_profile"], written.info["comment"], written.getexif()[271]) == (profile, b"note", "maker")
    assert ImageOps.exif_transpose(written).size == (16, 24)


@pytest.mark.parametrize("name", ["a.png", "a.pbm", "a.npy"])
def test_bits_are_labels_and_stay_so(tamis, refuses, noise, name):
    mask = noise((5, 6), "bool")
    np.save(name, mask) if name == "a.npy" else Image.fromarray(mask).save(name)
    for source, output in itertools.pairwise([name, "b.png", "c.pgm", "d.png"]):
        tamis("convert", source, output)
    assert Path("d.png").read_bytes().count(LABELS) == 1
    np.testing.assert_array_equal(Image.open("c.pgm"), mask)
    refuses(name, "invent labels", output="a.jpg", status=2)


def test_pnm_keeps_its_white_and_its_comments(tamis):
    Path("a.pgm").write_bytes(b"P5 # bench 3\n4 1 1023\n" + struct.pack(">4H", 0, 0, 1023, 1023))
    assert info(tamis, "a.pgm")["displays"][0]["range"] == [0, 1023]
    tamis("convert", "a.pgm", "b.pgm")
    assert Path("b.pgm").read_bytes() == b"P5\n# bench 3\n4 1\n 1023\n" + struct.pack(">4H", 0, 0, 1023, 1023)
    tamis("pad", "a.pgm", "c.pgm", "--width", 1, "--border", "constant", "--value", 2000)
    assert b"\n 2000\n" in Path("c.pgm").read_bytes()


def test_a_sample_above_the_white_is_damage(refuses):
    Path("a.pgm").write_bytes(b"P5 2 1 15\n\x0f\x10")
    refuses("a.pgm", "above 15")
