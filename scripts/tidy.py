"""Runs clang-tidy on every C and C++ file, beside a configured build: tidy.py BUILD FILE...

It spends most of its time in the standard headers, so it reads files together where the build does.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path


def members(unit: Path) -> set[Path]:
    """The files that a unit of the build stands for."""
    if unit.parent.name != "Unity":
        return {unit}
    return {Path(name) for name in re.findall(r'^#include "(.*)"', unit.read_text(), re.MULTILINE)}


def passes(commands: Path, unit: Path) -> bool:
    words = ["clang-tidy", "-p", str(commands), "--quiet", "--checks=-bugprone-suspicious-include", str(unit)]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main(build: Path, files: set[Path]) -> int:
    # A file that is compiled for several instruction sets is read for the first.
    commands = {
        Path(each["file"]): each for each in reversed(json.loads((build / "compile_commands.json").read_text()))
    }
    units = {unit: held for unit in commands if (held := members(unit) & files)}
    (build / "lint").mkdir(exist_ok=True)
    (build / "lint/compile_commands.json").write_text(json.dumps([commands[unit] for unit in units]))
    # For a file that this build leaves out, clang-tidy takes the command of a neighbour.
    units |= {file: {file} for file in files.difference(*units.values())}
    largest_first = sorted(units, key=lambda unit: -sum(file.stat().st_size for file in units[unit]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return int(not all(list(pool.map(partial(passes, build / "lint"), largest_first))))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), {Path(name).resolve() for name in sys.argv[2:]}))
