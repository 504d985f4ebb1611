"""The functions that the build writes: their signatures, and what a type checker makes of them."""

import inspect
import subprocess
import sys
import typing

import jedi
import numpy as np
import pytest
import tamis
from tamis import _operations, _types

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


def keywords(function):
    return set(inspect.signature(function).parameters) - {"self", "a", "unknown"}


@pytest.mark.parametrize("name", [*_operations.__all__, "open"])
def test_every_operation_is_a_function_and_a_method(name):
    function, method = getattr(_operations, name), getattr(tamis.Pipeline, name)
    assert (name in tamis.__all__) == (name != "open")
    options = list(inspect.signature(method).parameters.values())[1:-1]
    parameters = list(inspect.signature(function).parameters.values())[1:-1]
    assert parameters[: len(options)] == options
    assert [each.name for each in parameters[len(options) :]] == list(_types.Call.__annotations__)
    assert all(f"{option.name}: " in function.__doc__ for option in options)
    assert set(typing.get_type_hints(function)) == {"a", "unknown", "return", *keywords(function)}
    assert ">>> " in function.__doc__
    assert " --" not in function.__doc__


def test_open_takes_the_keywords_of_both_its_meanings():
    assert keywords(tamis.open) == keywords(_operations.open) | keywords(tamis.info) - {"path"}
    with pytest.raises(TypeError, match="series= is for a file"):
        tamis.open(np.zeros(5), 3, series=1)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("gaussian(a, ax", "axes="),
        ("write(p, a, lev", "levels="),
        ("Pipeline().run(p, mem", "memory="),
        ("ndim", "ndimage"),
    ],
)
def test_keywords_complete_in_an_editor(typed, completed):
    script = jedi.Script(f"import tamis\ntamis.{typed}", environment=jedi.InterpreterEnvironment())
    assert completed in [each.name for each in script.complete()]


@pytest.mark.parametrize(
    ("name", "keyword", "meant"),
    [
        ("gaussian", "mode", "border"),
        ("resize", "order", "method"),
        ("gaussian", "order", "derivative"),
        ("box", "thread", "threads"),
    ],
)
def test_the_keywords_of_other_libraries_get_a_hint(name, keyword, meant):
    with pytest.raises(TypeError, match=f"'{keyword}'; did you mean {meant}="):
        getattr(tamis, name)(np.zeros(5), 3, **{keyword: 1})


def test_importing_the_package_reaches_ndimage(package_environment):
    use = "import tamis; print(tamis.ndimage.gaussian_filter([2.0, 2.0], 1))"
    assert subprocess.check_output([sys.executable, "-c", use], env=package_environment, text=True) == "[2. 2.]\n"
