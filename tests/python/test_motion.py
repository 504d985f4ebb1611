"""Known shifts and fields are recovered from real pictures."""

import numpy as np
import pytest
import tamis
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import data, registration


def crops(scene, moves, shape):
    """Noisy views of the middle of the scene, each moved on by its row of `moves`."""
    corner = (np.array(scene.shape) - shape) // 2
    spline = ndimage.spline_filter(scene.astype(float))
    views = [ndimage.affine_transform(spline, [1, 1], corner + move, shape, prefilter=False) for move in moves]
    return np.random.default_rng(0).poisson(np.stack(views).clip(0)).astype(np.uint16)


def shifts(frames, to, **options):
    found = {}
    tamis.register(frames, to, findings=found, **options)
    return np.c_[found["register"]["y"], found["register"]["x"]], found["register"]["score"]


@pytest.mark.parametrize("picture", ["camera", "coins", "brick", "gravel"])
def test_register_is_right_to_a_tenth(picture):
    moves = np.array([[0, 0], [44.6, -49.7], [-31.5, 12.25], [0.3, -0.5]])
    found, _ = shifts(crops(getattr(data, picture)(), moves, (180, 200)), "first", axes="tyx")
    assert_allclose(found, moves, atol=0.1)


@pytest.mark.parametrize(("picture", "side", "step", "bound"), [("gravel", 64, 8, 0.02), ("camera", 100, 1, 0.15)])
def test_a_steady_drift_gathers_little_error(picture, side, step, bound):
    """That part of the camera shows little but one slanted edge."""
    frames = np.stack([getattr(data, picture)()[100 : 100 + side, 40 + step * t :][:, :side] for t in range(21)])
    assert_allclose(shifts(frames, "previous", axes="tyx")[0][-1], [0, 20 * step], atol=bound)


def test_every_kind_of_reference(tmp_path):
    moves = np.array([[0, 0], [1.4, -0.7], [2.1, 0.6], [-0.9, 1.8]])
    frames = crops(data.camera(), moves, (100, 120))
    tamis.write(tmp_path / "second.tif", frames[1])
    assert_allclose(shifts(frames, "previous", axes="tyx")[0], moves, atol=0.1)
    assert_allclose(shifts(frames, frames[2], axes="tyx")[0], moves - moves[2], atol=0.1)
    assert_allclose(shifts(frames, tmp_path / "second.tif", axes="tyx")[0], moves - moves[1], atol=0.1)
    assert_allclose(shifts(frames, frames[::-1], axes="tyx")[0], moves - moves[::-1], atol=0.1)
    to_mean = shifts(frames, "mean", axes="tyx")[0]
    assert_allclose(to_mean - to_mean[0], moves, atol=0.2)


def test_the_score_tells_a_stranger():
    frames = np.stack([data.camera()[100:260, 200:360], data.camera()[110:270, 190:350], data.gravel()[:160, :160]])
    _, scores = shifts(frames, "first", axes="tyx")
    assert scores[0] == 1
    assert scores[1] > 0.99
    assert scores[2] < 0.2


def test_labels_are_not_blended():
    labels = (data.coins()[:120, :140] // 64 * 50).astype(np.uint8)
    reference = tamis.shift(labels.astype(np.float32), {"y": 3.3, "x": -5.6})
    moved = tamis.register(labels, reference, labels=True)
    assert_array_equal(moved[3:, :-6], labels[:-3, 6:])


@pytest.mark.parametrize(
    ("picture", "bend", "noise"), [("camera", 3, 0), ("camera", 3, 0.05), ("brick", 3, 0.05), ("gravel", 0, 0.05)]
)
def test_flow_is_closer_than_scikit_images(picture, bend, noise):
    scene = getattr(data, picture)()[100:200, 180:300] / 64
    grid = np.indices(scene.shape)
    truth = bend * np.sin(grid[::-1] / 30) + np.reshape([0.3, -1.6], (2, 1, 1))
    pair = np.stack([ndimage.map_coordinates(scene, grid + truth, mode="nearest"), scene])
    reference, moving = pair + np.random.default_rng(0).normal(0, noise, pair.shape)
    fields = tamis.flow(moving, reference), registration.optical_flow_ilk(reference, moving)
    ours, theirs = (np.hypot(*(field - truth))[10:-10, 10:-10].mean() for field in fields)
    assert ours < 0.8 * theirs


def test_flow_does_not_depend_on_the_scale_of_the_values():
    moving, reference = np.float32(data.gravel()[:60, :70]), np.float32(data.gravel()[2:62, 1:71])
    for scale in (2.0**-20, 2.0**20):
        assert_array_equal(tamis.flow(moving * scale, reference * scale), tamis.flow(moving, reference))
