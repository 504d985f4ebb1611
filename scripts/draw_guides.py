"""Runs the commands of the guides, and draws their pictures from the results: draw_guides.py TAMIS FOLDER"""

import contextlib
import re
import runpy
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tamis
from numpy.typing import NDArray

Picture = NDArray[np.uint8]

ROOT = Path(__file__).resolve().parents[1]
# Of the background and the two organs.
TINTS = np.array([(1, 1, 1), (1.35, 0.8, 0.45), (0.4, 0.9, 1.25)])


def follow(guide: str, command: Path, folder: Path) -> None:
    blocks = re.findall(r"^```sh\n(.*?)^```$", (ROOT / "docs/guides" / guide).read_text(), re.DOTALL | re.MULTILINE)
    for line in "".join(blocks).replace("\\\n", "").splitlines():
        match shlex.split(line):
            case ["tamis", *words]:
                subprocess.run([command, *words], cwd=folder, check=True)
            case ["python", script]:
                with contextlib.chdir(folder):
                    runpy.run_path(str(ROOT / script), run_name="__main__")
            case _:
                raise ValueError(f"nothing runs this line of {guide}: {line}")


def from_the_side(path: Path, zoom: dict[str, int], black: float = 0) -> Picture:
    """With z, or the rows of the frames, downwards."""
    side = tamis.project(tamis.read(path).array, "x").astype(np.float32)
    side = side.T if path.name == "frames" else side
    light = np.sqrt(np.maximum(side - black, 0) / (side.max() - black))
    picture: Picture = tamis.convert(np.multiply.outer(light, (0.55, 1, 0.7)), "uint8", range=(0, 255), axes="yxc")
    return tamis.resize(picture, scale=zoom, method="nearest", axes="yxc")


def light_sheet_pictures(folder: Path) -> dict[str, Picture]:
    return {
        "sheet-frames": from_the_side(folder / "frames", {"y": 1, "x": 6}, black=110),
        "sheet-upright": from_the_side(folder / "upright.tif", {"yx": 2}),
        "sheet-deconvolved": from_the_side(folder / "sheet.ome.zarr", {"yx": 2}),
    }


def overlay(scan: Path, mask: Path, window: tuple[float, float]) -> Picture:
    """The middle slice."""
    grey, labels = (array[len(array) // 2] for array in (tamis.read(scan).array, tamis.read(mask).array))
    light = np.interp(grey, window, (0, 255))[..., None] * TINTS[labels]
    picture: Picture = tamis.resize(light.clip(0, 255).round().astype(np.uint8), scale=2, method="nearest", axes="yxc")
    return picture


def ct_pictures(folder: Path) -> dict[str, Picture]:
    return {
        "ct-scan": overlay(folder / "ct.nii.gz", folder / "organs.nii.gz", (-300, 300)),
        "ct-input": overlay(folder / "input.nii.gz", folder / "target.nii.gz", (-2, 2.6)),
        "ct-result": overlay(folder / "ct.nii.gz", folder / "result.nii.gz", (-300, 300)),
    }


GUIDES = {"light-sheet.md": light_sheet_pictures, "ct.md": ct_pictures}


def main(command: Path, images: Path) -> None:
    for guide, pictures in GUIDES.items():
        with tempfile.TemporaryDirectory() as folder:
            follow(guide, command.resolve(), Path(folder))
            for name, picture in pictures(Path(folder)).items():
                tamis.write(images / f"{name}.png", tamis.Image(picture, "yxc"), overwrite=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
