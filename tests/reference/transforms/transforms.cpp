// Affine maps in samples, rotations, deskewing and warping. Maps in physical space are held against SimpleITK instead.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "plan/builder.hpp"
#include "reference/transforms/interpolation.hpp"
#include "tamis/ops/affine.hpp"
#include "tamis/ops/deskew.hpp"
#include "tamis/ops/rotate.hpp"
#include "tamis/ops/warp.hpp"

namespace tamis::reference {

namespace {

using namespace test;

double radians(std::optional<double> degrees) { return degrees.value_or(0) * std::numbers::pi / 180; }

double length_of(const Shape& shape, Axis axis) { return static_cast<double>(shape.length(axis)); }

/// The share of a place, which if `confine` is none beyond the outermost samples.
std::vector<Share> share_at(Place place, const Shape& shape, bool confine) {
  for (const Axis axis : spatial_axes_of(shape)) {
    double& position = along(place, axis);
    if (confine && (position < -1e-9 || position > length_of(shape, axis) - 1 + 1e-9)) position = std::nan("");
  }
  return {Share{place}};
}

Image mapped(const Image& input, const Affine& options) {
  if (has_alpha(input)) return weighed_by_alpha(input, options, mapped);
  const std::vector<Axis> axes = spatial_axes_of(input.description.shape);
  const Sampling sampling = sampling_of(input, options);
  Shape shape = input.description.shape;
  std::vector<Sums> smoothing;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    double sigma = 0;
    for (std::size_t b = 0; b < axes.size(); ++b) sigma = std::max(sigma, (std::abs(options.matrix[a][b]) - 1) / 2);
    if (options.antialias && sampling.method != Interpolant::nearest && sigma > 0) {
      smoothing.push_back({axes[a], sampling.border[static_cast<std::size_t>(axes[a])],
                           gaussian_rows(shape.length(axes[a]), sigma, 0, 4)});
    }
    shape = with_length(shape, axes[a], options.size[axes[a]].value_or(shape.length(axes[a])));
  }
  const Image image =
      smoothing.empty() ? input : take_sums(input, smoothing, sampling.value, tolerance_of(input, options.dtype));
  return interpolated(image, shape, sampling, [&](const Place& output) {
    Place place = output;
    for (std::size_t a = 0; a < axes.size(); ++a) {
      along(place, axes[a]) = options.matrix[a].back();
      for (std::size_t b = 0; b < axes.size(); ++b)
        along(place, axes[a]) += options.matrix[a][b] * along(output, axes[b]);
    }
    return share_at(place, input.description.shape, options.confine);
  });
}

Operation random_affine(Random& random, const Description& image) {
  const std::vector<Axis> axes = spatial_axes_of(image.shape);
  const std::size_t turn = random.chance(0.2) ? 1 : 0;
  const double spread = random.pick({0.1, 0.6, 0.6, 2.0, 40.0});
  Affine options{.antialias = spread < 10 && random.chance(0.7), .confine = random.chance(0.25)};
  for (std::size_t a = 0; a < axes.size(); ++a) {
    const bool is_whole = random.chance(0.2);
    // Eighths land on samples and ties exactly. Decimals would miss by a rounding, which leaves the window in doubt.
    const double parts = is_whole ? 1 : random.pick({8.0, 0x1p50});
    const auto number = [&](double most) { return std::round(random.real(-most, most) * parts) / parts; };
    std::vector<double>& row = options.matrix.emplace_back();
    double centre = 0;
    for (std::size_t b = 0; b < axes.size(); ++b) {
      row.push_back((b == (a + turn) % axes.size() ? random.pick({1, 1, -1}) : 0) +
                    (random.chance(0.8) ? number(spread) : 0));
      centre += row.back() * length_of(image.shape, axes[b]) / 2;
    }
    row.push_back(std::round(length_of(image.shape, axes[a]) / 2 - centre) + number(random.pick({1.0, 1.0, 20.0})));
    if (random.chance(0.2)) options.size.set(axes[a], random.integer(1, image.shape.length(axes[a]) + 3));
  }
  return with_sampling(random, image, options);
}

Image rotated(const Image& image, const Rotate& options) {
  if (has_alpha(image)) return weighed_by_alpha(image, options, rotated);
  const std::string plane = options.plane.value_or("yx");
  const Axis down = std::min(axis_named(plane[0]), axis_named(plane[1]));
  const Axis across = std::max(axis_named(plane[0]), axis_named(plane[1]));
  const double c = std::cos(radians(options.angle));
  const double s = std::sin(radians(options.angle));
  const double dy = image.description.geometry.spacing[down].value_or(1);
  const double dx = image.description.geometry.spacing[across].value_or(1);
  const Shape& from = image.description.shape;
  Shape to = from;
  if (options.expand) {
    const double height = length_of(from, down) * dy;
    const double width = length_of(from, across) * dx;
    to = with_length(to, down, std::max(std::lround((std::abs(c) * height + std::abs(s) * width) / dy + 1e-9), 1L));
    to = with_length(to, across, std::max(std::lround((std::abs(s) * height + std::abs(c) * width) / dx + 1e-9), 1L));
  }
  return interpolated(image, to, sampling_of(image, options), [&](Place place) {
    const double y = (along(place, down) - (length_of(to, down) - 1) / 2) * dy;
    const double x = (along(place, across) - (length_of(to, across) - 1) / 2) * dx;
    along(place, down) = (c * y + s * x) / dy + (length_of(from, down) - 1) / 2;
    along(place, across) = (c * x - s * y) / dx + (length_of(from, across) - 1) / 2;
    return std::vector{Share{place}};
  });
}

Operation random_rotation(Random& random, const Description& image) {
  const double angle =
      random.chance(0.2) ? 90.0 * static_cast<double>(random.integer(-5, 5)) : decimal(random, -400, 400);
  return with_sampling(random, image, Rotate{angle, random.pick({"yx", "yx", "xy", "zx", "zy"}), random.chance(0.3)});
}

Image deskewed(const Image& image, const Deskew& options) {
  if (has_alpha(image)) return weighed_by_alpha(image, options, deskewed);
  const Shape& from = image.description.shape;
  const PerAxis<double>& spacing = image.description.geometry.spacing;
  const double step =
      (options.step ? options.step->value : spacing[Axis::z].value_or(0)) / spacing[Axis::y].value_or(0);
  const double c = std::cos(radians(options.angle));
  const double s = std::sin(radians(options.angle));
  const double height = (length_of(from, Axis::y) - 1) * s;
  const double lean = (length_of(from, Axis::y) - 1) * c;
  const double scan = (length_of(from, Axis::z) - 1) * step;
  const auto within = [](double extent) { return static_cast<std::int64_t>(extent + 1e-9) + 1; };
  const Shape to = with_length(with_length(from, Axis::z, within(std::abs(height))), Axis::y,
                               within(std::abs(lean) + std::abs(scan)));
  const Sampling sampling = sampling_of(image, options, Interpolant::linear);
  return interpolated(image, to, sampling, [&](Place place) {
    const double z = along(place, Axis::z) + std::min(height, 0.0);
    const double y = along(place, Axis::y) + std::min(lean, 0.0) + std::min(scan, 0.0);
    // Plane k goes through (0, k step) in the direction (sin, cos).
    const double k = (y * s - z * c) / (step * s);
    const double below = std::floor(k + (sampling.method == Interpolant::nearest ? 0.5 : 0) + 1e-9);
    const double part = sampling.method == Interpolant::nearest || k - below < 1e-9 ? 0 : k - below;
    std::vector<Share> shares;
    for (int next = 0; next <= (part > 0 ? 1 : 0); ++next) {
      along(place, Axis::z) = below + next;
      along(place, Axis::y) = z * s + (y - (below + next) * step) * c;
      shares.push_back({place, next == 0 ? 1 - part : part});
    }
    return shares;
  });
}

Operation random_deskew(Random& random, const Description& image) {
  Deskew options{.angle = random.chance(0.3) ? random.pick({30.0, 45.0, 90.0, 150.0}) : decimal(random, -170, 170)};
  if (random.chance(0.7)) options.step = decimal(random, -2, 2);
  return with_sampling(random, image, options);
}

Image warped(const Image& image, const Warp& options) {
  if (has_alpha(image)) return weighed_by_alpha(image, options, warped);
  Shape shape = image.description.shape;
  const std::vector<Axis> axes = spatial_axes_of(shape);
  const Image field = load(options.field.view.value());  // NOLINT(bugprone-unchecked-optional-access)
  for (const Axis axis : axes) shape = with_length(shape, axis, field.description.shape.length(axis));
  return interpolated(image, shape, sampling_of(image, options), [&](const Place& output) {
    Place place = output;
    for (std::size_t a = 0; a < axes.size(); ++a) {
      std::int64_t offset = 0;
      for (const Axis axis : field.description.shape.axes()) {
        const auto index =
            axis == Axis::c ? static_cast<std::int64_t>(a) : static_cast<std::int64_t>(along(output, axis));
        offset = offset * field.description.shape.length(axis) + index;
      }
      along(place, axes[a]) = field.values[offset] + (options.positions ? 0 : along(output, axes[a]));
    }
    return share_at(place, image.description.shape, options.confine);
  });
}

Operation random_warp(Random& random, const Description& image) {
  const std::vector<Axis> axes = spatial_axes_of(image.shape);
  std::string letters = image.shape.has(Axis::t) && random.chance(0.5) ? "t" : "";
  for (const Axis axis : axes) letters += letter(axis);
  if (random.chance(0.2)) std::ranges::reverse(letters);
  letters.insert(random.chance(0.7) ? 0 : letters.size(), "c");
  std::vector<std::int64_t> lengths;
  for (const char name : letters)
    lengths.push_back(name == 'c' ? std::ssize(axes) : image.shape.length(axis_named(name)));
  const bool positions = random.chance(0.3);
  for (std::size_t i = 0; positions && i < letters.size(); ++i) {
    if (is_spatial(axis_named(letters[i]))) lengths[i] = random.integer(1, lengths[i] + 3);
  }
  using enum DType;
  const Array field(
      Description{Shape(letters, lengths), random.pick({float32, float32, float32, float64, int16, float16})});
  const double most = random.pick({0.7, 3.0, 3.0, 500.0});
  const bool has_holes = random.chance(0.2);
  for (std::int64_t i = 0; i < field.shape().count(); ++i) {
    const double hole =
        random.pick({std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity()});
    set_sample(field, i,
               has_holes && random.chance(0.02) ? hole
               : random.chance(0.1)             ? 0
                                                : decimal(random, -most, most));
  }
  return with_sampling(random, image, Warp{.field = field, .positions = positions, .confine = random.chance(0.25)});
}

const bool has_affine = define<Affine>(mapped, {.draw = random_affine, .cases = 250});
const bool has_rotate = define<Rotate>(rotated, {.draw = random_rotation, .cases = 80, .needs_geometry = true});
const bool has_deskew = define<Deskew>(deskewed, {.draw = random_deskew, .cases = 100});
const bool has_warp = define<Warp>(warped, {.draw = random_warp, .cases = 150});

}  // namespace

}  // namespace tamis::reference
