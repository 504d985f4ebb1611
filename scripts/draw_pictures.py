"""Draws the manual's pictures with Tamis, from generated data: draw_pictures.py FOLDER"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tamis
from numpy.typing import NDArray

Picture = NDArray[np.uint8]

LETTER = [
    ".......",
    ".#####.",
    ".#.....",
    ".####..",
    ".#.....",
    ".#.....",
    ".#.....",
]
BORDERS = ["replicate", "constant", "symmetric", "mirror", "wrap"]


def enlarged(picture: Picture, zoom: int) -> Picture:
    return tamis.resize(picture, scale=zoom, method="nearest", axes="yxc")


def padded_letter(border: str) -> Picture:
    """An image with no symmetry, in a frame, and one image's width of its border on each side."""
    side, zoom = len(LETTER), 7
    y, x = np.mgrid[:side, :side]
    letter = np.stack([40 + 32 * x, 60 + 22 * y, 210 - 24 * x], axis=-1).astype(np.uint8)
    letter[np.array([list(row) for row in LETTER]) == "#"] = 255
    picture = enlarged(tamis.pad(letter, side, border=border, axes="yxc"), zoom)
    frame = slice(side * zoom - 1, 2 * side * zoom + 1)
    tamis.pad(
        enlarged(letter, zoom), 1, value=0 if border != "constant" else 255, axes="yxc", out=picture[frame, frame]
    )
    return picture


def things_on_a_slope() -> Picture:
    """Discs and bars of several sizes, with bright and dark specks."""
    y, x = np.mgrid[:48, :96]
    picture: Picture = (20 + x + 0.5 * y).astype(np.uint8)
    for centre, radius in ((8, 1.5), (20, 3), (38, 5), (68, 11)):
        picture[np.hypot(y - 15, x - centre) <= radius] += 100
    for left, width in ((6, 1), (18, 2), (36, 4), (60, 8)):
        picture[32:44, left : left + width] += 100
        picture[32:44, left + width + 2 : left + 2 * width + 2] += 100
    specks = np.random.RandomState(2).random_sample(picture.shape)
    picture[specks < 0.004] = 0
    picture[specks > 0.99] = 255
    return picture


def filtered(picture: Picture) -> dict[str, Picture]:
    return {
        "none": picture,
        "median": tamis.median(picture, 3),
        "percentile": tamis.percentile(picture, 20, radius=2),
        "erode": tamis.erode(picture, radius=2),
        "dilate": tamis.dilate(picture, radius=2),
        "open": tamis.open(picture, radius=2),
        "close": tamis.close(picture, radius=2),
        "tophat": tamis.tophat(picture, radius=4),
        "background": tamis.background(tamis.median(picture, 3), 12),
    }


def pictures() -> Iterator[tuple[str, Picture]]:
    for border in BORDERS:
        yield f"border-{border}", padded_letter(border)
    for name, picture in filtered(things_on_a_slope()).items():
        yield f"filter-{name}", enlarged(picture[..., None], 2)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, picture in pictures():
        tamis.write(folder / f"{name}.png", tamis.Image(picture, "yxc"), overwrite=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
