#!/usr/bin/env bash
# Runs every linter, beside a configured build: scripts/lint.sh BUILD
set -uo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/.." || exit

failed=()
stage() {
  echo "== $1"
  "$1" || failed+=("$1")
}

files() { git ls-files --cached --others --exclude-standard -z -- "$@"; }

layers() { python scripts/check_layers.py; }
formatting() { files '*.h' '*.c' '*.hpp' '*.cpp' '*.cuh' '*.cu' | xargs -0 clang-format --dry-run --Werror; }
shell() { files '*.sh' .ci/run | xargs -0 shellcheck; }
python_style() { ruff check && ruff format --check; }
# The package is whole only in the build, which writes its functions.
python_types() { mypy --strict "$build/python/tamis" scripts bench; }
# clang-tidy cannot parse current CUDA, so .cu files are left out.
tidy() { files '*.c' '*.cpp' | xargs -0 python scripts/tidy.py "$build"; }

for each in layers formatting shell python_style python_types tidy; do stage "$each"; done
for each in "${failed[@]}"; do echo "FAILED: $each"; done
((${#failed[@]} == 0))
