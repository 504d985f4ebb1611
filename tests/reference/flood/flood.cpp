#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/flood/landscapes.hpp"
#include "reference/rank/windows.hpp"
#include "tamis/ops/distance.hpp"
#include "tamis/ops/label.hpp"
#include "tamis/ops/morphology.hpp"
#include "tamis/ops/split.hpp"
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

/// In whole numbers, with weights in 4096ths.
Image smoothed(Image image, const PerAxis<Length>& sigmas) {
  const Shape shape = image.description.shape;
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    const double sigma = sigmas[shape.axes()[i]].value_or(0).value;
    if (sigma == 0 || shape.lengths()[i] == 1) continue;
    Neighbourhood around{{}, std::vector(shape.rank(), Border::replicate)};
    std::vector<double> weights;
    for (std::int64_t d = -std::llround(4 * sigma); d <= std::llround(4 * sigma); ++d) {
      around.offsets.emplace_back()[i] = d;
      weights.push_back(std::exp(-std::pow(static_cast<double>(d) / sigma, 2) / 2));
    }
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight = std::nearbyint(4096 * weight / sum);
    image = over_windows(image, around, [&](const std::vector<double>& samples) {
      return std::inner_product(samples.begin(), samples.end(), weights.begin(), 0.0);
    });
  }
  for (double& value : image.values) value = stored(value, DType::float32);
  return image;
}

// The last bit of a distance may decide a tie, so they are rounded as the engines round them.
Image objects_apart(const Image& mask, const Split& options) {
  const Shape& shape = mask.description.shape;
  std::vector<double> heights = squared_distances(mask, DType::float32);
  Image depths = exact_like(mask, DType::float64, heights);
  for (std::size_t i = 0; i < heights.size(); ++i) {
    const double depth = 16 * stored(std::sqrt(heights[i]), DType::float32);
    heights[i] = depth == 0 ? NAN : -depth;
    depths.values[i] = stored(depth, DType::uint16);
  }
  Image peaks = smoothed(depths, options.sigma);
  const auto is_peak = [](double own, double largest) { return own > 0 && own == largest ? 1 : 0; };
  std::ranges::transform(peaks.values, reference::apply(peaks, {Dilate{.size = 3}}).values, peaks.values.begin(),
                         is_peak);
  const auto rank = std::max(static_cast<int>(std::ranges::count_if(shape.axes(), is_spatial)), 1);
  std::vector<double> labels = flooded(shape, heights, reference::apply(peaks, {Label{.connectivity = rank}}).values);
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] += mask.values[i] != 0 ? 1 : 0;
  return reference::apply(exact_like(mask, DType::uint32, labels), {Label{}});
}

const bool has_distance = define<Distance>(distances, {.cases = 100, .needs_geometry = true});
const bool has_watershed =
    define<Watershed>(basins, {.draw = random_watershed, .cases = 100, .needs_exact_input = true});
const bool has_split = define<Split>(objects_apart, {.cases = 60, .needs_geometry = true});

}  // namespace

}  // namespace tamis::reference
