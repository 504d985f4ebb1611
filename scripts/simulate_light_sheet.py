"""Writes the inputs of docs/guides/light-sheet.md into the current folder: frames/, bead/ and dark.tif."""

from pathlib import Path

import numpy as np
import tamis
from numpy.typing import NDArray

Reals = NDArray[np.float64]

ROWS, COLUMNS = 96, 48
# Lengths are in micrometres.
PIXEL, STEP, ANGLE = 0.1, 0.3, np.radians(30)
# The sigma of the blur within the sheet, and along its normal.
LATERAL, AXIAL = 0.15, 0.35
# The z, y and x of each.
BEADS = np.array([(0.9, 5.0, 1.5), (3.6, 12.0, 3.1), (1.2, 12.6, 2.0), (2.0, 19.5, 2.4), (3.7, 26.5, 1.8)])
RINGS = np.array([(2.3, 8.5, 2.4), (2.3, 16.0, 2.0), (2.3, 23.0, 2.8)])
RING_RADIUS = 1.4


def light_of(points: Reals, frames: int) -> Reals:
    """The frames that show those points, each with a peak of 1."""
    z, y, x = points.T[..., None, None]
    scan, row = np.arange(frames)[:, None] * STEP, np.arange(ROWS) * PIXEL
    along = (scan - y) * np.cos(ANGLE) - z * np.sin(ANGLE) + row
    across = (scan - y) * np.sin(ANGLE) + z * np.cos(ANGLE)
    sections = np.exp(-((along / LATERAL) ** 2 + (across / AXIAL) ** 2) / 2)
    columns = np.exp(-(((np.arange(COLUMNS) * PIXEL - x[:, 0]) / LATERAL) ** 2) / 2)
    return np.tensordot(sections, columns, (0, 0))


def main() -> None:
    # Unlike NumPy's newer generators, this one gives the same numbers in every version.
    random = np.random.RandomState(1)
    dark = random.randint(90, 110, (ROWS, COLUMNS)).astype(np.uint16)
    tamis.write("dark.tif", dark)

    turns = np.linspace(0, 2 * np.pi, 80, endpoint=False)
    circle = RING_RADIUS * np.stack([np.sin(turns), np.cos(turns), 0 * turns], 1)
    specimen = 1500 * light_of(BEADS, 80) + 200 * light_of((RINGS[:, None] + circle).reshape(-1, 3), 80)
    for name, light in (("frames", specimen), ("bead", 20000 * light_of(np.array([(2.4, 8.4, 2.4)]), 30))):
        Path(name).mkdir()
        counts = dark + light + np.sqrt(light + 4) * random.standard_normal(light.shape)
        for number, frame in enumerate(counts.round().astype(np.uint16)):
            tamis.write(f"{name}/frame_{number:03}.tif", frame)


if __name__ == "__main__":
    main()
