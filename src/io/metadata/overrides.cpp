#include "io/metadata/overrides.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/units.hpp"
#include "io/metadata/bare_time.hpp"
#include "io/samples/region.hpp"

namespace tamis::io {

namespace {

constexpr std::array spatial_axes{Axis::z, Axis::y, Axis::x};

Direction& direction_of(Orientation& orientation, Axis axis) {
  if (axis == Axis::x) return orientation.x;
  return axis == Axis::y ? orientation.y : orientation.z;
}

/// What is known about an axis goes along to its new name, as long as that is of the same kind.
Description renamed(const Description& stated, const std::string& axes) {
  const auto lengths = stated.shape.lengths();
  if (axes.size() != lengths.size()) {
    fail<ArgumentError>("axes"_option(axes), " names ", axes.size(), " axes, but the input has ", lengths.size(), " (",
                        lengths_text(stated.shape), ", read as ", stated.shape.letters(),
                        "); give one letter for each, slowest first");
  }
  Description result{Shape(axes, lengths), stated.dtype};
  result.content = stated.content;
  // An image without a c axis is one channel, whatever its other axes are called.
  if (stated.shape.length(Axis::c) == 1 && result.shape.length(Axis::c) == 1) result.displays = stated.displays;
  Aspects changed;
  Geometry from = stated.geometry;
  Geometry& to = result.geometry;
  to.unit = from.unit;
  to.mm_by_custom = from.mm_by_custom;
  to.orientation = from.orientation;
  // With an orientation, the origin is a point in the patient's frame, whatever the axes are called.
  if (from.orientation) to.origin = from.origin;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const Axis before = stated.shape.axes()[i];
    const Axis after = result.shape.axes()[i];
    if (before != after) {
      changed.grid |= is_spatial(before) || is_spatial(after);
      changed.channels |= before == Axis::c || after == Axis::c;
      changed.times |= before == Axis::t || after == Axis::t;
    }
    if (before != after && !(is_spatial(before) && is_spatial(after))) continue;
    if (const auto& spacing = from.spacing[before]) to.spacing.set(after, *spacing);
    if (from.orientation && to.orientation && is_spatial(after)) {
      direction_of(*to.orientation, after) = direction_of(*from.orientation, before);
    } else if (const auto& origin = from.origin[before]) {
      to.origin.set(after, *origin);
    }
    if (after == Axis::c) {
      result.color = stated.color;
      result.channel_names = stated.channel_names;
      result.displays = stated.displays;
      result.vector_frame = stated.vector_frame;
    }
  }
  // A single slice may have a thickness and a place on an axis that it lacks.
  for (const Axis axis : spatial_axes) {
    if (stated.shape.has(axis) || result.shape.has(axis)) continue;
    if (from.spacing.names(axis)) to.spacing.set(axis, from.spacing[axis].value_or(1));
    if (from.origin.names(axis)) to.origin.set(axis, from.origin[axis].value_or(0));
  }
  result.records = stated.records.after(changed);
  return result;
}

void change_unit(Geometry& geometry, Unit unit) {
  const Unit old_unit = geometry.unit.value_or(unit);
  geometry.unit = unit;
  geometry.mm_by_custom = false;
  for (PerAxis<double>* values : {&geometry.spacing, &geometry.origin}) {
    for (const Axis axis : spatial_axes) {
      if (const auto value = (*values)[axis]) values->set(axis, convert_length(*value, old_unit, unit));
    }
  }
}

void override_spacing(Description& description, const PerAxis<Length>& spacing) {
  Geometry& geometry = description.geometry;
  std::optional<Unit> named_unit;
  for (const Axis axis : {Axis::t, Axis::c, Axis::z, Axis::y, Axis::x}) {
    const auto& given = spacing[axis];
    if (!given) continue;
    // A single slice may be given a thickness, since that is harmless and suits a batch of mixed files.
    if (!description.shape.has(axis) && is_spatial(axis)) continue;
    if (axis == Axis::c || !description.shape.has(axis)) {
      fail<ArgumentError>("input-spacing"_option, " names ", letter(axis), ", but the input (",
                          description.shape.letters(), ") can have no spacing there");
    }
    if (!(given->value > 0) || !std::isfinite(given->value)) {
      fail<ArgumentError>("input-spacing"_option, " is ", given->value, " on ", letter(axis),
                          "; it must be finite and above 0");
    }
    if (given->unit && axis == Axis::t)
      fail<ArgumentError>("input-spacing"_option, " on t is in seconds, and takes no unit");
    if (given->unit && !geometry.unit) geometry.unit = geometry.mm_by_custom ? Unit::mm : *given->unit;
    if (given->unit) named_unit = given->unit;
  }
  const std::optional<Unit> file_unit = geometry.unit;
  if (named_unit) change_unit(geometry, *named_unit);
  for (const Axis axis : description.shape.axes()) {
    const auto& given = spacing[axis];
    if (!given) continue;
    const std::optional<Unit> unit = given->unit ? given->unit : file_unit;
    const bool converts = is_spatial(axis) && unit && named_unit;
    geometry.spacing.set(axis, converts ? convert_length(given->value, *unit, *named_unit) : given->value);
  }
}

class OverriddenSource final : public Source {
 public:
  OverriddenSource(std::unique_ptr<Source> stored, const ReadOptions& options)
      : stored_(std::move(stored)), description_(with_overrides(stored_->description(), options)) {}

  [[nodiscard]] const Description& description() const override { return description_; }
  [[nodiscard]] Access access() const override { return stored_->access(); }
  [[nodiscard]] std::vector<std::string> notes() const override { return stored_->notes(); }

  void read(const Index& start, const View& into) override {
    check_region(description_, start, into);
    const Shape shape(stored_->description().shape.letters(), into.shape().lengths());
    stored_->read(start, View(into.data, {shape, into.dtype()}, into.strides_bytes));
  }

 private:
  std::unique_ptr<Source> stored_;
  Description description_;
};

}  // namespace

Description with_overrides(Description stated, const ReadOptions& options) {
  if (options.axes) stated = renamed(stated, *options.axes);
  const PerAxis<double> spacing = stated.geometry.spacing;
  override_spacing(stated, options.spacing);
  const auto is_new = [&](Axis axis) { return stated.geometry.spacing[axis] != spacing[axis]; };
  stated.records = stated.records.after({.grid = std::ranges::any_of(spatial_axes, is_new), .times = is_new(Axis::t)});
  if (options.spacing[Axis::t]) unmark_bare_time(stated);
  if (options.labels) stated.content = *options.labels ? Content::labels : Content::intensities;
  return stated;
}

std::unique_ptr<Source> with_overrides(std::unique_ptr<Source> stored, const ReadOptions& options) {
  return std::make_unique<OverriddenSource>(std::move(stored), options);
}

}  // namespace tamis::io
