"""Operations in a row, on an array whose axes have numbers instead of names."""

import copy
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self

from tamis import _call, _operands
from tamis._libraries import library_of
from tamis._planner import Planner, Step, recall, remember, step_of
from tamis.ndimage._arrays import Array, accepted, filled, type_of

_MAX_PLANNERS = 32
_planners: dict[Any, Planner] = {}

# The operations that make nothing but 0 and 1 of a mask, given such a constant.
_KEEPING_MASKS = frozenset({"crop", "erode", "dilate", "median", "percentile", "fill-holes"})
_WITHOUT_DTYPE = frozenset({"label", "fill-holes"})


class Chain:
    """An array and the steps to come. In a step's options, a dict goes by the numbers of the axes.

    As many of the `worked` axes as possible become spatial, and a short last axis that is left alone becomes c.
    With `only`, no others are spatial, as an operation on whole volumes needs.
    """

    def __init__(self, array: Array, worked: Collection[int] = (), *, only: bool = False) -> None:
        if array.ndim > 5:
            raise ValueError(f"the array has {array.ndim} axes; Tamis takes at most 5")
        self.array, self.shape = array, tuple(array.shape)
        self.steps: tuple[Step, ...] = ()
        last = max(array.ndim - 1, 0)
        has_channels = last > 0 and last not in worked and self.shape[last] <= 4
        candidates = worked if only else range(last if has_channels else last + 1)
        self.spatial = sorted(sorted(candidates, key=lambda axis: axis in worked)[-3:])
        others = [axis for axis in range(last + 1) if axis not in self.spatial]
        names = dict(zip(self.spatial[::-1], "xyz", strict=False)) | dict(zip(others[::-1], "ct", strict=False))
        self.letters = "".join(names[axis] for axis in range(last + 1))

    def then(self, name: str, **options: Any) -> Self:
        """The chain with one more step."""
        for key, value in options.items():
            if isinstance(value, dict):
                options[key] = {self.letters[axis]: each for axis, each in value.items()}
        longer = copy.copy(self)
        longer.steps = (*self.steps, step_of(name, options))
        return longer

    def combined(self, name: str, other: Array) -> Self:
        """With one more step, of arithmetic with a number or an array."""
        return self.then(name, by=_operands.operand(other, "by"))

    def cropped(self, region: dict[int, tuple[int, int]], border: Mapping[str, Any] | None = None) -> Self:
        """With one more step, unless `region` names no axis. Beyond the array it needs a border."""
        return self.then("crop", region=region, nonzero=False, **border or {}) if region else self

    def settled(self) -> Self:
        """The same image with no step to come, for using it several times."""
        if not self.steps:
            return self
        settled = copy.copy(self)
        settled.array, settled.steps = self.run(), ()
        return settled

    @property
    def planner(self) -> Planner:
        """Kept from call to call, with its plans, unless an option holds an array."""
        key = tuple((name, *options.items()) for name, options in self.steps)
        planner = recall(_planners, key) or Planner(self.steps)
        remember(_planners, key, planner, _MAX_PLANNERS)
        return planner

    def run(self, dtype: str | None = None, **call: Any) -> Any:
        """The result, rounded once to `dtype`. `call` has the keywords of every operation."""
        if 0 in self.shape:
            return filled(self.shape, 0, dtype or type_of(self.array), self.array)
        chain = self
        if dtype is not None:
            takes_dtype = self.steps and self.steps[-1][0] not in _WITHOUT_DTYPE
            chain = copy.copy(self) if takes_dtype else self.then("convert")
            *first, (name, options) = chain.steps
            chain.steps = (*first, (name, {**options, "dtype": dtype}))
        array = self.array if self.shape else self.array.reshape(1)
        result = _call.run(chain.planner, array, {"axes": self.letters, **call}, counts_saturated=False)
        return result if self.shape else result.reshape(())

    def mask(self) -> Array:
        """The boolean result: where it does not round to 0."""
        if type_of(self.array) == "bool" and all(
            name in _KEEPING_MASKS and options.get("value") in (None, 0, 1) for name, options in self.steps
        ):
            result = self.run("uint8")
            return result.view(library_of(result).dtype("bool")) if 0 not in self.shape else result != 0
        return accepted(self.run("int16") != 0)


def folded(name: str, terms: Iterable[Chain], dtype: str | None = None) -> Chain:
    """The terms joined by an operation such as "add". All but the last are computed, each into the next."""
    result, *others = terms
    for term in others:
        result = term.combined(name, result.run(dtype))
    return result
