"""The examples in the docstrings and in docs/python.md run, and give what they show."""

import doctest
import importlib
from pathlib import Path

import numpy as np
import pytest
import tamis

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = Path(tamis.__file__).parent
WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
    for path in PACKAGE.rglob("*.py")
    if ">>>" in path.read_text()
)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("stem", WITH_EXAMPLES)
def test_docstrings(stem):
    module = importlib.import_module(f"tamis.{stem}".removesuffix(".__init__"))
    result = doctest.testmod(module, globs={"np": np, "tamis": tamis})
    assert result.attempted > 0
    assert result.failed == 0


def test_the_manual():
    # A doctest's output ends at a blank line, so the fences become that.
    text = (ROOT / "docs/python.md").read_text().replace("```", "\n")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0))
    assert result.attempted > 0
    assert result.failed == 0
