"""Runs the benchmarks, prints each row as it finishes, and keeps a JSON file and a Markdown table up to date."""

import argparse
import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tamis

from bench import table
from bench.analysis import Analysis, analysis_rows
from bench.cpu import Cpu
from bench.files import file_jobs
from bench.gpu import Gpu
from bench.jobs import jobs
from bench.light_sheet import light_sheet_jobs
from bench.machine import Machine
from bench.measure import Bench, has_peers
from bench.nuclei import nuclei_jobs
from bench.readers import reading_jobs
from bench.results import Report, Result, explained
from bench.rows import cpu_rows, gpu_rows
from bench.stores import store_jobs
from bench.sweeps import SWEEPS, sweep, variants
from bench.window_sweep import WINDOW, window_sweep
from bench.workload import Workload


def parser_of_arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m bench", description="Times Tamis beside its peers and a copy.")
    add = parser.add_argument
    add("--device", choices=("cpu", "cuda"), default="cpu", help="cuda needs CuPy")
    add("--rows", type=lambda text: text.upper().split(","), help="only these, such as G1,A7,W3")
    add("--match", default="", metavar="TEXT", help="only workloads whose name holds this, such as uint8")
    add("--no-peers", action="store_true", help="time only Tamis")
    add("--peers", type=lambda text: text.split(","), help="only these libraries, such as NPP,PyTorch")
    add("--variants", action="store_true", help="add odd sizes, pitched rows, every border and in place")
    add("--sweep", choices=(*SWEEPS, WINDOW), nargs="+", help="vary one parameter, instead of running the rows")
    add("--patience", type=float, default=3, metavar="SECONDS", help="after which a peer gets no more runs (3)")
    add("--shrink", type=int, default=1, metavar="N", help="divide every length by N, to try the harness out")
    add("--output", type=Path, metavar="STEM", help="writes STEM.json and STEM.md (build/bench/DEVICE)")
    add("--resume", action="store_true", help="keep the results that STEM.json has, and run the rest")
    return parser


def chosen_workloads(arguments: argparse.Namespace) -> list[Workload]:
    on_gpu = arguments.device == "cuda"
    if arguments.sweep:
        names = (name for name in arguments.sweep if name in SWEEPS)
        return [workload.shrunk(arguments.shrink) for name in names for workload in sweep(name, on_gpu)]
    workloads = []
    for row in gpu_rows() if on_gpu else cpu_rows():
        workloads.append(row.shrunk(arguments.shrink))
        if arguments.variants:
            workloads += variants(workloads[-1])
    return workloads


def chosen_analyses(arguments: argparse.Namespace) -> list[Analysis]:
    if arguments.sweep and WINDOW not in arguments.sweep:
        return []
    rows = window_sweep if arguments.sweep else analysis_rows
    return [analysis.shrunk(arguments.shrink) for analysis in rows(arguments.device == "cuda")]


def save(report: Report, stem: Path) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    Path(f"{stem}.json").write_text(json.dumps(report, indent=1) + "\n")
    Path(f"{stem}.md").write_text(table.markdown(report))


def main() -> int:
    parser = parser_of_arguments()
    arguments = parser.parse_args()
    if arguments.shrink < 1:
        parser.error("--shrink must be 1 or more")
    stem = arguments.output or Path("build/bench", arguments.device + "-sweeps" * bool(arguments.sweep))
    earlier = Path(f"{stem}.json")
    results: list[Result] = json.loads(earlier.read_text())["results"] if arguments.resume and earlier.exists() else []
    done = {(result["row"], result["workload"]) for result in results}

    def is_wanted(row: str, name: str) -> bool:
        return (not arguments.rows or row in arguments.rows) and arguments.match in name and (row, name) not in done

    def is_peer(library: str) -> bool:
        return with_peers and (not arguments.peers or library in arguments.peers)

    with_peers = not arguments.no_peers
    workloads = [workload for workload in chosen_workloads(arguments) if is_wanted(workload.row, str(workload))]
    analyses = [analysis for analysis in chosen_analyses(arguments) if is_wanted(analysis.row, str(analysis))]
    tasks: list[tuple[str, str, Callable[[Result], None]]] = []
    if arguments.device == "cpu" and not arguments.sweep:
        every_job = (
            *jobs(arguments.shrink, with_peers, arguments.patience),
            *file_jobs(arguments.shrink),
            *store_jobs(arguments.shrink),
        )
        tasks = [job for job in every_job if is_wanted(*job[:2])]
        tasks += [job for job in reading_jobs(arguments.shrink) if is_wanted(*job[:2])]
    if not arguments.sweep:
        for chains in (nuclei_jobs, light_sheet_jobs):
            tasks += [job for job in chains(arguments.device, arguments.shrink, with_peers) if is_wanted(*job[:2])]
    if not (workloads or analyses or tasks or results):
        parser.error(f"--rows and --match leave nothing to run on --device {arguments.device}")

    try:
        machine: Machine = Gpu(arguments.shrink) if arguments.device == "cuda" else Cpu(arguments.shrink)
    except ModuleNotFoundError as error:
        parser.error(f"--device cuda needs CuPy ({error}); install it, as with `pip install cupy-cuda13x`")
    bench = Bench(machine, is_peer, arguments.patience)
    tasks[:0] = [(analysis.row, str(analysis), partial(bench.measure_analysis, analysis)) for analysis in analyses]
    tasks[:0] = [(workload.row, str(workload), partial(bench.measure, workload)) for workload in workloads]
    report: Report = {"machine": {**machine.facts, "Tamis": tamis.__version__}, "results": results}
    print(table.heading(report), flush=True)
    machine.prepare_peers([workload for workload in workloads if has_peers(workload)], is_peer)

    for row, name, measure in tasks:
        result: Result = {"row": row, "workload": name}
        try:
            measure(result)
        except Exception as error:
            result["failure"] = explained(error)
        results.append(result)
        print(table.line(result), flush=True)
        save(report, stem)
        if not machine.recover():
            # After a fault in a kernel, CUDA refuses all further work from the process.
            os.execv(sys.executable, [sys.executable, "-m", "bench", *sys.argv[1:], "--resume"])
    print(f"\n{table.summary(results)}\nThe results are in {stem}.json and {stem}.md")
    return int(any(map(table.is_wrong, results)))


if __name__ == "__main__":
    sys.exit(main())
