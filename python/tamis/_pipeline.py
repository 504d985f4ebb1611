"""Chains of operations, to run many times or from file to file."""

import copy
from collections.abc import MutableMapping, Sequence
from typing import Any, Never, Self

from tamis import _call
from tamis._file_array import open_source
from tamis._keywords import given, refuse_unknown
from tamis._operands import Loan
from tamis._operations import Operations
from tamis._paths import creating, expanded
from tamis._planner import Planner, step_of
from tamis._progress import reporting
from tamis._reports import findings_of, record, warn
from tamis._types import Call, Data, DType, FileCall, Length, Path, PerAxis, Table
from tamis._values import Description, Destination, SecondInput


class Pipeline(Operations):
    """Operations that run as one: region by region, with no rounding and no whole array between them.

    Each operation is a method with the options of its function, and returns a longer pipeline. A pipeline never
    changes, so threads may share it. It keeps its plans, with their tables and spectra, for the inputs met lately.

    >>> shrink = tamis.Pipeline().gaussian(1).resize(scale=0.5)
    >>> shrink(np.ones((64, 64), np.uint16)).shape
    (32, 32)
    """

    def __init__(self) -> None:
        self._planner = Planner(())

    def _then(self, name: str, options: dict[str, Any], unknown: dict[str, Never]) -> Self:
        if unknown:
            refuse_unknown(unknown.keys() - Call.__annotations__, options)
            raise TypeError(f"{next(iter(unknown))}= belongs to the call of the pipeline, not to one of its steps")
        longer = copy.copy(self)
        longer._planner = Planner((*self._planner.steps, copy.deepcopy(step_of(name, options))))
        return longer

    def __repr__(self) -> str:
        return f"<tamis.Pipeline: {' then '.join(name for name, _ in self._planner.steps) or 'empty'}>"

    def __call__(
        self,
        a: Data | Path,
        *,
        axes: str | None = None,
        input_spacing: PerAxis[Length] | None = None,
        labels: bool | None = None,
        out: Any = None,
        findings: MutableMapping[str, Table] | None = None,
        progress: Any = None,
        device: str | None = None,
        threads: int | None = None,
        memory: int | str | None = None,
        device_memory: int | str | None = None,
        **unknown: Never,
    ) -> Data:
        """Runs on an array, an image or a file, with the keywords that every operation takes: see `tamis`."""
        limits = device, threads, memory, device_memory
        call = _call.call_of({}, unknown, *limits, axes, input_spacing, labels, out, findings, progress)
        result: Data = _call.run(self._planner, a, call)
        return result

    def run(
        self,
        input: Path,
        output: Path | None = None,
        *,
        axes: str | None = None,
        input_spacing: PerAxis[Length] | None = None,
        labels: bool | None = None,
        series: int | str | None = None,
        level: int | None = None,
        join: str | None = None,
        palette: str | None = None,
        shape: Sequence[int] | None = None,
        input_dtype: DType = None,
        offset: int | None = None,
        overwrite: bool = False,
        compression: str | None = None,
        levels: int | str | None = None,
        quality: int | None = None,
        chunks: PerAxis[int] | None = None,
        shards: PerAxis[int] | None = None,
        ome_version: str | float | None = None,
        findings: MutableMapping[str, Table] | None = None,
        progress: Any = None,
        device: str | None = None,
        threads: int | None = None,
        memory: int | str | None = None,
        device_memory: int | str | None = None,
        **unknown: Never,
    ) -> Table | None:
        """Runs from file to file, on data of any size. The output appears only once it is whole.

        The options are those of `read` and `write`, and findings, progress, device and the limits.
        A pipeline that ends in a table returns it, and writes it if there is an `output` (.csv, .tsv or .json).

        >>> tamis.write("stack.tif", np.ones((20, 64, 64), np.uint16))
        >>> tamis.Pipeline().gaussian(2).bin(2).run("stack.tif", "small.tif", memory="64M")
        >>> tamis.read("small.tif").array.shape
        (10, 32, 32)
        """
        options = given(locals(), FileCall)
        findings = findings_of(options)
        source = open_source(input, options)
        planner = self._planner.replacing(SecondInput, Loan(options).bind)
        if overwrite:
            planner = planner.replacing(Destination, Destination.overwriting)
        # The source has applied the options that describe the input.
        described = {**options, "axes": None, "input_spacing": None, "labels": None}
        image = Description(*source.description)
        planner = planner.resolved(lambda search: source.stream(search.plan(image, described)[0], None, {})[0] or {})
        plan, _ = planner.plan(image, described)
        if output is None and not plan.gives_table:
            raise TypeError("the pipeline gives an image, so run needs an output; call it on an array to get an array")
        warn(plan.hints)
        path = None if output is None else expanded(output)
        files = [] if path is None else [Destination(path, options)]
        with creating(files + planner.destinations), reporting(progress):
            table, found, notes = source.stream(plan, path, options)
        record(found, findings)
        warn(notes)
        return table
