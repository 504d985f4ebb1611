"""The path of every call: find the plan, allocate the result, run.

A small image is filtered in a few microseconds, so a repeated call does little more than two look-ups.
"""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from tamis import _foreign, _native
from tamis._file_array import FileArray
from tamis._files import open_lazily
from tamis._image import Image, as_image, check_renaming, describe, image_of
from tamis._keywords import refuse_unknown
from tamis._libraries import Library, is_instance, library_of
from tamis._operands import Loan
from tamis._paths import creating, is_path
from tamis._planner import DEFAULT_CONTEXT, Planner, context_for, recall, remember, step_of
from tamis._progress import reporting
from tamis._reports import findings_of, record, warn
from tamis._types import Call, Limits
from tamis._values import Description, SecondInput, dtype_name, freeze

# A result, with its plan and its description.
Outcome: TypeAlias = tuple[Any, _native.Plan, Description]

# Plans hold tables and spectra, so only so many are kept.
_MAX_PLANS_PER_PLANNER = 8
_MAX_PLANNERS = 32

_CALL = tuple(Call.__annotations__)
_planners: dict[Any, Planner] = {}


def call_of(options: Mapping[str, Any], unknown: Mapping[str, Any], *values: Any) -> dict[str, Any]:
    """The keywords of `Call` that are given, from their values in its order."""
    if unknown:
        refuse_unknown(unknown, (*options, *_CALL))
    return {name: value for name, value in zip(_CALL, values) if value is not None}  # noqa: B905


def apply(data: Any, name: str, options: dict[str, Any], call: Mapping[str, Any], counts_saturated: bool = True) -> Any:
    """One operation applied to `data`."""
    planner = recall(_planners, (name, *options.items()))
    if planner is None:
        step = step_of(name, options)
        key = (name, *step[1].items())
        planner = recall(_planners, key) or Planner((step,))
        remember(_planners, key, planner, _MAX_PLANNERS)
    return run(planner, data, call, counts_saturated)


def run(planner: Planner, data: Any, call: Mapping[str, Any], counts_saturated: bool = True) -> Any:
    """The planner's steps applied to an array, an image or a file."""
    run_now = _run_with_operands if planner.has_operands else _run_now
    if type(data) is np.ndarray and planner.is_resolved and "progress" not in call:
        return run_now(planner, data, None, call, counts_saturated)[0]

    if is_path(data):
        names = "axes", "input_spacing", "labels", *Limits.__annotations__
        data = open_lazily(data, {name: call.get(name) for name in names})
        call = {**call, "axes": None, "input_spacing": None, "labels": None}
    elif isinstance(data, Image):
        check_renaming(data, call.get("axes"))
    if not planner.is_resolved:
        planner = planner.resolved(lambda search: _table_now(search, data, call))

    image = as_image(data, call.get("axes")) if isinstance(data, Image) or _foreign.is_foreign(data) else None
    array = data if image is None else image.array
    if "dask" in sys.modules and is_instance(array, "dask.array", "Array"):
        from tamis._dask import run_lazily

        result, plan, output = run_lazily(planner, Image(array) if image is None else image, call)
    else:
        with reporting(call.get("progress")):
            result, plan, output = run_now(planner, array, image, call, counts_saturated)
    if image is None or plan.gives_table:
        return result
    if isinstance(data, Image):
        return image_of(result, output)
    return _foreign.packed_like(data, result, output._replace(axes=plan.output_axes), plan.input_axes, plan.still_axes)


def _table_now(planner: Planner, data: Any, call: Mapping[str, Any]) -> Any:
    """Even a Dask array has to be computed for it."""
    table = run(planner, data, {**call, "out": None, "findings": None, "progress": None}, counts_saturated=False)
    return table if isinstance(table, dict) else table.compute()


def _run_with_operands(
    planner: Planner, data: Any, image: Image | None, call: Mapping[str, Any], counts: bool
) -> Outcome:
    library = library_of(data)
    array = data if isinstance(data, FileArray) else library.accept(data)
    loan = Loan(call, array)
    # A planner of its own, so that no plan outlives the call and keeps a file open or an array alive.
    bound = planner.replacing(SecondInput, loan.bind)
    with creating(planner.destinations):
        outcome = _run_now(bound, array, image, call, counts)
    if loan.must_wait and not isinstance(array, FileArray):
        DEFAULT_CONTEXT.synchronize(library.export(array), library.stream(array))
    return outcome


def _run_now(planner: Planner, data: Any, image: Image | None, call: Mapping[str, Any], counts: bool) -> Outcome:
    library = library_of(data)
    is_file = type(data) is FileArray
    array = data if is_file else library.accept(data)
    axes = spacing = labels = out = out_dtype = findings = None
    context = DEFAULT_CONTEXT
    if call:
        axes, spacing, labels, out = call.get("axes"), call.get("input_spacing"), call.get("labels"), call.get("out")
        if spacing is not None:
            spacing = freeze(spacing)
        if out is not None:
            out = _checked_output(out, library)
            out_dtype = out.dtype
        if "findings" in call:
            findings = findings_of(call)
        context = context_for(call)

    described = None if image is None else describe(replace(image, array=array))
    key = (array.shape, array.dtype, axes, spacing, labels, described, out_dtype)
    kept = recall(planner.kept, key)
    if kept is None:
        overrides = {**call, "input_spacing": spacing}
        plan, output = planner.plan(described or describe(Image(array)), overrides, dtype_name(out_dtype))
        kept = (plan, output, None if plan.gives_table else library.dtype(output.dtype), plan.hints)
        remember(planner.kept, key, kept, _MAX_PLANS_PER_PLANNER)
    plan, output, dtype, hints = kept
    if hints:
        warn(hints)

    if out is None and dtype is not None:
        out = library.empty(output.shape, dtype, array)
    if is_file:
        source = array.reopened(call)
        report = source.stream(plan, None, {}) if out is None else source.fill(plan, library.export(out))
    elif out is None:
        report = plan.tabulate(library.export(array), context, library.stream(array))
    else:
        samples, stream = library.export(array), library.stream(array)
        report = plan.run(samples, library.export(out), context, stream, counts, findings is not None)
        library.finish(out, context)
    if report is not None:
        out = report[0] if out is None else out
        record(report[1], findings)
        warn(report[2])
    return out, plan, output


def _checked_output(out: Any, library: Library) -> Any:
    if type(out) is not np.ndarray:
        out = out.array if isinstance(out, Image) else out
        out = out.data if _foreign.has_dims(out) else out
    if library_of(out) is not library:
        raise TypeError(f"out is a {type(out).__name__} but the input is a {library.name} array; use one library")
    library.check_output(out)
    return out
