"""Looking at, reading and writing files. The formats are loaded when first used."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Never

from tamis import _native
from tamis._file_array import FileArray, for_reading, open_source
from tamis._image import Geometry, Image, as_image, check_renaming, describe, image_of
from tamis._keywords import given
from tamis._libraries import is_instance, library_of
from tamis._paths import creating, expanded, opening
from tamis._planner import DEFAULT_CONTEXT, Planner, context_for
from tamis._progress import reporting
from tamis._reports import warn
from tamis._types import DType, Length, Path, PerAxis, Reading, Writing
from tamis._values import Description, Destination


class Series(NamedTuple):
    """One of the images in a file. For one that cannot be read, `problem` says why and only `name` is known."""

    name: str
    shape: tuple[int, ...] | None = None
    dtype: str | None = None
    axes: str | None = None
    geometry: Geometry | None = None
    channel_names: tuple[str, ...] = ()
    problem: str | None = None
    levels: int = 1


def list_series(
    path: Path,
    *,
    axes: str | None = None,
    input_spacing: PerAxis[Length] | None = None,
    labels: bool | None = None,
    series: int | str | None = None,
    level: int | None = None,
    join: str | None = None,
    palette: str | None = None,
    shape: Sequence[int] | None = None,
    input_dtype: DType = None,
    offset: int | None = None,
    **unknown: Never,
) -> list[Series]:
    """The images in a file, in the order in which `series=` counts them. The options are those of `read`.

    >>> tamis.write("plane.tif", np.zeros((20, 30), np.uint8))
    >>> [(series.axes, series.shape) for series in tamis.list_series("plane.tif")]
    [('yx', (20, 30))]
    """
    return _listed(path, given(locals(), Reading))


def info(
    path: Path,
    *,
    axes: str | None = None,
    input_spacing: PerAxis[Length] | None = None,
    labels: bool | None = None,
    series: int | str | None = None,
    level: int | None = None,
    join: str | None = None,
    palette: str | None = None,
    shape: Sequence[int] | None = None,
    input_dtype: DType = None,
    offset: int | None = None,
    **unknown: Never,
) -> Series:
    """What a file's header says of its image. It reads no sample. The options are those of `read`.

    >>> tamis.write("volume.nrrd", np.zeros((5, 20, 30), np.int16))
    >>> tamis.info("volume.nrrd")[1:4]
    ((5, 20, 30), 'int16', 'zyx')
    """
    options = given(locals(), Reading)
    fields = open_source(path, options).description
    every = _listed(path, {**options, "series": None, "level": None})
    by_number = {str(number): each for number, each in enumerate(every)}
    chosen = by_number.get(str(series or 0)) or next((each for each in every if each.name == series), every[0])
    return _series(chosen.name, fields, "", chosen.levels)


def _listed(path: Path, options: Mapping[str, Any]) -> list[Series]:
    with opening(name := expanded(path)):
        return [_series(*each) for each in _native.list_series(name, for_reading(options), DEFAULT_CONTEXT)]


def _series(name: str, fields: tuple[Any, ...] | None, problem: str, levels: int = 1) -> Series:
    if fields is None:
        return Series(name, problem=problem)
    known = Description(*fields)
    geometry = image_of(None, known).geometry
    return Series(name, known.shape, known.dtype, known.axes, geometry, known.channel_names, levels=levels)


def open_lazily(path: Path, options: Mapping[str, Any]) -> Image:
    """An image whose samples stay in the file."""
    file = FileArray(path, options)
    return image_of(file, file.description)


def read(
    path: Path,
    *,
    axes: str | None = None,
    input_spacing: PerAxis[Length] | None = None,
    labels: bool | None = None,
    series: int | str | None = None,
    level: int | None = None,
    join: str | None = None,
    palette: str | None = None,
    shape: Sequence[int] | None = None,
    input_dtype: DType = None,
    offset: int | None = None,
    progress: Any = None,
    **unknown: Never,
) -> Image:
    """Reads a file, a folder or pattern of slices, or the URL of a store into a NumPy array.

    Args:
        path: The format is recognised by the content. A name such as "ch{c}_t{t}.tif" gives files their axes.
        axes: Replaces the names that the file states.
        input_spacing: Replaces its spacing.
        labels: Says whether the samples are labels.
        series: Picks one of a file's several images, by its number from 0 or its name.
        level: Picks a level of a pyramid. The full size is 0.
        join: "t" reads the files of a folder or pattern as pieces of one recording.
        palette: "indices" reads a label mask's indices instead of its colours.
        shape: Of raw samples.
        input_dtype: Of raw samples.
        offset: The bytes before raw samples.
        progress: See `tamis`.

    >>> tamis.write("ramp.tif", np.arange(6, dtype=np.uint8).reshape(2, 3))
    >>> image = tamis.read("ramp.tif")
    >>> image.axes, image.array.tolist()
    ('yx', [[0, 1, 2], [3, 4, 5]])
    """
    options = for_reading(given(locals(), Reading))
    with reporting(progress):
        return read_whole(path, options, as_weights=False)


def read_whole(path: Path, options: dict[str, Any], *, as_weights: bool) -> Image:
    """A kernel or the like is refused from its header, if it would not fit the memory."""
    with opening(name := expanded(path)):
        array, description, notes = _native.read(name, options, DEFAULT_CONTEXT, as_weights)
    warn(notes)
    return image_of(array, Description(*description))


def write(
    path: Path,
    image: Any,
    *,
    axes: str | None = None,
    overwrite: bool = False,
    compression: str | None = None,
    levels: int | str | None = None,
    quality: int | None = None,
    chunks: PerAxis[int] | None = None,
    shards: PerAxis[int] | None = None,
    ome_version: str | float | None = None,
    progress: Any = None,
    threads: int | None = None,
    memory: int | str | None = None,
    **unknown: Never,
) -> None:
    """Writes an image or an array, from host or GPU memory, Dask or a file. The file appears only once it is whole.

    Args:
        path: The extension chooses the format. "t{t}.tif" writes a file for each time, and "image.zarr/labels/NAME"
            writes labels on that image.
        image: What to write. A Dask array is computed block by block, into a hidden file beside `path`.
        axes: Names the axes.
        overwrite: Replaces an existing file.
        compression: "none", "deflate", "lzw" or "zstd".
        levels: A number or "auto" makes a pyramid in OME-Zarr or OME-TIFF.
        quality: JPEG's, from 1 to 100.
        chunks: The lengths of OME-Zarr's chunks, per axis.
        shards: Those of its shards.
        ome_version: OME-Zarr's: "0.4" or "0.5".
        progress: See `tamis`.
        threads: The same.
        memory: The same.

    >>> tamis.write("red.png", np.full((4, 4, 3), (255, 0, 0), np.uint8), axes="yxc")
    >>> tamis.read("red.png").color
    'rgb'
    """
    file = Destination(expanded(path), given(locals(), Writing))
    call = {"axes": axes, "threads": threads, "memory": memory}
    if isinstance(image, Image):
        check_renaming(image, axes)
    image = as_image(image, axes)
    with creating([file]), reporting(progress) as tell:
        if is_instance(image.array, "dask.array", "Array"):
            from tamis._dask import write_blocks

            write_blocks(file, image, call, tell)
        elif isinstance(image.array, FileArray):
            plan, _ = Planner(()).plan(describe(image), call)
            warn(image.array.reopened(call).stream(plan, file.path, file.options)[2])
        else:
            library = library_of(image.array)
            array = library.accept(image.array)
            samples, description = library.export(array), describe(replace(image, array=array))
            options = {**file.options, "axes": axes}
            _native.write(file.path, samples, description, options, context_for(call), library.stream(array))
