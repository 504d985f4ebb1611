#include "cuda/rank/tile.hpp"

#include <algorithm>
#include <limits>

#include "core/arithmetic.hpp"
#include "cuda/rank/tuning.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

std::array<Slot, 4> row_slots(const Extents& window) {
  std::array slots{slot_y, slot_z, slot_t, slot_c};
  // Ties keep this order.
  for (auto first = slots.begin(); first != slots.end(); ++first) {
    const auto longest = std::max_element(first, slots.end(), [&](Slot a, Slot b) { return window[a] < window[b]; });
    std::rotate(first, longest, longest + 1);
  }
  return slots;
}

RankTile::RankTile(const Extents& window, const Extents& extents, int side_by_side) : layers(side_by_side) {
  for (const Slot slot : all_slots) {
    outputs[slot] = static_cast<int>(extents[slot]);
    inputs[slot] = static_cast<int>(extents[slot] + window[slot] - 1);
  }
  const std::array slots = row_slots(window);
  across = static_cast<int>(slots.front());
  strides[slot_x] = 1;
  for (const Slot slot : slots) {
    strides[slot] = rows * pitch();
    rows *= inputs[slot];
    out_rows *= outputs[slot];
  }
  listed_rows = round_up(rows, tuning::rank_batch);
  list_bytes = round_up(12 * (listed_rows + out_rows), 16);
}

int RankTile::place(const Extents& position) const {
  int sum = 0;
  for (const Slot slot : all_slots) sum += static_cast<int>(position[slot]) * strides[slot];
  return sum;
}

std::int64_t RankTile::count(Slot slot, std::int64_t extent) const {
  return ceil_div(extent, outputs[slot] * (slot == slot_x ? layers : 1));
}

double RankTile::count(const Extents& extents) const {
  double product = 1;
  for (const Slot slot : all_slots) product *= static_cast<double>(count(slot, extents[slot]));
  return product;
}

std::optional<RankTile> fit_tile(const Step& step, const TileNeeds& needs) {
  const std::int64_t size = size_of(step.out_type);
  const std::int64_t word_bytes = std::max<std::int64_t>(size, 4);
  const std::int64_t limit = max_shared_bytes();
  if (std::ranges::max(needs.window) > limit || count(needs.window) > limit) return std::nullopt;
  const std::array slots = row_slots(needs.window);
  std::optional<RankTile> best;
  double least_cost = std::numeric_limits<double>::infinity();
  const auto consider = [&](int width, int height, int depth) {
    Extents outputs{1, 1, 1, 1, width};
    outputs[slots[0]] = height;
    outputs[slots[1]] = depth;
    if (count(outputs) > needs.most_output_words) return;
    RankTile tile(needs.window, outputs, size < 4 ? 2 : 1);
    if (std::int64_t{tile.rows} * tile.pitch() > limit) return;
    tile.shared_bytes = tile.list_bytes + (tile.listed_words() + needs.spare_words(tile)) * word_bytes;
    if (tile.shared_bytes > limit) return;
    const double work = tile.listed_rows * (needs.input_cost * tile.columns() + tuning::rank_row_cost) +
                        static_cast<double>(count(outputs)) + tuning::rank_block_cost;
    const double crowding = 1 + static_cast<double>(tile.shared_bytes) / tuning::rank_crowding_bytes;
    if (const double cost = tile.count(step.out_extents) * work * crowding; cost < least_cost) {
      least_cost = cost;
      best = tile;
    }
  };
  for (int width = RankTile::run; width <= 1024; width *= 2) {
    for (int height = RankTile::run; height <= 512; height *= 2) {
      for (int depth = 1; depth <= (needs.window[slots[1]] > 1 ? 16 : 1); depth *= 2) consider(width, height, depth);
    }
  }
  return best;
}

TiledJob::TiledJob(const Step& step, const Window& source, const Window& target, const RankTile& each)
    : RankJob(step, source, target), tile(each), columns(each.columns()), rows(each.rows), width(each.width()) {
  const auto add = [&](Slot slot) {
    tiles[slot] = Divisor(tile.count(slot, axes[slot].out.size()));
    // More blocks are refused at the launch.
    block_steps[slot] = Divisor(std::min<std::int64_t>(blocks, std::numeric_limits<std::int32_t>::max()));
    blocks *= tiles[slot].value;
  };
  // Blocks that run side by side meet in the cache: those for channels that may be interleaved, and those that overlap.
  add(slot_c);
  add(slot_x);
  for (const Slot slot : row_slots(std::get<Rank>(step.rule).size)) {
    if (slot != slot_c) add(slot);
    if (tile.inputs[slot] == 1 && tiles[slot].value == 1 && anchor[slot] == 0) {
      in += axes[slot].in_offset(axes[slot].out.begin);
    } else {
      row_axes[row_rank++] = {static_cast<int>(slot), Divisor(tile.inputs[slot]), Divisor(tile.outputs[slot])};
    }
  }
}

}  // namespace tamis::cuda
