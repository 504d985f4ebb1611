#include "preview/marks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "core/fail.hpp"

namespace tamis::cli {

namespace {

constexpr std::int64_t ring_radius = 5;
constexpr Tint ring_tint{1, 1, 0};

/// Hues a golden angle apart, so that labels with near numbers, which often touch, differ most.
Tint tint_of(std::int64_t label) {
  if (label == 0) return {};
  constexpr std::uint64_t golden_turn = 0x9e3779b97f4a7c15;
  const auto number = static_cast<std::uint64_t>(label);
  const double hue = std::ldexp(static_cast<double>(number * golden_turn), -64);
  const double least = 0.05 + 0.2 * static_cast<double>(number % 3);
  Tint tint;
  for (std::size_t i = 0; i < tint.size(); ++i) {
    const double share = 0.5 + std::cos(2 * std::numbers::pi * (hue - static_cast<double>(i) / 3));
    tint[i] = static_cast<float>(std::lerp(least, 1.0, std::clamp(share, 0.0, 1.0)));
  }
  return tint;
}

}  // namespace

void paint_labels(const View& picture, const Panel& panel, std::span<const std::int64_t> labels) {
  for (std::int64_t i = 0; i < std::ssize(labels); ++i) {
    set_pixel(picture, panel, i / panel.width, i % panel.width, tint_of(labels[i]));
  }
}

void paint_outlines(const View& picture, const Panel& panel, std::span<const std::int64_t> labels) {
  const auto at = [&](std::int64_t y, std::int64_t x) {
    return labels[std::clamp<std::int64_t>(y, 0, panel.height - 1) * panel.width +
                  std::clamp<std::int64_t>(x, 0, panel.width - 1)];
  };
  for (std::int64_t y = 0; y < panel.height; ++y) {
    for (std::int64_t x = 0; x < panel.width; ++x) {
      const std::int64_t label = at(y, x);
      const bool is_inside =
          at(y - 1, x) == label && at(y + 1, x) == label && at(y, x - 1) == label && at(y, x + 1) == label;
      if (label != 0 && !is_inside) set_pixel(picture, panel, y, x, tint_of(label));
    }
  }
}

Points points_of(const Table& table, const Shape& image, std::string_view file) {
  const auto has = [&](const std::string& name) { return std::ranges::count(table.columns, name, &Column::name) > 0; };
  Points points(table.rows());
  for (const Axis axis : image.axes()) {
    const std::string name(1, letter(axis));
    if (axis == Axis::c || (!has(name) && (axis == Axis::t || image.length(axis) == 1))) continue;
    if (!has(name))
      fail<ArgumentError>(file, " has no column ", name,
                          "; --points takes positions in samples, as spots and measure give them");
    const std::vector<double> places = table.numbers(name);
    for (std::size_t row = 0; row < points.size(); ++row) points[row].set(axis, places[row]);
  }
  std::erase_if(points, [](const PerAxis<double>& point) { return point[Axis::t].value_or(0) != 0; });
  return points;
}

void paint_rings(const View& picture, const Panel& panel, const Shape& image, const Points& points) {
  const auto pixels = [&](double samples, Axis axis, std::int64_t length) {
    return samples * static_cast<double>(length) / static_cast<double>(image.length(axis));
  };
  const auto is_near = [](double place, std::int64_t length) {
    return place > -ring_radius && place < static_cast<double>(length + ring_radius);
  };
  const std::int64_t slice = image.length(panel.through) / 2;
  for (const PerAxis<double>& point : points) {
    const double away = std::abs(point[panel.through].value_or(0) - static_cast<double>(slice));
    const double down = pixels(point[panel.down].value_or(0) + 0.5, panel.down, panel.height) - 0.5;
    const double across = pixels(point[panel.across].value_or(0) + 0.5, panel.across, panel.width) - 0.5;
    const bool is_cut = away <= 0.5 || pixels(away, panel.through, panel.depth) <= ring_radius;
    if (!is_cut || !is_near(down, panel.height) || !is_near(across, panel.width)) continue;
    const auto around = [](double centre, std::int64_t length) {
      const std::int64_t nearest = std::llround(centre);
      return Interval{std::max<std::int64_t>(nearest - ring_radius - 1, 0),
                      std::min(nearest + ring_radius + 2, length)};
    };
    const Interval rows = around(down, panel.height);
    const Interval columns = around(across, panel.width);
    for (std::int64_t y = rows.begin; y < rows.end; ++y) {
      for (std::int64_t x = columns.begin; x < columns.end; ++x) {
        const double distance = std::hypot(static_cast<double>(y) - down, static_cast<double>(x) - across);
        if (std::abs(distance - ring_radius) <= 0.5) set_pixel(picture, panel, y, x, ring_tint);
      }
    }
  }
}

}  // namespace tamis::cli
