"""Imaris."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from bench.workload import Array, Shape

Attributes = Mapping[str, object]


def write(path: Path, levels: Sequence[Array], chunks: Shape, info: Mapping[str, Attributes], **storage: Any) -> Path:
    """Each level has the axes tczyx. `info` has the attributes of the groups in DataSetInfo."""

    def describe(group: Any, attributes: Attributes) -> None:
        for name, value in attributes.items():
            group.attrs[name] = np.frombuffer(str(value).encode(), "S1")

    with import_module("h5py").File(path, "w") as file:
        describe(file, {"ImarisDataSet": "ImarisDataSet", "ImarisVersion": "5.5.0"})
        for level, samples in enumerate(levels):
            sizes = dict(zip("ZYX", samples.shape[2:], strict=True))
            padding = [(0, -length % chunk) for length, chunk in zip(sizes.values(), chunks, strict=True)]
            for t, c in np.ndindex(samples.shape[:2]):
                group = file.create_group(f"DataSet/ResolutionLevel {level}/TimePoint {t}/Channel {c}")
                group.create_dataset("Data", data=np.pad(samples[t, c], padding), chunks=chunks, **storage)
                describe(group, {f"ImageSize{axis}": length for axis, length in sizes.items()})
        for name, attributes in info.items():
            describe(file.create_group(f"DataSetInfo/{name}"), attributes)
    return path
