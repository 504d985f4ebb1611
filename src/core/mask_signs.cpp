#include "core/mask_signs.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace tamis {

namespace {

constexpr std::size_t most_values = 4096;

bool lies_between(double before, double value, double after) {
  return (before < value && value < after) || (before > value && value > after);
}

}  // namespace

void MaskSigns::add_row(std::span<const double> above, std::span<const double> row, std::span<const double> below) {
  const std::int64_t earlier_edges = edges_;
  for (std::size_t x = 1; x + 1 < row.size(); ++x) {
    const double value = row[x];
    const auto is_square = [&](std::span<const double> other, std::size_t beside) {
      return row[beside] == value && other[x] == value && other[beside] == value;
    };
    if (is_square(above, x - 1)) continue;
    add_edge(row[x - 1], value);
    add_edge(above[x], value);
    slopes_ += lies_between(row[x - 1], value, row[x + 1]) ? 1 : 0;
    slopes_ += lies_between(above[x], value, below[x]) ? 1 : 0;
    if (!is_square(above, x + 1) && !is_square(below, x - 1) && !is_square(below, x + 1)) ++loose_;
    const auto meets = [&](std::span<const double> other) {
      return other[x - 1] == value || other[x] == value || other[x + 1] == value;
    };
    if (meets(above) || row[x - 1] == value) continue;
    ++starts_;
    if (!meets(below) && row[x + 1] != value) ++specks_;
  }
  if (edges_ == earlier_edges) return;
  ++rows_;
  if (std::ranges::equal(above, row)) ++repeated_rows_;
}

void MaskSigns::add_edge(double from, double to) {
  if (from == to) return;
  ++edges_;
  heights_ += std::abs(to - from);
  if (std::abs(to - from) == 1) ++unit_edges_;
  if (values_.size() >= most_values) return;
  add_value(from);
  add_value(to);
}

void MaskSigns::add_value(double value) {
  std::optional<double>& known = known_[static_cast<std::size_t>(std::min(std::abs(value), 0x1p62)) % known_.size()];
  if (std::exchange(known, value) != value) values_.insert(value);
}

bool MaskSigns::show_intensities() const {
  if (edges_ == 0) return false;
  const auto share = [&](std::int64_t count) { return static_cast<double>(count) / static_cast<double>(edges_); };
  const std::int64_t values = std::ssize(values_);
  // White noise has a slope for every three edges, and a blurred edge more. Labels have them only in corners.
  const bool is_gradual = share(slopes_) > 0.15;
  // As in counts of photons. A threshold of noise is ragged too, but has two values, or once it is labelled, a value
  // for each speck.
  const bool is_grainy = (share(specks_) > 0.15 && (values == 2 || specks_ > 2 * values)) ||
                         (share(loose_) > 0.25 && values > 2 && loose_ > 16 * values);
  // A slope so gentle that rounding has made terraces of it.
  const bool is_terraced = values > 8 && share(unit_edges_) > 0.9;
  // As in a photograph that was enlarged by repeating samples: many values, each in many places and beside similar
  // ones.
  const double range = *values_.rbegin() - *values_.begin();
  const bool is_mosaic = 3 * repeated_rows_ > rows_ && values > 32 && starts_ > 3 * values &&
                         heights_ / static_cast<double>(edges_) < range / 8;
  return is_gradual || is_grainy || is_terraced || is_mosaic;
}

}  // namespace tamis
