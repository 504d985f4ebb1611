"""Richardson-Lucy deconvolution."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from itertools import count

import numpy as np
import tamis

from bench.analysis import Analysis, Lab, Trial
from bench.machine import Peer, Run
from bench.reference import to_host
from bench.rows import F32, faster
from bench.workload import Array

ITERATIONS = 10


def restoration(module: str, source: Array, psf: Array) -> Run:
    return partial(import_module(module).richardson_lucy, source, psf, ITERATIONS, clip=False)


def smooth_length(least: int) -> int:
    """It has no prime factor above 7."""
    return next(n for n in count(least) if 210**20 % n == 0)


def by_hand(source: Array, psf: Array) -> Run:
    """The shortest way in PyTorch: padded once with zeros, with no border and no guard on the divisor."""
    torch = import_module("torch")
    samples, kernel = torch.from_dlpack(source), torch.from_dlpack(psf)
    padded = [smooth_length(n + k - 1) for n, k in zip(source.shape, psf.shape, strict=True)]
    margins = [side for n, m in zip(source.shape[::-1], padded[::-1], strict=True) for side in (0, m - n)]

    def run() -> None:
        image = torch.nn.functional.pad(samples, margins)
        transfer = torch.fft.rfftn(kernel, padded)
        mirrored, estimate = transfer.conj().resolve_conj(), image + 1
        for _ in range(ITERATIONS):
            ratio = image / torch.fft.irfftn(torch.fft.rfftn(estimate) * transfer, padded)
            estimate *= torch.fft.irfftn(torch.fft.rfftn(ratio) * mirrored, padded)

    return run


def prepare(lab: Lab) -> Trial:
    # The volume is the same in every plane, so that one plane in float64 can judge all of it.
    source, out = lab.zeros() + lab.random(shape=lab.shape[1:]) + 1, lab.zeros()
    psf = lab.random(shape=(lab.shape[0] // 8 * 2 + 1,) * 3)
    psf /= psf.sum()
    if lab.on_gpu:
        peers = [
            Peer("cuCIM", partial(restoration, "cucim.skimage.restoration", source, psf)),
            Peer("PyTorch", partial(by_hand, source, psf)),
        ]
    else:
        peers = [Peer("scikit-image", partial(restoration, "skimage.restoration", source, psf))]

    def error(result: Array) -> float:
        convolve = import_module("scipy.signal").fftconvolve
        flat, data = to_host(psf).sum(0, dtype=np.float64), to_host(source[0]).astype(np.float64)
        extended = partial(np.pad, pad_width=len(flat) // 2, mode="symmetric")
        estimate = data.copy()
        for _ in range(ITERATIONS):
            ratio = data / convolve(extended(estimate), flat, "valid")
            estimate *= convolve(extended(ratio), flat[::-1, ::-1], "valid")
        return float(np.abs(to_host(result[:: len(result) // 4]) - estimate).max() / (1e-4 * estimate.max()))

    pipeline = tamis.Pipeline().deconvolve(to_host(psf), iterations=ITERATIONS, psf_center="middle")
    return Trial(lab.call(pipeline, source, out=out), error, peers)


def analyses(on_gpu: bool) -> Iterator[Analysis]:
    target = faster(1.4 if on_gpu else 1.5)
    yield Analysis(
        "A12", f"deconvolve psf=33^3 iterations={ITERATIONS}", F32, (128, 512, 512), prepare, 8, targets=(target,)
    )
