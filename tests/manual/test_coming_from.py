"""The calls that docs/coming-from.md pairs give the same results, and what it says differs does."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import tamis
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from pages import ROOT, rows
from scipy import fft, io, ndimage, signal
from skimage import filters, measure, morphology, registration, restoration, transform

PAGE = "docs/coming-from.md"
IMAGEJ = Path("/usr/share/java/ij.jar")


def arrays(dtype=np.float64):
    """The page's variables, with values from 0 to 1."""
    random = np.random.default_rng(5)
    shapes = {"a": (30, 40), "rgb": (30, 40, 3), "v": (12, 30, 40), "k": (3, 5)}
    return {name: random.random(shape).astype(dtype) for name, shape in shapes.items()}


def evaluate(call, dtype=np.float64):
    modules = {"tamis": tamis, "cv2": cv2, "fft": fft, "ndimage": ndimage, "signal": signal}
    modules |= {"np": np, "filters": filters, "measure": measure, "morphology": morphology}
    return eval(call, modules | arrays(dtype))


def each_row(heading):
    table = rows(PAGE, heading)
    return pytest.mark.parametrize(("theirs", "ours", "note"), table, ids=[row[0] for row in table])


@pytest.mark.parametrize("row", rows(PAGE, "Borders"), ids=lambda row: row[0])
def test_border_names(row):
    ours, scipys, numpys, opencvs, _ = (cell.strip("*") for cell in row)
    a = arrays()["a"]
    padded = tamis.pad(a, 3, border=ours)
    assert_array_equal(padded, np.pad(a, 3, numpys))
    assert_array_equal(padded, cv2.copyMakeBorder(a, 3, 3, 3, 3, getattr(cv2, opencvs)))
    assert_allclose(tamis.box(a, 7, border=ours), ndimage.uniform_filter(a, 7, mode=scipys))


@each_row("SciPy")
def test_scipy(theirs, ours, note):
    # Our spline's window ends at 12 samples.
    assert_allclose(evaluate(ours), evaluate(theirs), rtol=0, atol=1e-6 if "spline" in ours else 1e-11)


def test_what_differs_in_scipy():
    ramp = np.arange(4.0)
    assert_allclose(ndimage.zoom(ramp, 2, order=1), np.linspace(0, 3, 8))
    flat = np.full((20, 20), 10.0)
    assert abs(ndimage.gaussian_filter(flat, 2, order=(1, 0), mode="constant", cval=10)).max() > 1
    assert_allclose(tamis.gaussian(flat, 2, derivative={"y": 1}, value=10), 0, atol=1e-11)
    with pytest.raises(ValueError, match="axes"):
        tamis.gaussian(arrays()["rgb"], 2)


@each_row("scikit-image")
def test_scikit_image(theirs, ours, note):
    assert_array_equal(evaluate(ours), evaluate(theirs))


def test_the_transforms_of_scikit_image():
    a = arrays()["a"]
    assert_allclose(tamis.rotate(a, 20, method="linear"), transform.rotate(a, 20, clip=False), atol=1e-11)
    sheared = transform.warp(a, np.array([[1, 0.25, -3], [0, 1, 2], [0, 0, 1]]), clip=False)
    assert_allclose(tamis.affine(a, [[1, 0, 2], [0.25, 1, -3]], method="linear"), sheared, atol=1e-11)


def test_the_signs_of_motion():
    reference = ndimage.gaussian_filter(arrays()["a"], 1, mode="wrap")
    moving, found = np.roll(reference, (1, -2), (0, 1)), {}
    tamis.register(moving, reference, findings=found)
    shift = np.r_[found["register"]["y"], found["register"]["x"]]
    assert_allclose(shift, registration.phase_cross_correlation(reference, moving)[0], atol=0.05)
    assert_allclose(-shift[::-1], cv2.phaseCorrelate(reference, moving)[0], atol=0.05)
    ours, theirs = tamis.flow(moving, reference), registration.optical_flow_ilk(reference, moving)
    assert_allclose(ours[:, 15, 20], theirs[:, 15, 20], atol=0.1)


@each_row("OpenCV")
def test_opencv(theirs, ours, note):
    assert_allclose(evaluate(ours, np.float32), evaluate(theirs, np.float32), rtol=0, atol=1e-5)


