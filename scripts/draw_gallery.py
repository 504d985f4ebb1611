"""Draws the pictures of docs/gallery.md by running the operations that it shows: draw_gallery.py TAMIS FOLDER"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PAGE = Path(__file__).resolve().parents[1] / "docs/gallery.md"
HEIGHT, WIDTH = 112, 208
# The y, x and radius of each.
CELLS = [(30, 30, 17), (48, 56, 16), (86, 34, 14), (32, 112, 19), (82, 104, 15), (80, 132, 15), (56, 176, 21)]


def cells() -> NDArray[np.uint16]:
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    light = 60 + 0.5 * x + 0.3 * y
    inside = np.max([radius - np.hypot(y - at_y, x - at_x) for at_y, at_x, radius in CELLS], axis=0)
    light += 90 * (1 + np.tanh(inside / 1.5))
    for at_y, at_x, radius in CELLS:
        for side in (-1, 1):
            light += 170 * np.exp(-((y - at_y - side * radius / 5) ** 2 + (x - at_x - side * radius / 3) ** 2) / 4.5)
    # Unlike NumPy's newer generators, this one gives the same numbers in every version.
    return np.asarray(np.random.RandomState(1).poisson(light), np.uint16)


def main(command: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:

        def tamis(*words: str | Path) -> None:
            subprocess.run([command.resolve(), *words, "--overwrite", "--quiet"], cwd=work, check=True)

        source = "input"
        np.save(Path(work, "samples.npy"), cells())
        tamis("convert", "samples.npy", "input.tif")
        for chain, name in re.findall(r"^\| `(.*)` \|.*/(\w+)[.]png", PAGE.read_text(), re.MULTILINE):
            operation, *options = chain.split()
            tamis(operation, f"{source}.tif", f"{name}.tif", *options)
            source = name if name == "mask" else source
        for image in Path(work).glob("*.tif"):
            tamis("preview", image, folder.resolve() / f"{image.stem}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
