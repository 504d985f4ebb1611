#include "plan/window.hpp"

#include <algorithm>

namespace tamis {

std::byte* Window::at(const Extents& index) const {
  std::int64_t offset = 0;
  for (const Slot slot : all_slots) offset += spans[slot].local(index[slot]) * strides[slot];
  return data + offset * size_of(dtype);
}

Region Window::region() const {
  Region result;
  for (const Slot slot : all_slots) result[slot] = spans[slot].first;
  return result;
}

Window Window::narrowed(const Region& part) const {
  Window result = *this;
  Extents start{};
  for (const Slot slot : all_slots) {
    start[slot] = part[slot].begin;
    result.spans[slot] = {part[slot]};
  }
  result.data = at(start);
  const Span& row = spans[slot_x];
  if (row.local(part[slot_x].end - 1) + 1 != row.size()) result.spare = 0;
  return result;
}

Slot slot_of(const Shape& shape, Axis axis) {
  if (!is_spatial(axis)) return axis == Axis::t ? slot_t : slot_c;
  const auto axes = shape.axes();
  const auto from_here = std::count_if(std::ranges::find(axes, axis), axes.end(), is_spatial);
  return static_cast<Slot>(slot_count - static_cast<std::size_t>(from_here));
}

Extents extents_of(const Shape& shape) {
  Extents extents{1, 1, 1, 1, 1};
  for (const Axis axis : shape.axes()) extents[slot_of(shape, axis)] = shape.length(axis);
  return extents;
}

Extents extents_of(const Region& region) {
  Extents extents{};
  for (const Slot slot : all_slots) extents[slot] = region[slot].size();
  return extents;
}

Region whole(const Extents& extents) {
  Region region;
  for (const Slot slot : all_slots) region[slot] = {0, extents[slot]};
  return region;
}

std::int64_t count(const Extents& extents) {
  std::int64_t product = 1;
  for (const std::int64_t extent : extents) product *= extent;
  return product;
}

Window window_of(const ConstView& view) {
  Window window{static_cast<std::byte*>(const_cast<void*>(view.data)), view.dtype()};
  window.spans.fill({{0, 1}});
  for (std::size_t i = 0; i < view.shape().rank(); ++i) {
    const Slot slot = slot_of(view.shape(), view.shape().axes()[i]);
    window.strides[slot] = view.strides_bytes[i] / size_of(view.dtype());
    window.spans[slot] = {{0, view.shape().lengths()[i]}};
  }
  return window;
}

}  // namespace tamis
