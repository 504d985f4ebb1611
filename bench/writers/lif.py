"""Leica LIF."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from bench.workload import Array

# The emission wavelength is e, and the tile of a scan m.
DIMENSIONS = {"x": 1, "y": 2, "z": 3, "t": 4, "e": 5, "m": 10}


@dataclass
class Image:
    # A slash in it makes a folder.
    name: str
    samples: Array
    axes: str
    # In metres and seconds.
    steps: dict[str, float] = field(default_factory=dict)
    channels: Sequence[dict[str, object]] = ()
    # The lengths that it claims, where those are not its own.
    claimed: dict[str, int] = field(default_factory=dict)
    # The array that the samples are a view of, if they have gaps.
    stored: Array = None

    def describe(self, element: Element, block: str) -> bytes:
        """Returns its block."""
        description = add(add(add(element, "Data"), "Image"), "ImageDescription")
        channels, dimensions = add(description, "Channels"), add(description, "Dimensions")
        lengths = dict(zip(self.axes, self.samples.shape, strict=True)) | self.claimed
        strides = dict(zip(self.axes, self.samples.strides, strict=True))
        kind = {"DataType": int(self.samples.dtype.kind == "f"), "Resolution": 8 * self.samples.itemsize, "Unit": ""}
        plain = kind | {
            "NameOfMeasuredQuantity": "",
            "ChannelTag": 0,
            "Min": 0,
            "Max": 255,
            "LUTName": "Gray",
            "IsLUTInverted": 0,
            "BitInc": 0,
        }
        for c in range(lengths.pop("c", 1)):
            own = {"BytesInc": c * strides.get("c", 0)} | (self.channels[c] if self.channels else {})
            add(channels, "ChannelDescription", **plain | own)
        for axis, length in reversed(lengths.items()):
            place = {"Origin": 5e-7, "Length": (length - 1) * self.steps.get(axis, 0), "Unit": "sm"[axis != "t"]}
            steps = {"NumberOfElements": length, "BytesInc": strides[axis], "BitInc": 0}
            add(dimensions, "DimensionDescription", DimID=DIMENSIONS[axis], **place | steps)
        content: bytes = (self.samples if self.stored is None else self.stored).tobytes()
        add(element, "Memory", Size=len(content), MemoryBlockID=block)
        return content


def add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


def write(path: Path, *images: Image, version: int = 2) -> Path:
    root = Element("LMSDataContainerHeader", Version=str(version))
    top = add(add(root, "Element", Name="Project"), "Children")
    blocks = {}
    for number, image in enumerate(images):
        *folders, name = image.name.split("/")
        parent = top
        for folder in folders:
            parent = add(add(parent, "Element", Name=folder), "Children")
        blocks[f"MemBlock_{number}"] = image.describe(add(parent, "Element", Name=name), f"MemBlock_{number}")

    def header(text: str, before: bytes = b"") -> bytes:
        spelled = text.encode("utf-16-le")
        fields = before + b"*" + struct.pack("<I", len(spelled) // 2) + spelled
        return struct.pack("<II", 0x70, len(fields)) + fields

    with path.open("wb") as file:
        file.write(header(tostring(root, "unicode")))
        for name, content in blocks.items():
            file.write(header(name, b"*" + struct.pack("<I" if version == 1 else "<Q", len(content))))
            file.write(content)
    return path
