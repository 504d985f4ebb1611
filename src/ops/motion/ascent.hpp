// A step of Newton's method towards the top of a correlation.
#pragma once

#include <span>

#include "plan/motion/correlation.hpp"

namespace tamis {

/// Sharp, clean frames are best compared with little blur, and smooth or noisy ones with much. The step is that of the
/// blur whose answer has the least variance.
struct Ascent {
  /// There is a slope for each of the `correlation_blurs`.
  explicit Ascent(std::span<const Slope> slopes);

  Displacement step{};
  /// The height of the correlation over its curvature, along each axis.
  Displacement breadth{};
  /// As in `Match`.
  double score = 0;
  bool is_fixed_blank = false;
  bool is_moving_blank = false;
};

}  // namespace tamis
