"""Chains of operations, to run many times or from file to file."""

import copy
import os
from typing import Any, Never, Self, Unpack

from tamis import _call
from tamis._files import creating, open_source
from tamis._operands import Loan
from tamis._operations import Operations
from tamis._planner import Planner, step_of
from tamis._reports import findings_of, record, warn
from tamis._types import Call, Data, FileCall, Path, Table
from tamis._values import Description, Destination, SecondInput, check_keywords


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

    def _then(self, name: str, options: dict[str, Any], call: dict[str, Never]) -> Self:
        if call:
            check_keywords(call, Call.__annotations__)
            raise TypeError(f"{next(iter(call))}= belongs to the call of the pipeline, not to one of its steps")
        longer = copy.copy(self)
        longer._planner = Planner((*self._planner.steps, copy.deepcopy(step_of(name, options))))
        return longer

    def __repr__(self) -> str:
        return f"<tamis.Pipeline: {' then '.join(name for name, _ in self._planner.steps) or 'empty'}>"

    def __call__(self, a: Data, **call: Unpack[Call]) -> Data:
        """Runs on an array or an `Image`, with the keywords that every operation takes: see `tamis`."""
        result: Data = _call.run(self._planner, a, call)
        return result

    def run(self, input: Path, output: Path | None = None, **options: Unpack[FileCall]) -> Table | None:
        """Runs from file to file, on data of any size. The output appears only once it is whole.

        The options are those of `read` and `write`, and findings, device, threads, memory and device_memory.
        A pipeline that ends in a table returns it, and writes it if there is an `output` (.csv, .tsv or .json).

        >>> tamis.write("stack.tif", np.ones((20, 64, 64), np.uint16))
        >>> tamis.Pipeline().gaussian(2).bin(2).run("stack.tif", "small.tif", memory="64M")
        >>> tamis.read("small.tif").array.shape
        (10, 32, 32)
        """
        check_keywords(options, FileCall.__annotations__)
        findings = findings_of(options)
        source = open_source(input, options)
        planner = self._planner.replacing(SecondInput, Loan(options).bind)
        if options.get("overwrite"):
            planner = planner.replacing(Destination, Destination.overwriting)
        # The source has applied the options that describe the input.
        described = {**options, "axes": None, "input_spacing": None, "labels": None}
        image = Description(*source.description)
        planner = planner.resolved(lambda search: source.stream(search.plan(image, described)[0], None, {})[0])
        plan, _ = planner.plan(image, described)
        if output is None and not plan.gives_table:
            raise TypeError("the pipeline gives an image, so run needs an output; call it on an array to get an array")
        warn(plan.hints)
        files = [] if output is None else [Destination(os.fspath(output), dict(options))]
        with creating(files + planner.destinations):
            table, found, notes = source.stream(plan, output, dict(options))
        record(found, findings)
        warn(notes)
        return table
