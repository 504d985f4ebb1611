"""The tasks of a plan: a pass over the blocks for each round of each phase, and one for the result."""

import copy
import itertools
import math
import operator
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import dask.array
from dask.base import tokenize
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph

from tamis import _native
from tamis._dask import tasks, whole
from tamis._dask.chunks import Chunks, chunks_of, edges_of, pieces_of
from tamis._file_array import FileArray
from tamis._image import Image, describe, image_of
from tamis._libraries import library_of
from tamis._paths import creating, is_path
from tamis._planner import Planner, context_for
from tamis._reports import findings_of, record, warn
from tamis._types import Limits
from tamis._values import Bound, Description, Destination, SecondInput, dtype_name, freeze

# How many summaries one task merges.
_FAN_IN = 8


def run_lazily(planner: Planner, image: Image, call: Mapping[str, Any]) -> tuple[Any, _native.Plan, Description]:
    """The lazy result, with its plan and its description."""
    if call.get("out") is not None:
        raise TypeError("a Dask array is lazy, so there is no out= for it; store the result instead")
    if call.get("progress") is not None:
        raise TypeError("a Dask array is lazy, so there is no progress= for it; compute it under Dask's ProgressBar")
    context_for(call)  # Refuses bad limits now, not on a worker.
    findings = findings_of(call)
    arrays = [with_known_chunks(image.array)]

    def bind(second: SecondInput) -> Bound:
        array, description = _lazy_input(second.source, {name: call.get(name) for name in Limits.__annotations__})
        arrays.append(array)
        return Bound(description, len(arrays) - 1)

    planner = planner.replacing(SecondInput, bind)
    planner = planner.replacing(Destination, lambda file: Destination(os.path.abspath(file.path), file.options))
    options = {name: freeze(value) for name, value in call.items() if name != "findings"}
    job = tasks.Job(copy.deepcopy(planner), describe(image), options)
    plan, output = job.planned
    warn(plan.hints)

    graph = _Graph(job, arrays)
    destinations = iter(planner.destinations)
    analyses = []
    for phase, operation, kind in _native.phases_of(plan):
        if kind == "save":
            graph.save(phase, next(destinations))
        elif kind == "perform":
            conclusion = graph.perform(phase)
            if _native.WholePhase(plan, phase).has_table:
                analyses.append((operation, conclusion))
        else:
            analyses.append((operation, graph.analyse(phase)))
    result = graph.table(analyses.pop()[1], graph.done) if plan.gives_table else graph.result(output)
    record(((operation, graph.table(conclusion, [])) for operation, conclusion in analyses), findings)
    return result, plan, output


def with_known_chunks(array: Any) -> Any:
    """Refuses any other array."""
    if any(map(math.isnan, array.shape)):
        raise ValueError("the Dask array's chunk sizes are unknown; call compute_chunk_sizes() on it first")
    return array


def _lazy_input(source: Any, limits: dict[str, Any]) -> tuple[Any, Description]:
    if is_path(source):
        file = FileArray(source, limits)
        source = image_of(file, file.description)
    array = source.array
    if not isinstance(array, dask.array.Array | FileArray):
        array = dask.array.from_array(library_of(array).to_numpy(array))  # type: ignore[no-untyped-call]
    image = replace(source, array=array)
    return with_known_chunks(image.to_dask()), describe(image)


def _meets(box: tasks.Box, intervals: tuple[tuple[int, int], ...]) -> bool:
    """Whether a box has a part in these intervals of its first axes."""
    sides = zip(box.start, box.lengths, intervals, strict=False)
    return all(start < end and begin < start + length for start, length, (begin, end) in sides)


