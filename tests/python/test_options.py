"""Every kind of keyword reaches the library: the result is the command's with the same option."""

import re
import subprocess

import numpy as np
import pytest
import tamis
from numpy.testing import assert_array_equal

KERNEL = np.arange(12.0).reshape(3, 4)
TRANSFER = np.linspace(0, 1, 9 * 14 * 11).reshape(9, 14, 11)
LIKE = np.zeros((5, 6, 7))
SPACING = {"input_spacing": ("2um", "0.5um", "0.5um")}
SPACING_WORDS = "--input-spacing z=2um,yx=0.5um"

CASES = [
    ("gaussian", {"sigma": (0, 1, 2.5), "derivative": {"x": 1}}, "--sigma y=1,x=2.5 --derivative x=1"),
    ("gaussian", {"sigma": "1um", "truncate": 2, **SPACING}, f"--sigma 1um --truncate 2 {SPACING_WORDS}"),
    ("gaussian", {"sigma": np.array([1, 2]), "axes": "cyx", "value": 7}, "--sigma y=1,x=2 --axes cyx --value 7"),
    ("gaussian", {"sigma": 1, "border": ["wrap", None, "mirror"]}, "--sigma 1 --border z=wrap,x=mirror"),
    ("gaussian", {"sigma": np.float32(2), "dtype": float}, "--sigma 2 --dtype float64"),
    (
        "gaussian",
        {"sigma": 1, "derivative": {"z": 2}, "per_unit": True, **SPACING},
        f"--sigma 1 --derivative z=2 --per-unit {SPACING_WORDS}",
    ),
    ("box", {"size": {"yx": 4}, "anchor": {"x": 0}, "iterations": 2}, "--size yx=4 --anchor x=0 --iterations 2"),
    ("box", {"radius": 2, "border": "constant", "value": 9, "dtype": "int8"}, "--radius 2 --value 9 --dtype int8"),
    ("separable", {"kernel": [1, 2, 4], "border": "wrap"}, "--kernel 1:2:4 --border wrap"),
    (
        "separable",
        {"kernel": [None, [1, 2], [3]], "value": 1, "dtype": "i2"},
        "--kernel y=1:2,x=3 --value 1 --dtype int16",
    ),
    (
        "convolve",
        {"kernel": KERNEL, "normalize": True, "border": "wrap"},
        "--kernel kernel.npy --normalize --border wrap",
    ),
    ("convolve", {"kernel": "kernel.npy", "algorithm": "fft"}, "--kernel kernel.npy --algorithm fft"),
    (
        "convolve",
        {"kernel": KERNEL.T.copy().T, "value": 3, "dtype": "i4"},
        "--kernel kernel.npy --value 3 --dtype int32",
    ),
    (
        "dog",
        {"sigma": 1, "sigma2": 3, "truncate": 3, "border": "wrap"},
        "--sigma 1 --sigma2 3 --truncate 3 --border wrap",
    ),
    ("dog", {"sigma": 1, "value": 5, "dtype": "int8"}, "--sigma 1 --value 5 --dtype int8"),
    ("frequency", {"gaussian": 0.1, "border": "mirror", "dtype": "u1"}, "--gaussian 0.1 --border mirror --dtype uint8"),
    ("frequency", {"dog": (0.2, 0.1), "grid": "matlab", "value": 4}, "--dog 0.2,0.1 --grid matlab --value 4"),
    ("frequency", {"lowpass": 0.3, "highpass": 0.1, "order": 4}, "--lowpass 0.3 --highpass 0.1 --order 4"),
    ("frequency", {"transfer": TRANSFER}, "--transfer transfer.npy"),
    ("spectrum", {"log": True, "dtype": "float64"}, "--log --dtype float64"),
    (
        "resize",
        {"size": (4, 20, 7), "cubic": -0.75, "antialias": False},
        "--size z=4,y=20,x=7 --cubic -0.75 --no-antialias",
    ),
    ("resize", {"fit": 7, "method": {"x": "area"}, "border": "wrap"}, "--fit 7 --method x=area --border wrap"),
    ("resize", {"scale": 1.5, "value": 500, "dtype": "float32"}, "--scale 1.5 --value 500 --dtype float32"),
    ("resize", {"spacing": 0.7, "keep_extent": True, **SPACING}, f"--spacing 0.7 --keep-extent {SPACING_WORDS}"),
    ("resize", {"isotropic": True, **SPACING}, f"--isotropic {SPACING_WORDS}"),
    ("resize", {"like": LIKE}, "--like like.npy"),
    ("resize", {"like": "like.npy"}, "--like like.npy"),
    ("bin", {"factor": (1, 2, 3), "reduce": "sum", "dtype": "uint32"}, "--factor y=2,x=3 --reduce sum --dtype uint32"),
    ("pad", {"width": (1, (2, 3), None), "border": "symmetric"}, "--width z=1,y=2:3 --border symmetric"),
    ("pad", {"to": {"x": 16}, "place": "corners", "value": 2}, "--to x=16 --place corners --value 2"),
    ("pad", {"multiple_of": 8, "dtype": "float32"}, "--multiple-of 8 --dtype float32"),
    ("pad", {"fft": True}, "--fft"),
    ("crop", {"region": np.s_[2:, :, :5], "dtype": "uint8"}, "--region z=2:9,x=0:5 --dtype uint8"),
    ("crop", {"region": {"y": (-3, 20)}, "border": "constant", "value": 1}, "--region y=-3:20 --value 1"),
    ("convert", {"range": (-1, 1), "from_": (0, 100), "clip": (0, 0.5)}, "--range -1:1 --from 0:100 --clip 0:0.5"),
    ("convert", {"gray": True, "dtype": "uint8"}, "--gray --dtype uint8"),
]


