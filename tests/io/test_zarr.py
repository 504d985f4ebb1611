"""OME-Zarr, against zarr-python."""

import json

import numcodecs
import numpy as np
import pytest
import zarr
from volumes import assert_refused, assert_same, info, read, samples, write
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, ShardingCodec, TransposeCodec, ZstdCodec
from zarr.codecs.numcodecs import Delta, Shuffle

VOLUME = samples((5, 9, 11), "uint16")
AXES = [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]


def transforms(scale, translation):
    return [{"type": "scale", "scale": scale}, {"type": "translation", "translation": translation}]


def store(path, array=VOLUME, version=3, attributes=(), multiscale=(), **options):
    """An image whose first chunks are never written. Returns what it holds."""
    level = {"path": "full", "coordinateTransformations": transforms([2, 0.5, 0.25], [1, 2, 3])}
    ome = {"multiscales": [{"axes": AXES, "datasets": [level], **dict(multiscale)}], **dict(attributes)}
    group = zarr.create_group(path, zarr_format=version, attributes={"ome": ome} if version == 3 else ome)
    options = {"chunks": (2, 4, 4), "dtype": array.dtype, "fill_value": 7, **options}
    stored = group.create_array("full", shape=array.shape, **options)
    stored[2:] = array[2:]
    return stored[...].astype(stored.dtype.newbyteorder("="))


@pytest.mark.parametrize(
    "options",
    [
        {"version": 2, "compressors": None, "dtype": ">u2"},
        {"version": 2, "compressors": numcodecs.Blosc("lz4"), "chunk_key_encoding": {"name": "v2", "separator": "/"}},
        {"version": 2, "compressors": numcodecs.Zlib(), "order": "F"},
        {"version": 2, "compressors": numcodecs.GZip()},
        {"version": 2, "compressors": numcodecs.Zstd()},
        {"version": 2, "compressors": numcodecs.BZ2()},
        {"version": 2, "compressors": numcodecs.LZMA()},
        {"version": 2, "filters": [numcodecs.Delta("<u2"), numcodecs.Shuffle(2)], "order": "F"},
        {"version": 2, "filters": [numcodecs.Delta(">i4")], "dtype": ">i4", "compressors": None},
        {"version": 2, "filters": [numcodecs.Delta("<i4", ">i8"), numcodecs.Shuffle(8)], "dtype": "<i4"},
        {"version": 2, "filters": [numcodecs.Delta("<f4"), numcodecs.Shuffle()], "dtype": "<f4"},
        {"compressors": BloscCodec(shuffle="bitshuffle"), "chunk_key_encoding": {"name": "default", "separator": "."}},
        {"compressors": [GzipCodec(), Crc32cCodec()], "chunk_key_encoding": {"name": "v2"}},
        {
            "compressors": ZstdCodec(),
            "filters": TransposeCodec(order=(2, 0, 1)),
            "serializer": BytesCodec(endian="big"),
        },
        {"shards": (4, 8, 8)},
        {
            "chunks": (4, 8, 8),
            "compressors": None,
            "serializer": ShardingCodec(chunk_shape=(1, 4, 2), index_codecs=[BytesCodec()], index_location="start"),
        },
    ],
)
def test_reads_every_layout(tamis, tmp_path, options):
    expected = store(tmp_path / "in.zarr", **options)
    assert (expected[:2] == 7).all()
    assert_same(read(tamis, "in.zarr"), expected)
    assert_same(read(tamis, "in.zarr", "then", "crop", "--region", "z=1:4,y=3:9,x=5:6"), expected[1:4, 3:9, 5:6])


def test_differences_may_be_narrower_than_their_samples(tamis, tmp_path):
    ramp = np.cumsum(samples((500,), "int8"), dtype="int32")
    zarr.create_array(tmp_path / "in.zarr", data=ramp, zarr_format=2, filters=[numcodecs.Delta("<i4", "i1")])
    assert_same(read(tamis, "in.zarr"), ramp)


