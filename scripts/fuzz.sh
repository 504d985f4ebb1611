#!/usr/bin/env bash
# Fuzzes the parsers of a build with TAMIS_FUZZ, one on each core: scripts/fuzz.sh BUILD [PARSER|all] [SECONDS]
# The inputs that it finds stay in BUILD/fuzz/ for the next time, beside its logs and any input that made it fail.
set -euo pipefail
cd "$(dirname "$0")/.."
export build=$1 seconds=${3:-600}
parser=${2:-all}

.venv/bin/python tests/fuzz/seeds.py "$build/bin/tamis" "$build/fuzz/inputs"
parsers=("$build"/fuzz/inputs/*)
[[ $parser == all ]] || parsers=("$build/fuzz/inputs/$parser")

fuzz() {
  local name=${1##*/} program=files
  [[ $name != words && $name != operands ]] || program=$name
  local stem=$build/fuzz/$name
  if "$build/bin/tamis_fuzz_$program" -max_total_time="$seconds" -timeout=30 -rss_limit_mb=4096 \
    -artifact_prefix="$stem-" "$1" >"$stem.log" 2>&1; then
    echo "$name: $(grep '^Done' "$stem.log")"
  else
    tail -n 60 "$stem.log"
    echo "$name: FAILED"
    return 1
  fi
}
export -f fuzz
# These two libraries lose a little memory when they give up on a damaged file.
printf 'leak:%s\n' libhdf5 libjpegxr >"$build/fuzz/leaks.txt"
export LSAN_OPTIONS=suppressions=$build/fuzz/leaks.txt
# Every input is written to a file, which is quickest in memory.
[[ ! -w /dev/shm ]] || export TMPDIR=/dev/shm
printf '%s\0' "${parsers[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'fuzz "$@"' fuzz
