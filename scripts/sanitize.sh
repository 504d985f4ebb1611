#!/usr/bin/env bash
# Runs the tests under ASan and UBSan, and the threaded parts under TSan, in builds for the CPU only.
set -euo pipefail
cd "$(dirname "$0")/.."

# Tests ask for more memory than there is, on purpose, and start threads in a forked child.
export ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
export TSAN_OPTIONS=allocator_may_return_null=1:die_after_fork=0:halt_on_error=1
# Unoptimised code is slow, so they take a sample of the random cases.
export TAMIS_CASE_STRIDE=${TAMIS_CASE_STRIDE:-19}
# This test asks glibc about its heap, which the sanitizers do not use.
export GTEST_FILTER='-HostMemory.TenThousandCallsLeakNone*'

run_tests() {
  # Before Clang 18, the sanitizers cannot cope with how widely current kernels scatter addresses.
  local fixed=(setarch --addr-no-randomize)
  "${fixed[@]}" true 2>/dev/null || fixed=()
  "${fixed[@]}" ctest --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
}

cmake --preset asan --log-level=WARNING >/dev/null
cmake --build build-asan
# The poorer instruction sets share their source with the best, and would triple the time.
run_tests --test-dir build-asan --exclude-regex '_(baseline|avx2)$'
scripts/fuzz.sh build-asan all 2

cmake --preset tsan --log-level=WARNING >/dev/null
cmake --build build-tsan --target tamis_{core,cpu,fourier,stream,io}_tests
TAMIS_CASE_STRIDE=$((3 * TAMIS_CASE_STRIDE)) run_tests --test-dir build-tsan --tests-regex '^(core|cpu|fourier|stream|io)$'
