// Which outputs of a `Remap` a thread has, and the taps of one wherever they lie.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cuda/device/launch.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/remap/job.hpp"
#include "plan/remap/blend.hpp"

namespace tamis::cuda {

/// The outputs of a block.
struct RemapTile {
  __device__ __forceinline__ explicit RemapTile(const RemapJob& job) {
    unsigned rest = blockIdx.x;
    const auto digit = [&](const Divisor& base) {
      const unsigned all = rest;
      rest = base.into(all);
      return all - rest * base.value;
    };
    const unsigned inner_item = digit(job.inner_items);
    corner[2] = std::int64_t{digit(job.x_tiles)} << job.block.tile_bits(2);
    corner[1] = std::int64_t{digit(job.y_tiles)} << job.block.tile_bits(1);
    corner[0] = std::int64_t{digit(job.z_tiles)} << job.block.tile_bits(0);
    const unsigned time = digit(job.times);
    // A batch of t and c has two dimensions at most.
    const unsigned item = rest * job.inner_items.value + inner_item;
    const unsigned slow = job.fastest_items.into(item);
    const unsigned fast = item - slow * job.fastest_items.value;
    const Batch::Dimension* const dimensions = job.batch.dimensions;
    in = job.batch.in + (time * job.time_stride.in + fast * dimensions[0].stride.in + slow * dimensions[1].stride.in);
    out = job.batch.out +
          (time * job.time_stride.out + fast * dimensions[0].stride.out + slow * dimensions[1].stride.out);
#pragma unroll
    for (int a = 0; a < 3; ++a) {
      offsets[a] = job.offsets[time][a];
      out += corner[a] * job.maps[a].out_stride;
      extents[a] = static_cast<int>(std::min<std::int64_t>(job.maps[a].out.size() - corner[a], job.block.tile(a)));
    }
  }

  /// From the first output of the window.
  InSpace<std::int64_t> corner;
  /// As far as the window has the tile.
  InSpace<int> extents;
  /// Of the map, at the block's time point.
  InSpace<double> offsets;
  /// The block's item of the batch, and its first output.
  const std::byte* in;
  std::byte* out;
};

/// The outputs of a thread. An index is a coordinate in the tile, along the axis that the thread walks.
class RemapWalk {
 public:
  __device__ __forceinline__ RemapWalk(const RemapJob& job, const RemapTile& tile, unsigned thread)
      : kept(job.block.first_of(static_cast<int>(thread))), job_(job) {
    const bool walks_y = job.block.walked() == 1;
    first_ = walks_y ? kept[1] : kept[2];
    kept = {kept[0], walks_y ? 0 : kept[1], walks_y ? kept[2] : 0};
    const bool is_inside = kept[0] < tile.extents[0] && kept[1] < tile.extents[1] && kept[2] < tile.extents[2];
    end = !is_inside ? 0 : walks_y ? tile.extents[1] : tile.extents[2];
    InSpace<double> place;
#pragma unroll
    for (int a = 0; a < 3; ++a) place[a] = static_cast<double>(job.maps[a].out.begin + tile.corner[a] + kept[a]);
    origin_ = walks_y ? place[1] : place[2];
#pragma unroll
    for (int a = 0; a < 3; ++a) {
      const MapRow& row = job.axes[a].row;
      before_[a] = tile.offsets[a] + row.slopes[0] * place[0] + row.slopes[1] * (walks_y ? 0 : place[1]);
      after_[a] = row.slopes[2] * (walks_y ? place[2] : 0);
    }
  }

  [[nodiscard]] __device__ __forceinline__ int index(int step) const { return (first_ + step) & job_.walk_mask; }

  /// With the bits of `MapRow::at`. Unless `is_deep`, the map keeps planes.
  template <bool is_deep>
  [[nodiscard]] __device__ __forceinline__ InSpace<double> position(int index) const {
    const double walked = origin_ + index;
    InSpace<double> position = before_;
#pragma unroll
    for (int a = is_deep ? 0 : 1; a < 3; ++a) position[a] = before_[a] + job_.walk_slopes[a] * walked + after_[a];
    return position;
  }

  /// Of index 0, in an array with these strides.
  template <class Integer>
  [[nodiscard]] __device__ __forceinline__ Integer offset(const InSpace<Integer>& strides) const {
    return kept[0] * strides[0] + kept[1] * strides[1] + kept[2] * strides[2];
  }

  /// The place of index 0 in the tile.
  InSpace<int> kept;
  /// The window has the indices below this.
  int end;

 private:
  const RemapJob& job_;
  int first_;
  double origin_;
  /// The terms of a position that come before and after the walked axis's.
  InSpace<double> before_;
  InSpace<double> after_;
};

/// Of a mask with a bit for each step.
__device__ __forceinline__ int first_step(unsigned steps) { return __ffs(static_cast<int>(steps)) - 1; }

/// A position split at the point. One addition does that to 32 bits, where conversions take several times as long.
template <class Work>
struct FixedPosition {
  /// `bias` is `fixed_span` less a whole origin.
  __device__ __forceinline__ FixedPosition(double position, double bias) {
    constexpr unsigned upper_word_of_span = 0x41300000;
    const double sum = __dadd_rd(position, bias);
    whole = static_cast<unsigned>(__double2hiint(sum)) - upper_word_of_span;
    if constexpr (std::is_same_v<Work, float>) {
      fraction = static_cast<float>(static_cast<unsigned>(__double2loint(sum))) * 0x1p-32F;
    } else {
      fraction = position - floor(position);
    }
  }

  /// From the origin. It is at least `fixed_span` for a position that is below the origin, too far, or NaN.
  unsigned whole;
  Work fraction;
};

__device__ __forceinline__ bool has_place(const RemapJob& job, const InSpace<double>& position) {
  return job.axes[0].has(position[0]) && job.axes[1].has(position[1]) && job.axes[2].has(position[2]);
}

template <class Work>
__device__ __forceinline__ const TapWeights<Work>& tap_weights_of(const RemapJob& job) {
  if constexpr (std::is_same_v<Work, float>) {
    return job.narrow_weights;
  } else {
    return job.weights;
  }
}

/// For an output whose blend is not finite.
template <class Work>
__device__ __noinline__ Work weigh_at(const RemapJob& job, const std::byte* in, double z, double y, double x) {
  const InSpace<double> position{z, y, x};
  InSpace<Work> fractions;
  InSpace<std::int64_t> first;
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    const double whole = floor(position[a]);
    fractions[a] = static_cast<Work>(position[a] - whole);
    first[a] = static_cast<std::int64_t>(whole) - job.axes[a].before();
  }
  return weigh_plainly(job.axes, tap_weights_of<Work>(job), fractions, [&](int i, int j, int k) {
    const std::int64_t offset =
        job.maps[0].in_offset(first[0] + i) + job.maps[1].in_offset(first[1] + j) + job.maps[2].in_offset(first[2] + k);
    return is_missing(offset) ? static_cast<Work>(job.value) : load<Work>(in + offset, job.batch.in_type);
  });
}

}  // namespace tamis::cuda
