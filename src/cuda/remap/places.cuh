// Which outputs of a `Remap` a thread has, and the taps of one wherever they lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cuda/device/launch.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/remap/job.hpp"
#include "plan/remap/blend.hpp"

namespace tamis::cuda {

/// Indices count from the first output of the window.
struct RemapThread {
  __device__ __forceinline__ explicit RemapThread(const RemapJob& job) {
    unsigned rest = blockIdx.x;
    const auto digit = [&](const Divisor& base) {
      const unsigned all = rest;
      rest = base.into(all);
      return all - rest * base.value;
    };
    const unsigned inner_item = digit(job.inner_items);
    const unsigned in_group = digit(job.group_tiles);
    corner[2] = std::int64_t{digit(job.x_tiles)} * job.block.tile(2);
    corner[1] = std::int64_t{digit(job.y_tiles)} * job.block.tile(1);
    corner[0] = std::int64_t{digit(job.groups) * job.group_tiles.value + in_group} * job.block.tile(0);
    const Offsets item = job.batch.offsets(rest * job.inner_items.value + inner_item);

    const InSpace<int>& bits = job.block.bits;
    unsigned number = threadIdx.x;
    if (job.block.has_square_warps) number = (number & ~0x38U) | (number >> 2 & 0x08U) | (number << 1 & 0x30U);
    first[2] = corner[2] + (number & ((1U << bits[2]) - 1));
    first[1] = corner[1] + (number >> bits[2] & ((1U << bits[1]) - 1));
    first[0] = corner[0] + (number >> (bits[2] + bits[1]));
    in = job.batch.in + item.in;
    out = job.batch.out + item.out;
#pragma unroll
    for (int a = 0; a < 3; ++a) out += first[a] * job.maps[a].out_stride;
    const std::int64_t left = (job.maps[1].out.size() - first[1] + (1 << bits[1]) - 1) >> bits[1];
    const bool is_inside = first[0] < job.maps[0].out.size() && first[2] < job.maps[2].out.size() && left > 0;
    rows = !is_inside ? 0 : left < job.block.rows ? static_cast<int>(left) : job.block.rows;
  }

  InSpace<std::int64_t> corner;
  InSpace<std::int64_t> first;
  /// Those of its rows that the window has.
  int rows;
  /// The block's item of the batch, and the thread's first output.
  const std::byte* in;
  std::byte* out;
};

/// The positions of a thread's outputs.
class RemapWalk {
 public:
  __device__ __forceinline__ RemapWalk(const RemapJob& job, const RemapThread& thread)
      : job_(job), y_(coordinate(thread, 1)), step_(1 << job.block.bits[1]) {
#pragma unroll
    for (int a = 0; a < 3; ++a) {
      from_z_[a] = job.axes[a].row.offset + job.axes[a].row.slopes[0] * coordinate(thread, 0);
      from_x_[a] = job.axes[a].row.slopes[2] * coordinate(thread, 2);
    }
  }

  /// Of the row `later` after `row`, with the bits of `MapRow::at`.
  [[nodiscard]] __device__ __forceinline__ InSpace<double> at(int row, int later = 0) const {
    double y = fma(static_cast<double>(row), step_, y_);
    if (later != 0) y = fma(static_cast<double>(later), step_, y);
    InSpace<double> position;
#pragma unroll
    for (int a = 0; a < 3; ++a) position[a] = from_z_[a] + job_.axes[a].row.slopes[1] * y + from_x_[a];
    return position;
  }

 private:
  [[nodiscard]] __device__ double coordinate(const RemapThread& thread, int a) const {
    return static_cast<double>(job_.maps[a].out.begin + thread.first[a]);
  }

  const RemapJob& job_;
  double y_;
  double step_;
  InSpace<double> from_z_;
  InSpace<double> from_x_;
};

/// A position, cut off 32 bits after the point. One addition does that, where conversions take several times as long.
struct FixedPosition {
  /// `bias` is `fixed_span` less a whole origin.
  __device__ __forceinline__ FixedPosition(double position, double bias) {
    constexpr unsigned upper_word_of_span = 0x41300000;
    const double sum = __dadd_rd(position, bias);
    whole = static_cast<unsigned>(__double2hiint(sum)) - upper_word_of_span;
    fraction = static_cast<float>(static_cast<unsigned>(__double2loint(sum))) * 0x1p-32F;
  }

  /// From the origin. It is at least `fixed_span` for a position that is below the origin, too far, or NaN.
  unsigned whole;
  float fraction;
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
