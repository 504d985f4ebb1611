#include "ops/objects/object_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "ops/objects/blocks.hpp"
#include "ops/objects/columns.hpp"

namespace tamis::objects {

namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

struct Intensity {
  double mean;
  double deviation;
  double sum;
};

/// An image that can be measured has at most 2^48 samples, so count^2 times the variance fits 128 bits.
Intensity short_intensity(const std::int64_t* digits, const SumFormat& format, std::uint64_t count) {
  const auto joined = [](const std::int64_t* lowest, int length) {
    __uint128_t number = 0;
    while (length-- > 0) number = (number << 32) + static_cast<__uint128_t>(lowest[length]);
    return number;
  };
  const __uint128_t sum = joined(digits, format.sum_digits);
  const __uint128_t spread = count * joined(digits + format.sum_digits, format.square_digits) - sum * sum;
  const auto total = static_cast<double>(static_cast<__int128_t>(sum));
  const auto samples = static_cast<double>(count);
  return {total / samples, std::sqrt(static_cast<double>(spread)) / samples, total};
}

Intensity intensity_of(std::uint64_t* record, const Entry& entry) {
  const std::uint64_t numbers = record[Entry::numbers];
  if (entry.is_short) return short_intensity(digits_of(record), entry.format, numbers);
  if (numbers == 0) return {no_number, no_number, 0};
  const KeyRange finite = entry.code.finite;
  const bool is_below = ~record[Entry::inverted_least] < finite.first;
  const bool is_above = record[Entry::greatest] > finite.first + finite.span;
  if (is_below || is_above) {
    const double sum = is_below && is_above ? no_number : is_below ? -HUGE_VAL : HUGE_VAL;
    return {sum, no_number, sum};
  }
  carry_digits(digits_of(record), entry.format);
  const Moments moments = moments_of(digits_of(record), entry.format, static_cast<std::int64_t>(numbers));
  return {moments.mean, moments.deviation, moments.sum};
}

}  // namespace

double sample_volume(const Description& image) {
  double volume = 1;
  bool has_some = false;
  bool lacks_some = false;
  for (const Axis axis : spatial_axes_of(image.shape)) {
    const std::optional<double> spacing = image.geometry.spacing[axis];
    volume *= spacing.value_or(1);
    has_some = has_some || spacing.has_value();
    lacks_some = lacks_some || (!spacing && image.shape.length(axis) > 1);
  }
  return has_some && lacks_some ? no_number : volume;
}

ObjectTable::ObjectTable(Description labels, std::optional<DType> intensities, std::int64_t channels)
    : labels_(std::move(labels)),
      intensities_(intensities),
      entry_(intensities ? Entry(*intensities) : Entry()),
      rows_(channels) {}

void ObjectTable::add(std::int64_t channel, Ledger ledger) {
  std::vector<std::uint64_t>& records = records_.emplace_back(std::move(ledger).records());
  const KeyCode code = key_code(labels_.dtype);
  std::vector<std::pair<std::uint64_t, std::uint64_t*>> by_key(records.size() / entry_.words);
  with_bits(labels_.dtype, [&]<class Bits>(Bits) {
    for (std::size_t i = 0; i < by_key.size(); ++i) {
      std::uint64_t* const record = &records[i * entry_.words];
      by_key[i] = {code.key(static_cast<Bits>(record[Entry::label])), record};
    }
  });
  if (!std::ranges::is_sorted(by_key)) std::ranges::sort(by_key);
  for (const auto& [key, record] : by_key) rows_[channel].push_back(record);
  if (channel == 0) rows_per_volume_.push_back(std::ssize(by_key));
}

Table ObjectTable::finish(ThreadPool& pool) const {
  Table table = volume_columns(labels_.shape, rows_per_volume_);
  add_shapes(table);
  for (std::size_t channel = 0; intensities_ && channel < rows_.size(); ++channel) {
    add_intensities(table, channel, *intensities_, pool);
  }
  return table;
}

