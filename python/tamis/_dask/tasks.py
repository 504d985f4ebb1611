"""What runs on the workers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from tamis import _native
from tamis._libraries import library_of
from tamis._planner import Planner, context_for
from tamis._values import Description, dtype_name

# The parameters that an analysis gives to later steps, and its table.
Conclusion: TypeAlias = tuple[dict[int, bytes], dict[str, Any] | None]


class Job:
    """What every block needs. It travels to each worker once, and is planned there once."""

    def __init__(self, planner: Planner, description: Description, call: dict[str, Any]) -> None:
        self.planner, self.description, self.call = planner, description, call
        self._trips: dict[tuple[int | None, int], _native.Trip] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Job, (self.planner, self.description, self.call)

    @cached_property
    def planned(self) -> tuple[_native.Plan, Description]:
        return self.planner.plan(self.description, self.call)

    def trip(self, phase: int | None, place: int = 0) -> _native.Trip:
        """The pass over the data for one of a phase's images or, with None, for the result."""
        if (phase, place) not in self._trips:
            self._trips[phase, place] = _native.Trip(self.planned[0], phase, place)
        return self._trips[phase, place]


class Part(NamedTuple):
    """A block or a piece of one, as its Dask array declares it, and its place in what is put together."""

    shape: tuple[int, ...]
    dtype: str
    target: tuple[slice, ...] = ()

    def checked(self, block: Any) -> Any:
        """Dask takes a declaration on trust, and samples of another type would be read by their bits."""
        block = library_of(block).accept(block)
        found = tuple(block.shape), dtype_name(block.dtype)
        if found != (self.shape, self.dtype):
            raise ValueError(
                f"a block is {found[1]} of shape {found[0]}, but its Dask array declares {self.dtype} of shape "
                f"{self.shape}; correct dtype= or chunks= where that array is made"
            )
        return block


class Box(NamedTuple):
    """A block of the image that a trip makes, with the parts of each input that it depends on."""

    phase: int | None
    place: int
    start: tuple[int, ...]
    lengths: tuple[int, ...]
    parts: list[list[Part]]


def cut(declared: Part, region: tuple[slice, ...], block: Any) -> Any:
    """A copy, since a view would keep the whole block alive."""
    return declared.checked(block)[region].copy()


def compute(box: Box, dtype: str, job: Job, blocks: list[list[Any]], conclusions: list[Conclusion]) -> Any:
    """One block of an image."""
    inputs = list(map(_joined, box.parts, blocks))
    library, context = library_of(inputs[0]), context_for(job.call)
    out = library.empty(box.lengths, library.dtype(dtype), inputs[0])
    given = box.start, box.lengths, _exported(inputs), _parameters(conclusions)
    job.trip(box.phase, box.place).compute(*given, library.export(out), context, library.stream(out))
    library.finish(out, context)
    return out


def reduce(
    box: Box, batch: int, job: Job, blocks: list[list[Any]], conclusions: list[Conclusion], rounds: list[bytes | None]
) -> bytes | None:
    """The summary of one block in the round after `rounds`. A round that the analysis does not need gives None."""
    if None in rounds:
        return None
    inputs = list(map(_joined, box.parts, blocks))
    given = box.start, box.lengths, _exported(inputs), _parameters(conclusions)
    stream = library_of(inputs[0]).stream(inputs[0])
    return job.trip(box.phase).reduce(*given, batch, _present(rounds), context_for(job.call), stream)


def merge(phase: int, batch: int, job: Job, rounds: list[bytes | None], summaries: list[bytes | None]) -> bytes | None:
    """One summary from several."""
    return job.trip(phase).merged(batch, _present(rounds), _present(summaries))


def answer(phase: int, batch: int, job: Job, rounds: list[bytes | None]) -> bytes:
    """What an analysis makes of one batch's rounds."""
    return job.trip(phase).answer(batch, _present(rounds))


def conclude(phase: int, job: Job, answers: list[bytes]) -> Conclusion:
    """What it makes of the answers of all batches."""
    return job.trip(phase).conclude(b"".join(answers))


def table_of(conclusion: Conclusion, others: list[Conclusion]) -> dict[str, Any]:
    """The table, once the `others` are done too."""
    return conclusion[1] or {}


def _present(summaries: Sequence[bytes | None]) -> list[bytes]:
    return [summary for summary in summaries if summary is not None]


def _parameters(conclusions: list[Conclusion]) -> dict[int, bytes]:
    return {node: samples for parameters, _ in conclusions for node, samples in parameters.items()}


def _exported(arrays: list[Any]) -> list[Any]:
    return [library_of(array).export(array) for array in arrays]


def _joined(parts: list[Part], blocks: list[Any]) -> Any:
    blocks = list(map(Part.checked, parts, blocks))
    if len(blocks) == 1:
        return blocks[0]
    joined = library_of(blocks[0]).empty(tuple(last.stop for last in parts[-1].target), blocks[0].dtype, blocks[0])
    for part, block in zip(parts, blocks, strict=True):
        joined[part.target] = block
    return joined
