#include "ops/regions/parts.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "plan/geometry.hpp"

namespace tamis {

void append_parts(Builder& builder, Gather gather, const Parts& parts, const Borders& borders) {
  const Shape before = builder.shape();
  Index lengths{};
  bool moves = false;
  for (std::size_t i = 0; i < before.rank(); ++i) {
    const Slot slot = builder.slot(before.axes()[i]);
    lengths[i] = parts[i].size();
    moves = moves || parts[i] != Interval{0, before.lengths()[i]};
    gather.along[slot].offset = parts[i].begin;
    if (parts[i].begin >= 0 && parts[i].end <= before.lengths()[i]) continue;
    gather.along[slot].border = borders.along[slot];
    if (borders.along[slot] == Border::constant) gather.value = borders.value;
  }
  if (!moves) return;
  builder.append(gather, before.with_lengths(lengths));
  for (std::size_t i = 0; i < before.rank(); ++i) {
    const Axis axis = before.axes()[i];
    const std::int64_t n = before.lengths()[i];
    if (parts[i] != Interval{0, n}) follow_pick(builder.description(), axis, gather.along[builder.slot(axis)], n);
  }
}

void require_space(const Builder& builder) {
  builder.require_certain();
  if (std::ranges::any_of(builder.shape().axes(), is_spatial)) return;
  builder.refuse("the input (", builder.shape().letters(), ") has no spatial axis; see ", "axes"_option);
}

Shape with_axis(const Shape& shape, Axis axis) {
  if (shape.has(axis)) return shape;
  const auto place = std::ranges::find_if(shape.axes(), [&](Axis old) { return old > axis; }) - shape.axes().begin();
  std::string letters = shape.letters();
  std::vector<std::int64_t> lengths(shape.lengths().begin(), shape.lengths().end());
  letters.insert(letters.begin() + place, letter(axis));
  lengths.insert(lengths.begin() + place, 1);
  return {letters, lengths};
}

}  // namespace tamis
