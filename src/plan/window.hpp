// How plans and engines see an array: five slots, and a window onto whole-array coordinates.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tamis/view.hpp"

namespace tamis {

/// Axes t and c have a slot each. The spatial axes fill the last slots in the array's own order, so
/// `slot_x` is the fastest of them whatever it is called. An unused slot has length 1.
enum Slot : std::size_t { slot_t, slot_c, slot_z, slot_y, slot_x };

inline constexpr std::size_t slot_count = 5;
inline constexpr std::array<Slot, slot_count> all_slots{slot_t, slot_c, slot_z, slot_y, slot_x};

template <class T>
using PerSlot = std::array<T, slot_count>;

using Extents = PerSlot<std::int64_t>;

/// A box in whole-array coordinates.
using Region = PerSlot<Interval>;

/// The indices that a window holds along one slot: an interval and, after a gap, perhaps a second,
/// as a wrap border needs. They are stored side by side.
struct Span {
  Interval first;
  Interval second{};

  [[nodiscard]] constexpr std::int64_t size() const { return first.size() + second.size(); }
  [[nodiscard]] constexpr bool contains(std::int64_t i) const { return first.contains(i) || second.contains(i); }
  /// Where index i, which the span contains, is stored.
  [[nodiscard]] constexpr std::int64_t local(std::int64_t i) const {
    return i < first.end ? i - first.begin : i - second.begin + first.size();
  }
  bool operator==(const Span&) const = default;
};

/// The part of an array that is in memory.
struct Window {
  /// The first sample held.
  std::byte* data = nullptr;
  DType dtype = DType::float32;
  /// In samples.
  Extents strides{};
  PerSlot<Span> spans{};
  /// Samples that follow each dense row along x, and that a kernel may overwrite with anything.
  std::int64_t spare = 0;

  /// The address of the sample with these whole-array coordinates.
  [[nodiscard]] std::byte* at(const Extents& index) const;
  /// For a window with one interval in every slot, as every output has.
  [[nodiscard]] Region region() const;
  /// The window onto `part`, each interval of which lies in one interval of this window.
  [[nodiscard]] Window narrowed(const Region& part) const;
};

/// The slot of `axis`, which `shape` has.
Slot slot_of(const Shape& shape, Axis axis);

Extents extents_of(const Shape& shape);
Extents extents_of(const Region& region);
Region whole(const Extents& extents);
std::int64_t count(const Extents& extents);

/// The window onto the whole of `view`.
Window window_of(const ConstView& view);

}  // namespace tamis
