// The vector loops of reductions and projections, compiled once per instruction set. All take any width and alignment.
#pragma once

#include <cstddef>
#include <cstdint>

#include "plan/statistics/keys.hpp"

namespace tamis::cpu {

struct Extremes {
  std::uint64_t least;
  std::uint64_t greatest;
};

/// For samples of one size.
struct ReduceKeyKernels {
  /// Of the keys of one sample or more, NaNs included.
  Extremes (*extremes)(const KeyCode& code, const std::byte* samples, std::int64_t width);
  /// How many are numbers whose keys lie outside `keys`.
  std::int64_t (*count_outside)(const KeyCode& code, KeyRange keys, const std::byte* samples, std::int64_t width);
  /// Lowers each of `keys` to the least key in its column of `rows` rows, which are `pitch` bytes apart.
  void (*lower)(const KeyCode& code, const std::byte* samples, std::int64_t pitch, std::int64_t rows, std::byte* keys,
                std::int64_t width);
};

struct PowerSums {
  double values;
  double squares;
};

struct Slice {
  double sum;
  /// The largest magnitude that is left.
  double rest;
};

struct ReduceKernels {
  /// For 1, 2, 4 and 8 bytes.
  ReduceKeyKernels by_size[4];
  /// In any order, so only for integers whose sums are exact.
  PowerSums (*power_sums)(const double* values, std::int64_t width);
  /// Takes (value + rounder) - rounder off each value, and sums those parts in any order.
  Slice (*take_slice)(double* values, double rounder, std::int64_t width);
  void (*square)(const double* values, double* squares, std::int64_t width);

  /// For 32-bit samples: lists the bin of each whose key lies in `keys`, and returns how many those are. `bins` has
  /// room for all.
  std::int64_t (*list_bins)(const KeyCode& code, KeyRange keys, int shift, const std::byte* samples,
                            std::uint32_t* bins, std::int64_t width);

  // Each of these is one turn of a loop in `line_statistic`, for a row of lines, with the same arithmetic.
  void (*add_numbers)(const double* values, double* sums, double* counts, std::int64_t width);
  void (*add_deviations)(const double* values, const double* means, double* squares, std::int64_t width);
  void (*keep_larger)(const double* values, double place, double* largest, double* places, std::int64_t width);
};

namespace baseline {
extern const ReduceKernels reduce_kernel_table;
}
namespace avx2 {
extern const ReduceKernels reduce_kernel_table;
}
namespace avx512 {
extern const ReduceKernels reduce_kernel_table;
}

/// In the instruction set in use.
const ReduceKernels& reduce_kernels();
const ReduceKeyKernels& key_kernels(DType dtype);

}  // namespace tamis::cpu
