"""Files that are named by their axes, and recordings that were cut into pieces."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from PIL import Image
from test_zarr_stores import files_in
from volumes import assert_same, itk_image, samples

GRID = samples((11, 2, 5, 6), "uint8")
FRAMES = samples((12, 7, 9), "uint16")


def save_grid(name, times=range(11), channels=(1, 2)):
    for t, c in np.ndindex(len(times), 2):
        path = Path(name.format(t=times[t], c=channels[c]))
        path.parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(path, GRID[t, c])


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("cell_ch{c}_t{t}.tif", None),
        ("a (1)[2]/{t}/{c}+{t:03d}.tif", None),
        ("{t:02}{c:01}.tif", None),
        ("x_{c}_at{t}.tif", "x_{C}*{t}.tif"),
    ],
)
def test_fields_give_files_their_axes(reads, name, pattern):
    save_grid(name)
    tifffile.imwrite("cell_ch1_small_t0.tif", GRID[0, 0, :2])
    assert reads(pattern or name, GRID, "tcyx").channel_names is None


@pytest.mark.parametrize("channels", [["DAPI", "GFP"], ["488", "1064"]])
def test_words_and_wavelengths_name_their_channels(reads, channels):
    save_grid("{c}_{t}.tif", range(10, 120, 10), channels)
    assert reads("{c}_{t}.tif", GRID, "tcyx").channel_names == channels


@pytest.mark.parametrize("lost", [["c2_t04.tif"], ["c2_t10.tif"], ["c1_t07.tif", "c2_t07.tif"]])
def test_a_missing_file_is_named(refuses, lost):
    save_grid("c{c}_t{t:02}.tif")
    for name in lost:
        os.remove(name)
    refuses("c{c}_t{t}.tif", f"{lost[0]} is missing")


def test_files_that_do_not_make_a_grid_are_refused(refuses):
    save_grid("c{c}_t{t}.tif", range(2))
    refuses("c*_t{t}.tif", "the same place")
    refuses("d{c}.tif", "no file")
    refuses("c{c}_t%d.tif", "{t}", status=2)
    tifffile.imwrite("v0.tif", FRAMES)
    refuses("v{z}.tif", "--join z")


@pytest.mark.parametrize("extension", ["tif", "ome.tif", "zarr"])
def test_writes_a_file_for_each_place_and_reads_them_back(tamis, extension):
    stack = samples((2, 3, 2, 5, 6), "uint16")
    sizes = {"PhysicalSizeZ": 2, "PhysicalSizeY": 0.5, "PhysicalSizeX": 0.5, "TimeIncrement": 3}
    tifffile.imwrite("in.ome.tif", stack, metadata={"axes": "TZCYX", "Channel": {"Name": ["a", "b"]}, **sizes})
    name = f"t{{t}}/c{{c}}_z{{z:03}}.{extension}"
    tamis("convert", "in.ome.tif", name)
    assert sorted(os.listdir()) == ["in.ome.tif", "t0", "t1"]
    if extension != "zarr":
        assert_same(tifffile.imread(f"t1/c0_z002.{extension}").squeeze(), stack[1, 2, 0])
    before, after = (json.loads(tamis("info", "--json", each).stdout) for each in ("in.ome.tif", name))
    assert all(after[key] == before[key] for key in ("spacing", "unit", "channel_names"))
    tamis("convert", name, "back.npy")
    assert_same(np.load("back.npy"), stack.swapaxes(1, 2))


def test_a_counter_is_not_written_literally(writes, reads):
    movie = samples((3, 5, 6, 3), "uint8")
    writes("f%03d.png", movie, "tyxc")
    assert_same(np.asarray(Image.open("f002.png")), movie[2])
    reads("f%03d.png", movie, "zyxc")
    for name in "50%done.npy", "a%20dog.npy", "{name}.npy":
        writes(name, movie, "tyxc")
        assert_same(np.load(name), movie)
    Path("{name}.npy").rename("old%03d.npy")
    reads("old%03d.npy", movie, "tyxc", "--axes", "tyxc")


def test_interleaved_channels_are_split_under_a_small_budget(writes):
    picture = samples((1500, 1000, 3), "uint16")
    writes("c{c}.png", picture, "yxc", "--memory", "8M", "--compression", "none", "--threads", 1)
    assert_same(np.stack([Image.open(f"c{c}.png") for c in range(3)], -1), picture)


def test_each_slice_keeps_its_place(tamis):
    volume = itk_image(FRAMES[:3])
    sitk.WriteImage(volume, "in.mha")
    tamis("convert", "in.mha", "z{z}.nrrd")
    assert sitk.ReadImage("z2.nrrd").GetOrigin() == pytest.approx(volume.TransformIndexToPhysicalPoint((0, 0, 2)))


def test_the_files_appear_together_or_not_at_all(tamis, refuses):
    np.save("in.npy", FRAMES)
    np.save("z7.npy", FRAMES[0])
    refuses("in.npy", "z7.npy: it exists", output="z{z}.npy")
    tamis("convert", "in.npy", "z{z}.npy", "--overwrite")
    assert_same(np.load("z7.npy"), FRAMES[7])
    before = files_in(".")
    refuses("in.npy", "z11.npy", "then", "crop", "--region", "z=0:11", "--overwrite", output="z{z}.npy")
    refuses("in.npy", "no t", output="t{t}.npy", status=2)
    refuses("in.npy", "one file", output="z{z}.mhd", status=2)
    assert "z0.jpg" in refuses("in.npy", "uint16", output="z{z}.jpg", status=2)
    tifffile.imwrite("in.tif", FRAMES + 1, compression="zlib")
    with tifffile.TiffFile("in.tif") as file, open("in.tif", "r+b") as damaged:
        damaged.seek(file.pages[-1].dataoffsets[0])
        damaged.write(bytes(9))
    refuses("in.tif", "in.tif", "--overwrite", output="z{z}.npy")
    os.remove("in.tif")
    assert files_in(".") == before


def save_pieces(names, cuts, save):
    for name, piece in zip(names, np.split(FRAMES, cuts), strict=True):
        save(name, piece.squeeze())


def timed(name, piece, interval=0.5):
    tifffile.imwrite(name, piece, imagej=True, metadata={"axes": "TYX"[-piece.ndim :], "finterval": interval})


def plain(name, piece):
    tifffile.imwrite(name, piece, photometric="minisblack", metadata=None)


@pytest.mark.parametrize("save", [timed, plain])
@pytest.mark.parametrize(
    ("names", "cuts", "pattern"),
    [
        (["r9.tif", "r10.tif", "r11.tif"], [5, 10], "."),
        (["r.tif", "r (1).tif", "r (2).tif"], [6, 11], "r*.tif"),
        (["1.tif", "2.tif", "3.tif"], [5, 10], "{t}.tif"),
    ],
)
def test_pieces_are_one_recording(tamis, reads, save, names, cuts, pattern):
    save_pieces(names, cuts, save)
    described = reads(pattern, FRAMES, "tyx", "--join", "t")
    assert (described.spacing or {}).get("t") == (0.5 if save is timed else None)
    tamis("crop", pattern, "part.npy", "--join", "t", "--region", "t=4:11,x=2:5")
    assert_same(np.load("part.npy"), FRAMES[4:11, :, 2:5])


def test_pieces_of_several_channels_and_along_other_axes(reads):
    for c in range(2):
        save_pieces([f"ch{c}_{n}.tif" for n in range(3)], [5, 10], lambda name, piece, c=c: timed(name, piece + c))
    reads("ch{c}_{t}.tif", np.stack([FRAMES, FRAMES + 1]), "ctyx", "--join", "t")
    save_pieces(["a1.npy", "a2.npy"], [7], np.save)
    reads("a*.npy", FRAMES, "zyx", "--join", "z")
    reads("a*.npy", FRAMES, "tyx", "--join", "t", "--axes", "tyx")


def test_planes_are_frames_only_where_nothing_says_that_they_are_slices(tamis, reads):
    save_pieces(["a1.tif", "a2.tif"], [6], plain)
    assert "taken for frames" in tamis("convert", "a*.tif", "out.npy", "--join", "t").stderr
    assert_same(np.load("out.npy"), FRAMES)
    reads("a*.tif", FRAMES.reshape(2, 6, 7, 9), "tzyx", "--join", "t", "--axes", "tzyx")
    save_pieces(["b1.mha", "b2.mha"], [6], lambda name, piece: sitk.WriteImage(itk_image(piece), name))
    reads("b*.mha", FRAMES.reshape(2, 6, 7, 9), "tzyx", "--join", "t")


def test_what_is_not_one_recording_is_refused(refuses):
    save_pieces(["a1.tif", "a2.tif", "a4.tif"], [5, 10], timed)
    refuses("a*.tif", "skip after a2.tif", "--join", "t")
    timed("a3.tif", FRAMES[:, :3])
    refuses("a*.tif", "a3.tif is 12 x 3 x 9", "--join", "t")
    timed("a3.tif", FRAMES, 2)
    refuses("a*.tif", "time step", "--join", "t")
    refuses("a*.tif", "one axis", "--join", "time", status=2)
    save_grid("ch{c}_{t}.tif", range(2))
    refuses("ch*.tif", "more than t", "--join", "t")
