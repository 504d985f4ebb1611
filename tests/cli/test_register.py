"""The table that `register` writes beside its image."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage import data


@pytest.fixture(autouse=True)
def _frames(tmp_path):
    scene = data.gravel()
    np.save(tmp_path / "in.npy", np.stack([scene[20:84, 20:90], scene[27:91, 16:86]]))
    np.save(tmp_path / "other.npy", np.stack([scene[20:84, 20:90], scene[18:82, 29:99]]))


def columns(path):
    header, *rows = csv.reader(path.read_text().splitlines())
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def register(tamis, line, **options):
    return tamis("register", "--axes", "tyx", "--to", "First", *line.split(), **options)


def test_shift_repeats_it_from_the_table(tamis, tmp_path):
    register(tamis, "in.npy out.npy --table shifts.csv")
    table = columns(tmp_path / "shifts.csv")
    assert list(table) == ["t", "y", "x", "score"]
    assert_allclose(np.float64([table["y"], table["x"]]), [[0, 7], [0, -4]], atol=0.02)
    tamis("shift", "in.npy", "again.npy", "--axes", "tyx", "--table", "shifts.csv")
    assert_array_equal(np.load(tmp_path / "again.npy"), np.load(tmp_path / "out.npy"))


def test_each_register_of_a_chain_has_its_own(tamis, tmp_path):
    register(tamis, "in.npy out.npy --border mirror then register --to previous --table rest.csv")
    assert_allclose(np.float64(columns(tmp_path / "rest.csv")["y"]), 0, atol=0.2)


def test_a_batch_writes_one(tamis, tmp_path):
    register(tamis, "in.npy other.npy --output-dir out --table shifts.csv")
    table = columns(tmp_path / "shifts.csv")
    assert table["file"] == ("in.npy", "in.npy", "other.npy", "other.npy")
    assert_allclose(np.float64(table["x"]), [0, -4, 0, 9], atol=0.02)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--table old.csv", "--overwrite"),
        ("--table shifts.tif", ".csv"),
        ("--table nowhere/shifts.csv", "nowhere"),
        ("--table a.csv then register --to first --table a.csv", "twice"),
    ],
)
def test_a_bad_name_costs_no_work(tamis, tmp_path, words, complaint):
    (tmp_path / "old.csv").write_text("kept")
    result = register(tamis, f"in.npy out.npy {words}", status=None)
    assert result.returncode in (1, 2)
    assert complaint in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"in.npy", "other.npy", "old.csv"}
    assert (tmp_path / "old.csv").read_text() == "kept"
