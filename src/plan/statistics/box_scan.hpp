// Looking for the box around the samples that are not 0. It is constexpr, so CUDA kernels call it too.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "plan/reduction.hpp"

namespace tamis {

/// For z, y and x: how far the first index lies below `NonzeroBox::beyond`, and one past the last. Merging two takes
/// the larger of each word.
using BoxRecord = std::array<std::int64_t, NonzeroBox::words>;

/// It is empty if nothing was found.
constexpr Interval recorded_interval(const std::int64_t* record, Slot slot) {
  const std::int64_t* const pair = record + 2 * (slot - slot_z);
  return pair[1] == 0 ? Interval{} : Interval{NonzeroBox::beyond - pair[0], pair[1]};
}

/// A box of an image as pieces of rows along x.
struct BoxScan {
  static constexpr std::int64_t longest_piece = 4096;

  struct Piece {
    /// Of its first sample.
    const std::byte* samples;
    Extents index;
    std::int64_t length;
  };

  BoxScan(const Window& in, const Region& of) : box(of), nonzero(nonzero_bits(in.dtype)) {
    Extents corner{};
    for (const Slot slot : all_slots) {
      corner[slot] = box[slot].begin;
      strides_bytes[slot] = in.strides[slot] * size_of(in.dtype);
      pieces *= count_along(slot);
    }
    first = in.at(corner);
  }

  [[nodiscard]] constexpr std::int64_t count_along(std::size_t slot) const {
    return slot == slot_x ? ceil_div(box[slot].size(), longest_piece) : box[slot].size();
  }

  [[nodiscard]] constexpr Piece piece(std::int64_t number) const {
    Piece result{first, {}, 0};
    for (std::size_t slot = slot_count; slot-- > 0;) {
      const std::int64_t offset = number % count_along(slot) * (slot == slot_x ? longest_piece : 1);
      number /= count_along(slot);
      result.samples += offset * strides_bytes[slot];
      result.index[slot] = box[slot].begin + offset;
    }
    const std::int64_t left = box[slot_x].end - result.index[slot_x];
    result.length = left < longest_piece ? left : longest_piece;
    return result;
  }

  /// Adds the samples `found` of a piece, counted from its start.
  static constexpr void widen(BoxRecord& record, const Piece& piece, Interval found) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int64_t at = piece.index[slot_z + axis];
      record[2 * axis] = std::max(record[2 * axis], NonzeroBox::beyond - at - (axis == 2 ? found.begin : 0));
      record[2 * axis + 1] = std::max(record[2 * axis + 1], at + (axis == 2 ? found.end : 1));
    }
  }

  Region box;
  std::uint64_t nonzero;
  const std::byte* first = nullptr;
  Extents strides_bytes{};
  std::int64_t pieces = 1;
};

}  // namespace tamis