class _Graph:
    """Tasks in the making. `arrays` are the input and the second inputs, by their numbers."""

    def __init__(self, job: tasks.Job, arrays: list[Any]) -> None:
        self.job, self.arrays = job, arrays
        # With the results of the procedures so far.
        self.inputs = {
            number: _Input(array.name, array.chunks, str(dtype_name(array.dtype)))
            for number, array in enumerate(arrays)
        }
        self.token = tokenize(arrays, job.planner.steps, job.description, job.call)
        self.tasks: dict[Any, Any] = {}
        self.job_key = self._add("job", (), job)
        # The conclusions of the phases so far, on which every later task depends.
        self.done: list[Any] = []

    def analyse(self, phase: int) -> Any:
        """Adds the tasks of each batch, and gives the key of their conclusion."""
        boxes = list(self._boxes(phase))
        answers = []
        for batch, intervals in enumerate(self.job.trip(phase).batches):
            answers.append(self._answer(phase, batch, [each for each in boxes if _meets(each[1], intervals)]))
        conclusion = self._add("conclude", (phase,), (partial(tasks.conclude, phase), self.job_key, answers))
        self.done = [*self.done, conclusion]
        return conclusion

    def _answer(self, phase: int, batch: int, boxes: list[tuple[tuple[int, ...], tasks.Box, list[list[Any]]]]) -> Any:
        """Adds a tree of reductions for each round of a batch, and gives the key of its answer."""
        rounds: list[Any] = []
        for number in range(self.job.trip(phase).most_rounds):
            earlier = list(rounds)
            keys = []
            for index, box, blocks in boxes:
                task = (partial(tasks.reduce, box, batch), self.job_key, blocks, self.done, earlier)
                keys.append(self._add("reduce", (phase, batch, number, *index), task))
            while len(keys) > 1:
                task_of = partial(tasks.merge, phase, batch), self.job_key, earlier
                keys = [
                    self._add("merge", (phase, batch, number, len(keys), i), (*task_of, keys[i : i + _FAN_IN]))
                    for i in range(0, len(keys), _FAN_IN)
                ]
            rounds += keys
        return self._add("answer", (phase, batch), (partial(tasks.answer, phase, batch), self.job_key, rounds))

    def save(self, phase: int, file: Destination) -> None:
        """Adds the tasks that write the image of a phase."""
        with creating([file]):
            self.job.trip(phase).try_saving()
        saved = self._add(
            "save", (phase,), (partial(whole.save, file), self._stage(phase, 0, *os.path.split(file.path)))
        )
        self.done = [*self.done, saved]

    def perform(self, phase: int) -> Any:
        """Adds the tasks of a procedure and of the blocks of its result, and gives the key of its conclusion."""
        work = _native.WholePhase(self.job.planned[0], phase)
        # As for spools: /tmp often lies in memory.
        folder = dask.config.get("temporary-directory", None) or os.environ.get("TMPDIR") or "/var/tmp"
        staged = [self._stage(phase, place, folder, "tamis") for place in range(work.inputs)]
        performed = self._add("perform", (phase,), (partial(whole.perform, phase), self.job_key, staged))
        if work.result is not None:
            image = Description(*work.result)
            chunks = tuple(
                old if sum(old) == length else (length,)
                for old, length in zip(self._chunks(phase), image.shape, strict=True)
            )
            made = self.inputs[-1 - phase] = _Input(f"tamis-made-{phase}-{self.token}", chunks, image.dtype)
            for index, start, lengths in _blocks(chunks):
                task = partial(whole.block_of, _region(start, lengths), self.arrays[0]._meta)
                self.tasks[made.name, *index] = (task, performed)
        conclusion = self._add("conclude", (phase,), (whole.conclusion_of, performed))
        self.done = [*self.done, conclusion]
        return conclusion

    def _stage(self, phase: int, place: int, folder: str, name: str) -> Any:
        """Adds the tasks that put the blocks of a phase's image on the disk, and gives the key of them all."""
        image = Description(*self.job.trip(phase, place).image)
        staging = self._add("staging", (phase, place), (partial(whole.Staging, folder, name),))
        regions, staged = [], []
        for number, (index, box, blocks) in enumerate(self._boxes(phase, place)):
            task = (partial(tasks.compute, box, image.dtype), self.job_key, blocks, self.done)
            staged.append(self._add("stage", (phase, place, *index), (partial(whole.stage, number), staging, task)))
            regions.append(_region(box.start, box.lengths))
        return self._add("staged", (phase, place), (partial(whole.Staged, image, regions), staging, staged))

    def result(self, output: Description) -> Any:
        """The Dask array that the plan gives."""
        name = f"tamis-{self.token}"
        for index, box, blocks in self._boxes(None):
            self.tasks[name, *index] = (partial(tasks.compute, box, output.dtype), self.job_key, blocks, self.done)
        like = self.arrays[0]._meta
        library = library_of(like)
        meta = library.empty((0,) * len(output.shape), library.dtype(output.dtype), like)
        graph = HighLevelGraph.from_collections(name, self.tasks, dependencies=self.arrays)
        return dask.array.Array(graph, name, self._chunks(None), meta=meta)  # type: ignore[no-untyped-call]

    def table(self, conclusion: Any, after: list[Any]) -> Any:
        """The table of a conclusion, delayed."""
        name = f"tamis-table-{conclusion[-1]}-{self.token}"
        layer = {**self.tasks, name: (tasks.table_of, conclusion, after)}
        graph = HighLevelGraph.from_collections(name, layer, dependencies=self.arrays)
        return Delayed(name, graph)  # type: ignore[no-untyped-call]

    def _add(self, purpose: str, index: tuple[int, ...], task: Any) -> Any:
        key = (f"tamis-{purpose}-{self.token}", *(index or (0,)))
        self.tasks[key] = task
        return key

    def _chunks(self, phase: int | None, place: int = 0) -> Chunks:
        trip = self.job.trip(phase, place)
        return chunks_of(trip, self.inputs[trip.numbers[0]].chunks)

    def _boxes(self, phase: int | None, place: int = 0) -> Iterator[tuple[tuple[int, ...], tasks.Box, list[list[Any]]]]:
        """The blocks of a trip's image, each with its index and the keys of its parts."""
        trip = self.job.trip(phase, place)
        for index, start, lengths in _blocks(self._chunks(phase, place)):
            gathered = (
                self.inputs[number].parts(
                    needed, (f"tamis-halo-{phase}-{place}-{number}-{self.token}", *index), self.tasks
                )
                for number, needed in zip(trip.numbers, trip.needed(start, lengths), strict=True)
            )
            parts, keys = zip(*gathered, strict=True)
            yield index, tasks.Box(phase, place, start, lengths, list(parts)), list(keys)


