"""What a run tells its caller beside the result."""

import os
import sys
import warnings
from collections.abc import Iterable, Mapping, MutableMapping
from typing import Any


def warn(messages: Iterable[str]) -> None:
    """Passes on the library's advice, as coming from the first line outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, stacklevel=level)


def findings_of(call: Mapping[str, Any]) -> MutableMapping[str, Any] | None:
    """The dict that the caller wants filled, checked before any work."""
    findings = call.get("findings")
    if findings is not None and not isinstance(findings, MutableMapping):
        raise TypeError(f"findings is a {type(findings).__name__}; pass a dict, which the call fills")
    return findings


def record(found: Iterable[tuple[str, Any]], findings: MutableMapping[str, Any] | None) -> None:
    """Files each table under the name of its operation, with a number from the second of one name on."""
    if findings is None:
        return
    names: list[str] = []
    for name, table in found:
        names.append(name)
        findings[name if names.count(name) == 1 else f"{name}_{names.count(name)}"] = table
