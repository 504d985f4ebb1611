"""info, devices and preview."""

import json
import os

import numpy as np
import pytest
from PIL import Image


def test_info_gives_null_for_what_is_not_stated(tamis, volume):
    info = json.loads(tamis("info", "--json", "in.npy").stdout)
    expected = {"shape": [6, 9, 11], "axes": "zyx", "dtype": "uint16", "spacing": None, "origin": None, "unit": None}
    assert info.items() >= expected.items()
    assert "min" not in info


def test_info_shows_geometry(tamis, volume):
    words = ["info", "in.npy", "--input-spacing", "yx=0.1um"]
    info = json.loads(tamis(*words, "--json").stdout)
    assert (info["spacing"], info["unit"]) == ({"z": None, "y": 0.1, "x": 0.1}, "um")
    for part in ("z=6,y=9,x=11", "uint16", "y=0.1um,x=0.1um"):
        assert part in tamis(*words).stdout


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        ([-3, 5, 1], "int8", (-3, 5, 1)),
        ([2**64 - 1, 2**64 - 3], "uint64", (2**64 - 3, 2**64 - 1, 2.0**64)),
        ([-(2**63), 2**63 - 1], "int64", (-(2**63), 2**63 - 1, -0.5)),
        ([np.nan, 1, 2.5], "float32", (1, 2.5, 1.75)),
        ([np.nan], "float64", (None, None, None)),
        ([np.inf, -2], "float64", (-2, None, None)),
    ],
)
def test_stats_are_exact_and_leave_out_nan(tamis, tmp_path, values, dtype, expected):
    np.save(tmp_path / "in.npy", np.array(values, dtype))
    info = json.loads(tamis("info", "--json", "--stats", "in.npy").stdout)
    assert (info["min"], info["max"], info["mean"]) == expected


def test_stats_of_an_image_larger_than_the_budget(tamis, tmp_path):
    samples = np.random.default_rng(2).normal(5, 1, (96, 256, 256)).astype(np.float32)
    np.save(tmp_path / "in.npy", np.asfortranarray(samples))
    info = json.loads(tamis("info", "--json", "--stats", "in.npy", "--memory", "16M").stdout)
    assert (info["min"], info["max"]) == (samples.min(), samples.max())
    assert info["mean"] == pytest.approx(samples.mean(dtype=float), rel=1e-12)


def test_info_goes_on_past_a_bad_file_and_keeps_names_as_text(tamis, tmp_path, volume):
    name = os.fsdecode(b'"\\\n\xc3\xa9\xff.npy')
    os.link(tmp_path / "in.npy", tmp_path / name)
    result = tamis("info", "--json", "in.npy", "absent.npy", name, status=1)
    assert [json.loads(line)["file"] for line in result.stdout.splitlines()] == ["in.npy", '"\\\né\ufffd.npy']


def test_devices(tamis):
    found = json.loads(tamis("devices", "--json").stdout)
    assert found["cpu"]["threads"] >= 1
    assert bool(found["gpus"]) != bool(found["no_gpu_reason"])
    assert found["cpu"]["simd"] in tamis("devices").stdout


def test_preview_shows_three_slices_in_true_proportion(tamis, tmp_path):
    z, y, x = np.ogrid[-10:11, -30:31, -40:41]
    np.save(tmp_path / "ball.npy", np.where((3 * z) ** 2 + y**2 + x**2 < 20**2, 1100, 1000).astype(np.uint16))
    tamis("preview", "ball.npy", "look.png", "--input-spacing", "z=3,yx=1", "--no-labels")
    picture = np.asarray(Image.open(tmp_path / "look.png"))
    assert picture.shape == (61 + 4 + 63, 81 + 4 + 63)
    for panel in (picture[:61, :81], picture[:61, -63:], picture[-63:, :81]):
        assert (panel.min(), panel.max()) == (0, 255)
        for axis in (0, 1):
            assert (panel > 127).any(axis).sum() == pytest.approx(40, abs=2)


def test_preview_is_not_darkened_by_outliers_and_limits_its_size(tamis, tmp_path):
    ramp = np.tile(np.linspace(0, 1, 2048, dtype=np.float32), (200, 1))
    ramp[0, :3] = 1e20, np.nan, -np.inf
    np.save(tmp_path / "ramp.npy", ramp)
    tamis("preview", "ramp.npy", "look.png")
    picture = np.asarray(Image.open(tmp_path / "look.png"))
    assert picture.shape == (100, 1024)
    np.testing.assert_allclose(picture[50], np.linspace(0, 255, 1024), atol=2)


def test_preview_tints_channels_and_stretches_each(tamis, tmp_path):
    channels = np.zeros((3, 2, 8, 10), np.uint16)
    channels[0, 0, :, :5] = 10
    channels[0, 1, :, 5:] = 60000
    np.save(tmp_path / "in.npy", channels)
    tamis("preview", "in.npy", "look.png", "--axes", "tcyx")
    assert np.asarray(Image.open(tmp_path / "look.png"))[0, [0, 9]].tolist() == [[0, 255, 0], [255, 0, 255]]


def test_preview_gives_each_label_a_colour_and_outlines_it_on_the_image(tamis, tmp_path):
    labels = np.zeros((40, 60), np.uint32)
    labels[5:20, 5:20], labels[5:20, 20:35], labels[25:35, 40:55] = 1, 2, 4_000_000_000
    np.save(tmp_path / "labels.npy", labels)
    np.save(tmp_path / "in.npy", np.tile(np.linspace(0, 1, 60), (40, 1)))
    tamis("preview", "labels.npy", "labels.png", "--labels")
    tamis("preview", "in.npy", "plain.png")
    tamis("preview", "in.npy", "both.png", "--overlay", "labels.npy")
    filled, plain, both = (np.asarray(Image.open(tmp_path / f"{name}.png")) for name in ("labels", "plain", "both"))
    assert len(np.unique(filled.reshape(-1, 3), axis=0)) == 4
    assert not filled[labels == 0].any()
    edges = (labels != 0) & sum(np.roll(labels, step, axis) != labels for step in (-1, 1) for axis in (0, 1)).astype(
        bool
    )
    np.testing.assert_array_equal(both, np.where(edges[..., None], filled, plain[..., None]))

    np.save(tmp_path / "other.npy", labels[1:])
    assert "y=39, x=60" in tamis("preview", "in.npy", "no.png", "--overlay", "other.npy", status=2).stderr


def test_preview_rings_the_points_near_each_slice(tamis, tmp_path):
    np.save(tmp_path / "in.npy", np.zeros((31, 41, 51), np.float32))
    (tmp_path / "spots.csv").write_text("z,y,x\n16,8,10\n2,30,40\n15,nan,1e300\n")
    tamis("preview", "in.npy", "look.png", "--points", "spots.csv")
    ring = np.argwhere((np.asarray(Image.open(tmp_path / "look.png")) == (255, 255, 0)).all(-1))
    assert len(ring) > 20
    np.testing.assert_allclose(np.hypot(*(ring - (8, 10)).T), 5, atol=0.5)

    (tmp_path / "flat.csv").write_text("y,x\n8,10\n")
    assert "no column z" in tamis("preview", "in.npy", "no.png", "--points", "flat.csv", status=2).stderr
