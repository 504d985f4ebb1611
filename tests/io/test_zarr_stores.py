"""What an OME-Zarr store holds besides one array: other images, labels, units and attributes."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import zarr

PLANE = np.arange(48, dtype="uint16").reshape(6, 8)


def axis(name, kind="space", unit=None):
    return {"name": name, "type": kind} | ({"unit": unit} if unit else {})


def group(path, attributes=None):
    Path(path).mkdir(parents=True, exist_ok=True)
    Path(path, ".zgroup").write_text('{"zarr_format": 2}')
    Path(path, ".zattrs").write_text(json.dumps(attributes or {}))


def array(path, samples, **fields):
    Path(path).mkdir(parents=True)
    layout = {"zarr_format": 2, "shape": samples.shape, "chunks": samples.shape, "dtype": samples.dtype.str}
    layout |= {"compressor": None, "fill_value": 0, "order": "C", "filters": None}
    Path(path, ".zarray").write_text(json.dumps(layout | fields))
    Path(path, ".".join("0" * samples.ndim)).write_bytes(samples.tobytes())


def multiscale(level="0", axes=None, scale=None, **more):
    axes = axes or [axis("y"), axis("x")]
    steps = [{"type": "scale", "scale": scale or [1] * len(axes)}]
    return {"axes": axes, "datasets": [{"path": level, "coordinateTransformations": steps}], **more}


def image(path, samples=PLANE, attributes=None, level="0", **stated):
    group(path, {"multiscales": [multiscale(level, **stated)]} | (attributes or {}))
    array(Path(path, level), samples)


def with_labels(path):
    image(path, attributes={"lab": {"owner": "Zoë"}})
    group(f"{path}/labels", {"labels": ["cells"]})
    image(f"{path}/labels/cells", PLANE // 20, {"image-label": {"version": "0.4"}})


def attributes_of(path):
    return json.loads(Path(path, ".zattrs").read_text())


def files_in(path):
    return {file: file.read_bytes() for file in Path(path).rglob("*") if file.is_file()}


@pytest.fixture
def info(tamis):
    return lambda *words: json.loads(tamis("info", "--json", *words).stdout)


def test_several_multiscales_are_several_images(tamis, reads, refuses, info):
    pyramids = [multiscale("a", name="left"), multiscale("a", name="left, smoothed"), multiscale("b", name="right")]
    group("in.zarr", {"multiscales": pyramids})
    array("in.zarr/a", PLANE)
    array("in.zarr/b", PLANE[:2])
    assert "1 'right': 2 x 8" in refuses("in.zarr", "2 images")
    reads("in.zarr", PLANE[:2], "yx", "--series", "right")
    described = info("in.zarr")
    assert [(each["name"], each["shape"]) for each in described["series"]] == [("left", [6, 8]), ("right", [2, 8])]
    assert described["shape"] == [6, 8]
    assert "series 1: right\n  shape        y=2,x=8" in tamis("info", "in.zarr").stdout
    refuses("in.zarr", "is none of its images", "--series", 2, status=2)
    refuses("in.zarr/a", "2 images", "--overwrite", output="in.zarr")


def test_a_number_counts_even_where_it_is_a_name(tamis, reads):
    group("in.zarr", {"bioformats2raw.layout": 3})
    for number, name in enumerate(["1", "2024", "00"]):
        image(f"in.zarr/{number}", PLANE + number, name=name)
    assert "is series 0" in tamis("convert", "in.zarr", "out.npy", "--series", 1).stderr
    assert np.load("out.npy")[0, 0] == 1
    reads("in.zarr", PLANE + 1, "yx", "--series", 2024)
    reads("in.zarr", PLANE + 2, "yx", "--series", "00")


def test_a_plate_lists_its_fields_and_a_damaged_one_hides_no_other(reads, refuses, info):
    group("in.zarr", {"plate": {"wells": [{"path": "B/2"}, {"path": "A/1"}, {"path": "C/3"}]}})
    for number, well in enumerate(["B/2", "A/1"]):
        group(f"in.zarr/{well}", {"well": {"images": [{"path": "0"}, {"path": "1"}]}})
        for field in range(2):
            image(f"in.zarr/{well}/{field}", PLANE + 10 * number + field)
    Path("in.zarr/B/2/1/.zattrs").write_text("{")
    series = info("in.zarr")["series"]
    assert [each["name"] for each in series] == ["B/2/0", "B/2/1", "A/1/0", "A/1/1", "C/3"]
    assert ["problem" in each for each in series] == [False, True, False, False, True]
    reads("in.zarr", PLANE + 11, "yx", "--series", "A/1/1")
    refuses("in.zarr/A/1/0", "collection", "--overwrite", output="in.zarr")


def test_labels_go_with_their_image(tamis, reads, info):
    with_labels("in.zarr")
    assert "labels/cells" in tamis("convert", "in.zarr", "out.npy").stderr
    np.testing.assert_array_equal(np.load("out.npy"), PLANE)
    assert reads("in.zarr", PLANE // 20, "yx", "--series", "labels/cells").content == "labels"
    assert [each.get("content") for each in info("in.zarr")["series"]] == [None, "labels"]


def test_overwriting_keeps_the_rest_of_a_store(tamis):
    with_labels("a.zarr")
    array("a.zarr/tables/areas", PLANE)
    Path("a.zarr/README").write_text("mine")
    rest = {file: content for file, content in files_in("a.zarr").items() if file.parts[1] not in ("0", ".zattrs")}
    np.save("new.npy", PLANE + 1)
    tamis("convert", "new.npy", "a.zarr", "--overwrite", "--levels", 2)
    now = files_in("a.zarr")
    assert all(now[file] == content for file, content in rest.items() if file.name != ".zgroup")
    assert attributes_of("a.zarr")["lab"] == {"owner": "Zoë"}
    np.testing.assert_array_equal(zarr.open_group("a.zarr")["0"][...], PLANE + 1)


@pytest.mark.parametrize("words", [["bin", "--factor", 2], ["convert", "--input-spacing", 3]])
def test_labels_that_would_not_fit_stop_the_overwriting(tamis, words):
    with_labels("a.zarr")
    before = files_in(".")
    assert "labels would not fit" in tamis(words[0], "a.zarr", "a.zarr", *words[1:], "--overwrite", status=1).stderr
    assert files_in(".") == before


def test_members_in_the_way_or_out_of_reach_stop_it_too(refuses):
    image("a.zarr")
    array("a.zarr/1", PLANE)
    refuses("a.zarr", "name of a new one", "--overwrite", "--levels", 2, output="a.zarr")
    image("b.zarr", level="s0/image")
    array("b.zarr/s0/x", PLANE[0])
    refuses("b.zarr", "s0/x", "--overwrite", output="b.zarr")
    zarr.create_group("c.zarr", zarr_format=3).create_group("tables")
    refuses("a.zarr", "Zarr 3", "--overwrite", output="c.zarr")


def commonest(labels):
    result = np.empty([(length + 1) // 2 for length in labels.shape], labels.dtype)
    for place in np.ndindex(result.shape):
        values, counts = np.unique(labels[tuple(slice(2 * i, 2 * i + 2) for i in place)], return_counts=True)
        result[place] = values[counts.argmax()]
    return result


@pytest.mark.parametrize(("dtype", "least"), [("uint64", 2**64 - 3), ("int8", -1), ("float32", 5)])
def test_levels_of_labels_take_the_commonest(writes, info, dtype, least):
    labels = np.random.default_rng(1).integers(0, 3, (3, 5, 301)).astype(dtype) + np.array(least, dtype)
    writes("out.zarr", labels, "zyx", "--labels", "--levels", 3)
    for level in "012":
        np.testing.assert_array_equal(zarr.open_group("out.zarr")[level][...], labels, strict=True)
        labels = commonest(labels)
    assert ("image-label" in attributes_of("out.zarr")) == (dtype != "float32")
    assert info("out.zarr")["content"] == "labels"


def test_wide_integers_ask_once(tamis, refuses):
    np.save("in.npy", PLANE.astype("int32"))
    refuses("in.npy", "--no-labels", "--levels", 2, output="out.zarr", status=2)
    tamis("convert", "in.npy", "marked.zarr", "--no-labels")
    tamis("convert", "marked.zarr", "out.zarr", "--levels", 2)
    assert zarr.open_group("out.zarr")["1"][0, 0] == 4


def test_booleans_are_labels(info):
    array("in.zarr", PLANE > 7)
    np.save("in.npy", PLANE > 7)
    assert info("in.zarr")["content"] == info("in.npy")["content"] == "labels"


def test_levels_weigh_colours_by_alpha(tamis):
    grey, alpha = [[200, 0, 10, 30], [100, 0, 10, 30]], [[30, 0, 0, 0], [10, 0, 0, 0]]
    axes = [axis("c", "channel"), axis("y"), axis("x")]
    image("in.zarr", np.array([grey, alpha], "uint8"), {"tamis": {"color": "gray_alpha"}}, axes=axes)
    tamis("convert", "in.zarr", "out.zarr", "--levels", 2)
    assert zarr.open_group("out.zarr")["1"][...].tolist() == [[[175, 20]], [[10, 0]]]


def test_displays_and_unknown_attributes_are_carried(tamis, info):
    window = {"min": 0, "max": 4095, "start": 100, "end": 900}
    channel = {"label": "GFP", "color": "00FF80", "window": window, "active": False, "family": "linear"}
    omero = {"version": "0.4", "id": 7, "channels": [channel]}
    labels = {"version": "0.4", "colors": [{"label-value": 1, "rgba": [1, 2, 3, 4]}]}
    stated = {"omero": omero, "image-label": labels, "lab/x": [1, None, "µ"]}
    image("in.zarr", attributes=stated, name="cell")
    assert info("in.zarr")["displays"] == [{"color": "#00FF80", "range": [100, 900], "table": False}]
    assert "display      #00FF80 from 100 to 900" in tamis("info", "in.zarr").stdout
    tamis("convert", "in.zarr", "out.zarr")
    written = attributes_of("out.zarr")
    assert written.pop("multiscales")[0]["name"] == "cell"
    assert list(written.pop("tamis")) == ["made_by"]
    assert written == stated


def test_what_only_stands_in_for_a_display_is_not_read_as_one(tamis, info):
    axes = [axis("c", "channel"), axis("y"), axis("x")]
    image("in.zarr", np.stack([PLANE] * 2), {"omero": {"channels": [{"label": "a"}, {"label": "b"}]}}, axes=axes)
    tamis("convert", "in.zarr", "out.zarr")
    assert attributes_of("out.zarr")["omero"]["channels"][1]["color"] == "00FF00"
    assert "displays" not in info("out.zarr")


PREFIXES = {"yocto": -24, "atto": -18, "pico": -12, "centi": -2, "deci": -1, "": 0, "hecto": 2, "mega": 6, "yotta": 24}
UNITS = [(f"{name}meter", 10.0**power, f"{name}second", 10.0**power) for name, power in PREFIXES.items()]
UNITS += [("foot", 0.3048, "minute", 60), ("mile", 1609.344, "day", 86400), ("parsec", 3.085677581e16, "hour", 3600)]


@pytest.mark.parametrize(("length", "metres", "time", "seconds"), UNITS)
def test_units(info, length, metres, time, seconds):
    axes = [axis("t", "time", time), axis("z", unit=length), axis("y", unit="meter"), axis("x", unit="meter")]
    image("in.zarr", PLANE[None, None], axes=axes, scale=[50, 2, 1, 1])
    assert info("in.zarr")["spacing"] == pytest.approx(
        {"t": 50 * seconds, "z": 2 * metres, "y": 1, "x": 1}, abs=0, rel=1e-9
    )


def test_an_unknown_unit_gives_no_spacing_but_is_kept(tamis, info):
    axes = [axis("t", "time", "fortnight"), axis("z", unit="furlong"), *(axis(name, unit="meter") for name in "yx")]
    image("in.zarr", np.zeros((2, 4, 4, 4), "uint8"), axes=axes, scale=[2, 3, 4, 4])
    described = info("in.zarr")
    assert described["spacing"] == {"z": None, "y": 4, "x": 4}
    assert ["fortnight" in described["notes"][0], "furlong" in described["notes"][1]] == [True, True]
    tamis("convert", "in.zarr", "out.zarr", "--levels", 2)
    (written,) = attributes_of("out.zarr")["multiscales"]
    assert written["axes"] == axes
    assert [level["coordinateTransformations"][0]["scale"] for level in written["datasets"]] == [
        [2, 3, 4, 4],
        [2, 6, 8, 8],
    ]


@pytest.mark.parametrize(
    ("leading", "letters"),
    [([axis("z", "angle")], "cyx"), ([axis("phase", "other"), axis("c", "channel")], "tcyx"), ([axis("t")], "zyx")],
)
def test_only_space_is_z(info, leading, letters):
    image("in.zarr", np.zeros((2,) * len(letters), "uint8"), axes=[*leading, axis("y"), axis("x")])
    assert info("in.zarr")["axes"] == letters


@pytest.mark.parametrize(
    ("names", "letters"), [("time lat lon", "tyx"), ("angle y x", "cyx"), ("a b channel", "yxc"), ("d0 d1 d2", "zyx")]
)
def test_names_of_a_plain_array(info, names, letters):
    array("in.zarr", np.zeros((5, 6, 7), "uint8"))
    Path("in.zarr/.zattrs").write_text(json.dumps({"_ARRAY_DIMENSIONS": names.split()}))
    assert info("in.zarr")["axes"] == letters


def test_a_level_in_a_subfolder_has_its_geometry(reads):
    image("in.zarr", level="s0/image", axes=[axis(name, unit="micrometer") for name in "yx"], scale=[2, 3])
    assert reads("in.zarr/s0/image", PLANE, "yx").spacing == {"y": 2, "x": 3}


def test_a_chunk_may_be_several_gzip_members(reads):
    array("in.zarr", PLANE, compressor={"id": "gzip"})
    Path("in.zarr/0.0").write_bytes(gzip.compress(PLANE.tobytes()[:31]) + gzip.compress(PLANE.tobytes()[31:]))
    reads("in.zarr", PLANE, "yx")


@pytest.mark.parametrize("compression", ["deflate", "zstd"])
def test_a_flipped_bit_in_a_written_chunk_is_noticed(writes, refuses, noise, compression):
    writes("out.zarr", noise((40, 50)), "yx", "--compression", compression)
    content = bytearray(Path("out.zarr/0/0/0").read_bytes())
    content[1000] ^= 1
    Path("out.zarr/0/0/0").write_bytes(content)
    refuses("out.zarr", "damaged")
