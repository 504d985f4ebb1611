"""CZI files as Zeiss's own library writes them, and as it and czifile read those that it cannot write."""

import struct
from pathlib import Path

import czifile
import imagecodecs
import numpy as np
import pytest
from pylibCZIrw import czi as zeiss

from bench.writers import czi
from bench.writers.czi import Subblock

PATH = Path("a.czi")
PLANE = np.arange(48, dtype="uint16").reshape(6, 8)
CODINGS = ["uncompressed:", "zstd0:", "zstd1:", "zstd1:PreProcess=HiLoByteUnpack"]


def their_plane(**where):
    with zeiss.open_czi(str(PATH)) as file:
        return file.read(**where)[..., ::-1].squeeze()


@pytest.mark.parametrize("coding", CODINGS)
def test_axes_spacing_and_channels(reads, noise, coding):
    samples = noise((2, 2, 3, 21, 37), "uint16")
    tint = zeiss.ChannelDisplaySettingsDataClass(True, zeiss.TintingMode.Color, zeiss.Rgb8Color(255, 128, 0), 0, 0.2)
    with zeiss.create_czi(str(PATH), compression_options=coding) as file:
        for place in reversed(list(np.ndindex(samples.shape[:3]))):
            file.write(samples[place], (-5, 9), dict(zip("TCZ", place, strict=True)))
        scales = {"scale_x": 1e-7, "scale_y": 2e-7, "scale_z": 3e-6}
        file.write_metadata(channel_names={0: "DAPI", 1: "Grün"}, display_settings={0: tint, 1: tint}, **scales)
    info = reads(PATH, samples, "tczyx")
    assert (info.spacing, info.unit) == (pytest.approx({"z": 3, "y": 0.2, "x": 0.1}), "um")
    assert info.channel_names == ["DAPI", "Grün"]
    assert info.displays[1] == {"color": "#FF8000", "range": pytest.approx([0, 13107]), "table": False}


@pytest.mark.parametrize("coding", CODINGS[::3])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_grey_and_colour(reads, noise, dtype, coding):
    for channels, axes in (1, "yx"), (3, "yxc"):
        samples = noise((9, 35, channels), dtype)
        with zeiss.create_czi(str(PATH), exist_ok=True, compression_options=coding) as file:
            file.write(samples)
        reads(PATH, samples[..., ::-1].squeeze(), axes)


@pytest.mark.parametrize("coding", CODINGS[:2])
def test_mosaics_are_placed_and_scenes_are_series(tamis, reads, refuses, series, noise, coding):
    corners = np.random.default_rng(1).integers(-40, 40, (2, 12, 2))
    with zeiss.create_czi(str(PATH), compression_options=coding) as file:
        for scene, tile, z in np.ndindex(2, 12, 2):
            file.write(noise((20, 30), "uint16"), tuple(corners[scene, tile] + 500 * scene), {"Z": z}, scene=scene)
    assert series(PATH) == ["scene 0", "scene 1"]
    refuses(PATH, "--series")
    for scene in 0, 1:
        expected = np.stack([their_plane(scene=scene, plane={"Z": z}) for z in (0, 1)])
        reads(PATH, expected, "zyx", "--series", scene)
    tamis("crop", PATH, "part.npy", "--series", 1, "--region", "z=1:2,y=11:50,x=23:61")
    np.testing.assert_array_equal(np.load("part.npy"), expected[1:, 11:50, 23:61])


def test_the_higher_tile_is_on_top_wherever_it_is_stored(reads):
    czi.write(PATH, [Subblock(PLANE + 100 * m, {"M": m, "X": 3 * m}) for m in (2, 0, 1)])
    reads(PATH, their_plane(), "yx")


@pytest.mark.parametrize(("dtype", "shape"), [("uint8", ()), ("uint16", ()), ("uint8", (3,)), ("uint16", (3,))])
def test_jpeg_xr(reads, noise, dtype, shape):
    tiles = noise((2, 33, 47, *shape), dtype)
    czi.write(PATH, [Subblock(tile, {"M": m, "X": 47 * m}, czi.JPEG_XR) for m, tile in enumerate(tiles)])
    # Zeiss's library takes 8-bit colours only with blue first, and the encoder has red first.
    theirs = czifile.imread(PATH).squeeze() if (dtype, shape) == ("uint8", (3,)) else their_plane()
    np.testing.assert_array_equal(theirs, np.hstack(tiles))
    reads(PATH, np.hstack(tiles), "yxc"[: tiles.ndim - 1])

    lossy = imagecodecs.jpegxr_encode(tiles[0], 0.7)
    czi.write(PATH, [Subblock(tiles[0], compression=czi.JPEG_XR, content=lossy)])
    reads(PATH, czifile.imread(PATH).squeeze(), "yxc"[: tiles.ndim - 1])