def test_what_differs_in_opencv():
    a = arrays()["a"]
    grey = (a * 255).astype(np.uint8)
    assert_array_equal(cv2.GaussianBlur(grey, (0, 0), 3), cv2.GaussianBlur(grey, (19, 19), 3))
    assert_array_equal(cv2.resize(a, (8, 6), interpolation=cv2.INTER_NEAREST), a[::5, ::5])
    assert_array_equal(tamis.resize(a, (6, 8), method="nearest"), a[2::5, 2::5])


def run(folder, *words):
    result = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def from_octave(tmp_path_factory):
    """The result of each MATLAB call, or None without Octave and its image package."""
    if not shutil.which("octave-cli") or not any(Path("/usr/share/octave/packages").glob("image-[0-9]*")):
        return None
    folder = tmp_path_factory.mktemp("octave")
    io.savemat(folder / "in.mat", arrays())
    example = (ROOT / "examples/matlab_frequency_filter.cpp").read_text()
    make_dog = re.findall(r"^//   ((?:\[u, v\]|dog) = .*)", example, re.MULTILINE)
    calls = [row[0] for row in rows(PAGE, "MATLAB")]
    script = ["pkg load image; load in.mat; [m, n] = size(a);", *make_dog]
    script += ["load in.mat; % The example's grid has taken the name v."]
    script += [*(f"out{i} = {call};" for i, call in enumerate(calls)), "save -v6 out.mat out*"]
    run(folder, "octave-cli", "--norc", "--no-history", "--eval", "\n".join(script))
    results = io.loadmat(folder / "out.mat")
    return {call: results[f"out{i}"] for i, call in enumerate(calls)}


@each_row("MATLAB")
def test_matlab(from_octave, theirs, ours, note):
    result = evaluate(ours)
    if from_octave is None:
        pytest.skip("comparing needs the package octave-image")
    assert_allclose(result, from_octave[theirs], rtol=0, atol=1e-11)


@pytest.fixture(scope="module")
def imagej_folder(tmp_path_factory):
    """Holds the inputs and, if ImageJ is installed, its result for each row."""
    folder = tmp_path_factory.mktemp("imagej")
    given = arrays(np.float32)
    tifffile.imwrite(folder / "in.tif", given["v"], imagej=True, metadata={"axes": "ZYX"})
    tifffile.imwrite(folder / "kernel.tif", given["k"], imagej=True)
    np.save(folder / "flipped.npy", given["k"][::-1, ::-1])
    if IMAGEJ.exists():
        program = Path(__file__).with_name("ImageJCalls.java")
        java = ["java", "-Djava.awt.headless=true", "-XX:TieredStopAtLevel=1", "-cp", IMAGEJ]
        run(folder, *java, program, *(row[0] for row in rows(PAGE, "Fiji")))
    return folder


@each_row("Fiji")
def test_fiji(imagej_folder, tamis_path, tmp_path, theirs, ours, note):
    run(imagej_folder, tamis_path, *shlex.split(ours), "in.tif", tmp_path / "out.npy")
    if not IMAGEJ.exists():
        pytest.skip("comparing needs the package libij-java")
    expected = tifffile.imread(imagej_folder / f"{rows(PAGE, 'Fiji').index([theirs, ours, note])}.tif")
    share = re.search(r"Within ([\d.]+)%", note)
    inside = np.s_[:, 4:-4, 4:-4] if "edges" in note else ...
    result = np.load(tmp_path / "out.npy")
    assert result.shape == expected.shape
    assert_allclose(result[inside], expected[inside], rtol=0, atol=float(share[1]) / 100 if share else 1e-5)


def test_where_richardson_lucy_starts():
    a, psf = np.pad(arrays()["a"], 6), np.outer([1, 2, 1], [1, 2, 1]) / 16
    assert_allclose(restoration.richardson_lucy(a, psf, 1, clip=False), ndimage.correlate(a, psf), atol=1e-9)
    assert np.ptp(restoration.richardson_lucy(np.ones((20, 20)), psf, 10, clip=False)) > 0.5
    assert_allclose(tamis.deconvolve(np.ones((20, 20)), psf), 1)
