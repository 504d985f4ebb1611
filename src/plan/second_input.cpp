#include "plan/second_input.hpp"

#include <algorithm>
#include <cmath>

#include "core/names.hpp"
#include "core/samples.hpp"
#include "core/units.hpp"
#include "plan/geometry.hpp"

namespace tamis {

namespace {

// Headers hold their numbers as float32, or as text with few digits.
constexpr double same_number = 1e-4;
constexpr double same_place_samples = 1e-2;

}  // namespace

std::string_view misfit(const Description& own, const Description& other) {
  const Geometry& a = own.geometry;
  const Geometry& b = other.geometry;
  const auto converted = [&](double length) {
    return a.unit && b.unit ? convert_length(length, *b.unit, *a.unit) : length;
  };
  // A plane that is repeated along an axis has no place on it.
  const auto is_shared = [&](Axis axis) { return other.shape.length(axis) == own.shape.length(axis); };
  const bool is_repeated = !is_shared(Axis::z) || !is_shared(Axis::y) || !is_shared(Axis::x);
  for (const Axis axis : {Axis::z, Axis::y, Axis::x}) {
    if (!is_shared(axis)) continue;
    const std::optional<double> step = a.spacing[axis];
    if (const auto theirs = b.spacing[axis]; own.shape.length(axis) > 1) {
      if (step && theirs && std::abs(converted(*theirs) - *step) > same_number * *step) return "spacing";
      const auto is_near = [](double p, double q) { return std::abs(p - q) <= same_number; };
      if (a.orientation && b.orientation &&
          !std::ranges::equal(direction_of(*a.orientation, axis), direction_of(*b.orientation, axis), is_near)) {
        return "orientation";
      }
    }
    const std::optional<double> ours = a.origin[axis];
    const std::optional<double> theirs = b.origin[axis];
    if (!ours || !theirs || (is_repeated && a.orientation)) continue;
    const double slack = same_place_samples * step.value_or(0) + 1e-6 * std::abs(*ours);
    if (std::abs(converted(*theirs) - *ours) > slack) return "origin";
  }
  return {};
}

Shape match_second_input(const Builder& builder, const OptionName& option, SecondInput& second, bool by_index) {
  const Shape& shape = builder.shape();
  Description& other = second.description.value();  // NOLINT(bugprone-unchecked-optional-access): the builder has.
  if (is_complex(other.dtype)) builder.refuse(option, " holds ", name_of(other.dtype), "; it must be real");
  if (other.shape.is_guess() && other.shape.rank() == shape.rank()) {
    other.shape = Shape(shape.letters(), other.shape.lengths());
  }
  if (!std::ranges::equal(other.shape.lengths(), shape.lengths())) {
    for (const Axis axis : other.shape.axes()) {
      if (other.shape.length(axis) > 1) builder.require_certain(axis);
    }
  }
  for (const Axis axis : other.shape.axes()) {
    if (other.shape.length(axis) == 1 || other.shape.length(axis) == shape.length(axis)) continue;
    builder.refuse(option, " is (", named_lengths(other.shape), ") and the image is (", named_lengths(shape),
                   "); along each axis it must have the image's length, or 1");
  }
  if (const std::string_view what = by_index ? "" : misfit(builder.image(), other); !what.empty()) {
    builder.refuse(option, " has another ", what, " than the image; bring it onto the image's grid with resize ",
                   "like"_option, ", or give ", "by-index"_option, " if its place means nothing, as for a flat field");
  }
  Index lengths{};
  std::ranges::transform(shape.axes(), lengths.begin(), [&](Axis axis) { return other.shape.length(axis); });
  return shape.with_lengths(lengths);
}

std::string named_lengths(const Shape& shape) {
  std::string list;
  for (const Axis axis : shape.axes()) list += text(list.empty() ? "" : ", ", letter(axis), '=', shape.length(axis));
  return list;
}

}  // namespace tamis
