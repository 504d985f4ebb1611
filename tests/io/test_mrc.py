"""MRC, against mrcfile."""

import gzip
import io
import struct

import mrcfile
import numpy as np
import pytest
from volumes import assert_refused, assert_same, info, read, samples, write

VOLUME = samples((4, 5, 6), "float32")
SYMMETRY = b"X,  Y,  Z".ljust(80) + b"-X,  Y+1/2,  -Z".ljust(80)


@pytest.mark.parametrize("dtype", ["int8", "int16", ">i2", "uint16", "float16", "float32", ">f4", "complex64"])
def test_agrees_with_mrcfile(tamis, tmp_path, dtype):
    array = samples((4, 5, 7), np.dtype(dtype).name)
    if dtype == "float16":
        array /= 100  # mrcfile sums their squares in that type.
    with mrcfile.new(tmp_path / "in.mrc") as file:
        file.set_data(array.astype(dtype))
        file.set_extended_header(np.zeros(101, "u1"))
        file.voxel_size = (1.1, 2.2, 3.3)
        file.header.origin = (-4, 5, 6.5)
    assert_same(read(tamis, "in.mrc"), array)
    described = info(tamis, "in.mrc")
    assert described["spacing"] == pytest.approx({"z": 3.3, "y": 2.2, "x": 1.1})
    assert (described["origin"], described["unit"]) == ({"z": 6.5, "y": 5, "x": -4}, "angstrom")

    tamis("convert", "in.mrc", "out.mrc")
    faults = io.StringIO()
    assert mrcfile.validate(tmp_path / "out.mrc", faults), faults.getvalue()
    with mrcfile.open(tmp_path / "out.mrc") as file:
        assert_same(file.data, array)
        assert file.voxel_size.item() == pytest.approx((1.1, 2.2, 3.3))
        assert file.header.origin.item() == (-4, 5, 6.5)


def test_widens_bytes_and_states_the_statistics(tamis):
    array = samples((3, 301, 403), "uint8")
    with mrcfile.open(write(tamis, array, "zyx", "out.mrc", "--input-spacing", "2nm")) as file:
        assert_same(file.data, array.astype("uint16"))
        stated = [float(file.header[key]) for key in ("dmin", "dmax", "dmean", "rms")]
        assert stated == pytest.approx([array.min(), array.max(), array.mean(), array.std()])
        assert file.voxel_size.item() == (20, 20, 20)


@pytest.mark.parametrize(("axes", "shape"), [("yx", (5, 6)), ("tyx", (3, 5, 6)), ("tzyx", (2, 3, 5, 6))])
def test_planes_and_stacks_of_volumes(tamis, axes, shape):
    array = samples(shape)
    assert_same(mrcfile.read(write(tamis, array, axes, "out.mrc")), array)
    described = info(tamis, "out.mrc")
    assert (described["axes"], described["spacing"], described["unit"]) == (axes, None, None)


def test_a_crystallographic_map(tamis, tmp_path):
    with mrcfile.new(tmp_path / "in.map.gz", VOLUME, compression="gzip") as file:
        file.header.mapc, file.header.mapr, file.header.maps = 3, 1, 2
        file.header.nxstart, file.header.nystart, file.header.nzstart = 0, -3, 10
        file.header.mx, file.header.my, file.header.mz = 10, 20, 30
        file.header.cella = (5, 20, 60)
        file.header.cellb = (90, 100, 90)
        file.header.ispg = 4
        file.set_extended_header(np.frombuffer(SYMMETRY, "u1"))
    assert info(tamis, "in.map.gz")["axes"] == "yxz"
    assert_same(read(tamis, "in.map.gz"), VOLUME)
    tamis("convert", "in.map.gz", "out.mrc")
    with mrcfile.open(tmp_path / "out.mrc") as file:
        assert_same(file.data, VOLUME.transpose(2, 0, 1))
        assert (file.voxel_size.item(), file.header.origin.item()) == ((0.5, 1, 2), (0, 0, 0))
        assert (file.nstart.item(), file.header.cella.item()) == ((-3, 10, 0), (5, 20, 60))
        assert file.header.cellb.item() == pytest.approx((90, 100, 90))
        assert (file.header.ispg, file.extended_header.tobytes()) == (4, SYMMETRY)
    tamis("crop", "in.map.gz", "part.mrc", "--region", "y=1:3")
    with mrcfile.open(tmp_path / "part.mrc") as file:
        assert (file.header.ispg, file.header.nsymbt, file.header.origin.item()) == (1, 0, (-1.5, 11, 0))


