#include "tamis/ops/spots.hpp"

#include <algorithm>
#include <cmath>

#include "core/samples.hpp"
#include "reference/objects/places.hpp"
#include "support/draw.hpp"
#include "tamis/ops/dog.hpp"

namespace tamis::reference {

namespace {

void add_spot(ObjectRows& rows, const Image& response, std::int64_t sample) {
  const Shape& shape = response.description.shape;
  const Coordinates place = place_of(shape, sample);
  const double top = response.values[sample];
  std::array<double, max_rank> position{};
  std::array<double, max_rank> errors{};
  for (std::size_t i = 2; i < max_rank; ++i) {
    position[i] = static_cast<double>(place[i]);
    if (place[i] == 0 || place[i] + 1 == shape.length(Axis(i))) continue;
    Coordinates beside = place;
    --beside[i];
    const std::int64_t left = sample_at(shape, beside);
    const std::int64_t right = 2 * sample - left;
    const double curvature = response.values[left] - 2 * top + response.values[right];
    if (curvature == 0 || !std::isfinite(curvature)) continue;
    position[i] += (response.values[left] - response.values[right]) / (2 * curvature);
    errors[i] = (response.errors[left] + response.errors[sample] + response.errors[right]) / std::abs(curvature);
  }
  rows.add_volume(shape, volume_of(shape, sample));
  rows.add_position(response.description, position, errors);
  rows.add("response", top, response.errors[sample]);
}

Numbers found_spots(const Image& image, const Spots& options) {
  const Shape& shape = image.description.shape;
  const Image response = reference::apply(image, {Dog{.sigma = options.sigma, .sigma2 = options.sigma2}});
  const auto height = [&](std::int64_t sample) { return (options.dark ? -1 : 1) * response.values[sample]; };
  std::vector<double> peaks(shape.count());
  for (std::int64_t sample = 0; sample < shape.count(); ++sample) {
    if (!(height(sample) > options.threshold.value_or(0))) continue;
    const auto is_no_higher = [&](std::int64_t other) { return height(other) <= height(sample); };
    peaks[sample] = std::ranges::all_of(neighbours_of(shape, sample, 3), is_no_higher) ? 1 : 0;
  }
  std::vector<std::int64_t> firsts;
  for (const std::vector<std::int64_t>& plateau : connected_sets(shape, peaks, 3)) firsts.push_back(plateau.front());
  std::ranges::stable_sort(firsts, {}, [&](std::int64_t sample) { return volume_of(shape, sample); });

  const bool is_empty = firsts.empty();
  if (is_empty) firsts = {0};
  const std::vector<double> labels = options.within.view ? load(options.within, shape).values : std::vector<double>();
  ObjectRows rows;
  for (const std::int64_t sample : firsts) {
    add_spot(rows, response, sample);
    if (options.within.view) rows.add("label", labels[sample]);
  }
  if (is_empty) rows.clear();
  return rows.numbers;
}

/// A narrow blur and a threshold well above its rounding keep the maxima clear of ties.
Operation random_spots(test::Random& random, const Description& image) {
  const int bits = std::min(8 * static_cast<int>(size_of(image.dtype)), 50);
  const double range = is_integer(image.dtype) ? std::ldexp(1, bits) : 1000;
  Spots options{test::decimal(random, 0.5, 1), range * random.pick({0.01, 0.05})};
  if (random.chance(0.3)) options.sigma2 = 2.0;
  options.dark = random.chance(0.3);
  const SecondInput labels = test::random_second_input(random, image);
  if (labels.description && is_integer(labels.description->dtype)) options.within = labels;
  return options;
}

const bool has_spots = define<Spots>(found_spots, {.draw = random_spots, .cases = 40, .needs_exact_input = true});

}  // namespace

}  // namespace tamis::reference
