// Launching kernels, and their shared memory.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "cuda/runtime/check.hpp"
#include "tamis/context.hpp"

namespace tamis::cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffffU;

/// For launch bounds: `wanted` blocks of that size, or as many as a multiprocessor holds.
constexpr int blocks_at_once(int threads, int wanted) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 800
  constexpr int most_threads = 1024;
#else
  constexpr int most_threads = 1536;
#endif
  return std::min(wanted, most_threads / threads);
}

struct Launch {
  std::int64_t blocks;
  int threads;
  /// Above 48 KiB, `resident_blocks` must have been called for the kernel.
  std::int64_t shared_bytes;
  Stream stream;
};

template <class... Parameters>
void launch(void (*kernel)(Parameters...), const Launch& how, const std::type_identity_t<Parameters>&... arguments) {
  if (how.blocks > std::numeric_limits<std::int32_t>::max()) {
    fail<ArgumentError>("the array needs ", how.blocks,
                        " blocks of threads, and a GPU takes 2^31; process it in parts");
  }
  void* pointers[] = {const_cast<Parameters*>(&arguments)...};
  check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(static_cast<unsigned>(how.blocks)),
                         dim3(how.threads), pointers, how.shared_bytes, static_cast<cudaStream_t>(how.stream)),
        "launch a kernel");
}

/// The block's dynamic shared memory, aligned to 16 bytes.
template <class T>
__device__ T* shared_memory() {
  extern __shared__ float4 shared_storage[];
  return reinterpret_cast<T*>(shared_storage);
}

}  // namespace tamis::cuda
