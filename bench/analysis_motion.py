"""Registration and dense flow. Peers only find the shifts, where Tamis applies them too."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

import numpy as np
import tamis

from bench.analysis import Analysis, Lab, Trial
from bench.machine import Peer, Run
from bench.reference import to_host
from bench.rows import F32, faster
from bench.workload import Array


def registration(lab: Lab) -> tuple[str, str]:
    return ("cuCIM", "cucim.skimage.registration") if lab.on_gpu else ("scikit-image", "skimage.registration")


def correlate_each(module: str, reference: Array, frames: Array) -> Run:
    correlate = partial(import_module(module).phase_cross_correlation, reference, upsample_factor=20)
    return lambda: [correlate(frame) for frame in frames]


def opencv(reference: Array, frames: Array) -> Run:
    cv2 = import_module("cv2")
    return lambda: [cv2.phaseCorrelate(reference, frame) for frame in frames]


def registered(lab: Lab, frames: Array, moves: Array, to: Array | str, axes: str) -> Trial:
    """`frames` has a t axis, which `axes` may leave out."""
    source = frames if axes.startswith("t") else frames[0]
    reference = frames[0] if isinstance(to, str) else to
    run = lab.call(tamis.Pipeline().register(to), source, axes=axes, out=lab.zeros())

    def error(_result: Array) -> float:
        found: dict[str, dict[str, Array]] = {}
        lab.call(tamis.Pipeline().register(to), source, axes=axes, findings=found)()
        shifts = np.stack([found["register"][axis] for axis in axes.removeprefix("t")], 1)
        return float(np.abs(shifts + moves).max() / 0.1)

    library, module = registration(lab)
    peers = [Peer(library, partial(correlate_each, module, reference, frames), "shifting")]
    if reference.ndim == 2 and not lab.on_gpu:
        peers.append(Peer("OpenCV", partial(opencv, reference, frames), "shifting"))
    return Trial(run, error, peers)


def rolled(lab: Lab, scene: Array, move: Array) -> Array:
    """Between whole samples, so that the result has to be interpolated."""
    spectrum = lab.xp.fft.rfftn(scene)
    for axis, distance in enumerate(move):
        frequencies = (lab.xp.fft.rfftfreq if axis == scene.ndim - 1 else lab.xp.fft.fftfreq)(scene.shape[axis])
        spectrum *= lab.xp.exp(-2j * np.pi * distance * frequencies).reshape(-1, *[1] * (scene.ndim - 1 - axis))
    return lab.xp.fft.irfftn(spectrum, scene.shape, tuple(range(scene.ndim))).astype(F32)


def volume(lab: Lab) -> Trial:
    scene, move = lab.random(), np.array([0.0128, -0.0169, 0.0211]) * lab.shape
    return registered(lab, rolled(lab, scene, move)[None], move[None], scene, "zyx")


def series(lab: Lab) -> Trial:
    scene = lab.random(shape=lab.shape[1:])
    moves = np.random.default_rng(0).uniform(-0.03, 0.03, (lab.shape[0], 2)) * lab.shape[1:]
    moves[0] = 0
    return registered(lab, lab.xp.stack([rolled(lab, scene, move) for move in moves]), moves, "first", "tyx")


def ilk(module: str, reference: Array, moving: Array) -> Run:
    return partial(import_module(module).optical_flow_ilk, reference, moving)


def flow(lab: Lab) -> Trial:
    reference = tamis.gaussian(lab.random(), 1.5, border="wrap", axes="zyx")
    moving = lab.xp.roll(reference, (1, 1, 2), (0, 1, 2))

    def error(field: Array) -> float:
        inner = to_host(field[(slice(None), *(slice(n // 4, n - n // 4, 3) for n in lab.shape))])
        return float(np.linalg.norm(inner - np.reshape([1, 1, 2], (3, 1, 1, 1)), axis=0).mean() / 0.1)

    library, module = registration(lab)
    run = lab.call(tamis.Pipeline().flow(reference), moving, out=lab.zeros(shape=(3, *lab.shape)))
    return Trial(run, error, [Peer(library, partial(ilk, module, reference, moving))])


def analyses(on_gpu: bool) -> Iterator[Analysis]:
    cube = (256, 256, 256)
    yield Analysis(
        "A13",
        "register",
        F32,
        cube,
        volume,
        12,
        targets=(faster(2.5, "cuCIM") if on_gpu else faster(1.5, "scikit-image"),),
    )
    frames = (faster(60, "cuCIM"),) if on_gpu else (faster(1.25, "OpenCV"), faster(1.5, "scikit-image"))
    yield Analysis("A13", "register to=first", F32, (200, 512, 512), series, 8, targets=frames)
    # On a CPU, the peer would take many minutes for each run of the whole cube.
    shape = cube if on_gpu else (64, 128, 128)
    yield Analysis("A14", "flow", F32, shape, flow, 20, targets=(faster(15 if on_gpu else 3),))
