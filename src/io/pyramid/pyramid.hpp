// The levels of a pyramid: their shapes and their geometry.
#pragma once

#include <cstdint>
#include <vector>

#include "tamis/description.hpp"

namespace tamis::io {

/// A reader looks for no more.
inline constexpr int max_levels = 64;

struct Pyramid {
  explicit Pyramid(const Description& image) : levels{image}, factors{{1, 1, 1, 1, 1}} {}

  /// A level with a sample for each block of the last one. Its `lengths` may leave out blocks that are not whole.
  /// The origin moves along each axis by itself.
  void add(const Index& block, const Index& lengths);

  /// The image itself comes first.
  std::vector<Description> levels;
  /// For each level, the lengths of the blocks that it is made from.
  std::vector<Index> factors;
};

struct Halving {
  /// The number of levels. With 0, as many as it takes for a plane to fit `height` by `width`.
  int count = 1;
  std::int64_t height = 1;
  std::int64_t width = 1;
  bool keeps_depth = false;
};

/// Each level halves y and x, and z too unless that is much the coarsest.
Pyramid halved_pyramid(const Description& image, const Halving& halving);

/// The level after `finer`, for a file that states only the lengths of its planes. Along each axis a sample stands for
/// a whole number of those before where that fits, and otherwise the two levels cover the same extent.
Description level_after(Description finer, std::int64_t height, std::int64_t width);

}  // namespace tamis::io
