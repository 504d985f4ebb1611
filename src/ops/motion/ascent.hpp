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

  /// How much further the top would be, if fades of these curvatures had not pulled it back to where the climb began.
  [[nodiscard]] Displacement held_back(const Displacement& climbed, const Displacement& fades) const;

  Displacement step{};
  /// Of the blur that gave the step.
  Slope chosen;
  /// As in `Match`.
  double score = 0;
  bool is_fixed_blank = false;
  bool is_moving_blank = false;
};

}  // namespace tamis
