#include "ops/motion/ascent.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace tamis {

namespace {

/// The blur at which frames are scored, which leaves out most of their noise.
constexpr int scoring_blur = 1;

/// Or so faint or strong that float32 may have lost some of its powers.
bool is_blank(double energy) { return !(energy > 1e-20 && energy < 1e30); }

double trace_of(const Slope& slope) {
  return slope.curvature[Slope::entry(0, 0)] + slope.curvature[Slope::entry(1, 1)] +
         slope.curvature[Slope::entry(2, 2)];
}

/// It makes no move in a direction along which the correlation does not fall away, as along stripes.
Displacement newton_step(const Slope& slope, const Displacement& gradient) {
  constexpr double flat = 1e-6;
  std::array<std::array<double, 4>, 3> system{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column)
      system[row][column] = slope.curvature[Slope::entry(std::max(row, column), std::min(row, column))];
    system[row][3] = -gradient[row];
  }
  for (int pivot = 0; pivot < 3; ++pivot) {
    if (!(system[pivot][pivot] > flat * trace_of(slope))) {
      system[pivot] = {};
      system[pivot][pivot] = 1;
    }
    for (int row = 0; row < 3; ++row) {
      const double factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
      for (int column = 0; column < 4; ++column) system[row][column] -= factor * system[pivot][column];
    }
  }
  return {system[0][3] / system[0][0], system[1][3] / system[1][1], system[2][3] / system[2][2]};
}

}  // namespace

Ascent::Ascent(std::span<const Slope> slopes)
    : is_fixed_blank(is_blank(slopes[scoring_blur].fixed_energy)),
      is_moving_blank(is_blank(slopes[scoring_blur].moving_energy)) {
  if (is_fixed_blank || is_moving_blank) return;
  const Slope& scored = slopes[scoring_blur];
  score = std::clamp(trace_of(scored) / std::sqrt(scored.fixed_energy * scored.moving_energy), 0.0, 1.0);
  double least_variance = std::numeric_limits<double>::infinity();
  for (int blur = 0; blur < correlation_blurs; ++blur) {
    const Slope& slope = slopes[blur];
    const double trace = trace_of(slope);
    if (!(trace > 0 && slope.scatter / (trace * trace) < least_variance)) continue;
    least_variance = slope.scatter / (trace * trace);
    chosen = slope;
    step = newton_step(slope, slope.gradient);
    // A parabola fits the peak only so far.
    const double longest = 1.5 * correlation_blur(blur);
    for (double& along : step) along = std::clamp(along, -longest, longest);
  }
}

Displacement Ascent::held_back(const Displacement& climbed, const Displacement& fades) const {
  // Along a lone edge the fades may be all that shapes the top, and then this would never converge.
  constexpr int rounds = 3;
  constexpr double farthest = 1;
  Displacement rest{};
  for (int round = 0; round < rounds; ++round) {
    Displacement pull{};
    for (int axis = 0; axis < 3; ++axis)
      pull[axis] = -std::abs(chosen.height) * fades[axis] * (climbed[axis] + rest[axis]);
    rest = newton_step(chosen, pull);
    for (double& along : rest) along = std::clamp(along, -farthest, farthest);
  }
  return rest;
}

}  // namespace tamis
