#include "cuda/rank/sorted_tile.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/arithmetic.hpp"
#include "cuda/rank/tuning.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

/// Fewer entries would leave threads of a warp without any.
constexpr int least_entry_bits = 9;
constexpr int most_entry_bits = 15;

/// These return how many places there are.
std::int64_t lay_out_box(SortedTile& sorted, const std::array<Slot, 4>& slots) {
  RankTile& tile = sorted.tile;
  sorted.line_pitch = ceil_div(sorted.count, SortedTile::stretch) | 1;
  int shift = 0;
  for (const Slot slot : {slot_x, slots[0], slots[1], slots[2], slots[3]}) {
    tile.strides[slot] = 0;
    if (sorted.axes >= 2 && tile.outputs[slot] == 1) continue;
    const int mask = static_cast<int>(std::bit_ceil(static_cast<unsigned>(tile.inputs[slot]))) - 1;
    tile.strides[slot] = 1 << shift;
    sorted.slots[sorted.axes] = static_cast<int>(slot);
    sorted.shifts[sorted.axes] = shift;
    sorted.masks[sorted.axes++] = mask;
    sorted.table_words += tile.outputs[slot] * sorted.line_pitch * SortedTile::stretch / 32;
    shift += std::popcount(static_cast<unsigned>(mask));
  }
  return std::int64_t{1} << shift;
}

std::int64_t lay_out_shape(SortedTile& sorted, const std::array<Slot, 4>& slots) {
  RankTile& tile = sorted.tile;
  int stride = tile.columns() + SortedTile::most_outputs - 1;
  int places = tile.columns();
  for (const Slot slot : slots) {
    tile.strides[slot] = stride;
    sorted.origin += (tile.outputs[slot] - 1) * stride;
    places += (tile.inputs[slot] - 1) * stride;
    stride *= tile.inputs[slot] + tile.outputs[slot] - 1;
  }
  sorted.table_words = stride / 32 + 2;
  return places;
}

/// In instructions of one thread, counted from the kernel.
double cost_of_tile(const SortedTile& sorted, bool is_box, std::int64_t entry_bytes) {
  const double entries = 1 << sorted.bits;
  const double sorting = sorted.bits * (0.5 * sorted.bits + 7) * static_cast<double>(entry_bytes - 2) / 2;
  const int outputs = sorted.tile.out_rows * (is_box ? sorted.tile.width() : SortedTile::most_outputs);
  const double search = (is_box ? 0.13 : 0.8) * sorted.count + 120;
  return entries * (sorting + 40 + 25 * sorted.axes) + outputs * search;
}

}  // namespace

std::optional<SortedTile> fit_sorted_tile(const Step& step) {
  const auto& rank = std::get<Rank>(step.rule);
  if (count(rank.size) > 1 << most_entry_bits) return std::nullopt;
  const bool is_box = rank.rule->chords.empty();
  const std::int64_t entry_bytes = std::max<std::int64_t>(2 * size_of(step.out_type), 4);
  const std::int64_t limit = max_shared_bytes();
  const std::array slots = row_slots(rank.size);
  std::optional<SortedTile> best;
  double least_cost = std::numeric_limits<double>::infinity();
  const auto consider = [&](const Extents& outputs, int bits) {
    SortedTile sorted{.tile = RankTile(rank.size, outputs, 1), .bits = bits};
    RankTile& tile = sorted.tile;
    sorted.count = tile.rows * tile.columns();
    const std::int64_t places = is_box ? lay_out_box(sorted, slots) : lay_out_shape(sorted, slots);
    tile.shared_bytes = tile.list_bytes + (entry_bytes << bits) + std::int64_t{4} * sorted.table_words;
    if (places > 1 << SortedTile::place_bits || tile.shared_bytes > limit) return;
    const std::int64_t resident = limit / tile.shared_bytes * sorting_threads(bits);
    const auto threads = static_cast<double>(resident);
    const double cost = tile.count(step.out_extents) * cost_of_tile(sorted, is_box, entry_bytes) * (1 + 256 / threads);
    if (cost < least_cost) {
      least_cost = cost;
      best = sorted;
    }
  };
  const auto most_along = [&](Slot slot) {
    return std::min<std::int64_t>(step.out_extents[slot], SortedTile::most_outputs);
  };
  for (int bits = least_entry_bits; bits <= most_entry_bits; ++bits) {
    for (std::int64_t depth = 1; depth <= (rank.size[slots[1]] > 1 ? most_along(slots[1]) : 1); ++depth) {
      for (std::int64_t width = 1; width <= most_along(slot_x); ++width) {
        Extents outputs{1, 1, 1, 1, width};
        outputs[slots[1]] = depth;
        std::int64_t room = 1 << bits;
        for (const Slot slot : {slot_x, slots[1], slots[2], slots[3]}) room /= outputs[slot] + rank.size[slot] - 1;
        outputs[slots[0]] = std::min(room - rank.size[slots[0]] + 1, most_along(slots[0]));
        if (outputs[slots[0]] > 0) consider(outputs, bits);
      }
    }
  }
  return best;
}

std::vector<std::uint32_t> window_bits(const Rank& rank, const SortedTile& sorted) {
  std::vector<std::uint32_t> words(sorted.table_words);
  for (const Chord& chord : rank.rule->chords) {
    const int first = sorted.origin + SortedTile::most_outputs - 1 + sorted.tile.place(chord.start);
    for (int bit = first; bit < first + chord.length; ++bit) words[bit / 32] |= 1U << bit % 32;
  }
  return words;
}

}  // namespace tamis::cuda
