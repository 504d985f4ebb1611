#!/usr/bin/env bash
# Installs two versions of Python from conda-forge into .venv/later, for testing that one wheel serves both.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v micromamba >/dev/null; then
  echo "There is no micromamba to install other versions of Python, so the wheel will not be tested."
  exit
fi

for version in 3.12 3.13; do
  [[ ! -x .venv/later/$version/bin/python ]] || continue
  echo "Installing into .venv/later: Python $version"
  micromamba create --quiet --yes --prefix "$PWD/.venv/later/$version" --channel conda-forge "python=$version" pip >/dev/null
done
.venv/later/3.12/bin/python -m pip install --quiet --disable-pip-version-check --root-user-action ignore \
  --requirement requirements/build.txt --requirement requirements/wheel.txt
