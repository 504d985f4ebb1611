"""`open` opens a file, and is also the morphological opening. The arguments say which is meant."""

from collections.abc import MutableMapping, Sequence
from typing import Any, Never

from tamis import _operations
from tamis._files import open_lazily
from tamis._keywords import given
from tamis._paths import is_path
from tamis._types import Call, Data, DType, Length, Limits, Path, PerAxis, Reading, Table


def open(
    a: Data | Path,
    size: PerAxis[int] | None = None,
    *,
    radius: PerAxis[Length] | None = None,
    footprint: Any = None,
    border: PerAxis[str] | None = None,
    value: float | None = None,
    dtype: DType = None,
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
    out: Any = None,
    findings: MutableMapping[str, Table] | None = None,
    progress: Any = None,
    device: str | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    device_memory: int | str | None = None,
    **unknown: Never,
) -> Data:
    """With a path and no window: an `Image` whose samples stay in the file, with the options of `read`.

    Slices read only what they pick, operations and `write` stream it, and `to_dask` gives a Dask array.

    >>> tamis.write("large.ome.zarr", np.zeros((50, 200, 300), np.uint16))
    >>> tamis.open("large.ome.zarr")[20, :64].array.shape
    (64, 300)

    With `size`, `radius` or `footprint` it erodes and then dilates, as `Pipeline.open` describes.

    >>> tamis.open(np.array([0, 9, 0, 5, 5, 5], np.uint8), 3)
    array([0, 0, 0, 5, 5, 5], dtype=uint8)
    """
    reading, call = given(locals(), Reading, Limits), given(locals(), Call)
    window = {"size": size, "radius": radius, "footprint": footprint, "border": border, "value": value, "dtype": dtype}
    image: Any = a
    if is_path(a):
        image = open_lazily(image, reading)
        call = {name: each for name, each in call.items() if name not in Reading.__annotations__}
        if call.keys() <= reading.keys() and all(each is None for each in window.values()):
            return image  # type: ignore[no-any-return]
    elif misplaced := reading.keys() - call.keys():
        raise TypeError(f"{min(misplaced)}= is for a file, but the input is a {type(a).__name__}")
    result: Data = _operations.open(image, **window, **call)
    return result
