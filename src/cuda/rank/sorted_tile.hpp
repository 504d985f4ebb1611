// The layout of a tile whose inputs are sorted, each with its place.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "cuda/rank/tile.hpp"
#include "cuda/rank/tuning.hpp"

namespace tamis::cuda {

/// After the lists of rows, shared memory has the entries and then a table of bits.
///
/// For a box, a place has a field of bits for each slot. The table has a line for each output index along each of
/// `slots`, with a bit for each entry: whether that window reaches it along that slot.
///
/// For another shape, the table is the window with so much room around it that the difference of any input's place and
/// any output's finds its bit.
struct SortedTile {
  /// The outputs along a slot have a bit each in a word.
  static constexpr int most_outputs = 32;
  static constexpr int place_bits = 16;
  /// Entries are searched so many at a time.
  static constexpr int stretch = 128;

  RankTile tile;
  /// There is room for 2^bits entries.
  int bits = 0;
  int count = 0;
  int table_words = 0;

  /// For a box: the slots along which the tile has several outputs, and the first bit and the mask of each field.
  int axes = 0;
  int slots[3]{};
  int shifts[3]{};
  int masks[3]{};
  /// In stretches. It is odd, to spread the lines over the banks.
  int line_pitch = 0;

  /// For another shape: the bit of an input that is 31 samples before an output's corner.
  int origin = 0;
};

/// Each takes 16 entries at a time.
constexpr int sorting_threads(int bits) { return std::min(1 << (bits - 4), int{tuning::most_sorting_threads}); }

/// The quickest by an estimate, or nothing if none fits.
std::optional<SortedTile> fit_sorted_tile(const Step& step);

/// The table for a window that is not a box.
std::vector<std::uint32_t> window_bits(const Rank& rank, const SortedTile& sorted);

}  // namespace tamis::cuda
