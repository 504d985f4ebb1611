// Loading and storing samples whose type is known only at run time. Kernels switch on the type once
// for a whole batch of samples, so one kernel serves every type at next to no cost.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "cuda/device/intrinsics.cuh"
#include "tamis/description.hpp"

namespace tamis::cuda {

/// Calls `function(T{})` with the device's type for `dtype`. With `Work` float, it is one of the
/// types that are computed in float32; with double, any real type.
template <class Work, class Function>
__device__ __forceinline__ void with_type(DType dtype, Function function) {
  if (dtype == DType::float32) return function(float{});
  if (dtype == DType::uint16) return function(std::uint16_t{});
  if (dtype == DType::uint8) return function(std::uint8_t{});
  if (dtype == DType::int16) return function(std::int16_t{});
  if constexpr (std::is_same_v<Work, double>) {
    if (dtype == DType::float64) return function(double{});
    if (dtype == DType::uint32) return function(std::uint32_t{});
    if (dtype == DType::int32) return function(std::int32_t{});
    if (dtype == DType::uint64) return function(std::uint64_t{});
    if (dtype == DType::int64) return function(std::int64_t{});
  }
  if (dtype == DType::int8) return function(std::int8_t{});
  if (dtype == DType::float16) return function(__half{});
  return function(__nv_bfloat16{});
}

template <class Work, class T>
__device__ __forceinline__ Work to_work(T sample) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<Work>(sample);
  } else {
    return static_cast<float>(sample);
  }
}

/// Integers are rounded to nearest with ties to even and saturated, and NaN becomes 0.
template <class T, class Work>
__device__ __forceinline__ T from_work(Work value) {
  if constexpr (!std::is_integral_v<T>) {
    return static_cast<T>(value);
  } else if constexpr (std::is_same_v<Work, float>) {
    return round_saturated<T>(value);
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return value != value ? 0 : __double2ull_rn(value);
  } else {
    using Limits = std::numeric_limits<T>;
    const long long rounded = value != value ? 0 : __double2ll_rn(value);
    return rounded < Limits::min() ? Limits::min() : rounded > Limits::max() ? Limits::max() : static_cast<T>(rounded);
  }
}

template <class Work, class T>
__device__ __forceinline__ Work load_as(const std::byte* address) {
  return to_work<Work>(__ldg(reinterpret_cast<const T*>(address)));
}

template <class T, class Work>
__device__ __forceinline__ void store_as(std::byte* address, Work value) {
  *reinterpret_cast<T*>(address) = from_work<T>(value);
}

/// One sample. In a loop, put `with_type` around the loop instead.
template <class Work>
__device__ __forceinline__ Work load(const std::byte* address, DType dtype) {
  Work value;
  with_type<Work>(dtype, [&](auto type) { value = load_as<Work, decltype(type)>(address); });
  return value;
}

template <class Work>
__device__ __forceinline__ void store(std::byte* address, DType dtype, Work value) {
  with_type<Work>(dtype, [&](auto type) { store_as<decltype(type)>(address, value); });
}

/// Stores the first `count` of `values`, `stride` bytes apart.
template <class T, class Work, int n>
__device__ __forceinline__ void store_line_as(std::byte* address, std::int64_t stride, const Work (&values)[n],
                                              int count) {
#pragma unroll
  for (int i = 0; i < n; ++i, address += stride) {
    const T sample = from_work<T>(values[i]);
    if (i < count) *reinterpret_cast<T*>(address) = sample;
  }
}

template <class Work, int n>
__device__ __forceinline__ void store_line(std::byte* address, std::int64_t stride, DType dtype,
                                           const Work (&values)[n], int count) {
  with_type<Work>(dtype, [&](auto type) { store_line_as<decltype(type)>(address, stride, values, count); });
}

/// Of a sample of up to 32 bits that was loaded as an unsigned integer.
template <class T>
__device__ __forceinline__ float value_of(unsigned bits) {
  if constexpr (std::is_same_v<T, float>) return __uint_as_float(bits);
  if constexpr (std::is_same_v<T, __half>) return __half2float(__ushort_as_half(bits));
  if constexpr (std::is_same_v<T, __nv_bfloat16>) return __uint_as_float(bits << 16);
  if constexpr (std::is_integral_v<T>) return std::is_signed_v<T> ? static_cast<float>(static_cast<T>(bits)) : bits;
}

