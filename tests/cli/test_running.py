"""Outputs, messages, batches, progress and signals."""

import fcntl
import os
import pty
import re
import resource
import select
import signal
import struct
import subprocess
import termios
import time

import numpy as np
import pytest


def test_an_output_that_exists_is_kept_unless_overwrite_is_given(tamis, tmp_path, volume):
    (tmp_path / "out.npy").write_text("precious")
    assert "--overwrite" in tamis("convert", "in.npy", "out.npy", status=1).stderr
    assert (tmp_path / "out.npy").read_text() == "precious"
    tamis("convert", "in.npy", "out.npy", "--overwrite")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), volume)


def test_the_output_may_be_the_input(tamis, tmp_path, volume):
    tamis("fftshift", "in.npy", "in.npy", "--overwrite")
    np.testing.assert_array_equal(np.load(tmp_path / "in.npy"), np.fft.fftshift(volume))


@pytest.mark.parametrize(
    ("words", "mention"),
    [
        (["absent.npy", "out.npy"], "absent.npy"),
        (["in.npy", "absent/out.npy"], "absent/out.npy"),
        (["in.npy", "out.npy", "--device", "cuda:99"], "CUDA|cuda|GPU"),
    ],
)
def test_other_failures_give_status_1(tamis, tmp_path, volume, words, mention):
    assert re.search(mention, tamis("convert", *words, status=1).stderr)
    assert os.listdir(tmp_path) == ["in.npy"]


def test_a_file_that_cannot_grow_leaves_nothing(tamis, tmp_path, volume):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    assert "out.npy" in tamis("convert", "in.npy", "out.npy", status=1, preexec_fn=limit).stderr
    assert os.listdir(tmp_path) == ["in.npy"]


def test_verbose_shows_the_device_the_plan_and_the_time(tamis, volume):
    result = tamis("bin", "in.npy", "out.npy", "--factor", 2, "--verbose", "--device", "cpu")
    assert result.stdout == ""
    for line in ("output +out.npy: z=3,y=5,x=6 uint16", "device +cpu", r"plan +\S", "time +.*/s .*reading.*writing"):
        assert re.search(f"^{line}", result.stderr, re.MULTILINE)


def test_a_bad_file_does_not_stop_a_batch(tamis, tmp_path, volume):
    (tmp_path / "bad.npy").write_text("nothing")
    np.save(tmp_path / "other.npy", volume + 1)
    result = tamis("fftshift", "*.npy", "absent*", "--output-dir", "new/folder", status=1)
    for words in ("bad.npy", "absent*", "2 of 4 written", "2 failed"):
        assert words in result.stderr
    assert sorted(os.listdir(tmp_path / "new/folder")) == ["in.npy", "other.npy"]
    np.testing.assert_array_equal(np.load(tmp_path / "new/folder/other.npy"), np.fft.fftshift(volume + 1))


def test_a_batch_replaces_whole_extensions_and_takes_a_folder_as_one_volume(tamis, tmp_path, volume):
    tamis("convert", "in.npy", "a.b.NII.GZ")
    tamis("convert", "in.npy", "c.ome.tif")
    (tmp_path / "scan.2").mkdir()
    for z, plane in enumerate(volume):
        np.save(tmp_path / "scan.2" / f"{z}.npy", plane)
    result = tamis("convert", "a.b.NII.GZ", "c.ome.tif", "scan.2/", "--output-dir", "out", "--format", ".npy")
    assert "3 of 3 written" in result.stderr
    for name in ("a.b.npy", "c.npy", "scan.2.npy"):
        np.testing.assert_array_equal(np.load(tmp_path / "out" / name), volume)


def test_a_batch_with_clashing_names_is_refused_before_any_work(tamis, tmp_path, volume):
    tamis("convert", "in.npy", "in.tif")
    np.save(tmp_path / "first.npy", volume)
    result = tamis("convert", "first.npy", "in.npy", "in.tif", "--output-dir", "out", "--format", "mha", status=2)
    assert "in.npy and in.tif" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.fixture
def start_long_job(tamis_path, tmp_path):
    """Starts a job that would take minutes: it blurs 256 GiB of zeros from a sparse file."""
    with open(tmp_path / "zeros.raw", "wb") as file:
        file.truncate(1 << 38)
    (tmp_path / "out.npy").write_text("precious")
    line = "gaussian zeros.raw out.npy --shape 4194304,256,256 --input-dtype uint8 --sigma 2 then bin --factor 64"
    started = []

    def start(stderr, *options):
        words = [tamis_path, *line.split(), "--overwrite", "--memory", "64M", "--device", "cpu", *options]
        job = subprocess.Popen(words, cwd=tmp_path, stderr=stderr)
        started.append(job)
        return job

    yield start
    for job in started:
        job.kill()
        job.wait()
    os.remove(tmp_path / "zeros.raw")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_shows_progress_and_a_signal_stops_cleanly(start_long_job, tmp_path, stop):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    job = start_long_job(terminal)

    def wait_for(pattern):
        shown = b""
        deadline = time.monotonic() + 60
        while not re.search(pattern, shown):
            assert select.select([screen], [], [], max(0, deadline - time.monotonic()))[0], shown
            shown += os.read(screen, 4096)

    wait_for(rb"\] \d+% .*/s .* left")
    job.send_signal(stop)
    wait_for(b"interrupted")
    assert job.wait(60) == -stop
    assert sorted(os.listdir(tmp_path)) == ["out.npy", "zeros.raw"]
    assert (tmp_path / "out.npy").read_text() == "precious"
    os.close(screen)
    os.close(terminal)


def test_a_pipe_shows_no_progress(start_long_job):
    job = start_long_job(subprocess.PIPE)
    with pytest.raises(subprocess.TimeoutExpired):
        job.wait(1.5)
    job.terminate()
    assert b"%" not in job.communicate(timeout=60)[1]


def test_a_batch_pattern_may_lie_in_a_folder_with_brackets(tamis, tmp_path, volume):
    (tmp_path / "scan [2]").mkdir()
    np.save(tmp_path / "scan [2]/a.npy", volume)
    tamis("convert", "scan [2]/*.npy", "--output-dir", "out")
    np.testing.assert_array_equal(np.load(tmp_path / "out/a.npy"), volume)
