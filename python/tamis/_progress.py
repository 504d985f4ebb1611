"""Telling the caller how far a call is."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from tamis import _native

# A bar that has no total of its own counts percent.
_TOTAL = 100


@contextmanager
def reporting(progress: Any) -> Iterator[Callable[[float], Any]]:
    """Has this thread's work reported to a function, to a bar such as tqdm's, or to a new bar of a class."""
    with ExitStack() as stack:
        if isinstance(progress, type):
            progress = stack.enter_context(progress(total=_TOTAL))
        if hasattr(progress, "update"):
            progress.total = getattr(progress, "total", None) or _TOTAL
            progress = partial(_move, progress)
        if progress is not None and not callable(progress):
            raise TypeError(f"progress is {progress!r}; pass a function of the share that is done, or a bar of tqdm")
        stack.callback(_native.report_to, _native.report_to(progress))
        tell = (lambda done: None) if progress is None else progress
        yield tell
        tell(1.0)


def _move(bar: Any, done: float) -> None:
    bar.update(max(round(done * bar.total) - bar.n, 0))
