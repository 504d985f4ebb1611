"""Palettes and modality lookup tables, held against pydicom."""

from pathlib import Path

import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.data import get_palette_files, get_testdata_file
from pydicom.pixels import apply_color_lut, apply_modality_lut
from test_dicom import item, save

PATH = Path("a.dcm")
INDICES = np.arange(256, dtype="uint8").reshape(16, 16)


def save_palette(path, indices, descriptor, entries, kind="", syntax=uid.ExplicitVRLittleEndian):
    tables = {}
    for color, words in zip(("Red", "Green", "Blue"), entries, strict=True):
        tables[f"{color}PaletteColorLookupTableDescriptor"] = descriptor
        tables[f"{kind}{color}PaletteColorLookupTableData"] = words.tobytes()
    return save(path, indices, syntax, bits=8 * indices.itemsize, color="PALETTE COLOR", **tables)


def save_table(path, stored, descriptor, values, syntax=uid.ExplicitVRLittleEndian):
    table = item(ModalityLUTType="US")
    table.add_new("LUTDescriptor", "SS" if stored.dtype.kind == "i" else "US", descriptor)
    table.add_new("LUTData", "OW", values.tobytes())
    return save(path, stored, syntax, bits=16, ModalityLUTSequence=[table])


def their_colors(path):
    dataset = pydicom.dcmread(path)
    colors = apply_color_lut(dataset.pixel_array, dataset)
    return (colors >> 8 * (colors.itemsize - 1)).astype("uint8")


def test_an_ultrasound_picture(reads):
    path = get_testdata_file("examples_palette.dcm", download=False)
    assert reads(path, their_colors(path), "yxc").color == "rgb"
    reads(path, pydicom.dcmread(path).pixel_array, "yx", "--palette", "indices")


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.RLELossless])
@pytest.mark.parametrize(("dtype", "descriptor"), [("uint8", [100, 20, 8]), ("uint16", [0, 0, 16])])
def test_palettes(reads, noise, syntax, dtype, descriptor):
    save_palette(PATH, noise((9, 11), dtype), descriptor, noise((3, descriptor[0] or 65536), dtype), syntax=syntax)
    reads(PATH, their_colors(PATH), "yxc")


@pytest.mark.parametrize("name", ["fall", "spring", "summer", "winter"])
def test_segmented_palettes(reads, name):
    palette = pydicom.dcmread(get_palette_files(f"{name}.dcm")[0])
    tables = {element.keyword: element.value for element in palette if "ColorLookupTableD" in element.keyword}
    reads(save(PATH, INDICES, bits=8, color="PALETTE COLOR", **tables), their_colors(PATH), "yxc")


def test_a_segment_may_repeat_others(reads):
    codes = np.uint16([0, 2, 0, 0x1000, 1, 2, 0x5000, 2, 2, 0, 0])
    save_palette(PATH, INDICES, [8, 0, 16], [codes] * 3, "Segmented")
    reads(PATH, np.uint8([0, 16, 48, 80] * 2)[INDICES.clip(0, 7)].repeat(3).reshape(16, 16, 3), "yxc")


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian])
@pytest.mark.parametrize(("dtype", "first"), [("uint16", 40000), ("int16", -100)])
def test_modality_tables(reads, noise, syntax, dtype, first):
    stored = (INDICES.astype(int) * 2 + first - 50).astype(dtype)
    dataset = pydicom.dcmread(save_table(PATH, stored, [300, first, 16], noise(300, "uint16"), syntax))
    reads(PATH, apply_modality_lut(stored, dataset), "yx")


def test_tables_that_lie(refuses_at_once):
    short = np.zeros(8, "uint16")
    refuses_at_once(save_table(PATH, INDICES.astype("uint16"), [0, 0, 16], short), "LUTData is missing or damaged")
    refuses_at_once(save_palette(PATH, INDICES, [256, 0, 16], [short] * 3), "--palette indices")
    endless = np.uint16([0, 1, 5, 2, 9, 6, 0])
    refuses_at_once(save_palette(PATH, INDICES, [256, 0, 16], [endless] * 3, "Segmented"), "damaged")
