"""Reading what microscopes and scanners write, from the page cache, beside each format's usual Python reader."""

import struct
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import tamis

from bench.machine import wall_clock
from bench.measure import fastest, verdict
from bench.results import Result, timed_in_turns
from bench.rows import faster
from bench.workload import Array, Shape
from bench.writers import czi, imaris, lif, nd2

PLAIN, COMPRESSED = 1.0, 1.5
CHUNKS = (16, 128, 128)
# The tiles of a mosaic along each side, and the share of one that the next does not cover.
MOSAIC_SIDE, MOSAIC_STEP = 4, 0.9


def camera_frames(shape: Shape) -> Array:
    """Twelve bits of a smooth field with shot noise, which compress as a microscope's do."""
    y, x = np.ogrid[: shape[-2], : shape[-1]]
    light = 1100 + 1000 * np.sin(y / 40) * np.cos(x / 50)
    return np.resize(np.random.default_rng(1).poisson(light, (3, *shape[-2:])).astype(np.uint16), shape)


def write_czi(coding: int, path: Path, samples: Array) -> None:
    czi.write(path, (czi.Subblock(plane, {"Z": z}, coding) for z, plane in enumerate(samples)))


def write_mosaic(path: Path, samples: Array) -> None:
    options = "zstd1:PreProcess=HiLoByteUnpack"
    with import_module("pylibCZIrw.czi").create_czi(str(path), compression_options=options) as file:
        for number, tile in enumerate(samples):
            file.write(tile, tuple(int(n * MOSAIC_STEP * len(tile)) for n in divmod(number, MOSAIC_SIDE)))


def read_with_zeiss(path: Path) -> Array:
    with import_module("pylibCZIrw.czi").open_czi(str(path)) as file:
        planes = [file.read(plane={"Z": z}) for z in range(*file.total_bounding_box["Z"])]
    return planes[0] if len(planes) == 1 else np.stack(planes)


def write_nd2(channels: int, compressed: bool, path: Path, samples: Array) -> None:
    frames = np.stack([samples + c for c in range(channels)], -1)
    nd2.write(path, frames, [nd2.depths(len(frames))], compressed=compressed)


def write_lif(path: Path, samples: Array) -> None:
    lif.write(path, lif.Image("cells", np.stack([samples, samples + 1], 1), "zcyx"))


def chunks_for(samples: Array) -> Shape:
    return tuple(map(min, CHUNKS, samples.shape))


def write_hdf5(name: str, chunked: bool, path: Path, samples: Array, **storage: Any) -> None:
    with import_module("h5py").File(path, "w") as file:
        file.create_dataset(name, data=samples, chunks=chunks_for(samples) if chunked else None, **storage)


def write_imaris(path: Path, samples: Array) -> None:
    imaris.write(path, [samples[None, None]], chunks_for(samples), {}, compression=2)


def write_view(path: Path, samples: Array) -> None:
    write_hdf5("t00000/s00/0/cells", True, path, samples.view(np.int16), compression=2, shuffle=True)
    with import_module("h5py").File(path, "a") as file:
        file["s00/resolutions"] = [[1.0, 1.0, 1.0]]


def read_hdf5(name: str, path: Path) -> Array:
    with import_module("h5py").File(path) as file:
        return file[name][...]


def write_slide(compression: int, path: Path, samples: Array) -> None:
    colors = np.moveaxis(samples >> 4, 0, -1).astype(np.uint8)
    options = {"tile": (256, 256), "compression": compression, "description": "Aperio Image|MPP = 0.5"}
    import_module("tifffile").imwrite(path, colors, metadata=None, **options)


def write_dicom(in_palette: bool, path: Path, samples: Array) -> None:
    pydicom = import_module("pydicom")
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    if in_palette:
        dataset.set_pixel_data((samples >> 4).astype(np.uint8), "PALETTE COLOR", 8)
        for step, color in enumerate(("Red", "Green", "Blue"), 1):
            setattr(dataset, f"{color}PaletteColorLookupTableDescriptor", [256, 0, 8])
            setattr(dataset, f"{color}PaletteColorLookupTableData", bytes(i * step % 256 for i in range(256)))
    else:
        dataset.set_pixel_data(samples, "MONOCHROME2", 16)
        encode = partial(import_module("imagecodecs").jpeg2k_encode, codecformat="j2k")
        dataset.PixelData = pydicom.encaps.encapsulate([encode(frame) for frame in samples])
        dataset["PixelData"].VR = "OB"
        dataset.file_meta.TransferSyntaxUID = pydicom.uid.JPEG2000Lossless
    dataset.save_as(path, enforce_file_format=True)


def read_dicom(path: Path) -> Array:
    pydicom = import_module("pydicom")
    dataset = pydicom.dcmread(path)
    is_grey = dataset.PhotometricInterpretation == "MONOCHROME2"
    return dataset.pixel_array if is_grey else pydicom.pixels.apply_color_lut(dataset.pixel_array, dataset)


