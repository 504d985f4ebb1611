#include "reference/transforms/interpolation.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>
#include <numbers>

#include "reference/b_spline.hpp"

namespace tamis::reference {

namespace {

/// What the transforms promise of a position is 1e-4. They keep to this in the arrays that are tested.
constexpr double position_slack = 1e-9;
constexpr int spline_radius = 24;
/// The weights beyond 12 samples, which `shift` leaves out, and a few for the roundings of four passes.
constexpr double spline_error = 1e-6;

double weight_at(Interpolant method, double x) {
  x = std::abs(x);
  if (method == Interpolant::linear) return 1 - x;
  if (method == Interpolant::cubic) return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((2.5 - 0.5 * x) * x - 4) * x + 2;
  double sum = 0;
  for (int k = static_cast<int>(x) - 1; k <= static_cast<int>(x) + 2; ++k) {
    sum += std::numbers::sqrt3 * std::pow(std::numbers::sqrt3 - 2, std::abs(k)) * b_spline(x - k);
  }
  return sum;
}

/// The weight of each index of an axis that a position draws on. Index n is the constant.
std::vector<std::pair<std::int64_t, double>> taps_at(double position, std::int64_t n, Border border,
                                                     Interpolant method) {
  const double nearest = std::floor(position + 0.5 + position_slack);
  if (method == Interpolant::nearest || std::abs(position - nearest) < position_slack) {
    return {{source_of(static_cast<std::int64_t>(nearest), n, border), 1}};
  }
  const int radius = method == Interpolant::linear ? 1 : method == Interpolant::cubic ? 2 : spline_radius;
  const auto below = static_cast<std::int64_t>(std::floor(position));
  std::map<std::int64_t, double> taps;
  for (std::int64_t i = below - radius + 1; i <= below + radius; ++i) {
    taps[source_of(i, n, border)] += weight_at(method, static_cast<double>(i) - position);
  }
  return {taps.begin(), taps.end()};
}

struct Total {
  void add(double weight, double value, double error) {
    sum += weight * value;
    inherited += std::abs(weight) * error;
    weights += std::abs(weight);
    largest = std::max(largest, std::abs(value));
    ++terms;
  }

  double sum = 0;
  double inherited = 0;
  double weights = 0;
  double largest = 0;
  int terms = 0;
};

void add_share(Total& total, const Image& image, const Sampling& sampling, const Share& share) {
  if (!std::ranges::all_of(share.place, [](double p) { return std::isfinite(p); })) {
    return total.add(share.weight, sampling.value, 0);
  }
  const Shape& shape = image.description.shape;
  std::vector<std::vector<std::pair<std::int64_t, double>>> taps;
  for (const Axis axis : shape.axes()) {
    taps.push_back(taps_at(along(share.place, axis), shape.length(axis),
                           sampling.border[static_cast<std::size_t>(axis)], sampling.method));
  }
  const auto visit = [&](const auto& self, std::size_t axis, std::int64_t offset, double weight) -> void {
    if (axis == shape.rank()) return total.add(weight, image.values[offset], image.errors[offset]);
    const std::int64_t n = shape.lengths()[axis];
    for (const auto& [index, part] : taps[axis]) {
      if (index == n) {
        total.add(weight * part, sampling.value, 0);
      } else {
        self(self, axis + 1, offset * n + index, weight * part);
      }
    }
  };
  visit(visit, 0, 0, share.weight);
}

}  // namespace

std::vector<Axis> spatial_axes_of(const Shape& shape) {
  std::vector<Axis> axes;
  std::ranges::copy_if(shape.axes(), std::back_inserter(axes), is_spatial);
  return axes;
}

Image interpolated(const Image& image, const Shape& shape, const Sampling& sampling,
                   const std::function<std::vector<Share>(const Place&)>& shares) {
  Image result{image.description, std::vector<double>(shape.count()), std::vector<double>(shape.count())};
  result.description.shape = shape;
  const bool is_spline = sampling.method == Interpolant::spline;
  const double tolerance = std::max(tolerance_of(image, sampling.dtype), position_slack);
  // A spline's coefficients are filtered as a whole, so its errors are those of the largest sample near by.
  double largest = std::abs(sampling.value);
  for (const double value : image.values) largest = std::isnan(value) ? value : std::max(largest, std::abs(value));
  Place place{};
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    Total total;
    for (const Share& share : shares(place)) add_share(total, image, sampling, share);
    result.values[i] = total.sum;
    double& error = result.errors[i] = total.inherited;
    if (is_spline) {
      error += (3 * tolerance + spline_error) * largest;
    } else if (sampling.method != Interpolant::nearest) {
      error += tolerance * total.largest * total.weights;
    }
    if (std::isinf(total.largest) || (is_spline && !std::isfinite(largest))) {
      error = std::numeric_limits<double>::infinity();
    }
    for (std::size_t a = shape.rank(); a-- > 0;) {
      double& coordinate = along(place, shape.axes()[a]);
      if (++coordinate < static_cast<double>(shape.lengths()[a])) break;
      coordinate = 0;
    }
  }
  return result;
}

}  // namespace tamis::reference