@pytest.mark.filterwarnings("ignore:Numcodecs codecs")
@pytest.mark.parametrize("options", [{}, {"serializer": BytesCodec(endian="big")}, {"shards": (4, 8, 8)}])
def test_filters_in_zarr_3(tamis, tmp_path, options):
    filters = {"filters": [Delta(dtype="<u2")], "compressors": [Shuffle(elementsize=2), ZstdCodec()]}
    expected = store(tmp_path / "in.zarr", **filters, **options)
    expected[2:] = VOLUME[2:]  # zarr-python itself misreads the big-endian differences that it writes.
    assert_same(read(tamis, "in.zarr"), expected)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(("dtype", "fill"), [("float32", np.nan), ("float64", -np.inf), ("uint64", 2**64 - 1)])
def test_missing_chunks_hold_the_fill_value(tamis, tmp_path, version, dtype, fill):
    expected = store(tmp_path / "in.zarr", samples(VOLUME.shape, dtype), version, fill_value=fill)
    assert_same(read(tamis, "in.zarr"), expected)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("name", ["in.zarr", "in.zarr/full/"])
def test_joins_transforms_and_units(tamis, tmp_path, version, name):
    axes = [{"name": "depth", "type": "space", "unit": "millimeter"}, *AXES[1:]]
    outer = {"axes": axes, "coordinateTransformations": transforms([1, 2, 4], [0, 10, 20])}
    store(tmp_path / "in.zarr", version=version, multiscale=outer)
    described = info(tamis, name)
    assert (described["axes"], described["unit"]) == ("zyx", "um")
    assert (described["spacing"], described["origin"]) == ({"z": 2000, "y": 1, "x": 1}, {"z": 1000, "y": 14, "x": 32})


def test_reads_a_plain_array(tamis, tmp_path):
    zarr.create_array(tmp_path / "in.zarr", data=VOLUME, dimension_names=("y", "x", "c"))
    assert_same(read(tamis, "in.zarr"), VOLUME)
    assert info(tamis, "in.zarr")["axes"] == "yxc"


def test_bioformats2raw_keeps_images_in_numbered_groups(tamis, tmp_path):
    zarr.create_group(tmp_path / "in.zarr", zarr_format=2, attributes={"bioformats2raw.layout": 3})
    expected = store(tmp_path / "in.zarr/0", version=2)
    assert_same(read(tamis, "in.zarr"), expected)
    store(tmp_path / "in.zarr/1", version=2)
    assert_refused(tamis, "in.zarr", "2 images", "--series")
    assert_same(read(tamis, "in.zarr/1"), expected)


@pytest.mark.parametrize("compression", [None, "none", "deflate", "zstd"])
def test_writes_the_axes_in_the_standard_order(tamis, compression):
    array = samples((3, 2, 300, 270, 2))
    options = ["--input-spacing", "t=0.5,z=2um,yx=0.25um", *(["--compression", compression] if compression else [])]
    group = zarr.open_group(write(tamis, array, "ztyxc", "out.ome.zarr", *options))
    assert_same(group["0"][...], array.transpose(1, 4, 0, 2, 3))
    (image,) = group.attrs["multiscales"]
    assert image["axes"] == [{"name": "t", "type": "time", "unit": "second"}, {"name": "c", "type": "channel"}, *AXES]
    (level,) = image["datasets"]
    assert level == {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [0.5, 1, 2, 0.25, 0.25]}]}


def halved(array, axes):
    for axis in axes:
        starts = np.arange(0, array.shape[axis], 2)
        array = (array.take(starts, axis) + array.take(np.minimum(starts + 1, array.shape[axis] - 1), axis)) / 2
    return array


@pytest.mark.parametrize("memory", ["12M", "1G"])
def test_each_level_is_the_mean_of_the_one_before(tamis, memory):
    array = samples((67, 131, 521), "uint8")
    options = ["--input-spacing", "z=2um,yx=1um", "--levels", "auto", "--memory", memory]
    group = zarr.open_group(write(tamis, array, "zyx", "out.zarr", *options))
    levels = group.attrs["multiscales"][0]["datasets"]
    assert [level["coordinateTransformations"] for level in levels[1:]] == [
        transforms([2, 2, 2], [0, 0.5, 0.5]),
        transforms([4, 4, 4], [1, 1.5, 1.5]),
        transforms([8, 8, 8], [3, 3.5, 3.5]),
    ]
    for level, axes in zip(levels, [(), (1, 2), (0, 1, 2), (0, 1, 2)], strict=True):
        array = np.rint(halved(array.astype(float), axes)).astype("uint8")
        assert_same(group[level["path"]][...], array)


