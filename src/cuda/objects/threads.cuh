// What the kernels for objects share: a thread for each item, and ranks by counting bits.
#pragma once

#include <cstdint>

#include "core/arithmetic.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/objects/tuning.hpp"
#include "plan/procedure.hpp"

namespace tamis::cuda {

inline __device__ std::uint32_t own_item() { return blockIdx.x * tuning::object_threads + threadIdx.x; }

template <class... Parameters>
void launch_for_items(void (*kernel)(Parameters...), std::int64_t items, const Workspace& workspace,
                      const std::type_identity_t<Parameters>&... arguments) {
  if (items == 0) return;
  launch(kernel, {ceil_div(items, tuning::object_threads), tuning::object_threads, 0, workspace.queue().stream},
         arguments...);
}

inline void clear_bytes(void* data, std::int64_t bytes, const Workspace& workspace) {
  if (bytes == 0) return;
  check(cudaMemsetAsync(data, 0, bytes, static_cast<cudaStream_t>(workspace.queue().stream)), "clear memory");
}

/// Writes for each of one or more words how many bits are set in those before it, and waits for the number in all.
std::uint32_t count_bits(const std::uint32_t* words, std::uint32_t count, std::uint32_t* before,
                         const Workspace& workspace);

/// Every thread of a warp calls it. A word that has no item below `items` is not written.
inline __device__ void write_bit(std::uint32_t* words, std::uint32_t items, bool is_set) {
  const std::uint32_t word = __ballot_sync(whole_warp, is_set);
  if (threadIdx.x % warp_size == 0 && own_item() < items) words[own_item() / warp_size] = word;
}

/// How many bits are set before that of `item`.
inline __device__ std::uint32_t rank_of(const std::uint32_t* words, const std::uint32_t* before, std::uint32_t item) {
  return before[item / 32] + __popc(words[item / 32] & ((1U << item % 32) - 1));
}

}  // namespace tamis::cuda
