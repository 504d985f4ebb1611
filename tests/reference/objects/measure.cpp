#include "tamis/ops/measure.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "core/samples.hpp"
#include "reference/objects/places.hpp"
#include "reference/statistics/groups.hpp"

namespace tamis::reference {

namespace {

void add_shape(ObjectRows& rows, const Description& image, const std::vector<std::int64_t>& samples) {
  const auto count = static_cast<double>(samples.size());
  std::array<double, max_rank> centre{};
  Coordinates least = place_of(image.shape, samples.front());
  Coordinates greatest = least;
  bool on_edge = false;
  for (const std::int64_t sample : samples) {
    const Coordinates place = place_of(image.shape, sample);
    for (std::size_t i = 0; i < max_rank; ++i) {
      centre[i] += static_cast<double>(place[i]);
      least[i] = std::min(least[i], place[i]);
      greatest[i] = std::max(greatest[i], place[i]);
    }
    on_edge = on_edge || lies_on_edge(image.shape, sample);
  }
  for (double& along : centre) along /= count;
  double size = count;
  for (const Axis axis : {Axis::z, Axis::y, Axis::x}) size *= image.geometry.spacing[axis].value_or(1);
  rows.add("count", count);
  rows.add("size", size, 1e-15 * size);
  rows.add_position(image, centre, {});
  for (const Axis axis : {Axis::z, Axis::y, Axis::x}) {
    if (!image.shape.has(axis)) continue;
    rows.add({letter(axis), '0'}, static_cast<double>(least[std::size_t(axis)]));
    rows.add({letter(axis), '1'}, static_cast<double>(greatest[std::size_t(axis)] + 1));
  }
  rows.add("on_edge", on_edge ? 1 : 0);
}

void add_intensities(ObjectRows& rows, const std::vector<double>& intensities,
                     const std::vector<std::int64_t>& samples) {
  Sorted numbers;
  for (const std::int64_t sample : samples) {
    if (!std::isnan(intensities[sample])) numbers.push_back(intensities[sample]);
  }
  std::ranges::sort(numbers);
  const Sorted finite = only_finite(numbers);
  const double error = finite.empty() ? 0 : 1e-14 * std::max(-finite.front(), finite.back());
  rows.add("mean", mean_of(numbers), error);
  rows.add("std", deviation_of(numbers), error);
  rows.add("min", percentile_of(numbers, 0));
  rows.add("max", percentile_of(numbers, 100));
  rows.add("sum", static_cast<double>(std::accumulate(numbers.begin(), numbers.end(), 0.0L)),
           error * static_cast<double>(numbers.size()));
}

/// The intensities have no channels of their own.
Numbers measured(const Image& image, const Measure& options) {
  const Shape& shape = image.description.shape;
  std::map<std::pair<std::int64_t, double>, std::vector<std::int64_t>> objects;
  for (std::int64_t sample = 0; sample < shape.count(); ++sample) {
    const double label = image.values[sample];
    if (label != 0 && !std::isnan(label)) objects[{volume_of(shape, sample), label}].push_back(sample);
  }
  const bool is_empty = objects.empty();
  if (is_empty) objects[{}] = {0};
  const std::vector<double> intensities = options.intensity.view ? load(options.intensity, shape).values : Sorted();
  ObjectRows rows;
  for (const auto& [key, samples] : objects) {
    rows.add_volume(shape, key.first);
    rows.add("label", key.second);
    add_shape(rows, image.description, samples);
    if (options.intensity.view) add_intensities(rows, intensities, samples);
  }
  if (is_empty) rows.clear();
  return rows.numbers;
}

Operation random_measure(test::Random& random, const Description& image) {
  // Random floats are no labels, and noise makes a row of each sample. Options that are refused ask for another image.
  if (!is_integer(image.dtype) || image.shape.count() > 4000) return Measure{.by_index = true};
  return Measure{random.chance(0.8) ? test::random_second_input(random, image) : SecondInput()};
}

const bool has_measure = define<Measure>(measured, {.draw = random_measure, .cases = 30, .needs_exact_input = true});

}  // namespace

}  // namespace tamis::reference
