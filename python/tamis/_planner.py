"""From steps to the library's plans, and the contexts that those run in."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias

from tamis import _native
from tamis._types import Limits, T
from tamis._values import Description, Destination, SecondInput, Several, dtype_name, freeze

# The name of an operation, and its options.
Step: TypeAlias = tuple[str, dict[str, Any]]

DEFAULT_CONTEXT = _native.Context()
_LIMITS = tuple(Limits.__annotations__)

# A context owns threads and scratch, which calls with the same limits share.
_context = lru_cache(8)(_native.Context)


def context_for(call: Mapping[str, Any]) -> _native.Context:
    """The context with the limits that `call` names."""
    limits = tuple(map(call.get, _LIMITS))
    return DEFAULT_CONTEXT if limits == (None, None, None, None) else _context(*limits)


def step_of(name: str, options: dict[str, Any]) -> Step:
    """The step, with its options as plain values."""
    return name, {key: dtype_name(value) if key == "dtype" else freeze(value) for key, value in options.items()}


class Planner:
    """Plans its steps for any input. Callers keep the plans for the inputs met lately in `kept`."""

    def __init__(self, steps: tuple[Step, ...]) -> None:
        self.steps = steps
        values = [each for _, options in steps for value in options.values() for each in _each(value)]
        self.has_operands = any(isinstance(value, SecondInput | Destination) for value in values)
        self.destinations = [value for value in values if isinstance(value, Destination)]
        self.is_resolved = not any(map(_awaits_region, steps))
        self.kept: dict[Any, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Planner, (self.steps,)

    def replacing(self, kind: type[T], change: Callable[[T], Any]) -> "Planner":
        """A planner in which each option of that kind is changed, in the order of the steps."""

        def changed(value: Any) -> Any:
            if isinstance(value, Several):
                return Several(map(changed, value))
            return change(value) if isinstance(value, kind) else value

        return Planner(
            tuple((name, {key: changed(value) for key, value in options.items()}) for name, options in self.steps)
        )

    def resolved(self, tabulate: Callable[["Planner"], Mapping[str, Any]]) -> "Planner":
        """A planner whose shapes do not depend on the samples, as from `tamis::resolved`, for any kind of input."""
        steps: list[Step] = []
        for step in self.steps:
            name, options = step
            if _awaits_region(step):
                box = tabulate(Planner((*(earlier for earlier in steps if earlier[0] != "save"), ("bounds", {}))))
                if not all(map(len, box.values())):
                    raise ValueError("crop: every sample is 0, so nonzero=True leaves nothing")
                axes = [axis for axis in "zyx" if f"{axis}0" in box]
                region = {axis: (int(box[f"{axis}0"][0]), int(box[f"{axis}1"][0])) for axis in axes}
                options = {**options, "nonzero": False, "region": freeze(region)}
            steps.append((name, options))
        return Planner(tuple(steps))

    def plan(
        self, description: Description, call: Mapping[str, Any], out_dtype: str | None = None
    ) -> tuple[_native.Plan, Description]:
        """A new plan, and the description of its result. `call` may hold axes, input_spacing, labels and limits."""
        steps = self.steps or (("convert", {}),)
        if out_dtype is not None and _native.gives_table(steps[-1][0]):
            raise TypeError("the result is a table, so there is no out= for it")
        if out_dtype not in (None, "bool"):
            steps = _giving(steps, out_dtype)
        plan = _native.Plan(description, dict(call), steps, context_for(call))
        output = Description(*plan.output)
        if (description.dtype, output.dtype) == ("bool", "uint8") and plan.only_picks and _adds_no_label(steps):
            output = output._replace(dtype="bool")
        if out_dtype == "bool" and output.dtype != "bool":
            raise TypeError(f"out is bool but the result is {output.dtype}; for a mask, pass out.view(numpy.uint8)")
        return plan, output


def _each(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, Several) else (value,)


def _awaits_region(step: Step) -> bool:
    """Options that contradict each other are left for the plan to refuse."""
    name, options = step
    return name == "crop" and bool(options["nonzero"]) and options["region"] is None and options["like"] is None


def _giving(steps: tuple[Step, ...], dtype: str | None) -> tuple[Step, ...]:
    if "dtype" not in steps[-1][1]:
        steps = (*steps, ("convert", {}))
    name, options = steps[-1]
    if options.get("dtype") not in (None, dtype):
        raise ValueError(f"dtype is {options['dtype']} but out is {dtype}")
    return (*steps[:-1], (name, {**options, "dtype": dtype}))


def _adds_no_label(steps: tuple[Step, ...]) -> bool:
    if any(part.description.dtype != "bool" for _, options in steps for part in options.get("with_") or ()):
        return False
    return all(options.get("dtype") is None and options.get("value") in (None, 0, 1) for _, options in steps)


def recall(cache: dict[Any, T], key: Any) -> T | None:
    """A key that holds an array cannot be hashed. Nothing is kept under it, which is right: the array may change."""
    try:
        return cache.get(key)
    except TypeError:
        return None


def remember(cache: dict[Any, T], key: Any, value: T, limit: int) -> None:
    """Keeps `value` among at most `limit` others."""
    with suppress(TypeError):
        cache[key] = value
    if len(cache) > limit:
        cache.clear()  # Unlike dropping the oldest, this needs no lock.
