"""Batches: trees, resuming, small files side by side, one table, and chains that are kept in files."""

import csv
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

BLUR = ("--sigma", 1)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(*names):
    """Each holds its number."""
    for number, name in enumerate(names):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        np.save(name, np.full((6, 7), number, np.uint16))


def numbers_in(folder):
    return {str(file.relative_to(folder)): np.load(file)[0, 0] for file in Path(folder).rglob("*.npy")}


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ("bids/*/ct.npy", {"s1/ct.npy": 0, "s2/ct.npy": 1}),
        ("bids/*1/ct.npy", {"s1/ct.npy": 0}),
        ("bids/s1/ct.npy bids/s2/ct.npy", {"s1/ct.npy": 0, "s2/ct.npy": 1}),
        ("bids/s1/*.npy bids/s2/*.npy", {"s1/ct.npy": 0, "s2/ct.npy": 1}),
        ("bids/s1/ct.npy bids/s2/old/mr.npy", {"ct.npy": 0, "mr.npy": 2}),
        ("bids/**/*.npy", {"s1/ct.npy": 0, "s2/ct.npy": 1, "s2/old/mr.npy": 2, "top.npy": 3}),
        ("bids/s2/o*/../../top.npy", {"top.npy": 3}),
    ],
)
def test_inputs_from_a_tree_keep_their_folders(tamis, inputs, expected):
    save("bids/s1/ct.npy", "bids/s2/ct.npy", "bids/s2/old/mr.npy", "bids/top.npy")
    Path("bids/s2/old/loop").symlink_to("..")
    tamis("convert", *inputs.split(), "--output-dir", "out")
    assert numbers_in("out") == expected


def test_a_tree_does_not_replace_itself_and_no_name_becomes_many_files(tamis):
    save("a/x.npy", "50%d.npy")
    assert "its own output" in tamis("add", "*/x.npy", "--by", 1, "--output-dir", ".", "--overwrite", status=2).stderr
    assert "many files" in tamis("convert", "*.npy", "--output-dir", "out", status=1).stderr
    assert numbers_in(".") == {"a/x.npy": 0, "50%d.npy": 1}


def test_a_pattern_does_not_take_the_outputs_of_an_earlier_run(tamis):
    save("a/x.npy", "b/x.npy")
    for summary in "2 of 2 written to out\n", "0 of 2 written to out, 2 skipped\n":
        assert tamis("convert", "**/*.npy", "--output-dir", "out", "--skip-existing").stderr == f"tamis: {summary}"
    assert numbers_in("out") == {"a/x.npy": 0, "b/x.npy": 1}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_batch_is_resumed(tamis, how):
    """It is stopped at its fourth input, which would take minutes."""
    save(*(f"in/{number}.npy" for number in range(6)))
    os.rename("in/3.npy", "kept.npy")
    np.lib.format.open_memmap("in/3.npy", "w+", np.uint8, (1 << 14, 1 << 12, 1 << 12))
    line = ["gaussian", "in/*.npy", "--output-dir", "out", "--sigma", "2", "then", "bin", "--factor", "64"]
    with subprocess.Popen([tamis.path, *line, "--device", "cpu"], stderr=subprocess.DEVNULL) as job:
        deadline = time.monotonic() + 60
        while not Path("out/2.npy").exists() and job.poll() is None and time.monotonic() < deadline:
            time.sleep(0.01)
        job.send_signal(how)
    assert job.returncode == -how
    finished = {file: file.stat().st_ino for file in Path("out").glob("*.npy")}
    os.rename("kept.npy", "in/3.npy")

    assert f"{len(finished)} skipped" in tamis(*line, "--skip-existing").stderr
    assert numbers_in("out") == {f"{number}.npy": number for number in range(6)}
    assert all(file.stat().st_ino == inode for file, inode in finished.items())
    assert "--skip-existing" in tamis(*line, status=1).stderr


def test_skipped_outputs_that_are_not_this_chains_are_named(tamis):
    save("a.npy", "b.npy", "c.npy")
    batch = ("--output-dir", "out", "--format", "tif", "--skip-existing")
    tamis("gaussian", "a.npy", *batch, "--sigma", 3)
    tamis("gaussian", "b.npy", *batch, *BLUR)
    Path("out/c.tif").touch()
    said = tamis("gaussian", "*.npy", *batch, *BLUR).stderr
    for words in "out/a.tif was made by", "--sigma 3", "out/c.tif cannot be read", "3 skipped":
        assert words in said
    assert "b.tif" not in said
    assert "another --output-dir" in tamis("convert", "a.npy", "--output-dir", ".", "--skip-existing", status=1).stderr


