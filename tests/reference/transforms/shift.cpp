#include "tamis/ops/shift.hpp"

#include <cmath>
#include <string>

#include "reference/transforms/interpolation.hpp"

namespace tamis::reference {

namespace {

using namespace test;

Image shifted(const Image& image, const Shift& options) {
  if (has_alpha(image)) return weighed_by_alpha(image, options, shifted);
  const Shape& shape = image.description.shape;
  return interpolated(image, shape, sampling_of(image, options), [&, axes = spatial_axes_of(shape)](Place place) {
    const auto t = static_cast<std::size_t>(along(place, Axis::t));
    for (const Axis axis : axes) {
      along(place, axis) -=
          options.table ? options.table->numbers(std::string(1, letter(axis)))[t] : options.by[axis].value_or(0).value;
    }
    return std::vector{Share{place}};
  });
}

Operation random_shift(Random& random, const Description& image) {
  const bool is_whole = random.chance(0.2);
  const auto distance = [&](std::int64_t n) {
    const double most = random.pick({1.0, 4.0, 2.5 * static_cast<double>(n)});
    const double any = decimal(random, -most, most);
    return is_whole || random.chance(0.15) ? std::round(any) : any;
  };
  if (image.shape.has(Axis::t) && random.chance(0.7)) {
    Table table;
    for (const Axis axis : spatial_axes_of(image.shape)) {
      std::vector<double> distances(image.shape.length(Axis::t));
      for (double& each : distances) each = distance(image.shape.length(axis));
      table.columns.push_back({std::string(1, letter(axis)), distances});
    }
    return with_sampling(random, image, Shift{.table = table});
  }
  return with_sampling(random, image, Shift{.by = per_axis<Length>(random, image, distance)});
}

const bool has_shift = define<Shift>(shifted, {.draw = random_shift, .cases = 150});

}  // namespace

}  // namespace tamis::reference