def test_a_pyramid_is_left_out(reads):
    czi.write(PATH, [Subblock(PLANE), Subblock(PLANE[::2, ::2], size={"X": 8, "Y": 6})])
    reads(PATH, PLANE, "yx")


def test_views_and_unlike_channels_are_series(reads, series):
    scene = '<Information><Image><Dimensions><S><Scenes><Scene Index="0" Name="B4"/></Scenes></S></Dimensions></Image>'
    planes = {(v, c): (PLANE + v).astype(dtype) for v in (0, 1) for c, dtype in enumerate(["uint8", "uint16"])}
    czi.write(PATH, [Subblock(plane, {"V": v, "C": c}) for (v, c), plane in planes.items()], scene + "</Information>")
    assert series(PATH) == [f"B4, view {v}, channel {c}" for v, c in planes]
    reads(PATH, planes[1, 0], "yx", "--series", "B4, view 1, channel 0")


def test_time(tamis, reads, refuses):
    planes = [Subblock(PLANE + 10 * t + z, {"Z": z, "T": t}) for t in range(3) for z in range(2)]
    whole = czifile.imread(czi.write(PATH, planes, seconds=[7, 9.5, 12])).squeeze()
    assert reads(PATH, whole, "tzyx").spacing["t"] == 2.5
    assert "only 2 of its 3 time points" in tamis("convert", czi.write(PATH, planes[:-1]), "a.npy").stderr
    np.testing.assert_array_equal(np.load("a.npy"), whole[:2])
    refuses(czi.write(PATH, planes[:2] + planes[3:]), "planes are not stored")


@pytest.mark.parametrize(
    ("subblocks", "words"),
    [
        ([Subblock(PLANE, compression=czi.JPEG)], "cannot read JPEG in CZI"),
        ([Subblock(PLANE, compression=100)], "compression 100"),
        ([Subblock(PLANE, {"T": 0}, size={"T": 9})], "several planes"),
        ([Subblock(PLANE, size={"X": 4})], "PALM"),
        ([Subblock(PLANE, size={"X": 16})], "only at a reduced size"),
        ([], "no pictures"),
        ([Subblock(PLANE, stored_size={"X": 2**31 - 1, "Y": 2**20})], "cannot hold"),
        ([Subblock(PLANE, compression=czi.ZSTD, stored_size={"X": 2**16, "Y": 2**16})], "limit is 1 GiB"),
        ([Subblock(PLANE, compression=czi.ZSTD, stored_size={"X": 2**14, "Y": 2**14})], "cannot hold"),
        ([Subblock(PLANE, compression=czi.ZSTD, stored_size={"X": 9})], "cannot be decompressed"),
        ([Subblock(PLANE, compression=czi.JPEG_XR, stored_size={"X": 9})], "cannot be decompressed"),
        ([Subblock(PLANE, compression=czi.JPEG_XR, content=imagecodecs.jpegxr_encode(PLANE)[:-9])], "decompressed"),
        ([Subblock(PLANE, content=bytes(95))], "has 95 bytes for 96"),
        ([Subblock(PLANE), Subblock(PLANE, {"X": 10**7, "Y": 10**7})], "cannot hold"),
        ([Subblock(PLANE), Subblock(PLANE, {"Z": 2**31 - 1})], "not stored"),
    ],
)
def test_refusals(refuses_at_once, subblocks, words):
    refuses_at_once(czi.write(PATH, subblocks), words)


def test_the_directory_of_jpeg_xr_is_not_trusted(reads, refuses_at_once):
    stream = imagecodecs.jpegxr_encode(PLANE)
    turn = stream.index(b"\x02\xbc\x04\0")
    # The entry that turns the picture becomes a description of the wrong type, and then asks for a turn that is none.
    czi.write(PATH, [Subblock(PLANE, {}, czi.JPEG_XR, content=stream[:turn] + b"\x0e\x01" + stream[turn + 2 :])])
    reads(PATH, PLANE, "yx")
    czi.write(PATH, [Subblock(PLANE, {}, czi.JPEG_XR, content=stream[: turn + 8] + b"\x63" + stream[turn + 9 :])])
    refuses_at_once(PATH, "cannot be decompressed")


def test_a_damaged_directory(refuses_at_once):
    content = czi.write(PATH, [Subblock(PLANE)]).read_bytes()
    count = content.index(b"ZISRAWDIRECTORY") + 32
    for claim, words in (2**31 - 1, "limit"), (4_000_000, "truncated"):
        PATH.write_bytes(content[:count] + struct.pack("<i", claim) + content[count + 4 :])
        refuses_at_once(PATH, words)
    for length in 20, 700, count + 170:
        PATH.write_bytes(content[:length])
        refuses_at_once(PATH, "truncated")