/// Whether one of the lowest n bits is set.
template <int n>
__device__ __forceinline__ bool has_any(unsigned bits) {
  return bits << (n < 32 ? 32 - n : 0) != 0;
}

/// Value i becomes `constant` where bit i is set.
template <int n>
__device__ __forceinline__ void put_constant(float (&values)[n], unsigned constant_bits, float constant) {
  if (!has_any<n>(constant_bits)) return;
#pragma unroll
  for (int i = 0; i < (n < 32 ? n : 32); ++i) {
    if (constant_bits >> i & 1) values[i] = constant;
  }
}

/// Samples on their way from memory. Nothing waits for them until `convert`, so work that lies
/// between the two calls hides their latency.
template <int rows, int columns = 1>
class Prefetch {
  static constexpr int n = rows * columns;

 public:
  __device__ __forceinline__ void start(const std::byte* const (&bases)[columns], const std::int64_t* offsets,
                                        DType dtype) {
    if (dtype == DType::float32) return start_as<std::uint32_t>(bases, offsets);
    if (dtype <= DType::int8) return start_as<std::uint8_t>(bases, offsets);
    start_as<std::uint16_t>(bases, offsets);
  }

  /// Column by column.
  __device__ __forceinline__ void convert(float* values, DType dtype) const {
    with_type<float>(dtype, [&](auto type) {
#pragma unroll
      for (int i = 0; i < n; ++i) values[i] = value_of<decltype(type)>(bits_[i]);
    });
  }

  __device__ __forceinline__ void convert(float* values, DType dtype, unsigned constant_bits, float constant) const {
    convert(values, dtype);
    put_constant(reinterpret_cast<float(&)[n]>(*values), constant_bits, constant);
  }

  /// The same, but floats stay in their registers. That pays in the kernels that are short of issue slots.
  __device__ __forceinline__ void take(float* values, DType dtype, unsigned constant_bits = 0, float constant = 0) {
    if (dtype != DType::float32 || has_any<n>(constant_bits)) {
      convert(values, dtype, constant_bits, constant);
#pragma unroll
      for (int i = 0; i < n; ++i) bits_[i] = __float_as_uint(values[i]);
    }
#pragma unroll
    for (int i = 0; i < n; ++i) values[i] = __uint_as_float(bits_[i]);
  }

 private:
  template <class Bits>
  __device__ __forceinline__ void start_as(const std::byte* const (&bases)[columns], const std::int64_t* offsets) {
    const auto* pairs = reinterpret_cast<const longlong2*>(offsets);
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const longlong2 pair = pairs[r / 2];
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        bits_[c * rows + r] = __ldg(reinterpret_cast<const Bits*>(bases[c] + (r % 2 == 0 ? pair.x : pair.y)));
      }
    }
  }

  unsigned bits_[n];
};

template <class T>
struct alignas(16) Vector {
  static constexpr int width = 16 / sizeof(T);
  T lanes[width];
};

/// Moves whole 16-byte vectors between registers and shared memory.
template <class Work, int n>
__device__ __forceinline__ void read_vectors(const Work* from, Work (&to)[n]) {
  constexpr int width = Vector<Work>::width;
#pragma unroll
  for (int i = 0; i < n; i += width) {
    const auto vector = reinterpret_cast<const Vector<Work>*>(from)[i / width];
#pragma unroll
    for (int lane = 0; lane < width; ++lane) to[i + lane] = vector.lanes[lane];
  }
}

template <class Work, int n>
__device__ __forceinline__ void write_vectors(const Work (&from)[n], Work* to) {
  constexpr int width = Vector<Work>::width;
#pragma unroll
  for (int i = 0; i < n; i += width) {
    Vector<Work> vector;
#pragma unroll
    for (int lane = 0; lane < width; ++lane) vector.lanes[lane] = from[i + lane];
    reinterpret_cast<Vector<Work>*>(to)[i / width] = vector;
  }
}

/// Moves `part` into `total`, and leaves in `part` what rounding lost. Doing so every few dozen terms
/// keeps a sum of any length within the accuracy bound.
template <class Work>
__device__ __forceinline__ void carry(Work& total, Work& part) {
  const Work sum = total + part;
  const Work lost = part - (sum - total);
  total = sum;
  part = isfinite(lost) ? lost : 0;
}

}  // namespace tamis::cuda
