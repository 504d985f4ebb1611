// How the lines along one axis are cut into segments for blocks of threads.
#pragma once

#include <cstdint>

#include "core/arithmetic.hpp"
#include "cuda/device/layout.hpp"

namespace tamis::cuda {

struct Segments {
  /// For a step with a filter along `slot`. It is not cut yet.
  Segments(const Step& step, Slot slot, const Window& in, const Window& out);

  /// Into segments that start at multiples of `granule` in the whole array. `line_count` is a power of two up to 32.
  [[nodiscard]] Segments cut(int line_count, int most_threads, int granule, int granules_per_thread) const;

  [[nodiscard]] constexpr int lines() const { return 1 << line_bits; }
  [[nodiscard]] constexpr int inputs() const { return length + taps - 1; }
  [[nodiscard]] std::int64_t blocks() const {
    return round_up(ceil_div(batch.size, lines()), 1 << neighbour_bits) * count;
  }

  Batch batch;
  AxisMap axis;
  std::int64_t anchor = 0;
  int taps = 0;
  float value = 0;
  /// Whether neighbours in memory are neighbours in a line. Otherwise they are in neighbouring lines.
  bool is_along_memory = false;

  int line_bits = 0;
  /// The outputs of a segment, and the floats from one line to the next in shared memory.
  int length = 0;
  int pitch = 0;
  /// Where the first segment starts.
  std::int64_t start = 0;
  unsigned count = 0;
  int threads = 0;
  /// A line is moved in so many parts, of these lengths.
  int parts = 0;
  int staged_share = 0;
  int stored_share = 0;
  /// See `tuning::neighbour_bits`.
  int neighbour_bits = 0;
};

}  // namespace tamis::cuda
