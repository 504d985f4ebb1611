#include "cpu/passes/tiler.hpp"

#include <algorithm>

#include "cpu/passes/tile_stages.hpp"
#include "cpu/tuning.hpp"

namespace tamis::cpu {

Tiler::Tiler(const Recipe& recipe) : recipe_(recipe) {
  for (const Slot slot : all_slots) is_plain_[slot] = !recipe.has_pass[slot];
  for (const auto& term : recipe.terms) {
    double samples = 1;
    for (auto pass = term.rbegin(); pass != term.rend(); ++pass) {
      const Slot slot = pass->slot();
      // All the outputs of a short axis may share one window.
      const double step = std::max(pass->step(), 1e-3);
      steps_[slot] = std::max(step, 1.0);
      halos_[slot] = std::max(halos_[slot], static_cast<double>(pass->taps()) / step - 1);
      if (pass->is_smooth()) least_width_ = tuning::least_smooth_width;
      taps_[slot] = std::max(taps_[slot], pass->taps());
      work_ += samples * static_cast<double>(pass->work());
      samples *= step;
    }
    work_ += (1 + samples) * tuning::sample_work;
  }
}

PerSlot<bool> Tiler::may_be_pixels(const Extents& out) const {
  if (recipe_.sums_exactly) return {false, false, false, true, true};
  if (std::ranges::count(recipe_.has_pass, true) == direction_count) return recipe_.has_pass;
  PerSlot<bool> candidates{};
  for (const Slot slot : all_slots) candidates[slot] = recipe_.has_pass[slot] || out[slot] > 1 || slot == slot_x;
  return candidates;
}

Layout Tiler::lay_out(Window& in, Window& out) const {
  merge_slots(in, out, is_plain_);
  const Extents extents = extents_of(out.region());
  return {choose_rows(in, out, may_be_pixels(extents), is_plain_), recipe_.has_pass, extents};
}

std::int64_t Tiler::threads_for(const Extents& out, int available) const {
  const double shares = work_ * static_cast<double>(count(out)) / static_cast<double>(tuning::thread_work);
  return static_cast<std::int64_t>(std::clamp<double>(shares, 1, available));
}

/// The largest tile whose rings stay in the caches, unless its halo would then be too large a part of it.
Sizes Tiler::cached_tile(const Layout& layout, const Extents& out) const {
  Sizes tile = layout.by_direction(out);
  const Sizes least_inputs{1, 1, least_width_ / layout.channels};
  const Sizes most_inputs{tuning::most_inputs, tuning::most_inputs, tuning::most_width / layout.channels};
  Sizes least{};
  for (const Direction direction : {slices, rows, pixels}) {
    const Slot slot = layout.slots[direction];
    const auto outputs_for = [&](const Sizes& inputs) {
      return static_cast<std::int64_t>(static_cast<double>(inputs[direction]) / steps_[slot]);
    };
    const auto for_halo = static_cast<std::int64_t>(halos_[slot] * tuning::halo_share) + 1;
    least[direction] = std::max(for_halo, outputs_for(least_inputs));
    tile[direction] = std::min(tile[direction], std::max(least[direction], outputs_for(most_inputs)));
  }
  const auto fit = [&](Direction direction, const Sizes& probe, std::int64_t budget) {
    const std::int64_t bytes = TileStages::scratch_bytes(recipe_, layout, probe);
    if (bytes <= budget) return;
    tile[direction] = std::min(tile[direction], std::max(least[direction], tile[direction] * budget / bytes));
  };
  if (is_plain_[layout.slots[slices]]) {
    const bool is_busy = is_plain_[layout.slots[pixels]] && taps_[layout.slots[rows]] > tuning::busy_taps;
    fit(pixels, tile, is_busy ? tuning::busy_bytes : tuning::near_bytes);
  } else {
    // Rows stay long, and it is their number that gives way.
    fit(pixels, {tile[slices], 1, tile[pixels]}, tuning::far_bytes / 2);
    fit(rows, tile, tuning::far_bytes);
  }
  return tile;
}

Tiling Tiler::cut(const Region& region, const Layout& layout, std::int64_t threads) const {
  const Sizes tile = cached_tile(layout, extents_of(region));
  Extents most{1, 1, 1, 1, 1};
  for (const Direction direction : {slices, rows, pixels}) most[layout.slots[direction]] = tile[direction];
  if (layout.row.channels) most[*layout.row.channels] = layout.channels;
  Tiling tiling(region, most);
  // Halve the tiles, where that wastes least, until the threads can share them evenly.
  while (threads > 1 && tiling.size() < threads * tuning::tiles_per_thread) {
    most = tiling.largest();
    const auto waste = [&](Slot slot) {
      const std::int64_t start =
          slot == layout.row.pixels ? tuning::least_width / layout.channels : tuning::group_rows / 2;
      return (halos_[slot] + static_cast<double>(start)) / static_cast<double>(most[slot]);
    };
    const Slot slot = *std::ranges::min_element(layout.slots, {}, waste);
    if (most[slot] == 1 || (tiling.size() % threads == 0 && waste(slot) > tuning::spare_halo)) break;
    most[slot] = ceil_div(most[slot], 2);
    tiling = Tiling(region, most);
  }
  return tiling;
}

std::int64_t Tiler::bytes_per_thread(const Extents& out, const RowSlots& row) const {
  const Layout layout(row, recipe_.has_pass, out);
  return TileStages::scratch_bytes(recipe_, layout, cached_tile(layout, out));
}

std::int64_t Tiler::bytes_per_thread(const Extents& out) const {
  // The plain slots may all merge into any one of them.
  std::int64_t plain = 1;
  for (const Slot slot : all_slots) plain *= is_plain_[slot] ? out[slot] : 1;
  Extents merged = out;
  for (const Slot slot : all_slots) merged[slot] = is_plain_[slot] && out[slot] > 1 ? plain : out[slot];
  const PerSlot<bool> candidates = may_be_pixels(out);
  std::int64_t most = 0;
  for (const Slot slot : all_slots) {
    if (!candidates[slot]) continue;
    most = std::max({most, bytes_per_thread(out, {slot}), bytes_per_thread(merged, {slot})});
    for (const Slot other : all_slots) {
      if (other == slot || !is_plain_[other] || !fits_in_pixel(out[other])) continue;
      Extents wide = merged;
      wide[other] = std::min(plain, tuning::most_channels);
      most = std::max({most, bytes_per_thread(out, {slot, other}), bytes_per_thread(wide, {slot, other})});
    }
  }
  return most;
}

}  // namespace tamis::cpu
