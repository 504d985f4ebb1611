"""How words become operations, and what happens to words that do not."""

import contextlib
import os

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import ndimage


def blur(a, sigma, mode="nearest", **options):
    return ndimage.gaussian_filter(a, sigma, mode=mode, **options)


def mean(a, size, **options):
    return ndimage.uniform_filter(a, size, mode="nearest", **options)


MEANINGS = {
    "gaussian --sigma 1.5": lambda a: blur(a, 1.5),
    "gaussian --sigma=z=1,yx=2 --truncate=2": lambda a: blur(a, (1, 2, 2), truncate=2),
    "gaussian --sigma W=+1 --border Symmetric": lambda a: blur(a, (0, 0, 1), "reflect"),
    "gaussian --sigma 1 --derivative y=1 --border x=circular": lambda a: blur(
        a, 1, ("nearest", "nearest", "wrap"), order=(0, 1, 0)
    ),
    "gaussian --sigma x=1 --value -7": lambda a: blur(a, (0, 0, 1), "constant", cval=-7),
    "gaussian --sigma 1000nm --input-spacing z=2µm,yx=0.5um": lambda a: blur(a, (0.5, 2, 2)),
    "box --radius 1 --iterations 2": lambda a: mean(mean(a, 3), 3),
    "box --size 4x2 --anchor yx=0": lambda a: mean(a, (1, 2, 4), origin=(0, -1, -2)),
    "separable --kernel x=-0.3:0.1:1": lambda a: ndimage.convolve1d(a, [-0.3, 0.1, 1], mode="nearest"),
    "separable --kernel -2": lambda a: -8 * a,
    "dog --sigma 1 --sigma2 2": lambda a: blur(a, 1) - blur(a, 2),
    "spectrum --log": lambda a: np.log1p(np.abs(np.fft.fftshift(np.fft.fftn(a)))),
    "fftshift": np.fft.fftshift,
    "ifftshift": np.fft.ifftshift,
    "resize --scale x=2 --method nearest": lambda a: a.repeat(2, axis=2),
    "resize --size 22x27 --method nearest": lambda a: a.repeat(2, axis=2).repeat(3, axis=1),
    "resize --scale y=0.3333 --method linear --no-antialias": lambda a: a[:, 1::3],
    "bin --factor z=2 --reduce sum": lambda a: a[::2] + a[1::2],
    "pad --width z=1,x=2:3 --border mirror": lambda a: np.pad(a, ((1, 1), (0, 0), (2, 3)), "reflect"),
    "pad --multiple-of 4 --place start": lambda a: np.pad(a, ((0, 2), (0, 3), (0, 1)), "edge"),
    "crop --region z=-1:2 --border wrap": lambda a: a[[-1, 0, 1]],
    "convert --from 0:4000 --range -1:1 --clip -0.5:inf": lambda a: np.maximum(a / 2000 - 1, -0.5),
    "crop --region x=1:9 then gaussian --sigma 1 then crop --region y=2:4": lambda a: blur(a[..., 1:9], 1)[:, 2:4],
}


@pytest.mark.parametrize("line", MEANINGS)
def test_options_reach_their_operation(tamis, tmp_path, volume, line):
    samples = volume.astype(float)
    np.save(tmp_path / "in.npy", samples)
    operation, *options = line.split()
    result = tamis(operation, "in.npy", "out.npy", *options)
    assert result.stdout == result.stderr == ""
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), MEANINGS[line](samples), rtol=0, atol=1e-7)


def test_kernels_and_models_come_from_files(tamis, tmp_path, volume):
    kernel = np.arange(6.0).reshape(2, 3)
    np.save(tmp_path / "kernel.npy", kernel)
    tamis("convolve", "in.npy", "out.npy", "--kernel", "kernel.npy", "--normalize")
    expected = ndimage.convolve(volume.astype(float), kernel[None] / 15, mode="nearest")
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, atol=0.05)

    np.save(tmp_path / "model.npy", np.zeros((5, 7, 11)))
    tamis("resize", "in.npy", "like.npy", "--like", "model.npy", "--axes", "yxc")
    assert np.load(tmp_path / "like.npy").shape == (5, 7, 11)


@pytest.mark.parametrize(
    "line",
    [
        "--axes tyx --threads 1 bin in.npy out.npy --factor t=2 then convert --dtype int32",
        "bin --factor t=2 in.npy --axes=tyx out.npy then convert --dtype int32 --device cpu",
        "bin in.npy out.npy --factor t=2 --memory 64M then --quiet convert --dtype int32 --axes NHW --memory 64M",
    ],
)
def test_global_options_stand_anywhere(tamis, tmp_path, volume, line):
    tamis(*line.split())
    result = np.load(tmp_path / "out.npy")
    assert result.dtype == np.int32
    np.testing.assert_array_equal(result, np.round((volume[::2] + volume[1::2]) / 2))


def test_files_after_two_dashes_may_look_like_anything(tamis, tmp_path, volume):
    os.rename(tmp_path / "in.npy", tmp_path / "then")
    tamis("convert", "--", "then", "--größe 1.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "--größe 1.npy"), volume)


@pytest.mark.parametrize("shape", ["6,9,11", "z=6,y=9,x=11"])
def test_raw_data(tamis, tmp_path, volume, shape):
    (tmp_path / "in.bin").write_bytes(b"head" + volume.tobytes())
    tamis("convert", "in.bin", "out.npy", "--shape", shape, "--input-dtype", "uint16", "--offset", 4)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), volume)


