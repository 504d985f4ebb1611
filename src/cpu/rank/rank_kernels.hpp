// The row kernels of rank filters, compiled once per instruction set. They work on keys (plan/statistics/keys.hpp), so
// one of each serves all the types of a size.
#pragma once

#include <cstddef>
#include <cstdint>

#include "plan/statistics/keys.hpp"

namespace tamis::cpu {

/// Kernels that say so read and write whole blocks, and so up to this many bytes past the end of a row.
inline constexpr std::int64_t rank_slack = 256;

/// A selection network whose values have been given places, of `place_bytes` each. The inputs take the first ones.
struct NetworkProgram {
  static constexpr std::int64_t place_bytes = 128;

  struct Exchange {
    std::uint16_t a, b, smaller, larger;
  };

  const Exchange* exchanges;
  std::int64_t length;
  const std::uint16_t* results;
  std::byte* places;
};

/// The rows that a selection network reads and writes. Distances are in bytes.
struct NetworkRows {
  const std::byte* const* slices;
  int slice_count;
  /// Of the samples of a slice.
  const std::int64_t* offsets;
  int slice_size;
  std::byte* out;
  std::int64_t out_pitch;
  int outputs;
  std::int64_t width;
  /// For each output, a row that is wanted next. An unrolled network prefetches them as it goes along.
  const std::byte* const* ahead;
};

struct KeyKernels {
  using Recode = void (*)(const std::byte* from, std::byte* to, std::int64_t width, const KeyCode& code);
  using Select = void (*)(const NetworkRows& rows, const NetworkProgram& program);

  /// Between samples and keys, perhaps in place.
  Recode encode;
  Recode decode;
  bool (*exceeds)(const std::byte* keys, std::int64_t width, std::uint64_t last);
  /// The largest of some rows, in blocks. Each may be `out` or begin further on in it. It prefetches half as
  /// much of `ahead`, unless that is null: memory cannot keep up with more.
  void (*largest)(const std::byte* const* rows, std::int64_t count, std::byte* out, std::int64_t width,
                  const std::byte* ahead);
  /// The same as samples. It writes no more than the row, which is at least `rank_slack` long, and if it
  /// `streams` lies in whole pieces of 16 bytes.
  void (*store_largest)(const std::byte* const* rows, std::int64_t count, std::byte* out, std::int64_t width,
                        const std::byte* ahead, const KeyCode& code, bool streams);
  /// These work in blocks, but stay within a row that is `rank_slack` long. The medians, of 3 slices of 3 samples, 5 of
  /// 5 and 3 of 9, need no program and may be null.
  Select run_program;
  Select medians[3];
};

/// out[i] is the least of in[i + d * step] + heights[|d|], or the largest, for |d| <= reach. It works in blocks.
using ParabolaKernel = void (*)(const std::byte* in, std::int64_t step_bytes, const void* heights, std::int64_t reach,
                                std::byte* out, std::int64_t width);

struct RankKernels {
  /// By the size of a key: 1, 2, 4 and 8 bytes.
  KeyKernels keys[4];
  /// By whether it works in double, takes the largest, and may meet a NaN.
  ParabolaKernel parabolas[2][2][2];
};

/// A tile's samples in rising order, and a window that slides over them. Distances are in samples.
struct OrderedTile {
  const std::byte* keys;
  std::int64_t samples;
  /// Which sample has each place in that order, and which place each sample has.
  std::uint32_t* order;
  std::uint32_t* places;
  /// Room for a bit for each place.
  std::uint64_t* members;
  /// The samples that are not NaN, which come first.
  std::int64_t numbers;

  /// The first sample of each chord, and the one after its last.
  const std::int64_t* begins;
  const std::int64_t* ends;
  std::int64_t chords;
  std::int64_t step;
  std::int64_t window_samples;
  double percent;
  bool ignores_nan;
  std::uint64_t nan;
};

struct SlidingKernels {
  /// Fills `order` and `places`, and sets `numbers` to the count of keys up to `last`.
  void (*sort)(OrderedTile& tile, std::uint64_t last);
  /// The keys for a line of windows, of which the first has its corner at sample `corner`.
  void (*slide)(const OrderedTile& tile, std::int64_t corner, std::int64_t outputs, std::byte* out,
                std::int64_t out_step);
};

namespace baseline {
extern const RankKernels rank_kernels;
extern const SlidingKernels sliding_kernels[4];
}  // namespace baseline
namespace avx2 {
extern const RankKernels rank_kernels;
extern const SlidingKernels sliding_kernels[4];
}  // namespace avx2
namespace avx512 {
extern const RankKernels rank_kernels;
extern const SlidingKernels sliding_kernels[4];
}  // namespace avx512

}  // namespace tamis::cpu
