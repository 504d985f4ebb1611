"""The words of `join`, and cropping by content in a batch."""

import resource

import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.mark.parametrize("words", ["--with b.npy in.npy", "--with=b.npy in.npy", "--with b.npy --quiet --with in.npy"])
def test_with_takes_several_files_in_their_order(tamis, tmp_path, volume, words):
    np.save(tmp_path / "b.npy", volume[:2])
    tamis("join", "in.npy", "out.npy", "--along", "z", *words.split(), "then", "flip", "--along", "x")
    assert_array_equal(np.load(tmp_path / "out.npy"), np.concatenate([volume, volume[:2], volume])[..., ::-1])


def test_many_files_within_a_small_budget(tamis, tmp_path, volume):
    names = [f"{i}.npy" for i in range(300)]
    for i, name in enumerate(names):
        np.save(tmp_path / name, volume + i)

    def allow_few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    words = ("--with", *names[1:], "--along", "t", "--memory", "1M")
    tamis("join", names[0], "out.npy", *words, preexec_fn=allow_few_files)
    assert_array_equal(np.load(tmp_path / "out.npy"), [volume + i for i in range(300)])


def test_a_second_input_is_not_taken_for_the_output(tamis, tmp_path, volume):
    np.save(tmp_path / "b.npy", volume[:2])
    for words in ("in.npy b.npy --along z", "in.npy b.npy out.npy --along z"):
        tamis("join", *words.split(), "--overwrite", status=2)
    assert_array_equal(np.load(tmp_path / "b.npy"), volume[:2])


def test_each_file_of_a_batch_has_its_own_box(tamis, tmp_path, volume):
    parts = {"a.npy": volume | 1, "b.npy": volume[2:, :5] | 1}
    for name, part in parts.items():
        np.save(tmp_path / name, np.pad(part, (1, 2)))
    np.save(tmp_path / "blank.npy", 0 * volume)
    result = tamis("crop", "a.npy", "blank.npy", "b.npy", "--output-dir", "out", "--nonzero", status=None)
    assert result.returncode != 0
    assert "every sample is 0" in result.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == list(parts)
    for name, part in parts.items():
        assert_array_equal(np.load(tmp_path / "out" / name), part)
