"""A wheel and a git URL each give a working package and command, in a fresh environment outside the checkout.

Both builds are for the CPU only, and use the development build's flags and relative paths, so ccache has most objects.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import h5py
import pytest
import tamis

ROOT = Path(__file__).resolve().parents[2]

USE = """
import importlib.metadata, importlib.resources, pathlib, subprocess, sys
import numpy, tamis, tamis.ndimage

assert pathlib.Path(tamis.__file__).is_relative_to(sys.prefix)
assert all((importlib.resources.files(tamis) / name).is_file() for name in ("py.typed", "_native.pyi", "napari.yaml"))
assert importlib.metadata.entry_points(group="napari.manifest")["tamis"].value == "tamis:napari.yaml"
volume = numpy.random.default_rng(0).integers(0, 999, (9, 20, 30), numpy.uint16)
tamis.write("in.tif", volume, compression="zstd")
command = pathlib.Path(sys.prefix, "bin", "tamis")
subprocess.run([command, "gaussian", "in.tif", "out.ome.zarr", "--sigma", "2"], check=True)
assert numpy.array_equal(tamis.read("out.ome.zarr"), tamis.gaussian(volume, 2))
subprocess.run([command, "convert", "in.h5", "h5.npy"], check=True)
assert tamis.read("in.h5").array.tolist() == numpy.load("h5.npy").tolist() == [[1, 2], [3, 4]]
assert tamis.__version__ == importlib.metadata.version("tamis")
print(tamis.__version__)
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libtiff" in line})
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libhdf5" in line})
"""


def run(*words, cwd, **variables):
    # CMake's default compiler. A wheel would take Python's, and ccache tells the two names apart.
    environment = {"CXX": "c++"} | {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"TAMIS_CUDA": "OFF", "PIP_DISABLE_PIP_VERSION_CHECK": "1", **variables}
    result = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def install_and_use(tmp_path):
    """Installs a requirement, tries it, and gives the paths of the libtiff and the HDF5 that it loads."""

    def check(requirement, interpreter=sys.executable):
        python = tmp_path / "environment/bin/python"
        run(interpreter, "-m", "venv", "--clear", "--without-pip", "environment", cwd=tmp_path)
        pip = interpreter, "-m", "pip", "--python", python
        run(*pip, "install", "--no-compile", requirement, cwd=tmp_path, TMPDIR=tmp_path, CCACHE_BASEDIR=tmp_path)
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        with h5py.File(folder / "in.h5", "w") as file:
            file["samples"] = [[1, 2], [3, 4]]
        version, *libraries = run(python, "-c", USE, cwd=folder).splitlines()
        assert version == tamis.__version__
        return [Path(library) for library in libraries]

    return check


def test_one_wheel_serves_python_3_12_and_later(install_and_use, tmp_path):
    pythons = sorted(ROOT.glob(".venv/later/*/bin/python"))
    if len(pythons) < 2:
        pytest.skip("scripts/later_pythons.sh has not installed two versions of Python")
    path = os.pathsep.join([str(pythons[0].parent), os.environ["PATH"]])
    run(ROOT / "python/wheel/build.sh", "dist", "--config-settings=build-dir=build-wheel-cpu", cwd=tmp_path, PATH=path)
    (wheel,) = tmp_path.glob("dist/tamis-*-cp312-abi3-manylinux*.whl")
    for python in pythons:
        assert [library.parent.name for library in install_and_use(wheel, python)] == ["tamis.libs"] * 2

    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        assert any("licenses/libtiff" in name for name in names)
        assert any("licenses/libhdf5" in name for name in names)
        assert not any("cufft" in name or "gnutls" in name for name in names)
        for name in names:
            assert "libjbig" not in name or b"not in this build" in archive.read(name), "the GPL's libjbig is bundled"


def test_a_git_url(install_and_use, tmp_path):
    # A repository of its own, so that what is not committed yet is tested too.
    repository = tmp_path / "repository"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    for words in ["init"], ["add", "--all"], ["commit", "--message", "Everything"]:
        run(*git, *words, cwd=repository)
    assert all(library.is_file() for library in install_and_use(f"git+{repository.as_uri()}"))