def write_half_bytes(path: Path, samples: Array) -> None:
    depth, height, row_bytes = samples.shape
    import_module("mrcfile").write(path, samples.astype(np.int8))
    with path.open("r+b") as file:
        file.write(struct.pack("<4i", 2 * row_bytes, height, depth, 101))


def read_half_bytes(path: Path) -> Array:
    """mrcfile refuses this mode, so NumPy unpacks it."""
    width, height, depth = np.fromfile(path, "<i4", 3)
    packed = np.fromfile(path, np.uint8, offset=1024).reshape(depth, height, -1)
    samples = np.empty((depth, height, width), np.uint8)
    samples[..., ::2], samples[..., 1::2] = packed & 15, packed >> 4
    return samples


def imread(library: str) -> dict[str, Callable[[Path], Array]]:
    return {library: lambda path: import_module(library).imread(path)}


@dataclass(frozen=True)
class Reading:
    row: str
    name: str
    # Of the frames that the file is made from.
    shape: Shape
    times_faster: float
    write: Callable[[Path, Array], None]
    peers: dict[str, Callable[[Path], Array]]


def readings() -> Iterator[Reading]:
    large, medium, small = (64, 1024, 1024), (16, 1024, 1024), (4, 1024, 1024)
    zeiss: dict[str, Callable[[Path], Array]] = {"pylibCZIrw": read_with_zeiss}
    both = zeiss | imread("czifile")
    yield Reading("V1", "CZI", large, PLAIN, partial(write_czi, czi.PLAIN), both)
    yield Reading("V1", "CZI, zstd", medium, COMPRESSED, partial(write_czi, czi.ZSTD), zeiss)
    yield Reading("V1", "CZI, a mosaic in zstd", medium, COMPRESSED, write_mosaic, zeiss)
    yield Reading("V1", "CZI, JPEG XR", small, COMPRESSED, partial(write_czi, czi.JPEG_XR), both)
    yield Reading("V2", "ND2", large, PLAIN, partial(write_nd2, 1, False), imread("nd2"))
    yield Reading("V2", "ND2, 3 channels", medium, PLAIN, partial(write_nd2, 3, False), imread("nd2"))
    yield Reading("V2", "ND2, deflate", medium, COMPRESSED, partial(write_nd2, 1, True), imread("nd2"))
    yield Reading("V3", "LIF, 2 channels", large, PLAIN, write_lif, imread("liffile"))
    volume = "DataSet/ResolutionLevel 0/TimePoint 0/Channel 0/Data"
    for name, shape, times, write, dataset in (
        ("HDF5", large, PLAIN, partial(write_hdf5, "cells", False), "cells"),
        ("HDF5, in chunks", large, PLAIN, partial(write_hdf5, "cells", True), "cells"),
        ("HDF5, LZF", medium, COMPRESSED, partial(write_hdf5, "cells", True, compression="lzf", shuffle=True), "cells"),
        ("Imaris, deflate", medium, COMPRESSED, write_imaris, volume),
        ("BigDataViewer, deflate", medium, COMPRESSED, write_view, "t00000/s00/0/cells"),
    ):
        yield Reading("V4", name, shape, times, write, {"h5py": partial(read_hdf5, dataset)})
    yield Reading("V5", "SVS, JPEG", (3, 4096, 4096), COMPRESSED, partial(write_slide, 7), imread("tifffile"))
    yield Reading("V5", "SVS, JPEG 2000", (3, 1024, 1024), COMPRESSED, partial(write_slide, 33005), imread("tifffile"))
    yield Reading(
        "V6", "DICOM, JPEG 2000", (8, 512, 512), COMPRESSED, partial(write_dicom, False), {"pydicom": read_dicom}
    )
    yield Reading("V6", "DICOM, a palette", small, PLAIN, partial(write_dicom, True), {"pydicom": read_dicom})
    yield Reading("V7", "MRC, 4 bits", large, PLAIN, write_half_bytes, {"NumPy": read_half_bytes})


def measure(reading: Reading, shape: Shape, result: Result) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "image." + reading.name[:3].lower())
        reading.write(path, camera_frames(shape))
        ours = tamis.read(path).array
        for library, read in reading.peers.items():
            if not np.array_equal(ours.squeeze(), read(path).squeeze()):
                raise RuntimeError(f"{library} reads other samples")
        readers = (tamis.read, *reading.peers.values())
        result["timing"], *theirs = timed_in_turns(*(wall_clock(partial(read, path)) for read in readers))
    result["peers"] = [
        {"library": library, "skips": "", "timing": timing}
        for library, timing in zip(reading.peers, theirs, strict=True)
    ]
    result["verdicts"] = [verdict(faster(reading.times_faster), result["timing"]["median"], fastest(result["peers"]))]


def reading_jobs(shrink: int) -> Iterator[tuple[str, str, Callable[[Result], None]]]:
    for reading in readings():
        shape = (reading.shape[0], *(max(n // shrink, 5) for n in reading.shape[1:]))
        yield reading.row, f"read {reading.name}, {'x'.join(map(str, shape))}", partial(measure, reading, shape)
