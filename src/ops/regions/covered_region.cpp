#include "ops/regions/covered_region.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "ops/regions/parts.hpp"
#include "ops/resample/resize_target.hpp"
#include "plan/geometry.hpp"

namespace tamis {

namespace {

// Headers hold their numbers as float32, or as text with few digits.
constexpr double grid_tolerance = 1e-4;
constexpr double grid_tolerance_samples = 1e-2;

/// The lengths of the model under the names that the image has for them.
Shape shape_beside(const Shape& shape, const Shape& model) {
  return model.is_guess() && model.rank() == shape.rank() ? Shape(shape.letters(), model.lengths()) : model;
}

/// The index at which the model's first sample lies.
std::int64_t start_on_grid(const Builder& builder, const Geometry& model, Axis axis, std::int64_t length) {
  const Geometry& own = builder.image().geometry;
  const auto refuse = [&](std::string_view what) {
    builder.refuse("the ", "like"_option, " image ", what, " along ", letter(axis),
                   ", so no copy gives its samples; use resize ", "like"_option);
  };
  const double spacing = builder.spacing("like"_option, axis);
  const double step = in_unit_of(own, model, model.spacing[axis].value_or(0)) / spacing;
  if (length > 1 && !(std::abs(step - 1) <= grid_tolerance)) refuse("has another spacing");
  if (!std::ranges::equal(direction_of(own.orientation.value_or(Orientation{}), axis),
                          direction_of(model.orientation.value_or(Orientation{}), axis),
                          [](double a, double b) { return std::abs(a - b) <= grid_tolerance; })) {
    refuse("has another orientation");
  }
  const double start = distance_along(own, model, axis) / spacing;
  if (!(std::abs(start) <= static_cast<double>(max_length))) refuse("lies more than 2^56 samples away");
  const double rounding = 1e-6 * std::abs(own.origin[axis].value_or(0)) / spacing;
  if (std::abs(start - std::round(start)) > grid_tolerance_samples + rounding) refuse("lies between the samples");
  return std::llround(start);
}

}  // namespace

PerAxis<Interval> covered_region(const Builder& builder, const Description& model, std::optional<Place> place) {
  require_space(builder);
  const Shape& shape = builder.shape();
  const Shape lengths = shape_beside(shape, model.shape);
  const auto is_shared = [&](Axis axis) { return is_spatial(axis) && lengths.has(axis); };
  if (lengths.is_guess() || std::ranges::none_of(shape.axes(), is_shared)) {
    builder.refuse("the axes of the ", "like"_option, " image, ", lengths.is_guess() ? "unnamed" : lengths.letters(),
                   ", do not go with the input's, ", shape.letters(), "; give ", "region"_option, " instead");
  }
  if (place == Place::corners) builder.refuse("place"_option("corners"), " is no region; give center or start");
  const bool is_placed = !place && states_places(builder.image(), {lengths, model.dtype, model.geometry});
  PerAxis<Interval> region;
  for (const Axis axis : shape.axes()) {
    if (!is_shared(axis)) continue;
    const std::int64_t n = shape.length(axis);
    const std::int64_t m = lengths.length(axis);
    if (!is_placed && !place && m != n) {
      builder.refuse("without a spacing in both images and an origin in one, there is no telling where the ",
                     "like"_option, " image lies; give ", "place"_option("center"),
                     ", where pad puts it by default, or ", "place"_option("start"));
    }
    const std::int64_t start = is_placed               ? start_on_grid(builder, model.geometry, axis, m)
                               : place == Place::start ? 0
                                                       : (n - m) / 2;
    region.set(axis, {start, start + m});
  }
  return region;
}

void take_place_of(Description& image, const Description& model) {
  const Description named{shape_beside(image.shape, model.shape), model.dtype, model.geometry};
  // What the image knows of its place is not given up for a model that knows less.
  if (image.geometry.origin.empty() || states_places(image, named)) image.geometry = geometry_like(image, named);
}

}  // namespace tamis
