// What a warp does with the tiles of tensor_pass.hpp.
#pragma once

#include "cuda/device/marching.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/filter/tensor_pass.hpp"

namespace tamis::cuda::tensor {

/// A lane's share of a tile of floats. Entry i of lane 4 g + t is in row g + i / 2 % 2 * 8, and in column
/// 2 t + i % 2 + i / 4 * 8. A product comes out so, and a left factor goes in so.
using Floats = float[8];

/// Eight numbers: a lane's share of a factor, or a piece of a line.
struct Halves {
  uint4 high;
  uint4 low;
};

/// 32 of those in shared memory.
struct SharedTile {
  [[nodiscard]] __device__ Halves load(int i) const { return {high[i], low[i]}; }

  __device__ void store(int i, const Halves& halves) {
    high[i] = halves.high;
    low[i] = halves.low;
  }

  /// Of a tile of pieces. In a left factor, piece 16 p + l has the inputs from 8 p on of line l. In a right one, it has
  /// input l of the lines from 8 p on.
  template <Factor kind>
  [[nodiscard]] __device__ Halves factor(int lane) const {
    return {load_matrices<kind == Factor::right>(high + lane), load_matrices<kind == Factor::right>(low + lane)};
  }

  uint4 high[warp_size];
  uint4 low[warp_size];
};
static_assert(sizeof(SharedTile) == tile_bytes);

/// Of eight values.
__device__ __forceinline__ Halves split(const float* values) {
  unsigned high[4];
  unsigned low[4];
#pragma unroll
  for (int i = 0; i < 4; ++i, values += 2) {
    high[i] = to_halves(values[0], values[1]);
    low[i] = to_halves(values[0] - value_of<__half>(high[i]), values[1] - value_of<__half>(high[i] >> 16));
  }
  return {{high[0], high[1], high[2], high[3]}, {low[0], low[1], low[2], low[3]}};
}

template <int n>
__device__ __forceinline__ void scale(float (&values)[n], float factor) {
#pragma unroll
  for (float& value : values) value *= factor;
}

/// Every thread of the block calls it, and then synchronises.
__device__ inline void copy_weights(const Axis& axis, SharedTile* to) {
  for (int i = threadIdx.x; i < axis.weight_bytes / 16; i += blockDim.x) {
    reinterpret_cast<uint4*>(to)[i] = static_cast<const uint4*>(axis.weights)[i];
  }
}

/// Adds the product of the weights and `inputs(i)` to sums[i]. If the inputs are the left factor, the rows of the sums
/// are their lines; otherwise the columns are.
template <Factor kind, int n, class Inputs>
__device__ __forceinline__ void add_products(const uint4& weights, const Inputs& inputs, Floats (&sums)[n]) {
#pragma unroll
  for (int i = 0; i < n; ++i) {
    const uint4& left = kind == Factor::left ? inputs(i) : weights;
    const uint4& right = kind == Factor::left ? weights : inputs(i);
    add_product(left, {right.x, right.y}, sums[i]);
    add_product(left, {right.z, right.w}, sums[i] + 4);
  }
}

/// The same for inputs that have two halves.
template <Factor kind, int n, class Inputs>
__device__ __forceinline__ void add_high_products(const uint4& weights, const Inputs& inputs, Floats (&sums)[n]) {
  add_products<kind>(
      weights, [&](int i) -> const uint4& { return inputs(i).high; }, sums);
}

/// The two products that have a low half. The cores round towards 0, so these are best added while the sums are small.
template <Factor kind, int n, class Inputs>
__device__ __forceinline__ void add_small_products(const Halves& weights, const Inputs& inputs, Floats (&sums)[n]) {
  add_high_products<kind>(weights.low, inputs, sums);
  add_products<kind>(
      weights.high, [&](int i) -> const uint4& { return inputs(i).low; }, sums);
}

/// Stores straight from a product would each fill only a part of many sectors of the cache, which is slow.
struct Turntable {
  /// Gives each lane a row of two tiles, one above the other.
  __device__ __forceinline__ void turn(const Floats& upper, const Floats& lower, float (&row)[side]) {
    const int lane = threadIdx.x % warp_size;
    __syncwarp();
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float* const own = (i < 2 ? upper : lower) + i % 2 * 2;
      quads[lane % 4][8 * i + lane / 4] = {{own[0], own[1], own[4], own[5]}};
    }
    __syncwarp();
#pragma unroll
    for (int t = 0; t < 4; ++t) {
      const Vector<float> quad = quads[t][lane];
#pragma unroll
      for (int i = 0; i < 4; ++i) row[2 * t + i % 2 + i / 2 * 8] = quad.lanes[i];
    }
  }

  /// With the gaps, eight neighbouring lanes use different banks.
  Vector<float> quads[4][warp_size + 2];
};

/// Stores values[i], `stride` bytes apart, for first <= i < end.
template <int n>
__device__ __forceinline__ void store_between(std::byte* address, std::int64_t stride, DType dtype,
                                              const float (&values)[n], int first, int end) {
  // Bits become predicates several at a time.
  const auto below = [](int i) { return __funnelshift_lc(~0U, 0U, max(i, 0)); };
  const unsigned wanted = below(end) & ~below(first);
  with_type<float>(dtype, [&](auto type) {
#pragma unroll
    for (int i = 0; i < n; ++i, address += stride) {
      // Otherwise the compiler makes each address anew, with a product.
      asm("" : "+l"(address));
      const auto sample = from_work<decltype(type)>(values[i]);
      if ((wanted >> i & 1) != 0) *reinterpret_cast<decltype(type)*>(address) = sample;
    }
  });
}

}  // namespace tamis::cuda::tensor
