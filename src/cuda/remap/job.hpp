// One launch of a `Remap`, as its kernels see it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/device/layout.hpp"
#include "cuda/pointwise/quads.hpp"
#include "plan/remap/rule.hpp"
#include "tamis/context.hpp"

namespace tamis::cuda {

/// How a block covers its tile. A thread keeps its z and x, and goes down `rows` rows, which are fewer than 32.
struct RemapBlock {
  /// The threads along z, y and x, as powers of two.
  InSpace<int> bits{};
  int rows = 1;
  /// Each warp takes 4 rows of 8 threads. There are 16 along x.
  bool has_square_warps = false;

  [[nodiscard]] constexpr int threads() const { return 1 << (bits[0] + bits[1] + bits[2]); }
  [[nodiscard]] constexpr int tile(std::size_t a) const { return (a == 1 ? rows : 1) << bits[a]; }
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

struct Displacement {
  /// At the first output; null along an axis that has none.
  const std::byte* data = nullptr;
  InSpace<std::int64_t> strides_bytes{};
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
  /// Along t and c.
  Batch batch;
  InSpace<RemapAxis> axes;
  InSpace<AxisMap> maps;
  TapWeights<float> narrow_weights;
  TapWeights<double> weights;
  double value;
  /// The constant as a sample of the input.
  std::uint64_t value_bits;
  InSpace<Displacement> field;
  bool is_field_wide;

  InSpace<Interior> interiors;

  RemapBlock block;
  /// The digits of a block's number, the fastest first. The items of the batch come first if they are interleaved, and
  /// otherwise last.
  Divisor inner_items, group_tiles, x_tiles, y_tiles, groups;
  std::int64_t blocks;
};

/// `is_wide` if it computes in float64, or adds a field of that type.
void launch_direct_remap(const RemapJob& job, int taps, bool is_wide, Stream stream);

/// In float32, without a field. A map with one tap along z keeps planes, and a tile is then one deep.
void launch_staged_remap(const RemapJob& job, const StagedBox& box, int taps, Stream stream);

void launch_sheet(const RemapJob& job, double slide, bool is_nearest, bool is_wide, Stream stream);

}  // namespace tamis::cuda
