#include "ops/linear/bell.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "ops/linear/fold.hpp"

namespace tamis {

namespace {

constexpr double max_radius = 1 << 26;

// He_k(x) exp(-x^2 / 2), which is (-1)^k times the k-th derivative of the bell.
template <class Real>
Real hermite_bell(int k, Real x) {
  Real previous = 0;
  Real current = std::exp(-x * x / 2);
  for (int i = 0; i < k; ++i) previous = std::exchange(current, x * current - i * previous);
  return current;
}

// The sum of hermite_bell(order, x) for x = a, a + h ... b, by the Euler-Maclaurin formula.
// For h <= 1/16 the first term left out is below the rounding of a double.
long double closed_sum(int order, long double a, long double b, long double h) {
  const auto drop = [&](int k) { return hermite_bell(k, a) - hermite_bell(k, b); };
  const long double root_two = std::numbers::sqrt2_v<long double>;
  const long double integral = order > 0 ? drop(order - 1)
                                         : (std::erf(b / root_two) - std::erf(a / root_two)) /
                                               (root_two * std::numbers::inv_sqrtpi_v<long double>);
  long double sum = integral / h + (hermite_bell(order, a) + hermite_bell(order, b)) / 2;
  long double power = h;
  int k = order + 1;
  for (const long double divisor : {12.0L, -720.0L, 30240.0L, -1209600.0L}) {
    sum += power * drop(k) / divisor;
    power *= h * h;
    k += 2;
  }
  return sum;
}

// The weights before they are scaled. A sum takes a bounded time, however many taps it has.
struct Bell {
  double operator()(std::int64_t first, std::int64_t last, std::int64_t stride) const {
    if (first == last) return hermite_bell(order, static_cast<double>(first) / sigma);
    if (sigma >= 16 * static_cast<double>(stride) && last - first >= 64 * stride) {
      const long double width = sigma;
      return static_cast<double>(closed_sum(order, first / width, last / width, stride / width));
    }
    // Beyond 40 sigma the bell is zero in a double.
    const auto extent = static_cast<std::int64_t>(std::min(40 * sigma, max_radius));
    if (first < -extent) first += (-extent - first) / stride * stride;
    double sum = 0;
    for (std::int64_t i = first; i <= std::min(last, extent); i += stride) {
      sum += hermite_bell(order, static_cast<double>(i) / sigma);
    }
    return sum;
  }

  double sigma;
  int order;
};

}  // namespace

Filter gaussian_filter(const Builder& builder, Axis axis, Border border, double sigma, int order, double truncate) {
  const Bell bell{sigma, order};
  if (bell.sigma == 0) return {{1.0}};
  const double rounded = std::floor(truncate * bell.sigma + 0.5);
  if (rounded > max_radius) {
    builder.refuse("a sigma of ", bell.sigma, " samples along ", letter(axis), " has a radius of ", rounded,
                   ", and the limit is 2^26; give a smaller ", "sigma"_option, " or ", "truncate"_option);
  }
  const auto radius = static_cast<std::int64_t>(rounded);
  Filter filter = folded_filter(builder, axis, border, {-radius, radius + 1}, bell);

  // Engines rely on exact symmetry, which rounding in the folded sums could break.
  std::vector<double>& weights = filter.weights;
  const std::int64_t centre = filter.anchor;
  if (bell.order == 1) weights[centre] = 0;
  for (std::int64_t i = 1; i <= centre; ++i) weights[centre - i] = weights[centre + i] * (bell.order == 1 ? -1 : 1);

  const double divisor = bell.order == 0 ? std::accumulate(weights.begin(), weights.end(), 0.0)
                                         : Bell{bell.sigma, 0}(-radius, radius, 1) * std::pow(bell.sigma, bell.order);
  for (double& weight : weights) weight /= divisor;
  filter.is_smooth = true;
  return filter;
}

void divide_by_spacing(const Builder& builder, Axis axis, int order, Filter& derivative) {
  if (axis == Axis::c) builder.refuse("per-unit"_option, " needs a spacing, and channels have none; leave it out");
  const double divisor = std::pow(builder.spacing("per-unit"_option, axis), order);
  for (double& weight : derivative.weights) weight /= divisor;
}

double sigma_along(const Builder& builder, const OptionName& option, const PerAxis<Length>& sigmas, Axis axis) {
  const Length sigma = sigmas[axis].value_or(0);
  if (!std::isfinite(sigma.value) || sigma.value < 0) {
    builder.refuse(option, " is ", sigma.value, "; it must be a finite number, 0 or more");
  }
  if (!sigma.unit || sigma.value == 0) return sigma.value;
  const double length = builder.in_own_unit(option, sigma, axis);
  return length / builder.spacing(option, axis);
}

void check_window(const Builder& builder, const PerAxis<Length>& sigma, double truncate) {
  if (sigma.empty()) builder.refuse("give ", "sigma"_option, ", such as 2 or ", example("z=1,yx=2.5"));
  if (!std::isfinite(truncate) || truncate <= 0) {
    builder.refuse("truncate"_option, " is ", truncate, "; it must be a finite number above 0");
  }
  builder.check_axes("sigma"_option, sigma);
}

}  // namespace tamis
