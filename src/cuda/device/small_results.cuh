// Sums that kernels make for the host.
#pragma once

#include <cstdint>
#include <vector>

#include "cuda/device/launch.cuh"
#include "cuda/runtime/runtime.hpp"
#include "plan/engine.hpp"

namespace tamis::cuda {

/// Every lane takes part, and gets the sum.
__device__ inline double sum_in_warp(double value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(whole_warp, value, distance);
  return value;
}

/// What `make` writes on the device.
template <class T, class Make>
std::vector<T> downloaded(std::int64_t count, const Queue& queue, const Make& make) {
  std::vector<T> values(count);
  const std::int64_t bytes = count * std::int64_t{sizeof(T)};
  const Scratch made = queue.allocate(bytes);
  make(reinterpret_cast<T*>(made.get()));
  copy_bytes(made.get(), values.data(), bytes, queue.stream);
  synchronize(queue.stream);
  return values;
}

}  // namespace tamis::cuda
