// Angles as options give them.
#pragma once

#include <cmath>
#include <numbers>
#include <optional>

#include "plan/builder.hpp"

namespace tamis {

struct Turn {
  double cosine;
  double sine;
};

/// Checks the option `angle`. Quarter turns are exact.
inline Turn turn_of(const Builder& builder, std::optional<double> degrees) {
  if (!degrees) builder.refuse("give ", "angle"_option, ", in degrees");
  const double angle = degrees.value_or(0);
  if (!std::isfinite(angle)) builder.refuse("angle"_option, " is ", angle, "; it must be a finite number of degrees");
  int quarters = 0;
  const double rest = std::remquo(angle, 90.0, &quarters) * std::numbers::pi / 180;
  Turn turn{std::cos(rest), std::sin(rest)};
  for (int i = 0; i < (quarters & 3); ++i) turn = {-turn.sine, turn.cosine};
  return turn;
}

}  // namespace tamis
