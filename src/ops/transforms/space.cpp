#include "ops/transforms/space.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/units.hpp"
#include "plan/aspects.hpp"
#include "plan/geometry.hpp"

namespace tamis {

namespace {

constexpr InSpace<Axis> lps_axes{Axis::x, Axis::y, Axis::z};

/// The axis in each spatial slot. Those that the shape lacks fill the first.
InSpace<Axis> axes_by_slot(const Shape& shape) {
  InSpace<Axis> axes{};
  std::size_t vacant = 0;
  for (const Axis axis : {Axis::z, Axis::y, Axis::x})
    axes[shape.has(axis) ? slot_of(shape, axis) - slot_z : vacant++] = axis;
  return axes;
}

/// From the slots of an image to LPS coordinates, in `unit` if both that and the image's own are known.
SpaceMap placement_of(const Shape& shape, const Geometry& geometry, std::optional<Unit> unit) {
  const auto converted = [&](double length) {
    return unit && geometry.unit ? convert_length(length, *geometry.unit, *unit) : length;
  };
  const InSpace<Axis> axes = axes_by_slot(shape);
  const Orientation orientation = geometry.orientation.value_or(Orientation{});
  SpaceMap map{};
  for (std::size_t i = 0; i < map.size(); ++i) {
    map[i].offset = converted(geometry.origin[lps_axes[i]].value_or(0));
    for (std::size_t b = 0; b < axes.size(); ++b) {
      map[i].slopes[b] = direction_of(orientation, axes[b])[i] * converted(geometry.spacing[axes[b]].value_or(1));
    }
  }
  return map;
}

double norm_of(const InSpace<double>& vector) { return std::hypot(vector[0], vector[1], vector[2]); }

/// Those on t, and those of `spatial` in space.
PerAxis<double> with_time_of(const PerAxis<double>& own, const PerAxis<double>& spatial) {
  PerAxis<double> values;
  for (const Axis axis : {Axis::t, Axis::z, Axis::y, Axis::x}) {
    if (const std::optional<double>& value = (is_spatial(axis) ? spatial : own)[axis]) values.set(axis, *value);
  }
  return values;
}

}  // namespace

SpaceMap joined_maps(const SpaceMap& first, const SpaceMap& second) {
  SpaceMap both{};
  for (std::size_t a = 0; a < both.size(); ++a) {
    both[a].offset = second[a].at(first[0].offset, first[1].offset, first[2].offset);
    for (std::size_t b = 0; b < both.size(); ++b) {
      for (std::size_t k = 0; k < both.size(); ++k) both[a].slopes[b] += second[a].slopes[k] * first[k].slopes[b];
    }
  }
  return both;
}

std::optional<SpaceMap> inverse_map(const SpaceMap& map) {
  const auto cofactor = [&](std::size_t a, std::size_t b) {
    const auto at = [&](std::size_t down, std::size_t right) { return map[(a + down) % 3].slopes[(b + right) % 3]; };
    return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  };
  double determinant = 0;
  double volume = 1;
  for (std::size_t a = 0; a < map.size(); ++a) {
    determinant += map[a].slopes[0] * cofactor(a, 0);
    volume *= norm_of(map[a].slopes);
  }
  if (!(std::abs(determinant) > 1e-12 * volume)) return std::nullopt;
  SpaceMap inverse{};
  for (std::size_t a = 0; a < map.size(); ++a) {
    for (std::size_t b = 0; b < map.size(); ++b) {
      inverse[a].slopes[b] = cofactor(b, a) / determinant;
      inverse[a].offset -= inverse[a].slopes[b] * map[b].offset;
    }
  }
  return inverse;
}

Shape shape_like(const Builder& builder, const Description& model) {
  Shape result = builder.shape();
  const bool takes_names = model.shape.is_guess() && model.shape.rank() == result.rank();
  const Shape named = takes_names ? Shape(result.letters(), model.shape.lengths()) : model.shape;
  for (const Axis axis : lps_axes) {
    if (result.has(axis) ? !named.has(axis) : named.length(axis) > 1) {
      builder.refuse("the ", "like"_option, " image has the axes ", named.letters(), " and the input ",
                     result.letters(), "; give both the same spatial axes, as transpose does with ", example("zyx"));
    }
    result = with_length(result, axis, named.length(axis));
  }
  return result;
}

SpaceMap map_between_grids(const Builder& builder, const Shape& result, const Geometry& model, const SpaceMap& motion) {
  const Geometry& own = builder.image().geometry;
  const std::optional<SpaceMap> to_input = inverse_map(placement_of(builder.shape(), own, own.unit));
  if (!to_input)
    builder.refuse("the axes of the input lie in one plane, so it has no place in space; check its header");
  SpaceMap map = joined_maps(joined_maps(placement_of(result, model, own.unit), motion), *to_input);
  // A plane has no place along the axis that it lacks, but the result must not be at an angle to it.
  const std::size_t lacking = map.size() - spatial_axes_in(result).size();
  const SpaceMap placed = placement_of(builder.shape(), own, own.unit);
  const auto step_along = [&](std::size_t b) {
    return std::hypot(placed[0].slopes[b], placed[1].slopes[b], placed[2].slopes[b]);
  };
  for (std::size_t a = 0; a < lacking; ++a) {
    for (std::size_t b = lacking; b < map.size(); ++b) {
      if (std::abs(map[a].slopes[b]) * step_along(a) > 1e-3 * step_along(b)) {
        builder.refuse("the result would lie at an angle to the plane of the input, and meet it in one line only");
      }
      map[b].slopes[a] = 0;
    }
    map[a] = identity_map[a];
  }
  return map;
}

void take_place_of(Description& image, const Geometry& model) {
  Geometry result = model;
  result.spacing = with_time_of(image.geometry.spacing, model.spacing);
  result.origin = with_time_of(image.geometry.origin, model.origin);
  drop_falsified(image, {.grid = result != image.geometry});
  image.geometry = result;
}

void follow_map(Description& image, const SpaceMap& map) {
  const Geometry old = image.geometry;
  const std::vector<Axis> axes = spatial_axes_in(image.shape);
  const auto index_of = [&](Axis axis) { return slot_of(image.shape, axis) - slot_z; };
  const auto goes_straight = [&](Axis axis) {
    const std::size_t a = index_of(axis);
    return std::ranges::count(map[a].slopes, 0.0) == 2 && map[a].slopes[a] > 0;
  };
  if (std::ranges::all_of(axes, goes_straight)) {
    for (const Axis axis : axes)
      follow_grid(image, axis, map[index_of(axis)].offset, map[index_of(axis)].slopes[index_of(axis)]);
    return;
  }
  Geometry result{.unit = old.unit, .mm_by_custom = old.mm_by_custom};
  const auto is_spaced = [&](Axis axis) { return old.spacing[axis].has_value(); };
  if (!std::ranges::all_of(axes, is_spaced)) return take_place_of(image, result);
  const SpaceMap placed = joined_maps(map, placement_of(image.shape, old, old.unit));
  Orientation orientation = old.orientation.value_or(Orientation{});
  result.spacing = old.spacing;
  for (const Axis axis : axes) {
    Direction step{};
    for (std::size_t i = 0; i < step.size(); ++i) step[i] = placed[i].slopes[index_of(axis)];
    const double length = norm_of(step);
    for (double& part : step) part /= length;
    result.spacing.set(axis, length);
    (axis == Axis::x ? orientation.x : axis == Axis::y ? orientation.y : orientation.z) = step;
  }
  // An image that had no place in space is given none.
  if (old.orientation || std::ranges::any_of(axes, [&](Axis axis) { return old.origin[axis].has_value(); })) {
    result.orientation = orientation;
    for (std::size_t i = 0; i < lps_axes.size(); ++i) result.origin.set(lps_axes[i], placed[i].offset);
  }
  take_place_of(image, result);
}

}  // namespace tamis
