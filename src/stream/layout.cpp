#include "stream/layout.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/arithmetic.hpp"

namespace tamis {

namespace {

/// Whole cache lines, unless that would waste much of a short row.
std::int64_t padded_row_bytes(std::int64_t bytes) { return round_up(bytes, bytes < kib ? 16 : 128); }

std::int64_t staggered_plane_bytes(std::int64_t bytes) {
  return bytes < 128 * Layout::stagger_share ? bytes : (ceil_div(bytes, 64) | 1) * 64;
}

}  // namespace

SlotOrder order_of(const Shape& shape, const Index& positions) {
  Extents rank{};
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    rank[slot_of(shape, shape.axes()[positions[i]])] = static_cast<std::int64_t>(i) + 1;
  }
  SlotOrder order = all_slots;
  std::ranges::sort(order, {}, [&](Slot slot) { return std::pair(rank[slot], slot); });
  return order;
}

Index index_of(const Extents& values, const Shape& shape) {
  Index index{};
  for (std::size_t i = 0; i < shape.rank(); ++i) index[i] = values[slot_of(shape, shape.axes()[i])];
  return index;
}

Extents slots_of(const Index& values, const Shape& shape, std::int64_t absent) {
  Extents slots{absent, absent, absent, absent, absent};
  for (std::size_t i = 0; i < shape.rank(); ++i) slots[slot_of(shape, shape.axes()[i])] = values[i];
  return slots;
}

Extents starts_of(const Region& region) {
  Extents starts{};
  for (const Slot slot : all_slots) starts[slot] = region[slot].begin;
  return starts;
}

PerSlot<Span> spans_of(const Region& region) {
  PerSlot<Span> spans;
  for (const Slot slot : all_slots) spans[slot] = {region[slot]};
  return spans;
}

Extents extents_of(const PerSlot<Span>& spans) {
  Extents extents{};
  for (const Slot slot : all_slots) extents[slot] = spans[slot].size();
  return extents;
}

View view_of(const Window& window, const Description& image, Device device) {
  Description part = image;
  part.shape = image.shape.with_lengths(index_of(extents_of(window.spans), image.shape));
  part.dtype = window.dtype;
  Index strides = index_of(window.strides, image.shape);
  for (std::int64_t& stride : strides) stride *= size_of(window.dtype);
  return {window.data, std::move(part), strides, device};
}

Extents Layout::strides(const Extents& extents) const {
  Extents result{};
  std::int64_t stride = 1;
  for (std::size_t i = slot_count; i-- > 0;) {
    if (staggered && order[i] == slot_z) stride = staggered_plane_bytes(stride * size_of(dtype)) / size_of(dtype);
    result[order[i]] = stride;
    stride *= extents[order[i]];
    if (padded && order[i] == slot_x) stride = padded_row_bytes(stride * size_of(dtype)) / size_of(dtype);
  }
  return result;
}

std::int64_t Layout::bytes(const Extents& extents) const {
  return strides(extents)[order.front()] * extents[order.front()] * size_of(dtype);
}

Window Layout::window(std::byte* memory, const PerSlot<Span>& spans) const {
  const std::int64_t row_bytes = spans[slot_x].size() * size_of(dtype);
  const std::int64_t spare_bytes = padded && order.back() == slot_x ? padded_row_bytes(row_bytes) - row_bytes : 0;
  return {memory, dtype, strides(extents_of(spans)), spans, spare_bytes / size_of(dtype)};
}

bool Layout::describes(const Window& candidate) const {
  const Extents extents = extents_of(candidate.spans);
  const Extents own = strides(extents);
  return std::ranges::all_of(all_slots,
                             [&](Slot slot) { return extents[slot] == 1 || candidate.strides[slot] == own[slot]; });
}

Extents Layout::part_within(const Extents& extents, std::int64_t most_bytes) const {
  Extents part{};
  std::int64_t room = most_bytes / size_of(dtype);
  for (std::size_t i = slot_count; i-- > 0;) {
    part[order[i]] = std::clamp<std::int64_t>(room, 1, extents[order[i]]);
    room /= part[order[i]];
  }
  return part;
}

Layout layout_like(const Window& window) {
  Layout layout{window.dtype};
  std::ranges::sort(layout.order, {}, [&](Slot slot) { return std::pair(-std::abs(window.strides[slot]), slot); });
  return layout;
}

std::int64_t Cells::size() const {
  std::int64_t product = 1;
  for (const Slot slot : all_slots) product *= count_along(slot);
  return product;
}

std::int64_t Cells::count_along(Slot slot) const { return ceil_div(region[slot].size(), lengths[slot]); }

Interval Cells::interval(Slot slot, std::int64_t position) const {
  const std::int64_t begin = region[slot].begin + position * lengths[slot];
  return {begin, std::min(begin + lengths[slot], region[slot].end)};
}

Extents Cells::position(std::int64_t cell) const {
  Extents result{};
  for (std::size_t i = slot_count; i-- > 0;) {
    result[order[i]] = cell % count_along(order[i]);
    cell /= count_along(order[i]);
  }
  return result;
}

std::int64_t Cells::cell_at(const Extents& position) const {
  std::int64_t cell = 0;
  for (const Slot slot : order) cell = cell * count_along(slot) + position[slot];
  return cell;
}

Region Cells::operator[](std::int64_t cell) const {
  const Extents at = position(cell);
  Region result;
  for (const Slot slot : all_slots) result[slot] = interval(slot, at[slot]);
  return result;
}

}  // namespace tamis
