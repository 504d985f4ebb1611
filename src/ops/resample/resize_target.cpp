#include "ops/resample/resize_target.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/units.hpp"
#include "plan/geometry.hpp"

namespace tamis {

namespace {

// Further than this, in samples, a position has too few digits left to mean anything.
constexpr double max_distance = 0x1p40;

constexpr std::array space{Axis::z, Axis::y, Axis::x};

void check_positive(const Builder& builder, const OptionName& option, double value) {
  if (!std::isfinite(value) || value <= 0)
    builder.refuse(option, " is ", value, "; it must be a finite number above 0");
}

std::int64_t rounded_length(const Builder& builder, Axis axis, double length) {
  if (!(length <= static_cast<double>(max_length))) {
    builder.refuse("axis ", letter(axis), " would have a size of ", length, ", and the limit is 2^56");
  }
  return std::max<std::int64_t>(static_cast<std::int64_t>(std::floor(length + 0.5)), 1);
}

PerAxis<std::int64_t> sizes_keeping_aspect(const Builder& builder, const Resize& options) {
  const Shape& shape = builder.shape();
  PerAxis<std::int64_t> sizes = options.size;
  if (options.fit) {
    builder.check_length("fit"_option, *options.fit);
    sizes.set(!shape.has(Axis::x) || shape.length(Axis::y) > shape.length(Axis::x) ? Axis::y : Axis::x, *options.fit);
  }
  builder.check_axes(options.fit ? "fit"_option : "size"_option, sizes);
  if (const auto& lone = sizes.common(); lone && std::ranges::count_if(shape.axes(), is_spatial) != 1) {
    builder.refuse("size"_option(text(*lone)), " does not say which axis it is for; name one, as in ",
                   "size"_option(text("x=", *lone)), ", or use ", "fit"_option(text(*lone)), " for the longer side");
  }
  for (const Axis axis : shape.axes()) builder.check_length("size"_option, sizes[axis].value_or(1));
  if (shape.has(Axis::x) && shape.has(Axis::y) && sizes.names(Axis::x) != sizes.names(Axis::y)) {
    const Axis named = sizes.names(Axis::x) ? Axis::x : Axis::y;
    const Axis other = named == Axis::x ? Axis::y : Axis::x;
    const __int128 length = __int128{shape.length(other)} * sizes[named].value_or(1) / shape.length(named);
    sizes.set(other, static_cast<std::int64_t>(std::clamp<__int128>(length, 1, max_length + 1)));
  }
  return sizes;
}

PerAxis<Length> finest_spacing(const Builder& builder) {
  double finest = std::numeric_limits<double>::infinity();
  for (const Axis axis : builder.shape().axes()) {
    if (is_spatial(axis)) finest = std::min(finest, builder.spacing("isotropic"_option, axis));
  }
  return finest;
}

AxisTarget at_spacing(const Builder& builder, Axis axis, const Length& asked, bool keep_extent) {
  check_positive(builder, "spacing"_option, asked.value);
  const double old = builder.spacing("spacing"_option, axis);
  const double spacing = builder.in_own_unit("spacing"_option, asked, axis);
  const std::int64_t n = builder.shape().length(axis);
  // A tie between two lengths goes up, although 0.7 and its like are not exact in binary.
  const double nudge = 1 + 4 * std::numeric_limits<double>::epsilon();
  const std::int64_t m = rounded_length(builder, axis, static_cast<double>(n) * old / spacing * nudge);
  if (keep_extent) return {Positions::spanning(n, m)};
  if (spacing / old > max_distance) {
    builder.refuse("spacing"_option, " is ", spacing / old, " times the input's along ", letter(axis),
                   "; the limit is 2^40");
  }
  return {Positions::centred(n, m, static_cast<long double>(spacing) / old), spacing};
}

AxisTarget at_positions_of(const Builder& builder, Axis axis, const Geometry& model, std::int64_t m) {
  const Geometry& own = builder.image().geometry;
  const long double old = builder.spacing("like"_option, axis);
  const Positions positions{builder.shape().length(axis), m, distance_along(own, model, axis) / old,
                            in_unit_of(own, model, model.spacing[axis].value_or(0)) / old};
  if (!(positions.step > 0 && std::abs(positions.first) + positions.step * m <= max_distance)) {
    builder.refuse("the samples of the ", "like"_option, " image lie more than 2^40 samples from the input's along ",
                   letter(axis), "; check the spacing, origin and unit of both");
  }
  return {.positions = positions, .is_placed = true};
}

ResizeTarget target_like(const Builder& builder, const Description& model) {
  builder.require_certain();
  const Shape& shape = builder.shape();
  if (model.shape.is_guess() && model.shape.rank() != shape.rank()) {
    builder.refuse("the ", "like"_option,
                   " image does not name its axes, and has another number of them than the input; ", "give ",
                   "size"_option, " instead");
  }
  const Shape lengths = model.shape.is_guess() ? Shape(shape.letters(), model.shape.lengths()) : model.shape;
  const auto is_shared = [&](Axis axis) { return is_spatial(axis) && lengths.has(axis); };
  if (std::ranges::none_of(shape.axes(), is_shared)) {
    builder.refuse("the ", "like"_option, " image has the axes ", lengths.letters(),
                   ", and the input shares no spatial one");
  }
  const bool placed = states_places(builder.image(), {lengths, model.dtype, model.geometry});
  ResizeTarget target;
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    const Axis axis = shape.axes()[i];
    const std::int64_t m = (is_shared(axis) ? lengths : shape).length(axis);
    target[i] = placed && is_shared(axis) ? at_positions_of(builder, axis, model.geometry, m)
                                          : AxisTarget{Positions::spanning(shape.length(axis), m)};
  }
  return target;
}

}  // namespace

