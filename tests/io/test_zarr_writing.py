"""Chunks, shards, version 0.5 and labels, as zarr-python and tensorstore read them."""

import os
from pathlib import Path

import numpy as np
import pytest
import tensorstore
import zarr
from test_zarr import halved
from test_zarr_stores import PLANE, array, attributes_of, axis, commonest, files_in, group, image, with_labels
from volumes import assert_same, samples


def by_tensorstore(path):
    return tensorstore.open({"driver": "zarr3", "kvstore": f"file://{Path(path).resolve()}/"}).result().read().result()


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("uint16", []),
        ("float32", ["--compression", "zstd", "--shards", "c=2,z=4,yx=16"]),
        ("complex64", ["--compression", "deflate", "--shards", 1000]),
        ("int8", ["--compression", "none", "--shards", "x=16"]),
    ],
)
def test_version_5(writes, reads, dtype, options):
    volume = samples((5, 19, 37, 3), dtype)
    writes("out.zarr", volume, "zyxc", "--ome-version", 0.5, "--chunks", "z=2,yx=8", "--input-spacing", "2um", *options)
    expected = volume.transpose(3, 0, 1, 2)
    stored = zarr.open_group("out.zarr", zarr_format=3)
    assert_same(stored["0"][...], expected)
    assert_same(by_tensorstore("out.zarr/0"), expected)
    assert (stored["0"].chunks, stored["0"].metadata.dimension_names) == ((1, 2, 8, 8), tuple("czyx"))
    assert (stored["0"].shards is not None) == ("--shards" in options)
    assert list(stored.attrs) == ["ome", "tamis"]
    assert stored.attrs["ome"]["version"] == "0.5"
    assert "version" not in stored.attrs["ome"]["multiscales"][0]
    assert reads("out.zarr", expected, "czyx").spacing == {"z": 2, "y": 2, "x": 2}


@pytest.mark.parametrize("options", [["--chunks", "z=1,y=5,x=7"], ["--chunks", "z=3,yx=8", "--shards", "z=6,yx=16"]])
def test_levels_do_not_depend_on_the_chunks_nor_files_on_the_threads(writes, options):
    volume = samples((7, 19, 37), "uint8").astype("float32")
    for threads in 1, 3:
        writes(f"{threads}.zarr", volume, "zyx", "--levels", 3, "--threads", threads, *options)
    assert sorted(files_in("1.zarr").values()) == sorted(files_in("3.zarr").values())
    for level in "012":
        assert_same(zarr.open_group("1.zarr")[level][...], volume)
        volume = halved(volume, range(3))


def test_a_shard_larger_than_the_budget_is_written(writes):
    volume = samples((24, 512, 512), "uint16")
    writes("out.zarr", volume, "zyx", "--chunks", "z=2,yx=128", "--shards", 512, "--memory", "8M")
    assert os.listdir("out.zarr/0/c/0/0") == ["0"]
    assert_same(by_tensorstore("out.zarr/0"), volume)


@pytest.mark.parametrize(
    ("output", "options", "words"),
    [
        ("out.zarr", ["--chunks", 0], "1 or more"),
        ("out.zarr", ["--chunks", 2, "--shards", 3], "no multiple"),
        ("out.zarr", ["--shards", 4, "--ome-version", 0.4], "no shards"),
        ("out.zarr", ["--ome-version", 3], "0.4 or 0.5"),
        ("out.zarr", ["then", "pad", "--to", 40000, "--chunks", 2**62], "limit"),
        ("out.zarr", ["then", "pad", "--to", 2000, "--chunks", 1, "--shards", 2**62], "limit"),
        ("out.tif", ["--chunks", 4], "does not apply"),
    ],
)
def test_refuses_options(refuses, output, options, words):
    np.save("in.npy", PLANE)
    refuses("in.npy", words, *options, output=output, status=2)


