// A filter as a product with a banded matrix, for the tensor cores.
//
// They multiply halves, which have 11 bits and a narrow range. Integers of up to 16 bits, and what filters make of
// them, are finite and fit that range. So a sample is split into a high half and a low one that holds what the first
// lacks, and so is a weight. Three of the four products then keep the accuracy of float32.
//
// The matrix is cut into tiles. They start at multiples of their side in the whole array, so the order of the sums does
// not depend on the window. All the tiles of a diagonal are the same.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/arithmetic.hpp"
#include "cuda/device/layout.hpp"

namespace tamis::cuda::tensor {

inline constexpr int side = 16;
/// Both halves of every entry.
inline constexpr int tile_bytes = side * side * 4;

/// A warp holds a tile in one of two orders, as the left factor of a product or as the right one.
enum class Factor { left, right };

/// One pass as a kernel sees it.
struct Axis {
  AxisMap map;
  const void* weights = nullptr;
  int weight_bytes = 0;
  int diagonals = 0;
  int taps = 0;
  int anchor = 0;
  /// Samples are multiplied by the first before they are split, and sums by the second.
  float scale_in = 1;
  float scale_out = 1;

  /// Where the first tile of outputs starts.
  [[nodiscard]] constexpr std::int64_t start() const { return map.out.begin / side * side; }
  [[nodiscard]] constexpr std::int64_t length() const { return map.out.end - start(); }
  /// The inputs that the wanted outputs read.
  [[nodiscard]] constexpr Interval reach() const { return {map.out.begin - anchor, map.out.end - anchor + taps - 1}; }
  /// The inputs that a march takes before those that complete its first outputs, in whole steps.
  [[nodiscard]] constexpr int lead(int step) const { return round_up((diagonals - 1) * side, step); }
  /// The first input of a march whose first output is `first`.
  [[nodiscard]] constexpr std::int64_t origin(std::int64_t first, int step) const {
    return first - anchor + (diagonals - 1) * side - lead(step);
  }
};

constexpr int diagonals_of(std::int64_t taps) { return static_cast<int>(ceil_div(taps + side - 1, side)); }

/// The lengths of the step's filters, slowest first. None unless the tensor cores keep the error bound for them.
std::vector<std::int64_t> filter_lengths(const Step& step);

/// The passes of such a step, slowest first, without their maps and weights. They are made in the opposite order.
std::vector<Axis> axes_of(const Step& step);

/// The filter of such a step along `slot`.
const Filter& filter_along(const Step& step, Slot slot);

/// What the weights are multiplied by.
double weight_scale(const Filter& filter);

}  // namespace tamis::cuda::tensor
