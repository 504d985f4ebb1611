// Instructions that CUDA C++ has no name for.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstdint>
#include <type_traits>

namespace tamis::cuda {

/// To an 8- or 16-bit integer: to nearest with ties to even, saturated, and NaN as 0.
template <class T>
__device__ __forceinline__ T round_saturated(float value) {
  int result;
  if constexpr (std::is_same_v<T, std::uint8_t>) asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(result) : "f"(value));
  if constexpr (std::is_same_v<T, std::int8_t>) asm("cvt.rni.sat.s8.f32 %0, %1;" : "=r"(result) : "f"(value));
  if constexpr (std::is_same_v<T, std::uint16_t>) asm("cvt.rni.sat.u16.f32 %0, %1;" : "=r"(result) : "f"(value));
  if constexpr (std::is_same_v<T, std::int16_t>) asm("cvt.rni.sat.s16.f32 %0, %1;" : "=r"(result) : "f"(value));
  return static_cast<T>(result);
}

/// Starts a copy into shared memory that takes no register, where the GPU can.
__device__ __forceinline__ void copy_async(float* to, const void* from) { __pipeline_memcpy_async(to, from, 4); }

__device__ __forceinline__ void wait_for_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// Starts bringing the line of `address` into the L2 cache.
__device__ __forceinline__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace tamis::cuda