def test_the_versions_convert_without_loss_and_keep_their_members(tamis, refuses):
    omero = {
        "version": "0.4",
        "channels": [{"color": "00FF80", "active": True, "window": {"min": 0, "max": 9, "start": 1, "end": 8}}],
    }
    image("a.zarr", attributes={"omero": omero, "lab": 7})
    tamis("convert", "a.zarr", "b.zarr", "--ome-version", 0.5)
    tamis("convert", "b.zarr", "c.zarr")
    assert [attributes_of("c.zarr")[key] for key in ("omero", "lab")] == [omero, 7]
    zarr.open_group("b.zarr").create_group("tables")
    refuses("a.zarr", "--ome-version 0.5", "--overwrite", output="b.zarr")
    tamis("convert", "a.zarr", "b.zarr", "--overwrite", "--ome-version", 0.5)
    assert "tables" in zarr.open_group("b.zarr")
    with_labels("d.zarr")
    refuses("a.zarr", "is in Zarr 2", "--overwrite", "--ome-version", 0.5, output="d.zarr")


@pytest.mark.parametrize("version", ["0.4", "0.5"])
@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_labels_take_the_place_and_the_levels_of_their_image(tamis, writes, reads, version):
    writes(
        "a.zarr",
        samples((2, 4, 9, 11)),
        "czyx",
        "--ome-version",
        version,
        "--levels",
        3,
        "--input-spacing",
        "z=2um,yx=1um",
    )
    zarr.consolidate_metadata("a.zarr")
    cells = np.random.default_rng(0).integers(0, 3, (4, 9, 11), "uint32")
    for name in "cells", "nuclei/", "cells":
        writes(f"a.zarr/labels/{name}", cells, "zyx", "--overwrite")
    stored = zarr.open_group("a.zarr")
    ome = lambda node: node.attrs.get("ome", node.attrs)  # noqa: E731
    assert ome(stored["labels"])["labels"] == ["cells", "nuclei"]
    labels = stored["labels/cells"]
    assert ome(labels)["image-label"]["source"] == {"image": "../../"}
    for key in "axes", "datasets":
        assert ome(labels)["multiscales"][0][key] == ome(stored)["multiscales"][0][key]
    assert_same(labels["1"][0], np.stack([commonest(plane) for plane in cells]))
    assert_same(labels["2"][0], commonest(labels["1"][0]))
    assert reads("a.zarr", cells[None], "czyx", "--series", "labels/cells").content == "labels"
    tamis("threshold", "a.zarr", "a.zarr/labels/bright", "--above", 0)
    assert zarr.open_group("a.zarr")["labels/bright/2"].shape == stored["2"].shape


def test_labels_follow_another_programs_levels_and_keep_its_attributes(writes):
    scales = [{"path": str(n), "coordinateTransformations": [{"type": "scale", "scale": [n, n]}]} for n in (1, 3)]
    group("a.zarr", {"multiscales": [{"axes": [axis("y"), axis("x")], "datasets": scales}]})
    array("a.zarr/1", PLANE)
    array("a.zarr/3", PLANE[:2, :2])
    group("a.zarr/labels", {"labels": ["old"], "owner": "Zoë"})
    writes("a.zarr/labels/new", PLANE // 9, "yx")
    assert attributes_of("a.zarr/labels") == {"labels": ["old", "new"], "owner": "Zoë"}
    assert zarr.open_group("a.zarr")["labels/new/1"][...].tolist() == [[0, 0], [2, 3]]


@pytest.mark.parametrize(
    ("labels", "options", "words"),
    [
        (PLANE / 2, [], "--dtype"),
        (PLANE.T, [], "their image is 6 x 8"),
        (PLANE, ["--input-spacing", 3], "another spacing"),
        (PLANE, ["--shards", 4], "0.4"),
        (PLANE, ["--memory", 1], "memory"),
    ],
)
def test_labels_that_fail_leave_the_store_as_it_was(tamis, labels, options, words):
    image("a.zarr", scale=[2, 2])
    np.save("in.npy", labels)
    before = set(Path().rglob("*"))
    result = tamis("convert", "in.npy", "a.zarr/labels/cells", *options, status=None)
    assert words in result.stderr
    assert set(Path().rglob("*")) == before
    assert "write the image first" in tamis("convert", "in.npy", "b.zarr/labels/cells", status=1).stderr