def test_files_side_by_side_give_what_they_give_one_by_one(tamis):
    random = np.random.default_rng(2)
    for number in range(24):
        np.save(f"f{number}.npy", random.integers(0, 200, (12, 13), np.uint8))
    Path("f5.npy").write_text("nothing")
    np.save("f17.npy", np.zeros((3, 3), np.uint8))
    np.save("dark.npy", random.integers(0, 50, (12, 13), np.uint8))
    chain = (
        "subtract",
        "f*.npy",
        "--by",
        "dark.npy",
        "then",
        "gaussian",
        *BLUR,
        "then",
        "multiply",
        "--by",
        3,
        "--dtype",
        "uint8",
    )
    said = tamis(*chain, "--output-dir", "out", "--threads", 1, status=1).stderr
    assert "22 of 24 written" in said
    os.rename("out", "one")
    assert tamis(*chain, "--output-dir", "out", "--threads", 4, status=1).stderr == said
    assert {file.name: file.read_bytes() for file in Path("one").iterdir()} == {
        file.name: file.read_bytes() for file in Path("out").iterdir()
    }


def test_each_match_has_its_rows_in_one_table_in_order(tamis):
    names = [f"in/{number}.npy" for number in range(20)]
    save(*names)
    tamis("stats", "in/*.npy", "all.csv", "--each", "--threads", 4)
    with open("all.csv") as file:
        assert [(row["file"], int(row["max"])) for row in csv.DictReader(file)] == list(
            zip(names, range(20), strict=True)
        )


KEPT = "# Cleans\nsubtract --by 'my dark.npy'\n\ngaussian --sigma 1 # x\n  --border mirror\nbin --factor 2\n"


@pytest.mark.parametrize(
    "content",
    [
        KEPT.encode(),
        KEPT.replace("\n", "\r\n").encode("utf-8-sig"),
        KEPT.replace("\n", "\r").encode(),
        KEPT.encode("utf-16"),
        b'--threads 1\nsubtract\t--by="my dark.npy" then\ngaussian --sigma 1 --border \\\n mirror\nthen bin --factor 2',
        b"tamis subtract --by ~/'my dark.npy' then gaussian --sigma 1 --border mirror then bin --factor 2",
    ],
)
def test_a_chain_in_a_file_runs_as_if_typed(tamis, tmp_path, volume, content):
    np.save("my dark.npy", volume[0] // 2)
    typed = ("--by", "my dark.npy", "then", "gaussian", *BLUR, "--border", "mirror", "then", "bin", "--factor", 2)
    tamis("subtract", "in.npy", "typed.tif", *typed)
    Path("chain.txt").write_bytes(content)
    tamis("run", "chain.txt", "in.npy", "kept.tif", "--threads", 2, env={**os.environ, "HOME": str(tmp_path)})
    assert Path("kept.tif").read_bytes() == Path("typed.tif").read_bytes()


def test_a_file_may_hold_the_whole_command(tamis):
    save("a.npy", "b.npy")
    Path("job.txt").write_text("add *.npy --by 5 --output-dir out\n")
    tamis("run", "job.txt")
    tamis("run", "job.txt", "--output-dir", "other")
    assert numbers_in("out") == numbers_in("other") == {"a.npy": 5, "b.npy": 6}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("box --size 3\ngausian --sigma 1", "line 2: 'gausian' is not an operation; did you mean gaussian?"),
        ("My chain\nbox --size 3", "# for a comment"),
        ("box --size 3 5", "'5' belongs to no option"),
        ("box --sise 3", "did you mean --size?"),
        ("subtract --by 'dark.npy", "quote"),
        ("subtract --by=http://127.0.0.1:1/a.zarr", "on the command line"),
        ("box \u2013size 3", "plain dashes"),
        ("# nothing", "an operation is missing"),
        pytest.param("#" * 70_000, "at most 64", id="long"),
    ],
)
def test_a_mistake_in_the_file_is_named(tamis, volume, content, words):
    Path("chain.txt").write_text(content)
    said = tamis("run", "chain.txt", "in.npy", "--output-dir", "out", status=2).stderr
    assert said.startswith("tamis: chain.txt: ")
    assert words in said
    assert not Path("out").exists()
