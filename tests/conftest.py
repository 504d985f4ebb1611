"""Fixtures for every Python test."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


class Command:
    """Runs the `tamis` command in a folder. Words may be strings, numbers or paths."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder

    def __call__(self, *words, status=0, **options):
        """Gives the `CompletedProcess`, after checking its exit status unless `status` is None."""
        options = {"cwd": self.folder, "timeout": 120, **options}
        result = subprocess.run(
            [self.path, *map(str, words)], capture_output=True, text=True, errors="replace", check=False, **options
        )
        if status is not None:
            assert result.returncode == status, result.stderr
        return result


@pytest.fixture(scope="session", autouse=True)
def _with_ctrl_c():
    """A shell starts its background jobs with SIGINT ignored, which the programs under test would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def tamis_path():
    """The command under test: $TAMIS, or else the one built last."""
    if "TAMIS" in os.environ:
        return Path(os.environ["TAMIS"]).resolve()
    built = max(ROOT.glob("build*/bin/tamis"), key=os.path.getmtime, default=None)
    if built is None:
        pytest.fail("the command is not built: run `make test`, or set TAMIS to its path")
    return built


@pytest.fixture
def tamis(tamis_path, tmp_path):
    """`tamis("gaussian", "in.npy", "out.npy", "--sigma", 2)` runs in `tmp_path` and must succeed.

    `status=2` expects that exit status instead.
    """
    return Command(tamis_path, tmp_path)


@pytest.fixture(scope="session")
def build_dir(tamis_path):
    """The build that the command belongs to."""
    return tamis_path.parent.parent


@pytest.fixture(scope="session")
def is_sanitized(tamis_path):
    program = tamis_path.read_bytes()
    return b"__asan_init" in program or b"__tsan_init" in program
