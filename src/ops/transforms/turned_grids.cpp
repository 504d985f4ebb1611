#include "ops/transforms/turned_grids.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "ops/transforms/space.hpp"
#include "plan/geometry.hpp"

namespace tamis {

namespace {

bool points_along(const Direction& direction, const Direction& other, double sign) {
  return std::ranges::equal(direction, other,
                            [&](double a, double b) { return std::abs(sign * a - b) <= same_direction; });
}

Interpolant oblique_method(const Builder& builder, Method method) {
  if (const std::optional<Interpolant> found = find_named<Interpolant>(name_of(method))) return *found;
  builder.refuse("method"_option, " is ", name_of(method), ", which goes axis by axis, but the ", "like"_option,
                 " image lies at an angle to the input; use nearest, linear, cubic or spline");
}

}  // namespace

bool align_axes(Builder& builder, const Description& model) {
  const Geometry own = builder.image().geometry;
  const Orientation ours = own.orientation.value_or(Orientation{});
  const Orientation theirs = model.geometry.orientation.value_or(Orientation{});
  const std::vector<Axis> axes = spatial_axes_in(builder.shape());
  const bool takes_names = model.shape.is_guess() && model.shape.rank() == builder.shape().rank();
  const auto is_shared = [&](Axis axis) { return takes_names || model.shape.has(axis); };
  const auto agrees = [&](Axis axis) {
    return !is_shared(axis) || points_along(direction_of(ours, axis), direction_of(theirs, axis), 1);
  };
  const auto is_spaced = [&](Axis axis) {
    return !is_shared(axis) || (own.spacing[axis] && model.geometry.spacing[axis]);
  };
  const auto has_origin = [&](Axis axis) { return own.origin[axis] || model.geometry.origin[axis]; };
  if (std::ranges::all_of(axes, agrees) || !std::ranges::all_of(axes, is_spaced) ||
      std::ranges::none_of(axes, has_origin)) {
    return true;
  }
  builder.require_certain();
  const Shape shape = builder.shape();
  Shape result = shape_like(builder, model);
  SpaceMap map = identity_map;
  Gather flips;
  Permutation exchange;
  for (const Axis axis : axes) {
    const auto leads = [&](Axis other, double sign) {
      return points_along(direction_of(ours, axis), direction_of(theirs, other), sign);
    };
    const auto found = std::ranges::find_if(axes, [&](Axis other) { return leads(other, 1) || leads(other, -1); });
    if (found == axes.end()) return false;
    const std::int64_t n = shape.length(axis);
    const bool is_reversed = leads(*found, -1);
    // The samples that follow an axis under a symmetric border are the axis backwards.
    if (is_reversed) flips.along[builder.slot(axis)] = {n, Border::symmetric};
    exchange.to[builder.slot(axis)] = builder.slot(*found);
    result = with_length(result, *found, n);
    MapRow& row = map[space_index(builder, axis)] = {.offset = is_reversed ? static_cast<double>(n - 1) : 0};
    row.slopes[space_index(builder, *found)] = is_reversed ? -1 : 1;
  }
  if (!inverse_map(map)) return false;
  if (std::ranges::any_of(flips.along, [](const Pick& pick) { return pick.offset != 0; })) builder.append(flips);
  if (exchange.to != all_slots) builder.append(exchange, result);
  builder.description().geometry.orientation = ours;
  follow_map(builder.description(), map);
  return true;
}

void resize_obliquely(Builder& builder, const Resize& options, const Description& model) {
  const bool is_plain = std::ranges::none_of(builder.shape().axes(), [&](Axis axis) {
    return is_spatial(axis) && options.method[axis] != options.method[spatial_axes_in(builder.shape()).front()];
  });
  if (!is_plain || options.cubic.value_or(-0.5) != -0.5 || options.ignore_nan) {
    builder.refuse("the ", "like"_option, " image lies at an angle to the input, so ",
                   !is_plain            ? "method"_option
                   : options.ignore_nan ? "ignore-nan"_option
                                        : "cubic"_option,
                   !is_plain ? " must be the same for all axes" : " cannot apply; leave it out");
  }
  Remapping remapping{.result = shape_like(builder, model),
                      .borders = builder.borders(options.border, options.value),
                      .antialias = options.antialias,
                      .slack = header_slack};
  if (const std::optional<Method> method = options.method[spatial_axes_in(builder.shape()).front()]) {
    remapping.method = oblique_method(builder, *method);
  } else if (options.cubic) {
    remapping.method = Interpolant::cubic;
  }
  for (std::size_t a = 0; a < space_slots.size(); ++a)
    remapping.is_confined[a] = !remapping.borders.given[space_slots[a]];
  remapping.map = map_between_grids(builder, remapping.result, model.geometry);
  append_remapping(builder, remapping);
  take_place_of(builder.description(), model.geometry);
}

}  // namespace tamis