def test_refuses_more_levels_than_there_can_be(tamis, tmp_path):
    np.save(tmp_path / "in.npy", VOLUME)
    assert "give 5 or fewer" in tamis("convert", "in.npy", "out.zarr", "--levels", 6, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.npy"]


def test_replaces_its_input_but_no_other_folder(tamis, tmp_path):
    expected = store(tmp_path / "in.zarr")
    tamis("crop", "in.zarr", "in.zarr", "--region", "z=2:4", "--overwrite")
    assert_same(read(tamis, "in.zarr"), expected[2:4])
    assert not (tmp_path / "in.zarr/full").exists()
    (tmp_path / "notes.zarr/precious").mkdir(parents=True)
    tamis("convert", "in.zarr", "notes.zarr", "--overwrite", status=1)
    assert (tmp_path / "notes.zarr/precious").exists()


@pytest.mark.parametrize("name", ["out.zarr", "out.nrrd", "out.mha"])
def test_channel_names_stay_text(tamis, tmp_path, name):
    names = ['"}, \\n µm # 100%41', "\nElementDataFile = x\n\ndata file: x\n", "", " := "]
    omero = {"omero": {"channels": [{"label": label} for label in names]}}
    axes = {"axes": [{"name": "c", "type": "channel"}, *AXES[1:]]}
    store(tmp_path / "in.zarr", VOLUME[:4], attributes=omero, multiscale=axes)
    tamis("convert", "in.zarr", name)
    tamis("convert", name, "back.zarr")
    assert [channel["label"] for channel in zarr.open_group(tmp_path / "back.zarr").attrs["omero"]["channels"]] == names


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"compressor": {"id": "jpeg2k"}}, "jpeg2k"),
        ({"filters": [{"id": "quantize"}]}, "quantize"),
        ({"filters": [{"id": "delta", "dtype": "<f8", "astype": "<f4"}]}, "astype"),
        ({"filters": [{"id": "shuffle", "elementsize": 2**62}]}, "evenly"),
        ({"filters": [{"id": "shuffle"}] * 5}, "limit"),
        ({"dtype": "<U8"}, "<U8"),
        ({"chunks": [0, 4, 4]}, "above 0"),
        ({"chunks": [2**40] * 3}, "limit"),
        ({"chunks": [2, 4, 5]}, "damaged"),
        ({"shape": [2**40] * 3}, "limit"),
        ({"shape": "large"}, "shape"),
        ({"dimension_separator": "/../"}, "dimension_separator"),
    ],
)
def test_refuses_by_name(tamis, tmp_path, change, cause):
    store(tmp_path / "in.zarr", version=2)
    document = tmp_path / "in.zarr/full/.zarray"
    document.write_text(json.dumps(json.loads(document.read_text()) | change))
    assert_refused(tamis, "in.zarr", cause)


def test_refuses_levels_outside_the_store_and_deep_nesting(tamis, tmp_path):
    store(tmp_path / "other.zarr")
    store(tmp_path / "in.zarr", multiscale={"datasets": [{"path": "../other.zarr/full"}]})
    assert_refused(tamis, "in.zarr", "in the store")
    for comment in ("", '/* " */', '// "\n'):
        (tmp_path / "in.zarr/zarr.json").write_text(comment + '{"node_type": ' + "[" * 10**6 + "]" * 10**6 + "}")
        assert_refused(tamis, "in.zarr", "nested")


@pytest.mark.parametrize("version", [2, 3])
def test_attributes_may_hold_numbers_that_json_lacks(tamis, tmp_path, version):
    attributes = {"range": [-np.inf, np.inf], "mean": np.nan, "note": 'NaN " // /*'}
    expected = store(tmp_path / "in.zarr", version=version, attributes=attributes)
    assert_same(read(tamis, "in.zarr"), expected)


@pytest.mark.parametrize(
    "options",
    [{"compressors": codec} for codec in (None, BloscCodec(), GzipCodec(), ZstdCodec())] + [{"shards": (4, 8, 8)}],
)
def test_a_truncated_chunk_is_named(tamis, tmp_path, options):
    store(tmp_path / "in.zarr", **options)
    chunk = tmp_path / "in.zarr/full/c/1/0/1"
    content = chunk.read_bytes()
    for length in (0, len(content) // 2, len(content) - 1):
        chunk.write_bytes(content[:length])
        assert_refused(tamis, "in.zarr", "c/1/0/1", "truncated")
