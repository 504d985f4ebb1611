"""ND2 files, held against the nd2 package."""

import struct
import zlib
from pathlib import Path

import nd2
import numpy as np
import pytest

from bench.writers.nd2 import binary, depths, positions, times, write

PATH = Path("a.nd2")
FRAMES = np.arange(6 * 4 * 5, dtype="uint16").reshape(6, 4, 5, 1)
STAINS = [{"sDescription": "DAPI", "uiColor": 0xFF0000}, {"sDescription": "Grün", "uiColor": 0x0080FF}]


@pytest.mark.parametrize(("version", "compressed"), [(3, False), (3, True), (2, False)])
def test_loops_spacing_and_channels(reads, series, noise, version, compressed):
    loops = [times(2, 1500.0), positions(["A1", "off", ""], b"\1\0\1"), depths(3, 2.5)]
    write(PATH, noise((12, 9, 37, 2), "uint16"), loops, planes=STAINS, version=version, compressed=compressed)
    assert series(PATH) == ["A1", "position 1"]
    with nd2.ND2File(PATH) as file:
        for position in 0, 1:
            info = reads(PATH, file.asarray()[:, position], "tzcyx", "--series", position)
        assert (info.spacing, info.unit) == (file.voxel_size()._asdict() | {"t": 1.5}, "um")
        channels = [each.channel for each in file.metadata.channels]
    assert info.channel_names == [channel.name for channel in channels]
    assert [each["color"].lower() for each in info.displays] == [channel.color.as_hex() for channel in channels]


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_types_and_padded_rows(tamis, reads, noise, dtype, compressed):
    expected = nd2.imread(write(PATH, noise((2, 7, 5, 3), dtype), [depths(2)], compressed=compressed))
    reads(PATH, expected, "zcyx")
    tamis("crop", PATH, "part.npy", "--region", "c=1:3,y=2:5,x=1:4")
    np.testing.assert_array_equal(np.load("part.npy"), expected[:, 1:, 2:5, 1:4])


@pytest.mark.parametrize("channels", [2, 3, 4, 5])
def test_channels_are_parted(reads, noise, channels):
    reads(PATH, nd2.imread(write(PATH, noise((1, 3, 21, channels), "uint16"))), "cyx")


def test_a_colour_camera_stores_blue_first(reads, noise):
    frames = noise((1, 7, 5, 3))
    write(PATH, frames, planes=[{"uiCompCount": 3}])
    assert reads(PATH, frames[0, ..., ::-1], "yxc").color == "rgb"
    np.testing.assert_array_equal(nd2.imread(PATH), frames[0])


def test_the_times_of_the_frames_come_before_the_plan(reads):
    write(PATH, FRAMES, [times(6, 10.0)], milliseconds=[50, 250, 451, 650, 850, 1050])
    assert reads(PATH, FRAMES[..., 0], "tyx").spacing["t"] == pytest.approx(0.2)
    write(PATH, FRAMES, [times(6, 10.0)], milliseconds=[0, 10, 20, 900, 910, 920])
    assert "t" not in reads(PATH, FRAMES[..., 0], "tyx").spacing


def test_phases_make_one_axis_of_time(reads):
    phases = {"pPeriod": [times(count)["uLoopPars"] for count in (2, 7, 4)], "pPeriodValid": b"\1\0\1"}
    reads(PATH, nd2.imread(write(PATH, FRAMES, [{"eType": 8, "uLoopPars": phases}])), "tyx")


def test_an_acquisition_that_stopped(tamis):
    assert "only 2 of its 9 time" in tamis("convert", write(PATH, FRAMES[:5], [times(9), depths(2)]), "a.npy").stderr
    np.testing.assert_array_equal(np.load("a.npy"), FRAMES[:4].reshape(2, 2, 4, 5))


@pytest.mark.parametrize(
    ("loops", "attributes", "words"),
    [
        ([times(6)], {"eCompression": 1}, "lossy compression in ND2"),
        ([times(6)], {"uiBpcInMemory": 12}, "12-bit"),
        ([times(6)], {"uiTileWidth": 2}, "tiled frames"),
        ([{"eType": 3, "uLoopPars": {"uiCount": 6}}], {}, "loop of type 3"),
        ([times(2), times(3)], {}, "two loops along t"),
        ([depths(5)], {}, "it has a frame 5"),
        ([depths(2**32 - 1)], {}, "not stored"),
        ([times(6)], {"uiHeight": 2**31}, "cannot hold"),
        ([times(6)], {"uiHeight": 5}, "has 48 bytes for 60"),
        ([times(6)], {"uiHeight": 2**31, "eCompression": 0}, "limit"),
        ([times(6)], {"eCompression": 0}, "cannot be decompressed"),
        ([times(6)], {"uiWidth": 99}, "too short"),
        ([times(6)], {"uiComp": 2**20}, "limit of 4096"),
    ],
)
def test_refusals(refuses_at_once, loops, attributes, words):
    refuses_at_once(write(PATH, FRAMES, loops, **attributes), words)


def test_damage(refuses_at_once):
    content = write(PATH, FRAMES, [times(6)]).read_bytes()
    PATH.write_bytes(content[:-1])
    refuses_at_once(PATH, "truncated")
    PATH.write_bytes(content[:-8] + struct.pack("<q", 2**62))
    refuses_at_once(PATH, "truncated")
    PATH.write_bytes(b"\0\0\0\x0cjP  \r\n\x87\n" + bytes(99))
    refuses_at_once(PATH, "version 1 of ND2")


def test_metadata_that_inflates_without_end(refuses_at_once, monkeypatch):
    count, flag = 2_000_000, binary("", True)
    level = binary("", {})[:4] + struct.pack("<IQ", count, 16 + count * len(flag)) + flag * count + bytes(8 * count)
    bomb = b"L" + bytes(11) + zlib.compress(level, 1)
    monkeypatch.setattr("bench.writers.nd2.binary", lambda *_: bomb)
    refuses_at_once(write(PATH, FRAMES), "too many values")
