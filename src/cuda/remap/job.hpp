// One launch of a `Remap`, as its kernels see it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cuda/device/layout.hpp"
#include "cuda/pointwise/quads.hpp"
#include "cuda/remap/tuning.hpp"
#include "plan/remap/rule.hpp"
#include "tamis/context.hpp"

namespace tamis::cuda {

/// How a block covers its tile. A thread goes along one axis and keeps the other two coordinates. Sizes are powers of
/// two.
struct RemapBlock {
  /// Of the threads along z, y and x.
  InSpace<int> bits{};
  /// Of a thread's outputs.
  int walk_bits = 0;
  /// The axis of the lowest bits of a thread's number. Those along x, y and z follow.
  int lane_axis = 2;
  /// From lane to lane the other coordinates move by this much, and wrap around in the tile.
  InSpace<float> skews{};

  [[nodiscard]] constexpr int walked() const { return lane_axis == 1 ? 2 : 1; }
  [[nodiscard]] constexpr int threads() const { return 1 << (bits[0] + bits[1] + bits[2]); }
  [[nodiscard]] constexpr int tile_bits(int a) const { return bits[a] + (a == walked() ? walk_bits : 0); }
  [[nodiscard]] constexpr int tile(int a) const { return 1 << tile_bits(a); }

  /// A thread's first output, in the tile.
  [[nodiscard]] constexpr InSpace<int> first_of(int thread) const {
    const int lane = thread & ((1 << bits[lane_axis]) - 1);
    thread >>= bits[lane_axis];
    InSpace<int> first{};
    for (int a = 2; a >= 0; --a) {
      const int own_bits = a == lane_axis ? 0 : bits[a];
      const int place = (thread & ((1 << own_bits) - 1)) << (tile_bits(a) - bits[a]);
      const int skew = static_cast<int>(skews[a] * static_cast<float>(lane) + 64.5F) - 64;
      first[a] = a == lane_axis ? lane : (place + skew) & (tile(a) - 1);
      thread >>= own_bits;
    }
    return first;
  }

  /// Of the tile in shared memory, padded so that lanes along any axis fall into different banks.
  [[nodiscard]] constexpr InSpace<int> pitches() const {
    const int row = tile(2) + (lane_axis == 1 ? 1 : 0);
    return {row * tile(1) + (lane_axis == 0 ? 1 : 0), row, 1};
  }
};

/// The inputs under a tile in shared memory: floats, after a table of offsets for each axis.
struct StagedBox {
  /// No box has more.
  InSpace<int> extents{};
  int pitch = 0;
  int plane = 0;

  [[nodiscard]] constexpr int table_size() const { return extents[0] + extents[1] + extents[2]; }
  [[nodiscard]] constexpr std::int64_t bytes() const { return 8 * table_size() + std::int64_t{4} * plane * extents[0]; }
};

/// Kernels count up to this many samples from an origin. A position plus this, less the origin, has the whole samples
/// in its upper word and the fraction in its lower.
inline constexpr double fixed_span = 0x1p20;

/// The positions along an axis whose taps all lie in the window's first interval.
struct Interior {
  /// `fixed_span` less the first of them.
  double bias = 0;
  /// In whole samples.
  unsigned length = 0;
  int stride_bytes = 0;
  /// From one tap to the next; 0 if there is only one.
  int tap_bytes = 0;
  /// Of the first position's first tap.
  std::int64_t offset = 0;
};

struct RemapJob {
  /// Along c, and along t unless the time points have their own offsets.
  Batch batch;
  /// Those that have, and their offsets, which replace those of `axes`. Otherwise there is one.
  Divisor times;
  Offsets time_stride;
  std::array<InSpace<double>, tuning::remap_times> offsets;
  InSpace<RemapAxis> axes;
  InSpace<AxisMap> maps;
  TapWeights<float> narrow_weights;
  TapWeights<double> weights;
  double value;
  /// The constant as a sample of the input.
  std::uint64_t value_bits;
  /// The displacements of the first output; null along an axis that has none. Their strides are in bytes.
  InSpace<const std::byte*> field;
  InSpace<std::int64_t> field_strides;
  bool is_field_wide;

  InSpace<Interior> interiors;

  RemapBlock block;
  /// From a first tap to about the last of the output that a thread blends next, in bytes; 0 if it is not to be
  /// prefetched.
  std::int64_t next_taps;
  /// Along the axis that threads walk: the tile's length less one, and the map's slopes.
  int walk_mask;
  InSpace<double> walk_slopes;
  /// The digits of a block's number, the fastest first. The items of the batch come first if they are interleaved, and
  /// otherwise last.
  Divisor inner_items, x_tiles, y_tiles, z_tiles;
  /// The first dimension of the batch.
  Divisor fastest_items;
  std::int64_t blocks;
};

/// Whether z is the same all over each plane of outputs, and is not blended along.
constexpr bool keeps_planes(const RemapAxis& z) { return z.taps == 1 && z.row.slopes[1] == 0 && z.row.slopes[2] == 0; }

/// `is_wide` if it computes in float64.
void launch_direct_remap(const RemapJob& job, int taps, bool is_wide, Stream stream);

/// With four taps along z, in float32, and without a field or a skew.
void launch_staged_remap(const RemapJob& job, const StagedBox& box, Stream stream);

void launch_sheet(const RemapJob& job, double slide, bool is_nearest, bool is_wide, Stream stream);

}  // namespace tamis::cuda
