"""The demo and the tutorial find the nuclei and the spots that were drawn, and say and show what they find.

To renew the pictures, follow the tutorial and copy its PNG files to docs/images.
"""

import doctest
import re
import runpy
import shlex

import numpy as np
import pandas as pd
import tifffile
from pages import ROOT, blocks, prose
from PIL import Image

PAGE = "docs/tutorial.md"
DEMO = runpy.run_path(str(ROOT / "scripts/demo.py"))


def test_the_tutorial(tamis, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DEMO["main"](tamis.path, tmp_path)
    setting_up, *steps = blocks(PAGE, "sh")
    assert setting_up.startswith("make demo\n")
    for line in "".join(steps).replace("\\\n", "").splitlines():
        command, *words = shlex.split(line)
        assert command == "tamis"
        tamis(*words)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(PAGE, "python")), {}, PAGE, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0

    (asked,) = blocks(PAGE, "")
    line, *answer = asked.removesuffix(" …\n").splitlines()
    assert " ".join(answer) in tamis(*line.split()[2:], "--overwrite", status=2).stderr
    assert f"only {tifffile.imread('joined.tif').max()} objects" in prose(PAGE)
    assert len({(tmp_path / name).read_text() for name in ("nuclei.csv", "cells.csv", "all.csv")}) == 1
    check_against_what_was_drawn(pd.read_csv("cells.csv"), pd.read_csv("foci.csv"))

    for name in re.findall(r"\(images/(.*?)\)", prose(PAGE)):
        made, kept = (np.array(Image.open(folder / name), int) for folder in (tmp_path, ROOT / "docs/images"))
        # Another device may move a few samples across the threshold.
        assert (abs(made - kept) > 1).mean() < 1e-4, name


def check_against_what_was_drawn(cells, foci):
    drawn = pd.DataFrame(DEMO["nuclei"]())
    assert f"{len(drawn)} nuclei" in prose(PAGE)
    assert f"with {drawn['spots'].sum()}\nspots" in prose(PAGE)
    gaps = np.linalg.norm(
        cells[["z_um", "y_um", "x_um"]].to_numpy()[:, None] - drawn[["z", "y", "x"]].to_numpy(), axis=2
    )
    assert sorted(gaps.argmin(1)) == list(drawn.index)
    drawn = drawn.iloc[gaps.argmin(1)]
    shares = cells["size"] / (4 / 3 * np.pi * drawn["radius"].to_numpy() ** 3)
    np.testing.assert_allclose(shares[cells["on_edge"] == 0], 1, atol=0.15)
    np.testing.assert_array_equal(np.bincount(foci["label"], minlength=len(cells) + 1), [0, *drawn["spots"]])