def edited(path, array, offset, replacement):
    mrcfile.write(path, array)
    content = bytearray(path.read_bytes())
    content[offset : offset + len(replacement)] = replacement
    path.write_bytes(content)
    return path


def save_half_bytes(path, array):
    """mrcfile has no mode 101, so it writes the bytes, and the width and the mode are then put right."""
    even = np.pad(array, ((0, 0), (0, 0), (0, array.shape[2] % 2)))
    packed = (even[..., ::2] | even[..., 1::2] << 4).view("int8")
    return edited(path, packed, 0, struct.pack("<4i", *array.shape[::-1], 101))


@pytest.mark.parametrize("width", [1, 70, 77])
def test_samples_of_4_bits(tamis, tmp_path, width):
    array = samples((3, 5, width), "uint8") & 15
    content = save_half_bytes(tmp_path / "in.mrc", array).read_bytes()
    (tmp_path / "in.mrc.gz").write_bytes(gzip.compress(content))
    assert_same(read(tamis, "in.mrc"), array)
    left = width // 2
    assert_same(read(tamis, "in.mrc.gz", "then", "crop", "--region", f"y=1:4,x={left}:{width}"), array[:, 1:4, left:])
    tamis("convert", "in.mrc", "out.mrc")
    np.testing.assert_array_equal(mrcfile.read(tmp_path / "out.mrc"), array)
    (tmp_path / "in.mrc").write_bytes(content[:-1])
    assert_refused(tamis, "in.mrc", "truncated")


def test_imod_bytes_are_unsigned(tamis, tmp_path):
    array = samples((2, 3, 4), "uint8")
    assert_same(read(tamis, edited(tmp_path / "in.rec", array.view("int8"), 152, b"IMOD\0\0\0\0")), array)


def test_an_old_file_has_no_signature(tamis, tmp_path):
    assert_same(read(tamis, edited(tmp_path / "in.st", VOLUME.astype(">f4"), 208, bytes(8))), VOLUME)


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [(12, 3, "mode 3"), (0, 2**31 - 1, "truncated"), (92, -1024, "damaged"), (64, 2, "its axes")],
)
def test_refuses_by_name(tamis, tmp_path, offset, value, cause):
    assert_refused(tamis, edited(tmp_path / "in.mrc", VOLUME, offset, struct.pack("<i", value)), cause)


@pytest.mark.parametrize(("dtype", "axes", "fix"), [("float64", "zyx", "--dtype float32"), ("int16", "cyx", "crop")])
def test_says_what_to_do_with_what_it_cannot_hold(tamis, tmp_path, dtype, axes, fix):
    np.save(tmp_path / "in.npy", VOLUME.astype(dtype))
    assert fix in tamis("convert", "in.npy", "out.mrc", "--axes", axes, status=2).stderr
    assert not (tmp_path / "out.mrc").exists()


def sections(path, shape=(4, 5, 6), extended=b"", **fields):
    with mrcfile.new(path, samples(shape, "float32")) as file:
        file.voxel_size = 2
        file.set_extended_header(np.frombuffer(extended, "u1"))
        for name, value in fields.items():
            file.header[name] = value
    return path


OLD = {"ispg": 0, "nversion": 0}


@pytest.mark.parametrize(
    ("name", "fields", "axes"),
    [
        ("in.mrc", {"ispg": 0}, "tyx"),
        ("in.mrcs", {}, "tyx"),
        ("in.st", OLD, "tyx"),
        ("in.mrc", {**OLD, "mz": 1}, "tyx"),
        ("in.mrc", {**OLD, "extended": b"\1" * 8}, "tyx"),
        ("in.mrc", {**OLD, "shape": (5, 5, 5)}, "zyx"),
        ("in.rec", OLD, "zyx"),
        ("in.mrc", {"nversion": 0}, "zyx"),
    ],
)
def test_only_a_volume_has_z(tamis, tmp_path, name, fields, axes):
    described = info(tamis, sections(tmp_path / name, **fields))
    assert (described["axes"], described["spacing"]) == (axes, dict.fromkeys(axes.lstrip("t"), 2))