def _blocks(chunks: Chunks) -> Iterator[tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...]]]:
    """The index, the start and the lengths of each."""
    starts = [edges_of(lengths) for lengths in chunks]
    for index in itertools.product(*(range(len(lengths)) for lengths in chunks)):
        yield index, tuple(map(operator.getitem, starts, index)), tuple(map(operator.getitem, chunks, index))


def _region(start: tuple[int, ...], lengths: tuple[int, ...]) -> whole.Region:
    return tuple(slice(at, at + size) for at, size in zip(start, lengths, strict=True))


class _Input:
    """An image in blocks that a trip reads."""

    def __init__(self, name: str, chunks: Chunks, dtype: str) -> None:
        self.name, self.chunks, self.dtype = name, chunks, dtype
        self.edges = [edges_of(lengths) for lengths in chunks]

    def parts(
        self, needed: list[list[tuple[int, int]]], halo: tuple[Any, ...], graph: dict[Any, Any]
    ) -> tuple[list[tasks.Part], list[Any]]:
        """The parts that hold what a block needs, and their keys. New keys begin with `halo`."""
        parts, keys = [], []
        for number, pieces in enumerate(itertools.product(*map(pieces_of, needed, self.edges))):
            blocks, source, target = zip(*pieces, strict=True)
            entire = tasks.Part(tuple(map(operator.getitem, self.chunks, blocks)), self.dtype)
            part = tasks.Part(tuple(each.stop - each.start for each in source), self.dtype, target)
            key: tuple[Any, ...] = (self.name, *blocks)
            if part.shape != entire.shape:
                # A task of its own, so that only the halo travels between workers.
                block, key = key, (*halo, number)
                graph[key] = (partial(tasks.cut, entire, source), block)
            parts.append(part)
            keys.append(key)
        return parts, keys
