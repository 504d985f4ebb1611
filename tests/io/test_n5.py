"""N5, against tensorstore."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
import tensorstore
from volumes import REAL_TYPES, samples

VOLUME = samples((5, 9, 11), "uint16")


def save_n5(path, array, compression="gzip", block=4, written=..., **attributes):
    """N5 lists its axes from the fastest on. Returns what tensorstore reads back."""
    compression = {"type": compression} if isinstance(compression, str) else compression
    layout = {"dimensions": array.shape[::-1], "blockSize": [block, block - 1, 2, 1, 1][: array.ndim]}
    metadata = layout | {"dataType": array.dtype.name, "compression": compression} | attributes
    spec = {"driver": "n5", "kvstore": {"driver": "file", "path": f"{Path(path).resolve()}/"}, "metadata": metadata}
    stored = tensorstore.open(spec, create=True, context=tensorstore.Context({"file_io_sync": False})).result().T
    stored[written] = array[written]
    return stored.read().result()


def change(folder, **attributes):
    file = Path(folder, "attributes.json")
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | attributes))


BLOSC = {"type": "blosc", "cname": "lz4", "clevel": 5, "shuffle": 1}


@pytest.mark.parametrize(
    "compression", ["raw", "gzip", {"type": "gzip", "useZlib": True}, BLOSC, "zstd", "bzip2", "xz"]
)
def test_reads_every_compression_and_missing_blocks(tamis, reads, refuses, compression):
    expected = save_n5("in.n5", VOLUME, compression, written=np.s_[2:])
    assert not expected[:2].any()
    reads("in.n5", expected, "zyx")
    tamis("crop", "in.n5", "part.npy", "--region", "z=1:4,y=2:9,x=5:10")
    np.testing.assert_array_equal(np.load("part.npy"), expected[1:4, 2:9, 5:10])
    block = Path("in.n5/1/0/2")
    for length in block.stat().st_size - 9, 7:
        block.write_bytes(block.read_bytes()[:length])
        refuses("in.n5", "1/0/2: the chunk is truncated")


@pytest.mark.parametrize("dtype", REAL_TYPES)
def test_reads_every_type(reads, dtype):
    reads("in", save_n5("in", samples((6, 7), dtype)), "yx")


def block(lengths, content, mode=0):
    return struct.pack(f">HH{len(lengths)}I", mode, len(lengths) - mode, *lengths) + content.astype(">u2").tobytes()


def test_a_block_at_the_edge_may_end_with_the_array(reads, refuses):
    """As the Java library writes them."""
    plane = VOLUME[0, :3, :5]
    save_n5("in.n5", plane, "raw")
    last = Path("in.n5/1/0")
    for content in block([1, 3], plane[:, 4:]), block([1, 3, 3], plane[:, 4:], mode=1):
        last.write_bytes(content)
        reads("in.n5", plane, "yx")
    for lengths, mode, words in (
        ([1, 2], 0, "needs 3"),
        ([2**32 - 1] * 2, 0, "states a length"),
        ([1, 3, 9], 1, "varying"),
        ([1, 3, 1], 0, "2 lengths"),
    ):
        last.write_bytes(block(lengths, plane[:, 4:], mode))
        refuses("in.n5", words)


@pytest.mark.parametrize(
    "attributes",
    [
        {"pixelResolution": {"dimensions": [0.25, 0.5, 2], "unit": "um"}},
        {"resolution": [0.25, 500, 2], "units": ["um", "nm", "um"], "axes": ["x", "y", "z"]},
        {"transform": {"axes": ["z", "y", "x"], "scale": [2, 0.5, 0.25], "translate": [0] * 3, "units": ["um"] * 3}},
        {"pixelWidth": 0.25, "pixelHeight": 0.5, "pixelDepth": 2, "pixelUnit": "micron", "numSlices": 5},
    ],
)
def test_the_spacing_of_each_program(reads, attributes):
    save_n5("in.n5", VOLUME, **attributes)
    described = reads("in.n5", VOLUME, "zyx")
    assert (described.spacing, described.unit) == ({"z": 2, "y": 0.5, "x": 0.25}, "um")


@pytest.mark.parametrize(
    ("attributes", "axes"),
    [
        ({"axes": ["c", "x", "y", "t"]}, "tyxc"),
        ({"pixelWidth": 1, "numChannels": 3, "numSlices": 2}, "zcyx"),
        ({}, "czyx"),
    ],
)
def test_axes(reads, attributes, axes):
    reads("in.n5", save_n5("in.n5", samples((2, 3, 6, 7)), **attributes), axes)


def test_a_container_has_datasets_and_pyramids(reads, refuses):
    save_n5("in.n5/volumes/raw/s0", VOLUME)
    save_n5("in.n5/volumes/raw/s1", VOLUME[:, ::2, ::2], downsamplingFactors=[2, 2, 1])
    save_n5("in.n5/volumes/mask", VOLUME[0])
    change("in.n5/volumes/raw", pixelResolution={"dimensions": [4, 4, 40], "unit": "nm"})
    assert "1 'volumes/raw': 5 x 9 x 11" in refuses("in.n5", "2 images")
    assert reads("in.n5", VOLUME, "zyx", "--series", "volumes/raw").spacing == {"z": 40, "y": 4, "x": 4}
    level = reads("in.n5/volumes/raw/s1", VOLUME[:, ::2, ::2], "zyx")
    assert (level.spacing, level.origin["x"]) == ({"z": 40, "y": 8, "x": 8}, 2)
    refuses("in.n5/volumes/mask", "does not write N5", output="out.n5", status=2)


@pytest.mark.parametrize(
    ("lie", "words"),
    [
        ({"compression": {"type": "lz4"}}, "lz4"),
        ({"dataType": "object"}, "object"),
        ({"isLabelMultiset": True}, "isLabelMultiset"),
        ({"dimensions": [2**40] * 3}, "limit"),
        ({"dimensions": [1] * 6}, "1 to 5"),
        ({"dimensions": [11, 9, -5]}, "damaged"),
        ({"blockSize": [2**20] * 3}, "limit"),
        ({"blockSize": [0, 3, 2]}, "above 0"),
        ({"blockSize": [700] * 3}, "damaged"),
    ],
)
def test_refuses_by_name(refuses, lie, words):
    save_n5("in.n5", VOLUME)
    change("in.n5", **lie)
    refuses("in.n5", words)
