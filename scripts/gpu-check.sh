#!/usr/bin/env bash
# Runs the GPU tests, compute-sanitizer and the GPU benchmarks on a build: scripts/gpu-check.sh BUILD
# It installs and compiles nothing. Every stage runs, and the status says whether all passed.
set -uo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/.." || exit
PATH=$PATH:/usr/local/cuda/bin
export TAMIS=$build/bin/tamis TAMIS_REQUIRE_GPU=1 PYTHONPATH=$build/python${PYTHONPATH:+:$PYTHONPATH}

if ! "$TAMIS" devices | grep '^cuda:'; then
  "$TAMIS" devices
  echo "This check needs a GPU, and a build with CUDA." >&2
  exit 1
fi

failed=()
stage() {
  echo "== $*"
  "$@" || failed+=("$*")
}

# gpu_tests PROGRAM [EXCEPT]
gpu_tests() {
  "$1" --gtest_list_tests --gtest_filter="*cuda*:*Cuda*-${2:-}" | awk '/^[^ ]/ { suite = $1 } /^  / { print suite $1 }'
}

programs=()
for program in "$build"/bin/tamis_*_tests; do
  [[ -z $(gpu_tests "$program") ]] || programs+=("$program")
done
((${#programs[@]})) || failed+=("finding the GPU tests")

for program in "${programs[@]}"; do stage "$program" --gtest_brief=1 --gtest_filter='*cuda*:*Cuda*'; done
# As on cards of compute capability 7.5, and of 8.6, 8.9 and 12.0.
for kib in 64 99; do
  for program in "${programs[@]}"; do
    stage env TAMIS_GPU_SHARED_KIB=$kib "$program" --gtest_brief=1 --gtest_filter='*cuda*:*Cuda*-*Huge*'
  done
done
stage "$build/bin/tamis_drop_ins_test" 0
stage python3 -m pytest tests/python/test_gpu.py

# sanitize TOOL PROGRAM TEST
sanitize() {
  local stride=${TAMIS_SANITIZER_STRIDE:-1} options=() log
  if [[ $1 == racecheck ]]; then
    # It is far slower than the others. So it gets fewer cases, not cuFFT's kernels, and only the first iterations.
    stride=$((stride * 13))
    options=(--kernel-name kns=tamis --launch-count 100)
  fi
  # initcheck loses track of memory when several threads allocate while others' kernels run, and
  # --track-stream-ordered-races reports uses that the host has ordered. sanitizer_faults.cu shows both without Tamis.
  [[ $1 != initcheck || $3 != *Threads* ]] || options=(--force-blocking-launches)
  # The tool can lose track of launches from many threads at once, or hang. The tests provoke some errors of the runtime
  # on purpose, such as running out of memory.
  if log=$(TAMIS_CASE_THREADS=1 TAMIS_CASE_STRIDE=$stride compute-sanitizer --tool "$1" --error-exitcode 1 \
    --report-api-errors no "${options[@]}" "$2" --gtest_brief=1 --gtest_filter="$3" 2>&1); then
    echo "$1 $3: passed in $SECONDS s"
  else
    printf '%s\n%s\n' "$(head -n 100 <<<"$log")" "$1 $3: FAILED"
    return 1
  fi
}
export -f sanitize

# Each test gets a process of its own, and those run side by side.
sanitize_all() {
  local tool program skipped
  for tool in ${TAMIS_SANITIZERS:-memcheck initcheck racecheck}; do
    # Left out: what takes hours here, forks, or reads the card's free memory, of which the tool takes a share.
    skipped='*Huge*:*TenThousand*:*Fork*:*CountsAsRoom*'
    [[ $tool != racecheck ]] || skipped+=':*Threads*:HostArrays.*:Faults.*'
    for program in "${programs[@]}"; do
      gpu_tests "$program" "$skipped" | while read -r test; do printf '%s\0' "$tool" "$program" "$test"; done
    done
  done | xargs -0 -n 3 -P "${TAMIS_SANITIZER_JOBS:-$(nproc)}" bash -c 'sanitize "$@"' sanitize
}
stage sanitize_all

stage scripts/bench.sh "$build" cuda

for each in "${failed[@]}"; do echo "FAILED: $each"; done
((${#failed[@]} == 0))
