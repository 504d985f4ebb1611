#include "tamis/ops/resize.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/arithmetic.hpp"
#include "reference/alpha.hpp"
#include "reference/b_spline.hpp"
#include "reference/fourier/fourier.hpp"
#include "reference/sums.hpp"
#include "reference/votes.hpp"
#include "support/draw.hpp"

namespace tamis::reference {

namespace {

using namespace test;

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

double kernel(Method method, double x, double a) {
  // Exactly, or rounding would choose the sign of an infinity that has no weight.
  if (x == std::floor(x)) return x == 0 ? 1 : 0;
  if (method == Method::linear) return 1 - x;
  if (method == Method::lanczos) return sinc(x) * sinc(x / 3);
  if (method == Method::cubic) {
    return x < 1 ? (a + 2) * x * x * x - (a + 3) * x * x + 1 : a * (x * x * x - 5 * x * x + 8 * x - 4);
  }
  double sum = 0;
  for (int k = static_cast<int>(x) - 2; k <= x + 2; ++k) {
    sum += std::numbers::sqrt3 * std::pow(std::numbers::sqrt3 - 2, std::abs(k)) * b_spline(x - k);
  }
  return sum;
}

std::int64_t support(Method method) {
  return method == Method::linear ? 1 : method == Method::cubic ? 2 : method == Method::lanczos ? 3 : 12;
}

// m outputs that lie p / q inputs apart.
struct Steps {
  std::int64_t m;
  std::int64_t p;
  std::int64_t q;
};

Steps steps_of(const Description& image, const Resize& options, Axis axis) {
  const std::int64_t n = image.shape.length(axis);
  std::int64_t m = options.size[axis].value_or(n);
  if (const auto scale = options.scale[axis]) {
    m = std::max<std::int64_t>(1, static_cast<std::int64_t>(std::floor(static_cast<double>(n) * *scale + 0.5)));
  }
  if (const auto spacing = options.spacing[axis]) {
    const std::int64_t p = std::llround(spacing->value * 1000);
    const std::int64_t q = std::llround(image.geometry.spacing[axis].value_or(0) * 1000);
    m = std::max<std::int64_t>(1, (2 * n * q + p) / (2 * p));
    if (!options.keep_extent) return {m, p, q};
  }
  return {m, n, m};
}

// Empty for an axis that keeps its grid. Spacings are taken to have at most three decimals.
std::vector<Row> resize_rows(const Description& image, const Resize& options, Axis axis, bool extended) {
  const std::int64_t n = image.shape.length(axis);
  const auto [m, p, q] = steps_of(image, options, axis);
  if (p == q) return {};
  const Method named = options.method[axis].value_or(options.method.common().value_or(Method::cubic));
  const Method method = named == Method::labels ? Method::linear : named;

  // Coordinates are counted in units of 1 / 2q.
  const std::int64_t unit = 2 * q;
  const std::int64_t stretch = options.antialias ? std::max(2 * p, unit) : unit;
  const std::int64_t radius = method == Method::area ? p + q : support(method) * stretch;
  std::vector<Row> rows;
  for (std::int64_t j = 0; j < m; ++j) {
    const std::int64_t centre = (2 * j + 1 - m) * p + (n - 1) * q;
    if (method == Method::nearest) {
      rows.push_back({floor_div(centre + q, unit), {1}});
      continue;
    }
    Row row{floor_div(centre - radius, unit) + 1};
    if (!extended) row.first = std::max<std::int64_t>(row.first, 0);
    double sum = 0;
    for (std::int64_t i = row.first; i * unit < centre + radius && (extended || i < n); ++i) {
      const auto overlap = static_cast<double>(std::min(i * unit + q, centre + p) - std::max(i * unit - q, centre - p));
      const double distance = static_cast<double>(std::abs(i * unit - centre)) / static_cast<double>(stretch);
      row.weights.push_back(method == Method::area ? overlap : kernel(method, distance, options.cubic.value_or(-0.5)));
      sum += row.weights.back();
    }
    for (double& weight : row.weights) weight /= sum;
    rows.push_back(row);
  }
  return rows;
}

Image by_votes(const Image& image, const Resize& options) {
  std::vector<Sums> all;
  for (const Axis axis : image.description.shape.axes()) {
    const std::optional<Border> border = border_of(options, axis);
    Rows rows = resize_rows(image.description, options, axis, border.has_value());
    if (!rows.empty()) all.push_back({axis, border.value_or(Border::replicate), std::move(rows)});
  }
  return take_votes(image, all, options.value.value_or(0));
}

Image compute(const Image& image, const Resize& options) {
  if (image.description.content == Content::labels && options.method.empty() && !options.cubic) {
    Resize nearest = options;
    nearest.method = Method::nearest;
    return compute(image, nearest);
  }
  if (options.method.common() == Method::labels) return by_votes(image, options);
  if (has_alpha(image) && options.method != Method::nearest) return weighed_by_alpha(image, options, compute);
  if (options.method.common() == Method::fourier) return resize_by_fourier(image, options);
  const double tolerance = options.method == Method::nearest ? 0 : tolerance_of(image, options.dtype);
  return along_axes(image, options, tolerance, [&](Axis axis, std::int64_t) {
    return resize_rows(image.description, options, axis, border_of(options, axis).has_value());
  });
}

Operation random_resize(Random& random, const Description& image) {
  using enum Method;
  Resize options{.antialias = random.chance(0.75)};
  if (!image.geometry.spacing.empty() && random.chance(0.25)) {
    options.spacing = random.pick({0.35, 0.5, 0.7, 1.0, 1.4, 2.1, 9.0});
    options.keep_extent = random.chance(0.3);
  } else if (random.chance(0.4)) {
    options.scale = per_axis<double>(random, image, [&](std::int64_t) {
      return random.pick({0.1, 0.25, 0.33, 0.5, 0.5, 0.8, 1.0, 1.25, 2.0, 3.0});
    });
  } else {
    for (const Axis axis : image.shape.axes()) {
      if (is_spatial(axis)) options.size.set(axis, random.integer(1, 2 * image.shape.length(axis) + 2));
    }
  }
  const auto method = [&](std::int64_t) { return random.pick({nearest, linear, cubic, lanczos, spline, area}); };
  if (random.chance(0.2)) {
    options.cubic = random.pick({-0.5, -0.75});
  } else {
    // The reference does not follow the mark through a chain, so labels name a method for every axis.
    const bool is_common = random.chance(0.7) || image.content == Content::labels;
    options.method = is_common ? method(0) : on_some_axes<Method>(random, image, method);
  }
  return random.chance(0.5) ? with_border(random, image, options) : with_dtype(random, options);
}

const bool has_resize = define<Resize>(compute, {.draw = random_resize, .cases = 900});

}  // namespace

}  // namespace tamis::reference
