#include "tamis/ops/label.hpp"

#include <algorithm>
#include <cmath>

#include "reference/objects/places.hpp"

namespace tamis::reference {

namespace {

Image all_of_one(const Image& input, DType dtype, double value) {
  Image image{input.description, std::vector(input.values.size(), value), std::vector<double>(input.values.size())};
  image.description.dtype = dtype;
  return image;
}

bool touches_edge(const Shape& shape, const std::vector<std::int64_t>& set) {
  return std::ranges::any_of(set, [&](std::int64_t sample) { return lies_on_edge(shape, sample); });
}

Image labelled(const Image& input, const Label& options) {
  const Shape& shape = input.description.shape;
  Image image = all_of_one(input, DType::uint32, 0);
  std::vector<double> last(shape.length(Axis::t) * shape.length(Axis::c));
  for (const std::vector<std::int64_t>& set : connected_sets(shape, input.values, options.connectivity)) {
    const std::int64_t size = std::ssize(set);
    if (size < options.min_size.value_or(size) || size > options.max_size.value_or(size)) continue;
    if (options.drop_edge && touches_edge(shape, set)) continue;
    const double label = ++last[volume_of(shape, set.front())];
    for (const std::int64_t sample : set) image.values[sample] = label;
  }
  return image;
}

Image filled(const Image& input, const FillHoles& /*options*/) {
  const Shape& shape = input.description.shape;
  std::vector<double> background = input.values;
  for (double& value : background) value = value == 0 || std::isnan(value) ? 1 : 0;
  Image image = all_of_one(input, DType::uint8, 1);
  for (const std::vector<std::int64_t>& set : connected_sets(shape, background, 1)) {
    if (!touches_edge(shape, set)) continue;
    for (const std::int64_t sample : set) image.values[sample] = 0;
  }
  return image;
}

// Noise has few objects of any size, so tests/operations/objects_test.cpp draws images of its own.
const bool has_label = define<Label>(labelled, {.cases = 40, .needs_exact_input = true});
const bool has_fill_holes = define<FillHoles>(filled, {.cases = 20, .needs_exact_input = true});

}  // namespace

}  // namespace tamis::reference