void check_one_target(const Builder& builder, const Resize& options) {
  builder.require_one({{"size"_option, !options.size.empty()},
                       {"fit"_option, options.fit.has_value()},
                       {"scale"_option, !options.scale.empty()},
                       {"spacing"_option, !options.spacing.empty()},
                       {"isotropic"_option, options.isotropic},
                       {"like"_option, options.like.has_value()}});
  if (options.keep_extent && options.spacing.empty() && !options.isotropic) {
    builder.refuse("keep-extent"_option, " goes with ", "spacing"_option, " or ", "isotropic"_option);
  }
}

ResizeTarget resize_target(const Builder& builder, const Resize& options) {
  if (options.like) return target_like(builder, *options.like);

  const PerAxis<std::int64_t> sizes = sizes_keeping_aspect(builder, options);
  const PerAxis<Length> spacings = options.isotropic ? finest_spacing(builder) : options.spacing;
  builder.check_axes("scale"_option, options.scale);
  builder.check_axes("spacing"_option, spacings);
  ResizeTarget target;
  for (std::size_t i = 0; i < builder.shape().rank(); ++i) {
    const Axis axis = builder.shape().axes()[i];
    const std::int64_t n = builder.shape().lengths()[i];
    if (const std::optional<Length>& spacing = spacings[axis]) {
      target[i] = at_spacing(builder, axis, *spacing, options.keep_extent);
    } else if (const std::optional<double>& scale = options.scale[axis]) {
      check_positive(builder, "scale"_option, *scale);
      target[i] = {Positions::spanning(n, rounded_length(builder, axis, static_cast<double>(n) * *scale))};
    } else {
      target[i] = {Positions::spanning(n, sizes[axis].value_or(n))};
    }
  }
  return target;
}

Geometry geometry_like(const Description& own, const Description& model) {
  const Geometry& ours = own.geometry;
  if (model.geometry == Geometry{}) return ours;
  // A plane keeps the thickness and the place that it states on the axis that it lacks.
  const auto is_kept = [&](Axis axis) {
    if (!is_spatial(axis)) return true;
    return own.shape.has(axis) ? !model.shape.has(axis) : ours.spacing[axis].has_value();
  };
  // With an orientation the origin is one point. The input's has been moved onto the model's grid, along the other
  // axes.
  const bool keeps_frame = ours.origin[Axis::x] && std::ranges::any_of(space, is_kept);
  Geometry result{.unit = model.geometry.unit, .mm_by_custom = model.geometry.mm_by_custom};
  result.orientation = (keeps_frame && ours.orientation ? ours : model.geometry).orientation;
  const auto take = [&](PerAxis<double> Geometry::*field, Axis axis, bool is_ours) {
    const std::optional<double>& value = ((is_ours ? ours : model.geometry).*field)[axis];
    if (value) (result.*field).set(axis, is_ours && is_spatial(axis) ? in_unit_of(result, ours, *value) : *value);
  };
  for (const Axis axis : {Axis::t, Axis::z, Axis::y, Axis::x}) {
    take(&Geometry::spacing, axis, is_kept(axis));
    const bool is_coordinate = result.orientation && is_spatial(axis);
    take(&Geometry::origin, axis, is_coordinate ? keeps_frame : is_kept(axis));
  }
  return result;
}

}  // namespace tamis
