#include "io/pyramid/pyramid.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "io/metadata/placement.hpp"
#include "io/samples/blocks.hpp"

namespace tamis::io {

namespace {

/// Halving z must bring the samples nearer to cubes than leaving it would.
bool halves_depth(const Description& level) {
  const auto& spacing = level.geometry.spacing;
  double finest = std::numeric_limits<double>::infinity();
  for (const Axis axis : {Axis::y, Axis::x}) {
    if (level.shape.length(axis) > 1) finest = std::min(finest, spacing[axis].value_or(finest));
  }
  return spacing[Axis::z].value_or(0) < std::numbers::sqrt2 * finest;
}

}  // namespace

void Pyramid::add(const Index& block, const Index& lengths) {
  Description next = levels.back();
  for (std::size_t i = 0; i < next.shape.rank(); ++i) {
    if (block[i] == 1) continue;
    const Axis axis = next.shape.axes()[i];
    const double spacing = next.geometry.spacing[axis].value_or(1);
    const auto factor = static_cast<double>(block[i]);
    next.geometry.spacing.set(axis, factor * spacing);
    next.geometry.origin.set(axis, next.geometry.origin[axis].value_or(0) + (factor - 1) * spacing / 2);
  }
  next.shape = next.shape.with_lengths(lengths);
  levels.push_back(std::move(next));
  factors.push_back(block);
}

Description level_after(Description finer, std::int64_t height, std::int64_t width) {
  Geometry& geometry = finer.geometry;
  Index lengths = lengths_of(finer.shape);
  for (std::size_t i = 0; i < 2; ++i) {
    const auto position = finer.shape.position(xyz[i]);
    if (!position) continue;
    const std::int64_t after = i == 0 ? width : height;
    const std::int64_t before = std::exchange(lengths[*position], after);
    const std::int64_t whole = std::max<std::int64_t>((before + after / 2) / after, 1);
    const bool fits = after >= before / whole && after <= ceil_div(before, whole);
    const double factor = fits ? static_cast<double>(whole) : static_cast<double>(before) / static_cast<double>(after);
    const double spacing = geometry.spacing[xyz[i]].value_or(1);
    const double shift = (factor - 1) * spacing / 2;
    geometry.spacing.set(xyz[i], factor * spacing);
    if (geometry.orientation) {
      set_origin(geometry, origin_of(geometry) + directions_of(geometry)[i] * shift);
    } else {
      geometry.origin.set(xyz[i], geometry.origin[xyz[i]].value_or(0) + shift);
    }
  }
  finer.shape = finer.shape.with_lengths(lengths);
  finer.records = finer.records.after({.samples = true, .grid = true});
  return finer;
}

Pyramid halved_pyramid(const Description& image, const Halving& halving) {
  const int count = halving.count;
  if (count < 0) fail<ArgumentError>("levels"_option, " is ", count, "; it must be 1 or more, or auto");
  Pyramid pyramid(image);
  while (true) {
    const Description& level = pyramid.levels.back();
    const bool fits = level.shape.length(Axis::y) <= halving.height && level.shape.length(Axis::x) <= halving.width;
    if (count == 0 ? fits : std::ssize(pyramid.levels) == count) return pyramid;
    Index block{1, 1, 1, 1, 1};
    Index lengths = lengths_of(level.shape);
    for (std::size_t i = 0; i < level.shape.rank(); ++i) {
      const Axis axis = level.shape.axes()[i];
      const bool is_kept = !is_spatial(axis) || (axis == Axis::z && (halving.keeps_depth || !halves_depth(level)));
      if (!is_kept && lengths[i] > 1) block[i] = 2;
      lengths[i] = ceil_div(lengths[i], block[i]);
    }
    if (std::ranges::max(block) == 1) {
      fail<ArgumentError>("levels"_option, " is ", count, ", but this image is a single sample at level ",
                          pyramid.levels.size(), "; give ", pyramid.levels.size(), " or fewer, or auto");
    }
    pyramid.add(block, lengths);
  }
}

}  // namespace tamis::io