void ObjectTable::add_shapes(Table& table) const {
  const Rows& rows = rows_.front();
  // One walk through the records, since many of them outgrow the cache.
  std::vector fields(Entry::inverted_least, std::vector<std::int64_t>(rows.size()));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (int field = 0; field < Entry::inverted_least; ++field) {
      fields[field][i] = static_cast<std::int64_t>(rows[i][field]);
    }
  }
  const std::vector<std::int64_t>& counts = fields[Entry::count];
  const double volume = sample_volume(labels_);
  table.columns.push_back(label_column({fields[Entry::label].begin(), fields[Entry::label].end()}, labels_.dtype));
  table.columns.push_back({"count", counts});
  table.columns.push_back(
      {"size", values_of(counts, [&](std::int64_t count) { return static_cast<double>(count) * volume; })});

  const std::vector<Axis> axes = spatial_axes_of(labels_.shape);
  PerSlot<std::vector<double>> centres;
  for (const Axis axis : axes) {
    const Slot slot = slot_of(labels_.shape, axis);
    const std::vector<std::int64_t>& sums = fields[Entry::coordinate_sums + (slot - slot_z)];
    centres[slot].resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      centres[slot][i] = static_cast<double>(static_cast<std::uint64_t>(sums[i])) / static_cast<double>(counts[i]);
    }
  }
  add_positions(table, labels_, std::move(centres));

  const Extents extents = extents_of(labels_.shape);
  std::vector<std::int64_t> on_edge(rows.size());
  for (const Axis axis : axes) {
    const Slot slot = slot_of(labels_.shape, axis);
    std::vector<std::int64_t> begins = std::move(fields[Entry::inverted_begins + (slot - slot_z)]);
    for (std::int64_t& begin : begins) begin = ~begin;
    std::vector<std::int64_t> ends = std::move(fields[Entry::ends + (slot - slot_z)]);
    if (has_edge(extents, slot)) {
      for (std::size_t i = 0; i < rows.size(); ++i) on_edge[i] |= begins[i] == 0 || ends[i] == extents[slot] ? 1 : 0;
    }
    table.columns.push_back({std::string{letter(axis), '0'}, std::move(begins)});
    table.columns.push_back({std::string{letter(axis), '1'}, std::move(ends)});
  }
  table.columns.push_back({"on_edge", std::move(on_edge)});
}

void ObjectTable::add_intensities(Table& table, std::size_t channel, DType dtype, ThreadPool& pool) const {
  const Rows& rows = rows_[channel];
  std::vector<double> means(rows.size());
  std::vector<double> deviations(rows.size());
  std::vector<double> sums(rows.size());
  // The key after the last is that of a NaN, which only floats need.
  std::vector least(rows.size(), entry_.code.last + 1);
  std::vector greatest = least;
  const std::int64_t share = entry_.is_short ? 1 << 15 : 1 << 9;
  pool.for_each(ceil_div(std::ssize(rows), share), [&](std::int64_t part) {
    for (std::int64_t i = part * share; i < std::min((part + 1) * share, std::ssize(rows)); ++i) {
      const Intensity found = intensity_of(rows[i], entry_);
      means[i] = found.mean;
      deviations[i] = found.deviation;
      sums[i] = found.sum;
      if (rows[i][Entry::numbers] == 0) continue;
      least[i] = ~rows[i][Entry::inverted_least];
      greatest[i] = rows[i][Entry::greatest];
    }
  });
  const std::string suffix = rows_.size() > 1 ? text("_c", channel) : "";
  table.columns.push_back({"mean" + suffix, std::move(means)});
  table.columns.push_back({"std" + suffix, std::move(deviations)});
  table.columns.push_back({"min" + suffix, samples_of_keys(least, dtype)});
  table.columns.push_back({"max" + suffix, samples_of_keys(greatest, dtype)});
  table.columns.push_back({"sum" + suffix, std::move(sums)});
}

}  // namespace tamis::objects
