"""From a file to labels and their table."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import tifffile

CHAIN = "then threshold --method otsu then split --sigma 1um then save labels.tif then measure --intensity in.tif"
CENTRES = [(10, 12, 14), (10, 12, 29), (11, 34, 50)]


@pytest.fixture
def _balls(tamis, tmp_path):
    """Two that touch and one alone, in in.tif."""
    z, y, x = np.ogrid[:22, :48, :64]
    inside = np.any([(2 * (z - k)) ** 2 + (y - j) ** 2 + (x - i) ** 2 < 81 for k, j, i in CENTRES], 0)
    np.save(tmp_path / "in.npy", np.random.default_rng(0).poisson(20 + 200 * inside).astype(np.uint16))
    tamis("convert", "in.npy", "in.tif", "--input-spacing", "z=1um,yx=0.5um")


pytestmark = pytest.mark.usefixtures("_balls")


def test_one_run_gives_the_labels_and_their_table_under_any_budget(tamis, tmp_path):
    def run(*options):
        tamis("gaussian", "in.tif", "out.csv", "--sigma", "0.5um", *CHAIN.split(), "--overwrite", *options)
        return (tmp_path / "out.csv").read_text(), tifffile.imread(tmp_path / "labels.tif")

    text, labels = run()
    table = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(table[["z_um", "y_um", "x_um"]], np.multiply(CENTRES, (1, 0.5, 0.5)), atol=0.2)
    np.testing.assert_array_equal(table["count"], np.bincount(labels.ravel())[1:])
    np.testing.assert_equal(run("--memory", "500K", "--threads", 1), (text, labels))


def test_verbose_shows_that_the_image_is_filtered_once(tamis):
    said = tamis("gaussian", "in.tif", "out.csv", "--sigma", "0.5um", *CHAIN.split(), "--verbose").stderr
    assert {"threshold", "split", "save", "measure"} <= set(re.findall(r"phase \d+: (\w+)", said))


@pytest.mark.parametrize("line", ["measure", "spots --sigma 1 --threshold 5"])
def test_no_object_still_gives_the_header(tamis, tmp_path, line):
    tamis("threshold", "in.tif", "out.csv", "--above", 9999, "then", *line.split())
    (header,) = (tmp_path / "out.csv").read_text().splitlines()
    assert "z,y,x,z_um,y_um,x_um" in header


def test_labels_keep_their_mark_and_their_place(tamis):
    tamis("threshold", "in.tif", "out.ome.zarr", "--above", 100, "then", "fill-holes", "then", "label")
    info = json.loads(tamis("info", "--json", "out.ome.zarr").stdout)
    assert (info["dtype"], info["content"], info["spacing"]) == ("uint32", "labels", {"z": 1, "y": 0.5, "x": 0.5})


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("label out.tif --connectivity 6", "1 for neighbours by faces"),
        ("label out.tif --min-size 9 --max-size 3", "no object would be kept"),
        ("split out.tif", "--sigma"),
        ("watershed out.tif", "--seeds"),
        ("spots out.csv --sigma 1", "keeps"),
        ("spots out.csv --sigma 1 --threshold -3", "0 or more"),
        ("gaussian out.csv --sigma 1 then measure", "no label"),
    ],
)
def test_refusals(tamis, tmp_path, line, words):
    operation, *rest = line.split()
    assert words in tamis(operation, "in.tif", *rest, status=2).stderr
    assert not list(tmp_path.glob("out.*"))
