#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/flood/landscapes.hpp"
#include "reference/rank/windows.hpp"
#include "tamis/ops/distance.hpp"
#include "tamis/ops/watershed.hpp"

namespace tamis::reference {

namespace {

using namespace test;

Image exact_like(const Image& image, DType dtype, std::vector<double> values) {
  Image result{image.description, std::move(values), std::vector<double>(image.values.size())};
  result.description.dtype = dtype;
  return result;
}

Image distances(const Image& mask, const Distance& /*options*/) {
  Image result = exact_like(mask, DType::float32, squared_distances(mask, DType::float64));
  const double unit = finest_spacing(mask.description);
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    result.values[i] = std::sqrt(result.values[i]) * unit;
    if (std::isfinite(result.values[i])) result.errors[i] = 4e-7 * result.values[i];
  }
  return result;
}

Image basins(const Image& image, const Watershed& options) {
  const Shape& shape = image.description.shape;
  std::vector<double> heights = image.values;
  if (options.mask.description) {
    const auto masked = [](double height, double mark) { return mark == 0 ? NAN : height; };
    std::ranges::transform(heights, load(options.mask, shape).values, heights.begin(), masked);
  }
  return exact_like(image, DType::uint32, flooded(shape, heights, load(options.seeds, shape).values));
}

Operation random_watershed(Random& random, const Description& image) {
  const Array seeds(*random_second_input(random, image).description);
  const double density = random.pick({0.002, 0.02, 0.3});
  for (std::int64_t i = 0; i < seeds.shape().count(); ++i) {
    set_sample(seeds, i, random.chance(density) ? static_cast<double>(random.integer(1, 100)) : 0);
  }
  Watershed options{.seeds = seeds};
  if (random.chance(0.4)) options.mask = random_second_input(random, image);
  return with_dtype(random, options);
}

const bool has_distance = define<Distance>(distances, {.cases = 100, .needs_geometry = true});
const bool has_watershed =
    define<Watershed>(basins, {.draw = random_watershed, .cases = 100, .needs_exact_input = true});

}  // namespace

}  // namespace tamis::reference