MISTAKES = {
    "gausian in.npy out.npy": ["did you mean gaussian?"],
    "gauss in.npy out.npy": ["did you mean gaussian?"],
    "ifno in.npy": ["did you mean info?"],
    "--verison": ["did you mean --version?"],
    "zzzzzz": ["--help"],
    "box in.npy out.npy --size 3 then reszie": ["did you mean resize?"],
    "box in.npy out.npy --size 3 then": ["operation is missing"],
    "box in.npy out.npy --size 3 fftshift": ["'then' before fftshift"],
    "box in.npy out.npy --size 3 resize --scale 2": ["then resize"],
    "gaussian in.npy out.npy --simga 2": ["did you mean --sigma?"],
    "gaussian in.npy out.npy -sigma 2": ["did you mean --sigma?"],
    "gaussian in.npy out.npy --sigma 2 --overwite": ["did you mean --overwrite?"],
    "gaussian in.npy out.npy --sigma 2 --json": ["no option --json"],
    "gaussian in.npy out.npy --sigma": ["--sigma needs a value"],
    "gaussian in.npy out.npy --sigma --threads 1": ["--sigma needs a value"],
    "gaussian in.npy out.npy --sigma 1 --sigma 2": ["twice"],
    "gaussian in.npy out.npy --sigma 1,2,2": ["z=1,y=2,x=2"],
    "gaussian in.npy out.npy --sigma yx=1,x=2": ["x is named twice"],
    "gaussian in.npy out.npy --sigma q=1": ["'q' is not an axis"],
    "gaussian in.npy out.npy --sigma x=": ["--sigma x=", "not a length"],
    "gaussian in.npy out.npy --sigma 1e999": ["out of range"],
    "gaussian in.npy out.npy --sigma 1mn": ["'mn' is not one of", "nm"],
    "gaussian in.npy out.npy --sigma -1": ["sigma"],
    "gaussian in.npy out.npy --sigma 1 --border x=reflect": ["symmetric", "mirror"],
    "gaussian in.npy out.npy --sigma 1 --border mirorr": ["did you mean mirror?"],
    "resize in.npy out.npy --scale 2 --method bicubic": ["did you mean cubic?"],
    "resize in.npy out.npy --size 4x5x6": ["name each axis"],
    "resize in.npy out.npy --size x=99999999999999999999": ["out of range"],
    "resize in.npy out.npy --isotropic=yes": ["takes no value"],
    "box in.npy out.npy --size 2.5": ["whole number"],
    "crop in.npy out.npy --region x=3": ["BEGIN:END"],
    "convolve in.npy out.npy --kernel absent.npy --border wrp": ["did you mean wrap?"],
    "convert in.npy out.npy --dtype flaot32": ["did you mean float32?"],
    "convert in.npy out.npy --device gpu": ["cuda"],
    "convert in.npy out.npy --device cuda:-1": ["cuda:N"],
    "convert in.npy out.npy --threads 0": ["1 or more"],
    "convert in.npy out.npy --memory 2X": ["256M"],
    "convert in.npy out.zarr --levels atuo": ["did you mean auto?"],
    "bin in.npy out.zarr --factor 4 --input-spacing 1e308": ["not finite"],
    "convert in.npy out.npy --memory 1e30G": ["out of range"],
    "convert in.npy out.npy --levels 0": ["1 or more"],
    "convert in.npy out.npy --quiet --verbose": ["contradict"],
    "convert in.npy out.npy --axes zyy": ["twice"],
    "convert in.npy out.npy --axes tyx --shape z=6,y=9,x=11": ["different axes"],
    "convert in.npy out.npy --format tif": ["--output-dir"],
    "convert in.npy": ["output is missing"],
    "convert in.npy in.npy out.npy": ["--output-dir"],
    "convert in.npy --output-dir new --format tfi": ["did you mean tif?"],
    "gaussian in.npy --output-dir new --sigma -1": ["sigma"],
    "convert in.npy out.npy --skip-existing": ["--output-dir"],
    "convert in.npy --output-dir new --skip-existing --overwrite": ["contradict"],
    "register in.npy --output-dir new --to first --table t.csv --skip-existing": ["would lack the rows"],
    "convert in.npy out.npy --each": ["table"],
    "run": ["chain is missing"],
    "run in.npy out.npy": ["not text"],
    "info --jsno in.npy": ["did you mean --json?"],
    "info": ["needs a file"],
    "preview in.npy": ["OUTPUT.png"],
    "completion bahs": ["did you mean bash?"],
}


@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_is_named_and_nothing_is_written(tamis, tmp_path, volume, line):
    result = tamis(*line.split(), status=2)
    assert result.stdout == ""
    for words in MISTAKES[line]:
        assert words in result.stderr
    assert os.listdir(tmp_path) == ["in.npy"]


OPTIONS = ["gaussian --sigma", "pad --width", "crop --region", "separable --kernel", "resize --size", "bin --memory"]
PIECES = ["x", "zy", "=", ",", ":", "-", "0", "3", ".", "um", " ", "é", "nan", "99999999999999999999", "\x1b"]


@settings(max_examples=100, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(OPTIONS), st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_any_value_is_run_or_refused(tamis, tmp_path, volume, option, value):
    with contextlib.suppress(FileNotFoundError):
        os.remove(tmp_path / "out.npy")
    result = tamis(*option.split(), value, "in.npy", "out.npy", status=None)
    assert result.returncode == (0 if (tmp_path / "out.npy").exists() else 2), result.stderr
    assert "\x1b" not in result.stderr
