"""The samples of a file, read as they are asked for."""

import math
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from tamis import _native
from tamis._paths import expanded, is_url, lasting, opening
from tamis._planner import context_for
from tamis._reports import warn
from tamis._slicing import picks_of
from tamis._types import Path
from tamis._values import Description, dtype_name, freeze

# Indices further apart than this are read one by one, rather than with all that lies between them.
_MOST_SKIPPED_BYTES = 1 << 16
_MOST_AT_ONCE_BYTES = 1 << 25


def for_reading(options: Mapping[str, Any]) -> dict[str, Any]:
    """As the native module takes them."""
    return {name: dtype_name(value) if name == "input_dtype" else freeze(value) for name, value in options.items()}


def open_source(path: Path, options: Mapping[str, Any]) -> _native.Source:
    """Opens a file without reading its samples. `options` may hold limits too."""
    name = expanded(path)
    with opening(name):
        source = _native.Source(name, for_reading(options), context_for(options))
    warn(source.notes)
    return source


class FileArray:
    """It is indexed like a NumPy array, by numbers and slices. Any thread may do so, and a copy in another process."""

    def __init__(self, path: Path, options: Mapping[str, Any]) -> None:
        source = open_source(path, options)
        self.path, self.options = lasting(path), for_reading(options)
        # A URL may hold credentials.
        self.name = "a remote store" if is_url(path) else os.fsdecode(path)
        self.description = Description(*source.description)
        self.shape, self.dtype = self.description.shape, np.dtype(self.description.dtype)
        self.ndim, self.size = len(self.shape), math.prod(self.shape)
        # A source serves one thread at a time, and a forked process must not share one.
        self._idle = [(os.getpid(), source)]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_idle": []}

    def __repr__(self) -> str:
        return f"<the samples of {self.name}>"

    def __len__(self) -> int:
        return self.shape[0]

    def reopened(self, call: Mapping[str, Any]) -> _native.Source:
        """A source of its own, within the limits that `call` names."""
        source = _native.Source(self.path, self.options, context_for({**self.options, **call}))
        if source.description[:2] != self.description[:2]:
            raise OSError(f"{self.name}: its shape or type has changed since it was opened")
        return source

    def __getitem__(self, index: Any) -> Any:
        picks = picks_of(index, self.shape)
        ranges = [pick if isinstance(pick, range) else range(pick, pick + 1) for pick in picks]
        out = np.empty([len(each) for each in ranges], self.dtype)
        if out.size:
            source = self._borrowed()
            rising = tuple(slice(None, None, 1 if each.step > 0 else -1) for each in ranges)
            _fill(source, out[rising], [each[order] for each, order in zip(ranges, rising, strict=True)])
            self._idle.append((os.getpid(), source))
        return out[tuple(slice(None) if isinstance(pick, range) else 0 for pick in picks)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        if copy is False:
            raise ValueError("the samples are in a file, so an array of them is a copy")
        return np.asarray(self[...], dtype)

    def _borrowed(self) -> _native.Source:
        with suppress(IndexError):
            process, source = self._idle.pop()
            if process == os.getpid():
                return source
        return self.reopened({})


def _fill(source: _native.Source, out: np.ndarray[Any, Any], ranges: list[range]) -> None:
    spans = [each[-1] + 1 - each[0] for each in ranges]
    gaps = [axis for axis, each in enumerate(ranges) if len(each) < spans[axis]]
    if not gaps:
        source.read(tuple(each[0] for each in ranges), out.view(f"u{out.itemsize}") if out.dtype.kind == "V" else out)
        return
    if math.prod(spans) * out.itemsize <= min(_MOST_SKIPPED_BYTES * len(ranges[gaps[0]]), _MOST_AT_ONCE_BYTES):
        around = np.empty(spans, out.dtype)
        _fill(source, around, [range(each[0], each[-1] + 1) for each in ranges])
        out[...] = around[tuple(slice(None, None, each.step) for each in ranges)]
        return
    axis = next(axis for axis, each in enumerate(ranges) if len(each) > 1)
    half = len(ranges[axis]) // 2
    for part in (slice(half), slice(half, None)):
        _fill(source, out[(slice(None),) * axis + (part,)], [*ranges[:axis], ranges[axis][part], *ranges[axis + 1 :]])
