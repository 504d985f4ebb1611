"""The job J2 in zarr and SciPy: light_sheet_peer.py SHEET PSF OUT DEGREES STEP_IN_PIXELS"""

import math
import os
import sys

import numpy as np
import tifffile
import zarr
from scipy import fft, ndimage

ITERATIONS = 10


def main(sheet_path: str, psf_path: str, out_path: str, angle: float, step: float) -> None:
    planes = np.asarray(zarr.open_array(f"{sheet_path}/0", mode="r"))
    sine, cosine = math.sin(angle), math.cos(angle)
    depth, rows, columns = planes.shape
    shape = (int((rows - 1) * sine) + 1, int((depth - 1) * step + (rows - 1) * cosine) + 1, columns)
    matrix = [[-cosine / sine / step, 1 / step, 0], [1 / sine, 0, 0], [0, 0, 1]]
    image = ndimage.affine_transform(planes, matrix, output_shape=shape, output=np.float32, order=1)
    del planes

    # The PSF is transformed once, which is far quicker than calling signal.fftconvolve, as scikit-image does.
    psf = tifffile.imread(psf_path)
    psf /= psf.sum()
    lengths = [fft.next_fast_len(n + k - 1, real=True) for n, k in zip(shape, psf.shape, strict=True)]
    margins = [(k // 2, m - n - k // 2) for n, k, m in zip(shape, psf.shape, lengths, strict=True)]
    inside = tuple(slice(k - 1, k - 1 + n) for n, k in zip(shape, psf.shape, strict=True))
    forward, backward = fft.rfftn(psf, lengths), fft.rfftn(np.flip(psf), lengths)

    def blurred(volume: np.ndarray, transfer: np.ndarray) -> np.ndarray:
        spectrum = fft.rfftn(np.pad(volume, margins, "symmetric"))
        spectrum *= transfer
        return np.asarray(fft.irfftn(spectrum, lengths, overwrite_x=True)[inside])

    estimate, least = image.copy(), 1e-6 * image.max()
    for _ in range(ITERATIONS):
        ratio = blurred(estimate, forward)
        ratio[ratio < least] = np.inf
        estimate *= blurred(np.divide(image, ratio, out=ratio), backward)
    zarr.create_array(out_path, name="0", data=estimate, chunks=(64, 256, 256))


if __name__ == "__main__":
    with fft.set_workers(len(os.sched_getaffinity(0))):
        main(sys.argv[1], sys.argv[2], sys.argv[3], math.radians(float(sys.argv[4])), float(sys.argv[5]))
