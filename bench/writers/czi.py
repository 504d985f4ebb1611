"""Zeiss CZI, with subblocks that Zeiss's own writer does not make, such as JPEG XR."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import numpy as np

from bench.workload import Array

PLAIN, JPEG, JPEG_XR, ZSTD = 0, 1, 4, 5
PIXEL_TYPES = {"uint8": (0, 3), "uint16": (1, 4), "float32": (2, 8)}
FILE_HEADER_BYTES = 544


@dataclass
class Subblock:
    # With the axes yx, or yxc and red first.
    samples: Array
    # Where it begins, by the letters of CZI's dimensions.
    start: dict[str, int] = field(default_factory=dict)
    compression: int = PLAIN
    # What it claims to span, where that is not what it holds.
    size: dict[str, int] = field(default_factory=dict)
    stored_size: dict[str, int] = field(default_factory=dict)
    content: bytes | None = None

    def encoded(self) -> bytes:
        if self.content is not None:
            return self.content
        codecs = import_module("imagecodecs")
        if self.compression == JPEG_XR:
            return bytes(codecs.jpegxr_encode(self.samples))
        plain = (self.samples[..., ::-1] if self.samples.ndim == 3 else self.samples).tobytes()
        return bytes(codecs.zstd_encode(plain) if self.compression == ZSTD else plain)

    def entry(self, position: int) -> bytes:
        stored = {"X": self.samples.shape[1], "Y": self.samples.shape[0]} | self.stored_size
        sizes = stored | self.size
        starts = {"X": 0, "Y": 0, "C": 0} | self.start
        pixel_type = PIXEL_TYPES[self.samples.dtype.name][self.samples.ndim - 2]
        return struct.pack("<2siqii6xi", b"DV", pixel_type, position, 0, self.compression, len(starts)) + b"".join(
            struct.pack("<4siifi", name.encode(), start, sizes.get(name, 1), 0, stored.get(name, 1))
            for name, start in starts.items()
        )


def segment(name: str, content: bytes) -> bytes:
    padding = bytes(-len(content) % 32)
    return struct.pack("<16sqq", name.encode(), len(content) + len(padding), len(content)) + content + padding


def write(path: Path, subblocks: Iterable[Subblock], metadata: str = "", seconds: Sequence[float] = ()) -> Path:
    """`metadata` is the inside of the element of that name."""
    with path.open("wb") as file:

        def append(name: str, fields: bytes, content: bytes, fields_bytes: int = 256) -> int:
            position = file.tell()
            file.write(segment(name, fields.ljust(fields_bytes, b"\0") + content))
            return position

        file.seek(FILE_HEADER_BYTES)
        entries = []
        for subblock in subblocks:
            content = subblock.encoded()
            entries.append(subblock.entry(file.tell()))
            append("ZISRAWSUBBLOCK", struct.pack("<iiq", 0, 0, len(content)) + entries[-1], content)
        xml = f"<ImageDocument><Metadata>{metadata}</Metadata></ImageDocument>".encode()
        described = append("ZISRAWMETADATA", struct.pack("<i", len(xml)), xml)
        attachments = 0
        if seconds:
            stamps = struct.pack("<ii", 8 + 8 * len(seconds), len(seconds)) + np.array(seconds, "<f8").tobytes()
            entry = struct.pack("<2s10xqi16x8s80s", b"A1", file.tell(), 0, b"CZTIMS", b"TimeStamps")
            append("ZISRAWATTACH", struct.pack("<i12x", len(stamps)) + entry, stamps)
            attachments = append("ZISRAWATTDIR", struct.pack("<i", 1), entry)
        directory = append("ZISRAWDIRECTORY", struct.pack("<i", len(entries)), b"".join(entries), 128)
        file.seek(0)
        append("ZISRAWFILE", struct.pack("<ii40xiqqiq", 1, 0, 0, directory, described, 0, attachments), b"", 512)
    return path
