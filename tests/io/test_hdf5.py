"""HDF5 as h5py writes it, and the layouts of Imaris and BigDataViewer."""

import json
import os
import struct
import zlib
from pathlib import Path

import h5py
import hdf5plugin
import npy2bdv
import numpy as np
import pytest
import tifffile

from bench.writers import imaris

PATH = Path("a.h5")
VOLUME = (np.arange(5 * 21 * 37) // 9 * 257).astype("uint16").reshape(5, 21, 37)
CHUNKS = {"chunks": (2, 16, 20)}
STORAGE = {
    "contiguous": {},
    "chunked": CHUNKS,
    "deflate": CHUNKS | {"compression": "gzip", "shuffle": True, "fletcher32": True},
    "lzf": CHUNKS | {"compression": "lzf"},
    "szip": CHUNKS | {"compression": "szip"},
    "scale and offset": CHUNKS | {"scaleoffset": 0},
    "lz4": CHUNKS | {"shuffle": True, **hdf5plugin.LZ4(nbytes=500)},
    "zstd": CHUNKS | {**hdf5plugin.Zstd()},
    "blosc": CHUNKS | {**hdf5plugin.Blosc()},
}


def save(data=VOLUME, attributes=(), path=PATH, file_options=None, **storage):
    with h5py.File(path, "w", **file_options or {}) as file:
        file.create_dataset("raw/cells", data=data, **storage).attrs.update(attributes)
    return path


@pytest.mark.parametrize("storage", STORAGE)
def test_storage(tamis, reads, noise, storage):
    # A chunk of noise does without a filter that would make it larger.
    samples = np.concatenate([VOLUME, noise((3, 21, 37), "uint16")])
    reads(save(samples, **STORAGE[storage]), samples, "zyx")
    tamis("crop", PATH, "part.npy", "--region", "z=1:6,y=15:17,x=19:33")
    np.testing.assert_array_equal(np.load("part.npy"), samples[1:6, 15:17, 19:33])


@pytest.mark.parametrize("dtype", ["?", "i1", ">i2", "u4", "i8", "f2", ">f4", "f8", "c8", ">c16"])
def test_types(reads, noise, dtype):
    samples = noise((5, 9, 11), np.dtype(dtype).newbyteorder("=")).astype(dtype)
    assert (getattr(reads(save(samples), samples, "zyx"), "content", None) == "labels") == (dtype == "?")
    reads(save(samples, chunks=(2, 4, 11), compression="gzip", shuffle=True), samples, "zyx")


@pytest.mark.parametrize("options", [{"libver": "v110"}, {"userblock_size": 512}])
@pytest.mark.parametrize("storage", ["contiguous", "deflate"])
def test_new_structures_and_a_block_of_the_writer(reads, options, storage):
    reads(save(attributes={"axes": "tyx"}, file_options=options, **STORAGE[storage]), VOLUME, "tyx")


@pytest.mark.parametrize("storage", ["contiguous", "deflate"])
def test_what_was_not_written_is_the_fill_value(reads, storage):
    with h5py.File(PATH, "w") as file:
        dataset = file.create_dataset("a", VOLUME.shape, "uint16", fillvalue=7, **STORAGE[storage])
        if dataset.chunks:
            dataset[2, :4] = 9
        expected = dataset[...]
    reads(PATH, expected, "zyx")


def test_datasets_are_picked_by_path(reads, refuses, series):
    save(VOLUME + 1, {"axes": "cyx"}, path="other.h5", **CHUNKS)
    with h5py.File(save(), "a") as file:
        file.update({"notes": "words", "times": [1.0, 2.0], "mask": VOLUME[0], "alias": h5py.SoftLink("/mask")})
        file.update({name: h5py.ExternalLink(f"{name}.h5", "raw/cells") for name in ("other", "lost")})
    assert series(PATH) == ["mask", "raw/cells"]
    assert "raw/cells" in refuses(PATH, "--series")
    reads(PATH, VOLUME, "zyx", "--series", "/raw/cells")
    reads(PATH, np.array([1.0, 2.0]), "x", "--series", "times")
    reads(PATH, VOLUME[0], "yx", "--series", "alias")
    reads(PATH, VOLUME + 1, "cyx", "--series", "other")
    refuses(PATH, "lost.h5", "--series", "lost")
    refuses(PATH, "cannot read the type", "--series", "notes")
    refuses(PATH, "'raw/nothing' is none", "--series", "raw/nothing", status=2)


def test_axes_and_spacing(reads):
    tags = json.dumps({"axes": [{"key": axis} for axis in "yxc"]})
    reads(save(attributes={"axistags": tags}), VOLUME, "yxc")
    reads(save(attributes={"DIMENSION_LABELS": ["t", "y", "x"]}), VOLUME, "tyx")
    info = reads(save(attributes={"element_size_um": np.float32([2, 0.3, 0.1])}), VOLUME, "zyx")
    assert (info.spacing, info.unit) == ({"z": 2, "y": 0.3, "x": 0.1}, "um")


def test_the_library_is_loaded_only_for_its_files(tamis):
    np.save("a.npy", VOLUME)
    for path, is_loaded in ("a.npy", False), (save(), True):
        assert ("libhdf5" in tamis("info", path, env=os.environ | {"LD_DEBUG": "files"}).stderr) == is_loaded


@pytest.mark.parametrize(
    ("storage", "words"),
    [
        (CHUNKS | {**hdf5plugin.Bitshuffle()}, "filter bitshuffle in HDF5"),
        ({"external": [("a.raw", 0, VOLUME.nbytes)]}, "external raw files"),
        ({"data": np.zeros((1,) * 6)}, "5"),
        ({"data": "words"}, "no array of numbers"),
        ({"data": None, "shape": (2**16,) * 2, "dtype": "u1", "chunks": (2**16, 2**15)}, "limit is 1 GiB"),
        ({"data": None, "shape": (2**20,) * 3, "dtype": "u1", "chunks": (9, 9, 9)}, "limit"),
    ],
)
def test_refusals(refuses_at_once, storage, words):
    refuses_at_once(save(**storage), words)


def test_a_virtual_dataset_is_refused(refuses):
    layout = h5py.VirtualLayout(VOLUME.shape, "uint16")
    layout[...] = h5py.VirtualSource("lost.h5", "a", VOLUME.shape)
    with h5py.File(PATH, "w") as file:
        file.create_virtual_dataset("a", layout)
    refuses(PATH, "virtual layout")


def test_damage(refuses_at_once):
    content = save().read_bytes()
    PATH.write_bytes(content[:-1])
    refuses_at_once(PATH, "truncated")
    PATH.write_bytes(content.replace(struct.pack("<3Q", *VOLUME.shape), struct.pack("<3Q", 5000, 21, 37)))
    refuses_at_once(PATH, "damaged")
    content = save(**CHUNKS).read_bytes()
    PATH.write_bytes(content.replace(struct.pack("<3Q", *VOLUME.shape), struct.pack("<3Q", 2**30, 21, 37), 1))
    refuses_at_once(PATH, "longer than it says")
    for storage, chunk in [
        ({"compression": "gzip"}, zlib.compress(bytes(1 << 20))),
        ({"compression": "gzip"}, zlib.compress(bytes(9))),
        ({"compression": "lzf"}, b"\xff\xff\xff"),
        ({"fletcher32": True}, bytes(1280) + b"\1\2\3\4"),
    ]:
        with h5py.File(save(**CHUNKS, **storage), "a") as file:
            file["raw/cells"].id.write_direct_chunk((0, 0, 0), chunk)
        refuses_at_once(PATH, "cannot be decoded")


@pytest.mark.parametrize(("offset", "change"), [(0, b"g"), (16, b"\x09"), (24, b"\4"), (26, b"\1"), (31, b"\x80")])
def test_a_damaged_heap_of_strings(refuses_at_once, offset, change):
    content = save(attributes={"axes": "zyx"}).read_bytes()
    place = content.index(b"GCOL") + offset
    PATH.write_bytes(content[:place] + change + content[place + 1 :])
    refuses_at_once(PATH, "not in its heap")


def test_imaris(tamis, reads, refuses, noise):
    samples = noise((3, 2, 5, 9, 11), "uint16")
    extents = {"ExtMin0": 10, "ExtMax0": 15.5, "ExtMin1": 0, "ExtMax1": 2.25, "ExtMin2": -10, "ExtMax2": 0}
    described = {
        "Image": extents | {"Unit": "um"},
        "Channel 0": {"Name": "Grün", "Color": "0.000 1.000 0.200", "ColorRange": "10 900"},
        "Channel 1": {"Name": "(name not specified)"},
        "TimeInfo": {
            f"TimePoint{t + 1}": f"2024-02-{28 + t // 2} {(23 * 2 + t) // 2 % 24}:{t % 2 * 30}:00.100" for t in range(3)
        },
    }
    path = imaris.write(
        Path("a.ims"), [samples, small := samples[..., :1, :3, :2]], (4, 8, 8), described, compression="gzip"
    )
    info = reads(path, samples, "tczyx")
    assert (info.spacing, info.unit) == ({"t": 1800, "z": 2, "y": 0.25, "x": 0.5}, "um")
    assert info.origin == {"z": -9, "y": 0.125, "x": 10.25}
    assert info.channel_names == ["Grün", ""]
    assert info.displays[0] == {"color": "#00FF33", "range": [10, 900], "table": False}
    level = reads(path, small, "tczyx", "--level", 1)
    assert (info.levels, level.spacing, level.origin["x"]) == (2, {"t": 1800, "z": 10, "y": 0.75, "x": 2.75}, 11.375)
    tamis("crop", path, "part.npy", "--region", "t=1:3,c=1:2,z=3:5,x=7:9")
    np.testing.assert_array_equal(np.load("part.npy"), samples[1:, 1:, 3:, :, 7:9])

    with h5py.File(path, "a") as file:
        file["DataSet/ResolutionLevel 0/TimePoint 0/Channel 0"].attrs["ImageSizeX"] = "1000000"
    refuses(path, "does not fit")


def save_views(samples, path="a.h5"):
    """`samples` has the axes time, tile, channel and zyx."""
    levels = {"subsamp": ((1, 1, 1), (1, 2, 2)), "blockdim": ((2, 4, 4),) * 2}
    writer = npy2bdv.BdvWriter(str(path), nchannels=2, ntiles=2, compression="gzip", **levels)
    writer.set_attribute_labels("channel", ("488", "561"))
    for t, tile, c in np.ndindex(samples.shape[:3]):
        size = {"voxel_size_xyz": (0.5, 0.25, 2), "voxel_units": "um"}
        writer.append_view(samples[t, tile, c], time=t, tile=tile, channel=c, **size)
    writer.write_xml()
    writer.close()


def test_big_data_viewer(reads, series, noise):
    samples = noise((2, 2, 2, 4, 8, 10), "uint16")
    Path("in").mkdir()
    save_views(samples, "in/a.h5")
    for path in "in/a.xml", "in/a.h5":
        assert series(path) == ["tile 0", "tile 1"]
        info = reads(path, samples[:, 1], "tczyx", "--series", "tile 1")
        assert (info.spacing, info.unit, info.channel_names) == ({"z": 2, "y": 0.25, "x": 0.5}, "um", ["488", "561"])
    with h5py.File("in/a.h5") as file:
        small = np.uint16([[file[f"t0000{t}/s0{2 * c}/1/cells"][...] for c in (0, 1)] for t in (0, 1)])
    level = reads("in/a.xml", small, "tczyx", "--series", 0, "--level", 1)
    assert (info.levels, level.origin["x"]) == (2, 0.25)
    assert level.spacing == {"z": 2, "y": 0.5, "x": 1}
    Path("in/a.xml").unlink()
    assert series("in/a.h5") == [f"setup {number}" for number in range(4)]
    reads("in/a.h5", samples[:, 0, 0], "tzyx", "--series", 0)


def test_big_data_viewer_in_several_files(reads, refuses, noise):
    samples = noise((2, 2, 2, 4, 8, 10), "uint16")
    save_views(samples)
    with h5py.File(PATH, "a") as file, h5py.File("part.h5", "w") as part:
        file.copy("t00001", part)
        del file["t00001"]
        file["t00001"] = h5py.ExternalLink("part.h5", "t00001")
    reads("a.xml", samples[:, 0], "tczyx", "--series", 0)
    Path("part.h5").unlink()
    refuses("a.xml", "part.h5", "--series", 0)
    Path("a.xml").write_text(Path("a.xml").read_text().replace("bdv.hdf5", "bdv.n5"))
    refuses("a.xml", "'bdv.n5'")


def test_in_a_folder_they_are_slices_only_if_they_are_the_most(tamis):
    Path("in").mkdir()
    for z in 0, 1:
        tifffile.imwrite(f"in/z{z}.tif", VOLUME[z])
    for z in range(3):
        save(VOLUME[z] + 1, path=f"in/z{z}.h5")
        left_out, expected = ("z0.h5", VOLUME[:2]) if z < 2 else ("z0.tif", VOLUME[:3] + 1)
        assert left_out in tamis("convert", "in", "a.npy", "--overwrite").stderr
        np.testing.assert_array_equal(np.load("a.npy"), expected)
    Path("in/z1.h5").write_text("damaged")
    Path("in/z0.tif").unlink()
    assert "z1.h5: the file is damaged" in tamis("info", "in", status=1).stderr
