#include "cuda/runtime/limits.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "core/arithmetic.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/runtime.hpp"

namespace tamis::cuda {

namespace {

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "find the current GPU");
  return device;
}

int attribute(cudaDeviceAttr which, int device = current_device()) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "describe the GPU");
  return value;
}

int architecture(int device) {
  return 10 * attribute(cudaDevAttrComputeCapabilityMajor, device) +
         attribute(cudaDevAttrComputeCapabilityMinor, device);
}

}  // namespace

Rates peak_rates(Device device) {
  const int card = device.ordinal();
  const double lanes = (architecture(card) <= 80 ? 64.0 : 128.0) * attribute(cudaDevAttrMultiProcessorCount, card);
  const double rate = lanes * 1e3 * attribute(cudaDevAttrClockRate, card);
  return {rate, rate / attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, card)};
}

std::int64_t max_shared_bytes() {
  static const char* const cap = std::getenv("TAMIS_GPU_SHARED_KIB");
  const std::int64_t most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  // No card that Tamis runs on has less.
  return cap == nullptr ? most : std::clamp<std::int64_t>(std::strtol(cap, nullptr, 10), 64, most / kib) * kib;
}

std::int64_t resident_blocks(const void* kernel, int threads, std::int64_t shared_bytes) {
  // Always the same value, so that threads which prepare one kernel for different sizes do not race.
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(max_shared_bytes())),
        "load a kernel");
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes), "load a kernel");
  return std::int64_t{std::max(blocks, 1)} * attribute(cudaDevAttrMultiProcessorCount);
}

int native_architecture(const void* kernel) {
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel), "load a kernel");
  const int card = architecture(current_device());
  return compiled.ptxVersion == card ? card : 0;
}

std::pair<int, unsigned> best_chunks(const March& march, std::int64_t blocks, std::int64_t resident) {
  const std::int64_t fewest_waves = ceil_div(ceil_div(march.length, march.longest_chunk) * blocks, resident);
  std::int64_t best = 0;
  std::int64_t best_cost = std::numeric_limits<std::int64_t>::max();
  for (std::int64_t waves = fewest_waves; waves < fewest_waves + 8; ++waves) {
    const std::int64_t chunk = round_up(ceil_div(march.length, waves * resident / blocks), march.granule);
    const std::int64_t cost = ceil_div(ceil_div(march.length, chunk) * blocks, resident) * (chunk + march.start_cost);
    if (cost < best_cost) {
      best = chunk;
      best_cost = cost;
    }
  }
  return {static_cast<int>(best), static_cast<unsigned>(ceil_div(march.length, best))};
}

int even_tile(std::int64_t length, int widest, int granule) {
  if (length <= widest) return static_cast<int>(length);
  if (widest < granule) return widest;
  const std::int64_t tiles = ceil_div(length, widest / granule * granule);
  return static_cast<int>(round_up(ceil_div(length, tiles), granule));
}

}  // namespace tamis::cuda
