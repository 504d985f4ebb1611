"""Generates a stack of nuclei with spots in them, then finds and measures the nuclei: demo.py TAMIS FOLDER"""

import itertools
import math
import random
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

DEPTH, HEIGHT, WIDTH = 40, 220, 484
# In micrometres. As in most microscopes, the planes lie further apart than the pixels.
PIXEL, PLANE = 0.25, 0.5
# The nuclei lie near the points of a lattice, so that many touch but none hides another.
PITCH, JITTER, RADII = 11.0, 1.8, (3.8, 5.2)

CHAIN = (
    "background dna.tif nuclei.csv --radius yx=20um then gaussian --sigma 0.5um then threshold --method otsu"
    " then split --sigma 1um then save labels.tif then measure --intensity dna.tif"
)


class Nucleus(NamedTuple):
    """Lengths are in micrometres."""

    z: float
    y: float
    x: float
    radius: float
    brightness: int
    spots: int


def nuclei() -> Iterator[Nucleus]:
    draw = random.Random(1)
    for cell in itertools.product(range(int(HEIGHT * PIXEL / PITCH)), range(int(WIDTH * PIXEL / PITCH))):
        y, x = ((index + 0.5) * PITCH + draw.uniform(-JITTER, JITTER) for index in cell)
        z = DEPTH * PLANE / 2 + draw.uniform(-1, 1)
        yield Nucleus(z, y, x, draw.uniform(*RADII), draw.randint(70, 100), draw.randint(0, 4))


def start_of_row(z: int, y: int) -> int:
    return (z * HEIGHT + y) * WIDTH


def balls() -> bytearray:
    samples = bytearray(DEPTH * HEIGHT * WIDTH)
    for nucleus, z, y in itertools.product(nuclei(), range(DEPTH), range(HEIGHT)):
        if (square := nucleus.radius**2 - (z * PLANE - nucleus.z) ** 2 - (y * PIXEL - nucleus.y) ** 2) > 0:
            left, right = (math.ceil((nucleus.x + side * math.sqrt(square)) / PIXEL) for side in (-1, 1))
            left, right, row = max(left, 0), min(right, WIDTH), start_of_row(z, y)
            samples[row + left : row + right] = [nucleus.brightness] * (right - left)
    return samples


def points() -> bytearray:
    """Those of a nucleus lie on a circle, halfway to its surface."""
    samples = bytearray(DEPTH * HEIGHT * WIDTH)
    for nucleus in nuclei():
        for spot in range(nucleus.spots):
            angle = nucleus.x + math.tau * spot / nucleus.spots
            y, x = nucleus.y + nucleus.radius / 2 * math.sin(angle), nucleus.x + nucleus.radius / 2 * math.cos(angle)
            samples[start_of_row(round(nucleus.z / PLANE), round(y / PIXEL)) + round(x / PIXEL)] = 200
    return samples


def haze(seed: int) -> bytes:
    """It is noisy, and grows towards the bottom."""
    draw = random.Random(seed)
    levels = [bytes(10 + 90 * y // HEIGHT + value // 4 for value in range(256)) for y in range(HEIGHT)]
    return b"".join(draw.randbytes(WIDTH).translate(level) for level in levels * DEPTH)


def main(command: Path, folder: Path) -> None:
    def tamis(line: str, *, show: bool = False) -> None:
        if show:
            print(f"\n$ tamis {line}", flush=True)
        subprocess.run([command.resolve(), *shlex.split(line), "--overwrite"], cwd=folder, check=True)

    def photograph(name: str, light: bytearray, gain: int) -> None:
        raw, noise = folder / "samples.raw", folder / "haze.tif"
        layout = f"--shape z={DEPTH},y={HEIGHT},x={WIDTH} --input-dtype uint8 --input-spacing z={PLANE}um,yx={PIXEL}um"
        raw.write_bytes(haze(gain))
        tamis(f"convert {raw.name} {noise.name} {layout}")
        raw.write_bytes(light)
        exposure = f"then multiply --by {gain} then add --by {noise.name} --dtype uint16"
        tamis(f"gaussian {raw.name} {name} {layout} --sigma z=0.5um,yx=0.35um {exposure}")
        raw.unlink()
        noise.unlink()

    folder.mkdir(parents=True, exist_ok=True)
    photograph("dna.tif", balls(), 1)
    photograph("foci.tif", points(), 25)

    tamis("devices", show=True)
    tamis(f"{CHAIN} --verbose", show=True)
    tamis("preview dna.tif overlay.png --overlay labels.tif", show=True)
    found = len((folder / "nuclei.csv").read_text().splitlines()) - 1
    print(f"\nIt found {found} nuclei in a stack that was drawn with {len(list(nuclei()))}.")
    print(f"Their table is nuclei.csv in {folder}, and overlay.png shows their outlines.")
    print(f"docs/tutorial.md goes on from here. The command is {command}; try its --help.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
