"""The job J1 in tifffile, SciPy and scikit-image: nuclei_peer.py RAW DARK TABLE Z_SPACING YX_SPACING"""

import sys

import numpy as np
import tifffile
from scipy import ndimage
from skimage import filters, measure, segmentation

COLUMNS = ["label", "area", "centroid", "bbox", "intensity_mean", "intensity_std", "intensity_min", "intensity_max"]


def main(raw_path: str, dark_path: str, table_path: str, plane: float, pixel: float) -> None:
    spacing = np.array([plane, pixel, pixel])
    raw = tifffile.imread(raw_path)
    image = raw.astype(np.float32) - tifffile.imread(dark_path)

    # A parabola along each axis in turn, which is far quicker than the paraboloid or scikit-image's rolling ball.
    radius = round(20 / pixel)
    parabola = -(np.arange(-radius, radius + 1) ** 2) / (2 * radius)
    background = image
    for extremum in (ndimage.grey_erosion, ndimage.grey_dilation):
        for shape in ((1, -1, 1), (1, 1, -1)):
            background = extremum(background, structure=parabola.reshape(shape), mode="nearest")

    image = ndimage.gaussian_filter(image - background, 0.5 / spacing, mode="nearest")
    mask = image > filters.threshold_otsu(image)
    del image, background

    distance = ndimage.distance_transform_edt(mask, spacing).astype(np.float32)
    smooth = ndimage.gaussian_filter(distance, 1 / spacing, mode="nearest")
    seeds, _ = ndimage.label((smooth == ndimage.maximum_filter(smooth, 3)) & mask, np.ones((3, 3, 3)))
    labels = segmentation.watershed(-distance, seeds, mask=mask)

    table = measure.regionprops_table(labels, raw, COLUMNS)
    np.savetxt(table_path, np.column_stack(list(table.values())), delimiter=",", header=",".join(table), comments="")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], float(sys.argv[4]), float(sys.argv[5]))