@pytest.mark.parametrize(("name", "options", "words"), CASES, ids=[f"{case[0]} {case[2]}" for case in CASES])
def test_same_as_the_command(tamis_path, tmp_path, monkeypatch, noise, name, options, words):
    monkeypatch.chdir(tmp_path)
    volume = noise(9, 14, 11, dtype=np.uint16)
    for stem, array in {"in": volume, "kernel": KERNEL, "transfer": TRANSFER, "like": LIKE}.items():
        np.save(stem, array)
    subprocess.run([tamis_path, name, "in.npy", "out.npy", "--device", "cpu", *words.split()], check=True)
    assert_array_equal(getattr(tamis, name)(volume, **options, device="cpu"), np.load("out.npy"), strict=True)


def test_sequences_follow_the_axes_at_their_step(noise):
    picture = noise(20, 30, 3)
    assert_array_equal(tamis.gaussian(picture, (1, 2, 0), axes="yxc"), tamis.gaussian(picture, (1, 2), axes="yxc"))
    pipeline = tamis.Pipeline().bin((2, 3, 1)).convert(gray=True).crop(np.s_[1:, 4:])
    assert pipeline(picture, axes="yxc").shape == (9, 6)


def test_shifts(noise):
    plane = noise(5, 8) + 1j * noise(5, 8)
    assert_array_equal(tamis.fftshift(plane), np.fft.fftshift(plane), strict=True)
    assert_array_equal(tamis.ifftshift(plane, out=np.empty_like(plane)), np.fft.ifftshift(plane), strict=True)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda a: tamis.gaussian(a, -1), ValueError, "sigma"),
        (lambda a: tamis.gaussian(a, 1e30), ValueError, "sigma"),
        (lambda a: tamis.gaussian(a, 10**400), ValueError, "sigma: the number is out of range"),
        (lambda a: tamis.gaussian(a, None), ValueError, "sigma"),
        (lambda a: tamis.gaussian(a, 1j), TypeError, "gaussian: sigma: 1j is not a number"),
        (lambda a: tamis.gaussian(a, (1, 2, 3)), ValueError, "3 entries, but the axes are 'yx'"),
        (lambda a: tamis.gaussian(a, {"q": 1}), ValueError, "'q' is not an axis"),
        (lambda a: tamis.gaussian(a, {"x": 1, "yx": 2}), ValueError, "x is named twice"),
        (lambda a: tamis.gaussian(a, {0: 1}), TypeError, "0 is not a string"),
        (lambda a: tamis.gaussian(a, "1um"), ValueError, "input_spacing="),
        (lambda a: tamis.gaussian(a, 1, border="reflect"), ValueError, "SciPy.*NumPy"),
        (lambda a: tamis.gaussian(a, 1, border="miror"), ValueError, "did you mean mirror"),
        (lambda a: tamis.gaussian(a, 1, mode="wrap"), TypeError, "unexpected keyword argument 'mode'"),
        (lambda a: tamis.gaussian(a, 1, axes="zyx"), ValueError, "axes="),
        (lambda a: tamis.gaussian(a, 1, axes=(0, 1)), TypeError, "axes: .* is not a string"),
        (lambda a: tamis.gaussian(a, 1, dtype=bool), ValueError, "dtype"),
        (lambda a: tamis.gaussian(a, 1, device="gpu"), ValueError, "cuda"),
        (lambda a: tamis.gaussian(a, 1, device="cuda:99"), OSError, "(?i)gpu|cuda"),
        (lambda a: tamis.gaussian(a, 1, threads=0), ValueError, "threads"),
        (lambda a: tamis.gaussian(a, 1, memory="lots"), ValueError, "memory: 'lots'"),
        (lambda a: tamis.gaussian(a.reshape(8, 8, 1), 1), ValueError, "axes="),
        (lambda a: tamis.gaussian(a, 1, out=a > 0), TypeError, "out is bool but the result is float32"),
        (lambda a: tamis.gaussian(["a", "b"], 1), TypeError, "holds str"),
        (lambda a: tamis.gaussian(a[:0], 1), ValueError, "length 0"),
        (lambda a: tamis.gaussian(a[0, 0], 1), ValueError, "0 axes"),
        (lambda a: tamis.gaussian(a + 1j, 1), ValueError, "complex"),
        (lambda a: tamis.box(a, 2.5), TypeError, "size: 2.5 is not a whole number"),
        (lambda a: tamis.box(a, 3, iterations=2**40), ValueError, "iterations: .* is too large"),
        (lambda a: tamis.convolve(a, [[1j]]), TypeError, "real numbers"),
        (lambda a: tamis.convolve(a, "absent.tif"), FileNotFoundError, "absent.tif"),
        (lambda a: tamis.resize(a), ValueError, "size=.*scale="),
        (lambda a: tamis.crop(a, np.s_[::2, :]), ValueError, "no step"),
        (lambda a: tamis.crop(a, (2, 5)), TypeError, "2 is not a slice or a pair"),
        (lambda a: tamis.pad(a, 10**7), MemoryError, "allocate"),
        (lambda a: tamis.convert(a, from_=(0, 1)), ValueError, "from_=.*range="),
    ],
)
def test_mistakes(call, kind, message):
    with pytest.raises(kind, match=message) as raised:
        call(np.zeros((8, 8), np.float32))
    assert "--" not in str(raised.value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: tamis.resize(a, 4), "as in size={'x': 4}, or use fit=4"),
        (lambda a: tamis.crop(a, {}), "give region=, such as {'z': (10, 20), 'x': (0, 512)}"),
        (lambda a: tamis.resize(a + 1j, scale=2), "with method='nearest'"),
        (lambda a: tamis.resize(a, scale=2, keep_extent=True), "keep_extent=True goes with spacing= or isotropic=True"),
    ],
)
def test_messages_suggest_python(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        call(np.zeros((8, 8)))
