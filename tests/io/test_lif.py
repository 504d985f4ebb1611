"""LIF files, held against liffile."""

from pathlib import Path

import liffile
import numpy as np
import pytest

from bench.writers.lif import Image, write

PATH = Path("a.lif")
STACK = np.arange(3 * 2 * 4 * 5, dtype="uint16").reshape(3, 2, 4, 5)


@pytest.mark.parametrize(
    ("axes", "dtype", "version"), [("tzcyx", "uint16", 2), ("tczyx", "uint8", 1), ("tzycx", "float32", 2)]
)
def test_axes_spacing_and_channels(tamis, reads, noise, axes, dtype, version):
    shape = [{"t": 2, "z": 3, "c": 2, "y": 9, "x": 11}[axis] for axis in axes]
    channels = [{"LUTName": "Magenta", "NameOfMeasuredQuantity": "Grün"}, {"LUTName": "Green"}]
    steps = {"t": 4, "z": -2e-6, "y": 5e-7, "x": 2.5e-7}
    write(PATH, Image("cells", noise(shape, dtype), axes, steps, channels), version=version)
    with liffile.LifFile(PATH) as file:
        image = file.images[0]
        expected, places = image.asarray(), image.coords
        info = reads(PATH, expected, "".join(image.dims).lower())
    spacing = {axis: abs(np.diff(places[axis.upper()])[0]) * (1 if axis == "t" else 1e6) for axis in steps}
    assert (info.spacing, info.unit) == (pytest.approx(spacing), "um")
    assert (info.channel_names, [each["color"] for each in info.displays]) == (["Grün", ""], ["#FF00FF", "#00FF00"])
    tamis("crop", PATH, "part.npy", "--region", "c=1:2,x=3:8")
    np.testing.assert_array_equal(np.load("part.npy"), expected.take([1], axes.index("c"))[..., 3:8])


@pytest.mark.parametrize("tags", [(1, 2, 3), (3, 2, 1)])
def test_colour_with_padded_rows(tamis, reads, noise, tags):
    stored = noise((6, 18))
    pixels = stored[:, :15].reshape(6, 5, 3)
    write(PATH, Image("slide", pixels, "yxc", channels=[{"ChannelTag": tag} for tag in tags], stored=stored))
    expected = pixels[..., np.argsort(tags)]
    assert reads(PATH, expected, "yxc").color == "rgb"
    tamis("crop", PATH, "part.npy", "--region", "c=0:2")
    np.testing.assert_array_equal(np.load("part.npy"), expected[..., :2])
    # liffile takes no padding.
    write(PATH, Image("slide", pixels.copy(), "yxc", channels=[{"ChannelTag": tag} for tag in tags]))
    reads(PATH, liffile.imread(PATH), "yxc")


def test_images_and_tiles_are_series(reads, refuses, series):
    write(PATH, Image("day 1/cells", STACK, "zcyx"), Image("scan", STACK + 1, "tmyx"))
    assert series(PATH) == ["day 1/cells", "scan, tile 0", "scan, tile 1"]
    refuses(PATH, "--series")
    reads(PATH, liffile.imread(PATH, 0), "zcyx", "--series", "day 1/cells")
    reads(PATH, liffile.imread(PATH, 1)[:, 1], "tyx", "--series", 2)


def test_wavelengths_are_channels(reads):
    write(PATH, Image("sweep", STACK, "ezyx", {"e": 1e-8}))
    assert reads(PATH, liffile.imread(PATH), "czyx").channel_names == ["500 nm", "510 nm", "520 nm"]


def test_an_acquisition_that_stopped(tamis):
    write(PATH, Image("cells", STACK, "tzyx", claimed={"t": 9}, stored=STACK.ravel()[:-1]))
    assert "only 2 of its 9 time points" in tamis("convert", PATH, "a.npy").stderr
    np.testing.assert_array_equal(np.load("a.npy"), STACK[:2])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"channels": [{}, {"Resolution": 8}]}, "channels of several types in LIF"),
        ({"channels": [{"DataType": 7}, {}]}, "of type 7"),
        ({"channels": [{}, {"BytesInc": -2}]}, "step of -2"),
        ({"channels": [{}, {"BytesInc": 42}]}, "do not fit"),
        ({"claimed": {"z": 2**40}}, "do not fit"),
        ({"claimed": {"x": 6}}, "do not fit"),
        ({"claimed": {"z": 2**62}}, "limit"),
        ({"claimed": {"y": 0}}, "length 0"),
        ({"axes": "mcyx", "claimed": {"m": 2**40}}, "more images than the limit"),
        ({"axes": "ecyx", "claimed": {"e": 2**40}}, "more channels than the limit"),
    ],
)
def test_refusals(refuses_at_once, changes, words):
    refuses_at_once(write(PATH, Image("cells", STACK, **{"axes": "zcyx"} | changes)), words)


def test_truncation_spares_the_images_before_it(reads, refuses_at_once):
    content = write(PATH, Image("a", STACK, "zcyx"), Image("b", STACK, "zcyx")).read_bytes()
    PATH.write_bytes(content[:-1])
    reads(PATH, STACK, "zcyx", "--series", "a")
    refuses_at_once(PATH, "truncated", "--series", "b")
    PATH.write_bytes(content[:9] + b"\xff\xff\xff\x7f" + content[13:])
    refuses_at_once(PATH, "truncated")
