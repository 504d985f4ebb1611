"""The notebook in examples/ runs in Jupyter's kernel, finds its nuclei and shows its pictures."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).resolve().parents[2] / "examples/count_nuclei.ipynb"


def test_the_notebook(package_environment, tmp_path):
    notebook = nbformat.read(NOTEBOOK, 4)
    NotebookClient(notebook, timeout=600).execute(env=package_environment, cwd=tmp_path)
    shown = [output["data"] for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output]
    assert "64" in [each["text/plain"] for each in shown]
    assert sum("image/png" in each for each in shown) == 3
