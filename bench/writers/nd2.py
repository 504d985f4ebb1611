"""Nikon ND2. Its metadata is a tree of dictionaries and lists, whose names begin with their type."""

import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import numpy as np

from bench.workload import Array

Tree = dict[str, Any]

END_OF_MAP = b"ND2 CHUNK MAP SIGNATURE 0000001!"


def binary(name: str, value: Any) -> bytes:
    """As version 3 stores a value."""
    spelled = f"{name}\0".encode("utf-16-le")

    def start(kind: int) -> bytes:
        return bytes([kind, len(spelled) // 2]) + spelled

    match value:
        case bool():
            return start(1) + bytes([value])
        case int():
            return start(3) + struct.pack("<I", value)
        case float():
            return start(6) + struct.pack("<d", value)
        case str():
            return start(8) + f"{value}\0".encode("utf-16-le")
        case bytes():
            return start(9) + struct.pack("<Q", len(value)) + value
    inside = b"".join(
        binary(*item) for item in (value.items() if isinstance(value, dict) else [("", v) for v in value])
    )
    return (
        start(11) + struct.pack("<IQ", len(value), len(start(11)) + 12 + len(inside)) + inside + bytes(8 * len(value))
    )


def xml(name: str, value: Any) -> str:
    """As version 2 does."""
    if isinstance(value, bytes | list):
        value = {f"_{i:02}": bool(item) if isinstance(value, bytes) else item for i, item in enumerate(value)}
    if isinstance(value, dict):
        return f'<{name} runtype="CLxListVariant">{"".join(xml(*item) for item in value.items())}</{name}>'
    kind = {bool: "bool", int: "lx_uint32", float: "double", str: "CLxStringW"}[type(value)]
    return f'<{name} runtype="{kind}" value={quoteattr(str(value).lower() if kind == "bool" else str(value))}/>'


def times(count: int, period_ms: float = 0.0) -> Tree:
    return {"eType": 1, "uLoopPars": {"uiCount": count, "dStart": 0.0, "dPeriod": period_ms, "dDuration": 0.0}}


def depths(count: int, step: float = 1.0) -> Tree:
    return {"eType": 4, "uLoopPars": {"uiCount": count, "dZStep": step}}


def positions(names: Sequence[str], valid: bytes = b"") -> Tree:
    points = [{"dPosX": 1.0, "dPosY": 2.0, "dPosName": name} for name in names]
    return {"eType": 2, "uLoopPars": {"uiCount": len(names), "Points": points}, "pItemValid": valid}


def write(
    path: Path,
    frames: Array,
    loops: Sequence[Tree] = (),
    *,
    planes: Sequence[Tree] = (),
    milliseconds: Sequence[float] = (),
    compressed: bool = False,
    version: int = 3,
    name_bytes: int = 4072,
    **attributes: int,
) -> Path:
    """`frames` has the axes nyxc, and the outermost loop is the first."""
    count, height, width, channels = frames.shape
    padding = -width * channels * frames.itemsize % 4
    bits = 8 * frames.itemsize
    sizes = {"uiWidth": width, "uiWidthBytes": width * channels * frames.itemsize + padding, "uiHeight": height}
    sizes |= {"uiComp": channels, "uiBpcInMemory": bits, "uiBpcSignificant": bits, "uiSequenceCount": count}
    planes = planes or [{"uiCompCount": 1}] * channels
    probe = {"pFluorescentProbe": {"m_sName": ""}}
    picture = {"uiCount": len(planes), "sPlaneNew": {f"a{i}": probe | each for i, each in enumerate(planes)}}
    experiment: Tree = {}
    for loop in reversed(loops):
        experiment = loop | ({"ppNextLevelEx": [experiment]} if experiment else {})
    trees = [
        ("ImageAttributesLV", "SLxImageAttributes", sizes | {"eCompression": 0 if compressed else 2} | attributes),
        ("ImageMetadataLV", "SLxExperiment", experiment),
        (
            "ImageMetadataSeqLV|0",
            "SLxPictureMetadata",
            {"bCalibrated": True, "dCalibration": 0.25, "sPicturePlanes": picture},
        ),
    ]

    with path.open("wb") as file:
        listed = []

        def append(name: str, content: bytes, room: int = 0) -> None:
            spelled = f"{name}!".encode()
            listed.append(spelled + struct.pack("<QQ", file.tell(), len(content)))
            spelled = spelled.ljust(room, b"\0")
            file.write(struct.pack("<IIQ", 0x0ABECEDA, len(spelled), len(content)) + spelled + content)

        append("ND2 FILE SIGNATURE CHUNK NAME01", f"Ver{version}.0".encode().ljust(64, b"\0"))
        for number, frame in enumerate(frames):
            rows = np.pad(np.ascontiguousarray(frame).reshape(height, -1).view("u1"), ((0, 0), (0, padding))).tobytes()
            append(f"ImageDataSeq|{number}", bytes(8) + (zlib.compress(rows, 1) if compressed else rows), name_bytes)
        for name, root, tree in trees:
            if tree and version == 2:
                text = f'<?xml version="1.0"?><variant version="1.0">{xml("no_name", tree)}</variant>'
                append(name.replace("LV", ""), text.encode())
            elif tree:
                append(name, b"L" + bytes(11) + zlib.compress(binary(root, tree)) if compressed else binary(root, tree))
        if milliseconds:
            append("CustomData|AcqTimesCache", np.array(milliseconds, "<f8").tobytes())
        append("ND2 FILEMAP SIGNATURE NAME 0001", b"".join(listed[1:]) + END_OF_MAP + struct.pack("<Q", file.tell()))
    return path
