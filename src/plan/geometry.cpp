#include "plan/geometry.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "plan/aspects.hpp"
#include "plan/steps/border.hpp"

namespace tamis {

namespace {

constexpr std::array spatial_axes{Axis::x, Axis::y, Axis::z};

// So many channels are a signal that happens to lie along c, and a list of names would be huge.
constexpr std::int64_t max_named_channels = 1 << 16;

// The origin has moved along `axis` by a distance that is not known.
void forget_origin(Geometry& geometry, Axis axis) {
  PerAxis<double> kept;
  for (const Axis other : {Axis::t, Axis::z, Axis::y, Axis::x}) {
    const bool lost = other == axis || (geometry.orientation && is_spatial(axis) && is_spatial(other));
    if (const auto& known = geometry.origin[other]; known && !lost) kept.set(other, *known);
  }
  geometry.origin = kept;
}

void move_origin(Geometry& geometry, Axis axis, long double samples) {
  if (samples == 0) return;
  const std::optional<double> spacing = geometry.spacing[axis];
  if (!spacing) {
    forget_origin(geometry, axis);
    return;
  }
  const auto shift = [&](Axis coordinate, double share) {
    geometry.origin.set(coordinate,
                        static_cast<double>(geometry.origin[coordinate].value_or(0) + share * *spacing * samples));
  };
  if (axis == Axis::t) {
    if (geometry.origin[axis]) shift(axis, 1);
    return;
  }
  // An origin that was not stated counts as zero, and is stated from here on.
  for (std::size_t i = 0; i < spatial_axes.size(); ++i) {
    if (geometry.orientation) {
      shift(spatial_axes[i], direction_of(*geometry.orientation, axis)[i]);
    } else if (geometry.spacing[spatial_axes[i]]) {
      shift(spatial_axes[i], spatial_axes[i] == axis ? 1 : 0);
    }
  }
}

double triple_product(const Direction& a, const Direction& b, const Direction& c) {
  return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

Color without_color(Color color) { return color == Color::unknown ? color : Color::separate; }

/// One entry for each of `length` channels, from one for each old channel or none.
template <class Entry>
std::vector<Entry> picked(const std::vector<Entry>& old, const Pick& pick, std::int64_t old_length,
                          std::int64_t length) {
  std::vector<Entry> entries;
  if (std::ssize(old) != old_length || length > max_named_channels) return entries;
  for (std::int64_t j = 0; j < length; ++j) {
    const std::int64_t i = pick.table ? (*pick.table)[j] : border_index(j + pick.offset, old_length, pick.border);
    entries.push_back(i == outside ? Entry{} : old[i]);
  }
  return entries;
}

void follow_channels(Description& image, const Pick& pick, std::int64_t old_length) {
  const std::int64_t length = image.shape.length(Axis::c);
  const bool keeps_colors = (image.color == Color::rgb || image.color == Color::rgba) && !pick.table &&
                            pick.offset == 0 && (length == 3 || length == 4);
  image.color = !keeps_colors ? without_color(image.color) : length == 3 ? Color::rgb : Color::rgba;
  image.channel_names = picked(image.channel_names, pick, old_length, length);
  image.displays = picked(image.displays, pick, old_length, length);
}

}  // namespace

const Direction& direction_of(const Orientation& orientation, Axis axis) {
  return axis == Axis::x ? orientation.x : axis == Axis::y ? orientation.y : orientation.z;
}

double in_unit_of(const Geometry& to, const Geometry& from, double length) {
  return to.unit && from.unit ? convert_length(length, *from.unit, *to.unit) : length;
}

double distance_along(const Geometry& own, const Geometry& model, Axis axis) {
  const auto apart = [&](Axis coordinate) {
    return in_unit_of(own, model, model.origin[coordinate].value_or(0)) - own.origin[coordinate].value_or(0);
  };
  const Direction between{apart(Axis::x), apart(Axis::y), apart(Axis::z)};
  const auto [x, y, z] = own.orientation.value_or(Orientation{});
  return triple_product(axis == Axis::x ? between : x, axis == Axis::y ? between : y, axis == Axis::z ? between : z) /
         triple_product(x, y, z);
}

bool states_places(const Description& own, const Description& other) {
  const auto is_shared = [&](Axis axis) { return own.shape.has(axis) && other.shape.has(axis); };
  const auto is_spaced = [&](Axis axis) {
    return !is_shared(axis) || (own.geometry.spacing[axis] && other.geometry.spacing[axis]);
  };
  const auto has_origin = [&](Axis axis) {
    return is_shared(axis) && (own.geometry.origin[axis] || other.geometry.origin[axis]);
  };
  return std::ranges::all_of(spatial_axes, is_spaced) && std::ranges::any_of(spatial_axes, has_origin);
}

PerAxis<double> without(const PerAxis<double>& values, Axis dropped) {
  PerAxis<double> kept;
  for (const Axis axis : {Axis::t, Axis::c, Axis::z, Axis::y, Axis::x}) {
    if (const std::optional<double>& value = values[axis]; value && axis != dropped) kept.set(axis, *value);
  }
  return kept;
}

void follow_grid(Description& image, Axis axis, long double first, long double step) {
  drop_falsified(image, aspects_along(axis));
  if (axis == Axis::c) {
    image.color = without_color(image.color);
    image.channel_names.clear();
    image.displays.clear();
    return;
  }
  Geometry& geometry = image.geometry;
  move_origin(geometry, axis, first);
  if (const auto spacing = geometry.spacing[axis]) geometry.spacing.set(axis, static_cast<double>(*spacing * step));
}

void follow_pick(Description& image, Axis axis, const Pick& pick, std::int64_t old_length) {
  if (axis == Axis::c) {
    follow_channels(image, pick, old_length);
  } else {
    move_origin(image.geometry, axis, pick.offset);
  }
}

}  // namespace tamis
