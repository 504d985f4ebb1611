"""Matrices, ITK's transforms and tables of shifts as people save them, and what is wrong with others."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

PLANE = np.arange(20, dtype=np.float32).reshape(4, 5)
ITK = "#Insight Transform File V1.0\n#Transform 0\nTransform: "


@pytest.fixture(autouse=True)
def _inputs(tmp_path):
    np.save(tmp_path / "plane.npy", PLANE)
    np.save(tmp_path / "frames.npy", np.stack([PLANE, PLANE]))


def with_file(tamis, tmp_path, option, content, **options):
    (tmp_path / "given.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    words = ("shift", "frames.npy", "--axes", "tyx") if option == "--table" else ("affine", "plane.npy")
    return tamis(*words, "out.npy", option, "given.txt", "--method", "linear", "--border", "wrap", **options)


HALF_RIGHT_AND_ONE_UP = np.roll(PLANE + np.roll(PLANE, 1, 1), -1, 0) / 2


@pytest.mark.parametrize(
    ("option", "content"),
    [
        ("--matrix", "1 0 1\n0 1 -0.5\n"),
        ("--matrix", "# made by hand\r\n\r\n1\t0\t+1\r\n0\t1\t-5e-1 # x\r\n0\t0\t1"),
        ("--matrix", '\ufeff"1","0","1"\n"0","1","-0.5"\n,,\n'),
        ("--matrix", "1;0;1\n0;1;-0,5\n".encode("utf-16")),
        ("--matrix", "[[ 1.   0.   1. ]\n [ 0.   1.  -0.5]]"),
        ("--matrix", "[1, 0, 1;\n 0, 1, -.5];"),
        ("--transform", f"{ITK}TranslationTransform_double_2_2\nParameters: -0.5 1\nFixedParameters:\n"),
        ("--transform", f"\ufeff{ITK}Euler2DTransform_float_2_2\r\nParameters: 0 -0.5 1\r\nFixedParameters: 3 4"),
        ("--table", "t,y,x,score\n0,0,0,1\n1,-1,0.5,nan\n"),
        ("--table", '\ufeff\r\nfile;T; X ;Y\r\n"a;b";1;0,5;-1\r\n;;;\r\nc;0;0;0\r\n'),
        ("--table", "\tz\ty\tx\n0\t0\t0\t0\n1\t0\t-1\t0.5\n"),
        ("--table", '{"y": [0, -1], "x": [0, 0.5]}'),
    ],
)
def test_ways_to_write_one_shift(tamis, tmp_path, option, content):
    with_file(tamis, tmp_path, option, content)
    expected = [PLANE, HALF_RIGHT_AND_ONE_UP] if option == "--table" else HALF_RIGHT_AND_ONE_UP
    assert_array_equal(np.load(tmp_path / "out.npy"), expected)


@pytest.mark.parametrize(
    ("option", "content", "complaint"),
    [
        ("--matrix", "", "no numbers"),
        ("--matrix", "1 2 0\n2 4 0\n", "singular"),
        ("--matrix", "1 0 nan\n0 1 0\n", "finite"),
        ("--matrix", "1 0\n0 1\n", "2 rows of 3"),
        ("--matrix", "1 0 0\n0 1 0,5\n", "row 2 of --matrix has 4"),
        ("--matrix", "1 0 0\n0 1 0\n3 4 1\n", "transpose"),
        ("--matrix", "Rigid\n1 0 0\n0 1 0\n", "'Rigid' in place of a number"),
        ("--matrix", "1e9 0 0\n0 1 0\n", "limit for smoothing"),
        ("--matrix", "1 0 1e30\n0 1 0\n", "2^36"),
        ("--matrix", f"{ITK}IdentityTransform_double_2_2\n", "--transform"),
        ("--matrix", "1 " * 40000, "too large"),
        ("--transform", "1 0 0\n0 1 0\n", "--matrix"),
        ("--transform", b"\x89HDF\r\n", ".tfm"),
        ("--transform", f"{ITK}BSplineTransform_double_2_2\nParameters: 0\n", "BSplineTransform"),
        ("--transform", f"{ITK}AffineTransform_double_2_2\nParameters: 1 0 0 1 0\n", "needs 6"),
        ("--transform", f"{ITK}AffineTransform_double_2_2\nParameters: 1 0 0 1 0 0\n", "cut short"),
        ("--transform", f"{ITK}ScaleTransform_double_2_2\nParameters: 1 0\nFixedParameters: 0 0", "singular"),
        ("--transform", f"{ITK}TranslationTransform_double_3_3\nParameters: 1 2 3\n", "2 spatial axes"),
        ("--transform", np.int32([0, 6, 1, 0, 30]).tobytes() + b"Affine", "cut short"),
        ("--table", "y,x\n0,0\n", "one for each time point"),
        ("--table", "y,x\n0,0\n1,\n", "no number in row 2"),
        ("--table", "y,x\n0,0\n1,2 px\n", "column x of --table holds text"),
        ("--table", "Drift,\ny,x\n0,0\n1,1\n", "no title"),
        ("--table", "Drift\ny,x\n0,0\n1,1\n", "first line"),
        ("--table", "t,x\n1,0\n2,1\n", "0 to 1"),
        ("--table", "x,X\n0,0\n1,1\n", "two columns"),
        ("--table", "z,x\n0,0\n1,1\n", "along z"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_bad_file_is_explained(tamis, tmp_path, option, content, complaint):
    result = with_file(tamis, tmp_path, option, content, status=None)
    assert result.returncode in (1, 2)
    assert complaint in result.stderr
    assert not (tmp_path / "out.npy").exists()
