"""Writes the inputs of docs/guides/ct.md into the current folder: ct.nii.gz and organs.nii.gz."""

import math

import numpy as np
import tamis
from numpy.typing import NDArray

SHAPE = (32, 112, 128)
# Lengths are in millimetres.
SLICE, PIXEL, TILT = 5.0, 3.0, math.radians(12)


def ellipsoid(centre: tuple[float, float, float], radii: tuple[float, float, float]) -> NDArray[np.bool_]:
    """Along z, y and x, from the middle of the scan."""
    axes = np.ix_(*((np.arange(n) - n / 2) * step for n, step in zip(SHAPE, (SLICE, PIXEL, PIXEL), strict=True)))
    return np.asarray(sum(((at - c) / r) ** 2 for at, c, r in zip(axes, centre, radii, strict=True)) <= 1)


def main() -> None:
    organs = np.zeros(SHAPE, np.uint8)
    organs[ellipsoid((5, -5, -50), (60, 52, 45))] = 1
    organs[ellipsoid((-5, 45, 65), (45, 24, 18))] = 2

    units = np.full(SHAPE, -1000.0)
    units[:, -12:-10, 10:-10] = 200  # The table.
    units[ellipsoid((0, 10, 5), (math.inf, 95, 135))] = -100
    units[ellipsoid((0, 10, 5), (math.inf, 84, 122))] = 35
    units[ellipsoid((0, 58, 5), (math.inf, 17, 19))] = 600
    units[ellipsoid((10, -30, 55), (40, 14, 24))] = -900
    units[organs == 1], units[organs == 2] = 110, 190
    # Unlike NumPy's newer generators, this one gives the same numbers in every version.
    units = tamis.gaussian(units, {"yx": 0.6}) + np.random.RandomState(1).normal(0, 12, SHAPE)

    cosine, sine = math.cos(TILT), math.sin(TILT)
    geometry = tamis.Geometry(
        spacing={"z": SLICE, "y": PIXEL, "x": PIXEL},
        origin={"z": -412.5, "y": -160.2, "x": -190.5},
        unit="mm",
        orientation={"x": (1, 0, 0), "y": (0, cosine, sine), "z": (0, -sine, cosine)},
    )
    tamis.write("ct.nii.gz", tamis.Image(units.round().astype(np.int16), "zyx", geometry))
    tamis.write("organs.nii.gz", tamis.Image(organs, "zyx", geometry))


if __name__ == "__main__":
    main()
