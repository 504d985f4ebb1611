"""The keywords that a caller has given, and advice on those that Tamis lacks."""

from collections.abc import Collection, Mapping
from typing import Any

# What other libraries call an option, and its names here, the likeliest first.
_ELSEWHERE = {
    "mode": ("border",),
    "boundary": ("border",),
    "borderType": ("border",),
    "order": ("method", "derivative"),
    "interpolation": ("method",),
    "cval": ("value",),
    "constant_values": ("value",),
    "output": ("out",),
    "dst": ("out",),
    "axis": ("along", "axes"),
    "structure": ("footprint", "connectivity"),
    "anti_aliasing": ("antialias",),
    "spacing": ("input_spacing",),
    "sampling": ("input_spacing",),
}


def refuse_unknown(unknown: Collection[str], known: Collection[str]) -> None:
    """Refuses the first of `unknown`, as Python would, and names the one of `known` that was probably meant."""
    for name in unknown:
        from difflib import get_close_matches

        meant = [each for each in _ELSEWHERE.get(name, ()) if each in known] or get_close_matches(name, known, 1)
        raise TypeError(f"unexpected keyword argument {name!r}" + (f"; did you mean {meant[0]}=?" if meant else ""))


def given(arguments: Mapping[str, Any], *kinds: Any) -> dict[str, Any]:
    """Those of a function's `locals()` that are not None, and are keys of one of these typed dicts."""
    if arguments.get("unknown"):
        refuse_unknown(arguments["unknown"], arguments.keys() - {"unknown", "self"})
    return {name: value for kind in kinds for name in kind.__annotations__ if (value := arguments[name]) is not None}
