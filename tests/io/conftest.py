import json
import resource
from types import SimpleNamespace

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def noise():
    """`noise(shape, dtype)` gives seeded samples that use all of an integer type's bits."""
    generator = np.random.default_rng(7)

    def make(shape, dtype="uint8"):
        dtype = np.dtype(dtype)
        if dtype.kind in "iu":
            return generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
        values = generator.normal(size=shape)
        return values > 0 if dtype.kind == "b" else (values * (1 + 2j if dtype.kind == "c" else 1)).astype(dtype)

    return make


@pytest.fixture
def reads(tamis):
    """Checks that Tamis reads `expected` from a path, with those axes and in silence. Returns what `info` says."""

    def check(path, expected, axes, *options):
        assert tamis("convert", path, ".read.npy", "--overwrite", *options).stderr == ""
        expected = expected.astype("uint8" if expected.dtype == bool else expected.dtype.newbyteorder("="))
        np.testing.assert_array_equal(np.load(".read.npy"), expected, strict=True)
        info = SimpleNamespace(**json.loads(tamis("info", "--json", path, *options).stdout))
        assert info.axes == axes
        return info

    return check


@pytest.fixture
def writes(tamis):
    """Has Tamis write an array with those axes."""

    def write(path, samples, axes, *options):
        np.save(".written.npy", samples)
        tamis("convert", ".written.npy", path, "--axes", axes, *options)

    return write


@pytest.fixture
def refuses(tamis, tmp_path):
    """Checks that converting fails with a message that holds `words`, and leaves nothing."""

    def check(path, words, *options, output="refused.npy", status=1):
        before = set(tmp_path.iterdir())
        message = tamis("convert", path, output, *options, status=status).stderr
        assert words in message
        assert set(tmp_path.iterdir()) == before
        return message

    return check


@pytest.fixture
def refuses_at_once(tamis, is_sanitized):
    """Checks that a file which lies is refused with `words`, in seconds and within 1 GiB of address space."""

    def cap():
        if not is_sanitized:  # A sanitizer reserves terabytes of addresses.
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    def check(path, words, *options):
        options = "--device", "cpu", "--threads", 2, *options
        assert words in tamis("convert", path, "refused.npy", *options, status=1, preexec_fn=cap).stderr

    return check


@pytest.fixture
def series(tamis):
    """The names of the images in a file."""
    return lambda path: [each["name"] for each in json.loads(tamis("info", "--json", path).stdout)["series"]]
