"""The functions that the build writes: their signatures, and what a type checker makes of them."""

import inspect
import typing

import pytest
import tamis
from tamis import _operations

COMMON = "border=None, value=None, dtype=None"
SIGNATURES = {
    "gaussian": f"sigma, *, derivative=None, truncate=4.0, {COMMON}",
    "box": f"size=None, *, radius=None, anchor=None, iterations=1, {COMMON}",
    "separable": f"kernel, *, {COMMON}",
    "convolve": f"kernel, *, algorithm='auto', normalize=False, {COMMON}",
    "dog": f"sigma, sigma2=None, *, truncate=4.0, {COMMON}",
    "frequency": "*, gaussian=None, dog=None, lowpass=None, highpass=None, order=None, transfer=None, grid='fft', "
    + COMMON,
    "spectrum": "*, log=False, dtype=None",
    "resize": "size=None, *, fit=None, scale=None, spacing=None, isotropic=False, like=None, keep_extent=False, "
    f"method=None, cubic=None, antialias=True, {COMMON}",
    "bin": "factor, *, dtype=None",
    "pad": f"width=None, *, to=None, multiple_of=None, fft=False, place=None, {COMMON}",
    "crop": f"region=None, *, like=None, nonzero=False, margin=None, place=None, {COMMON}",
    "convert": "dtype=None, *, gray=False, range=None, from_=None, clip=None",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_positions_and_defaults(name):
    expected = inspect.signature(eval(f"lambda a, {SIGNATURES[name]}: 0")).parameters
    found = inspect.signature(getattr(tamis, name)).parameters
    assert [(found[key].kind, found[key].default) for key in expected] == [
        (each.kind, each.default) for each in expected.values()
    ]
    positional = [key for key, each in expected.items() if each.kind is each.POSITIONAL_OR_KEYWORD]
    assert list(found)[: len(positional)] == positional


@pytest.mark.parametrize("name", _operations.__all__)
def test_every_operation_is_a_function_and_a_method(name):
    function, method = getattr(tamis, name), getattr(tamis.Pipeline, name)
    assert (name in tamis.__all__) == (name != "open")
    options = list(inspect.signature(function).parameters.values())[1:-1]
    assert options == list(inspect.signature(method).parameters.values())[1:-1]
    assert all(f"{option.name}: " in function.__doc__ for option in options)
    assert set(typing.get_type_hints(function)) == {"a", "call", "return", *(option.name for option in options)}
    assert ">>> " in function.__doc__
    assert " --" not in function.__doc__