def test_asks_what_the_sections_of_an_old_header_are(tamis, tmp_path):
    path = sections(tmp_path / "in.mrc", **OLD)
    assert_refused(tamis, path, "--axes zyx", "--axes tyx")
    assert info(tamis, path, "--axes", "zyx")["spacing"] == {"z": 2, "y": 2, "x": 2}
    assert info(tamis, path, "--axes", "tyx")["spacing"] == {"y": 2, "x": 2}


def test_a_tilt_series_stays_one_and_keeps_its_angles(tamis, tmp_path):
    angles = struct.pack("<4h", -6000, -2000, 2000, 6000)
    path = sections(tmp_path / "in.mrc", (4, 6, 8), angles, ispg=0, exttyp=b"SERI")
    tamis("bin", path, "out.mrc", "--factor", 2)
    faults = io.StringIO()
    assert mrcfile.validate(tmp_path / "out.mrc", faults), faults.getvalue()
    with mrcfile.open(path) as before, mrcfile.open(tmp_path / "out.mrc") as file:
        assert file.is_image_stack()
        np.testing.assert_allclose(file.data, before.data.reshape(4, 3, 2, 4, 2).mean((2, 4)), atol=1e-4)
        assert (file.voxel_size.item(), file.get_labels()[:-1]) == ((4, 4, 4), before.get_labels())
        assert (file.header.exttyp, file.extended_header.tobytes()) == (b"SERI", angles)
    tamis("crop", path, "some.mrc", "--region", "t=1:3")
    with mrcfile.open(tmp_path / "some.mrc") as file:
        assert file.header.nsymbt == 0


def test_the_name_mrcs_makes_a_stack(tamis):
    with mrcfile.open(write(tamis, VOLUME, "zyx", "out.mrcs")) as file:
        assert file.is_image_stack()
        assert_same(file.data, VOLUME)


def test_an_unsigned_standard_volume_is_one_under_any_name(tamis):
    path = write(tamis, VOLUME, "zyx", "out.mrc")
    assert info(tamis, path.rename(path.with_suffix(".mrcs")))["axes"] == "zyx"


def test_rows_from_the_top_down_run_against_y(tamis, tmp_path):
    path = sections(tmp_path / "in.mrc", mapr=-2, origin=(1, 10, 3))
    described = info(tamis, path)
    assert (described["orientation"]["y"], described["origin"]) == ([0, -1, 0], {"z": 3, "y": 18, "x": 1})
    tamis("crop", path, "top.mrc", "--region", "y=0:2")
    with mrcfile.open(tmp_path / "top.mrc") as file:
        assert_same(file.data, VOLUME[:, :2])
        assert (file.header.mapr, file.header.origin.item()) == (-2, (1, 16, 3))


@pytest.mark.parametrize(("flags", "sign"), [(0, -1), (4, 1)])
def test_imod_used_to_negate_the_origin(tamis, tmp_path, flags, sign):
    path = sections(tmp_path / "in.mrc", nversion=0, origin=(1, 2, 3))
    content = bytearray(path.read_bytes())
    struct.pack_into("<4si", content, 152, b"IMOD", flags)
    path.write_bytes(content)
    assert info(tamis, path)["origin"] == {"z": 3 * sign, "y": 2 * sign, "x": sign}


def test_one_section_keeps_its_thickness_and_its_place(tamis, tmp_path):
    tamis("crop", sections(tmp_path / "in.mrc"), "one.mrc", "--region", "z=3:4")
    tamis("convert", "one.mrc", "again.mrc")
    described = info(tamis, "again.mrc")
    assert (described["spacing"]["z"], described["origin"]["z"]) == (2, 6)


def test_refuses_the_channels_of_deltavision(tamis, tmp_path):
    path = edited(tmp_path / "in.mrc", VOLUME, 96, struct.pack("<h98xh", -16224, 2))
    assert_refused(tamis, path, "DeltaVision")
