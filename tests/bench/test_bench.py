"""The benchmark harness runs at a small size, and notices wrong results. Nothing here judges a time."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# Runs the harness with a Gaussian and a Laplacian that are 1% too wide, and a box that raises.
SABOTAGED = """
import runpy, tamis
gaussian = tamis.Pipeline.gaussian
tamis.Pipeline.gaussian = lambda self, sigma: gaussian(self, sigma * 1.01)
laplace = tamis.Pipeline.laplace
tamis.Pipeline.laplace = lambda self, sigma: laplace(self, sigma * 1.01)
tamis.Pipeline.box = lambda self, size: 1 / 0
runpy.run_module("bench", run_name="__main__")
"""


@pytest.fixture
def bench(build_dir, tamis_path, tmp_path):
    def run(*words, start=("-m", "bench"), status=0):
        environment = {**os.environ, "PYTHONPATH": str(build_dir / "python"), "TAMIS": str(tamis_path)}
        command = [sys.executable, *start, "--shrink", "48", "--output", tmp_path / "out", *words]
        process = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
        assert process.returncode == status, process.stdout + process.stderr
        return json.loads((tmp_path / "out.json").read_text())["results"]

    return run


def test_rows_and_their_variants_agree_with_the_reference(bench, tmp_path):
    results = bench("--rows", "C4,C5,C7,C8,C9,W1", "--variants", "--no-peers")
    assert {result["row"] for result in results} == {"C4", "C5", "C7", "C8", "C9", "W1"}
    assert all(result["error"] <= 1 and result["timing"]["runs"] == 9 for result in results)
    assert "border=wrap" in (tmp_path / "out.md").read_text()


def test_analysis_rows_are_checked_and_judged(bench):
    results = bench("--rows", "A7", "--peers", "SciPy")
    assert [result["workload"].split()[0] for result in results] == ["gradient", "laplace"]
    assert all(result["error"] <= 1 and result["verdicts"][0]["ratio"] > 0 for result in results)
    (wrong,) = bench("--rows", "A7", "--match", "laplace", "--no-peers", start=("-c", SABOTAGED), status=1)
    assert wrong["error"] > 1


def test_rank_rows_are_right(bench):
    results = bench("--rows", "A1,A4,A5,A6", "--match", "uint16", "--no-peers")
    assert {result["workload"].split()[0] for result in results} == {"median", "erode", "tophat"}
    assert all(result["error"] == 0 for result in results)


def test_the_light_sheet_and_its_peer_both_find_the_beads(bench):
    (result,) = bench("--rows", "J2")
    assert result["error"] <= 1
    assert result["verdicts"][0]["ratio"] > 0


def test_object_rows_and_the_nuclei_are_right(bench):
    results = bench("--rows", "A15,A16,J1", "--peers", "SciPy")
    assert [result["workload"].split()[0] for result in results] == ["spots", "distance", "label", "measure", "nuclei"]
    assert all(result["error"] <= 1 for result in results)


def test_readers_agree_with_their_peers(bench):
    results = bench("--rows", "V1,V2,V3,V4,V5,V6,V7", "--shrink", "16")
    assert len({result["row"] for result in results}) == 7
    assert all(result["verdicts"][0]["ratio"] > 0 for result in results)


def test_wrong_results_and_exceptions_are_reported_and_the_rest_still_runs(bench):
    results = bench("--rows", "C2,C6,C7", "--match", "float32", "--no-peers", start=("-c", SABOTAGED), status=1)
    last = {result["row"]: result for result in results}
    assert last["C2"]["error"] > 1
    assert last["C6"]["failure"].startswith("ZeroDivisionError")
    assert last["C7"]["error"] <= 1


def test_a_target_is_judged_against_its_peer(bench):
    (result,) = bench("--rows", "C9", "--match", "float32 85x85")
    (peer,) = result["peers"]
    assert result["verdicts"][0]["ratio"] == pytest.approx(1.3 * result["timing"]["median"] / peer["timing"]["median"])


def test_resuming_keeps_what_is_done(bench):
    first = bench("--rows", "C8", "--no-peers")
    assert bench("--rows", "C7,C8", "--no-peers", "--resume")[:-1] == first
