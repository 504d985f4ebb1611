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

/// Past the first-level cache, each sector is fetched twice unless source and target start equally far into one.
enum class Route { past_cache, through_cache };

/// `copy_async` for 16 bytes.
template <Route route>
__device__ __forceinline__ void copy_vector_async(float* to, const void* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (route == Route::through_cache) {
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
    return;
  }
#endif
  __pipeline_memcpy_async(to, from, 16);
}

__device__ __forceinline__ void wait_for_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

// The tensor cores, where `tuning::tensor_architecture` has them used. See mma.m16n8k16 and ldmatrix in the PTX manual.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
#define TAMIS_TENSOR_ASM(...) asm(__VA_ARGS__)
#define TAMIS_TENSOR_LOAD_ASM(...) asm volatile(__VA_ARGS__ : "memory")
#else
#define TAMIS_TENSOR_ASM(...) __trap()
#define TAMIS_TENSOR_LOAD_ASM(...) __trap()
#endif

/// To the nearest halves that are finite.
__device__ __forceinline__ unsigned to_halves(float first, float second) {
  unsigned pair = 0;
  TAMIS_TENSOR_ASM("cvt.rn.satfinite.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
  return pair;
}

/// A warp adds the product of 16 × 16 and 16 × 8 halves to 16 × 8 floats, of which each lane has four.
__device__ __forceinline__ void add_product(const uint4& left, const uint2& right, float* sums) {
  TAMIS_TENSOR_ASM(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
}

/// A warp loads four matrices of 8 × 8 halves from shared memory. Each lane names a row.
template <bool is_transposed>
__device__ __forceinline__ uint4 load_matrices(const uint4* row) {
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(row));
  uint4 pairs{};
  if constexpr (is_transposed) {
    TAMIS_TENSOR_LOAD_ASM("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                          : "=r"(pairs.x), "=r"(pairs.y), "=r"(pairs.z), "=r"(pairs.w)
                          : "r"(address));
  } else {
    TAMIS_TENSOR_LOAD_ASM("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                          : "=r"(pairs.x), "=r"(pairs.y), "=r"(pairs.z), "=r"(pairs.w)
                          : "r"(address));
  }
  return pairs;
}

/// A barrier for one of up to 15 teams of neighbouring warps.
__device__ __forceinline__ void synchronize_team(int team, int warps) {
  asm volatile("bar.sync %0, %1;" ::"r"(team + 1), "r"(warps * 32) : "memory");
}

/// With `__ldg`, the compiler would hold the sample in 16 bits and widen it again at each use.
template <class T>
__device__ __forceinline__ unsigned load_widened(const T* address) {
  unsigned bits;
  if constexpr (std::is_same_v<T, std::uint8_t>) asm("ld.global.nc.u8 %0, [%1];" : "=r"(bits) : "l"(address));
  if constexpr (std::is_same_v<T, std::uint16_t>) asm("ld.global.nc.u16 %0, [%1];" : "=r"(bits) : "l"(address));
  return bits;
}

/// Starts bringing the line of `address` into the L2 cache.
__device__ __forceinline__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace tamis::cuda
