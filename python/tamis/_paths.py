"""The names of files, and the kinds of error that Python has for them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tamis._types import Path
from tamis._values import Destination


def is_path(value: Any) -> bool:
    """Whether `value` names a file."""
    return isinstance(value, str | os.PathLike)


def is_url(path: Path) -> bool:
    """Whether `path` names a store on a server."""
    return os.fsdecode(path).lower().startswith(("https://", "http://", "s3://"))


def expanded(path: Path) -> str:
    """With the home folder for a leading `~`."""
    return os.path.expanduser(os.fsdecode(path))


def lasting(path: Path) -> str:
    """A name that stays right in another working folder."""
    return os.fsdecode(path) if is_url(path) else os.path.join(os.getcwd(), expanded(path))


@contextmanager
def opening(path: str) -> Iterator[None]:
    """Tells a missing file from other failures."""
    try:
        yield
    except OSError as error:
        if os.path.exists(path) or is_url(path) or any(wildcard in path for wildcard in "*?[{%"):
            raise
        raise FileNotFoundError(*error.args) from None


@contextmanager
def creating(files: Iterable[Destination]) -> Iterator[None]:
    """Tells a file that is in the way from other failures."""
    in_the_way = [file.path for file in files if not file.options.get("overwrite") and os.path.exists(file.path)]
    try:
        yield
    except OSError as error:
        if not in_the_way:
            raise
        raise FileExistsError(*error.args) from None
