#include "reference/flood/landscapes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>

namespace tamis::reference {

namespace {

struct SpatialAxis {
  Axis name;
  std::int64_t length;
  std::int64_t stride;
};

/// Those that are longer than 1, slowest first.
std::vector<SpatialAxis> spatial_axes(const Shape& shape) {
  std::vector<SpatialAxis> axes;
  std::int64_t stride = shape.count();
  for (const Axis axis : shape.axes()) {
    stride /= shape.length(axis);
    if (is_spatial(axis) && shape.length(axis) > 1) axes.push_back({axis, shape.length(axis), stride});
  }
  return axes;
}

}  // namespace

double finest_spacing(const Description& image) {
  double finest = INFINITY;
  for (const SpatialAxis& axis : spatial_axes(image.shape)) {
    finest = std::min(finest, image.geometry.spacing[axis.name].value_or(1));
  }
  return std::isinf(finest) ? 1 : finest;
}

std::vector<double> squared_distances(const Image& mask, DType precision) {
  const auto rounded = [&](double value) { return precision == DType::float32 ? static_cast<float>(value) : value; };
  std::vector<double> squares = mask.values;
  for (double& square : squares) square = square == 0 ? 0 : INFINITY;
  for (const auto& [name, length, stride] : spatial_axes(mask.description.shape)) {
    const double step = mask.description.geometry.spacing[name].value_or(1) / finest_spacing(mask.description);
    const double weight = rounded(step * step);
    const std::vector<double> before = squares;
    for (std::int64_t i = 0; i < std::ssize(before); ++i) {
      if (std::isinf(before[i])) continue;
      const std::int64_t place = i / stride % length;
      for (std::int64_t d = -place; d < length - place; ++d) {
        double& square = squares[i + d * stride];
        square = std::min(square, rounded(before[i] + rounded(static_cast<double>(d * d) * weight)));
      }
    }
  }
  return squares;
}

std::vector<double> flooded(const Shape& shape, const std::vector<double>& heights, const std::vector<double>& seeds) {
  // The level, the steps on it, the label and the sample.
  using Entry = std::tuple<double, std::int64_t, double, std::int64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> front;
  std::vector<double> labels(heights.size());
  for (std::int64_t i = 0; i < std::ssize(heights); ++i) {
    if (seeds[i] == 0 || std::isnan(heights[i])) continue;
    labels[i] = seeds[i];
    front.emplace(heights[i], 0, seeds[i], i);
  }
  const std::vector<SpatialAxis> axes = spatial_axes(shape);
  while (!front.empty()) {
    const auto [level, steps, label, i] = front.top();
    front.pop();
    for (const SpatialAxis& axis : axes) {
      for (const std::int64_t d : {-1, 1}) {
        const std::int64_t next = i + d * axis.stride;
        if (!Interval{0, axis.length}.contains(i / axis.stride % axis.length + d)) continue;
        if (labels[next] != 0 || std::isnan(heights[next])) continue;
        labels[next] = label;
        front.emplace(std::max(level, heights[next]), heights[next] > level ? 1 : steps + 1, label, next);
      }
    }
  }
  return labels;
}

}  // namespace tamis::reference
