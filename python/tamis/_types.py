"""The types that signatures share."""

import os
from collections.abc import Mapping, MutableMapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict, TypeVar, Unpack

T = TypeVar("T")

# An array of any library, or an image: an operation returns the kind that it is given, and an `Image` for a path.
if TYPE_CHECKING:
    import typing_extensions

    from tamis._image import Image

    Data = typing_extensions.TypeVar("Data", default=Image)
else:
    Data = TypeVar("Data")

PerAxis: TypeAlias = T | Mapping[str, T] | Sequence[T | None]
# A number, or a number with a unit such as "0.5um".
Length: TypeAlias = float | str
Pair: TypeAlias = tuple[float, float]
Margins: TypeAlias = int | Mapping[str, int | tuple[int, int]] | Sequence[int | tuple[int, int] | None]
Region: TypeAlias = slice | Mapping[str, slice | tuple[int, int]] | Sequence[slice | tuple[int, int] | None]
Path: TypeAlias = str | os.PathLike[str]
# A name such as "uint16", or a type of NumPy, PyTorch or JAX.
DType: TypeAlias = Any
# NumPy arrays of one length by the name of the column. For a Dask array, it is a `dask.delayed` that gives those.
Table: TypeAlias = dict[str, Any] | Any


class Limits(TypedDict, total=False):
    """What a call may take of the machine."""

    device: str | None
    threads: int | None
    memory: int | str | None
    device_memory: int | str | None


class Call(Limits, total=False):
    """The keywords of every operation."""

    axes: str | None
    input_spacing: PerAxis[Length] | None
    labels: bool | None
    out: Any
    findings: MutableMapping[str, Table] | None
    progress: Any


class Reading(TypedDict, total=False):
    """How a file is read."""

    axes: str | None
    input_spacing: PerAxis[Length] | None
    labels: bool | None
    series: int | str | None
    level: int
    join: str | None
    palette: str
    shape: Sequence[int] | None
    input_dtype: DType
    offset: int


class Writing(TypedDict, total=False):
    """How a file is written."""

    overwrite: bool
    compression: str | None
    levels: int | str | None
    quality: int | None
    chunks: PerAxis[int] | None
    shards: PerAxis[int] | None
    ome_version: str | float | None


class FileCall(Limits, Reading, Writing, total=False):
    """The keywords of a run from file to file."""

    findings: MutableMapping[str, Table] | None
    progress: Any


class Tabulating(Protocol):
    """A `Pipeline` that ends in a table, so that no operation can follow."""

    def __call__(self, a: Any, **call: Unpack[Call]) -> Table:
        """Runs on an array or an `Image`."""

    def run(self, input: Path, output: Path | None = None, **options: Unpack[FileCall]) -> Table:
        """Runs on a file, and writes the table too if there is an `output`."""
