// Cuts the outputs into tiles whose inputs fit in the cache, and shares them among the threads.
#include "cpu/remap/remap.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "cpu/passes/layout.hpp"
#include "cpu/remap/tile_mapper.hpp"
#include "cpu/remap/tuning.hpp"

namespace tamis::cpu {

namespace {

class RemapKernel final : public Kernel {
 public:
  explicit RemapKernel(const Step& step) : step_(step), rule_(remap_rule_of(step)) {}

  void run(Inputs in, const Window& out, const Queue& queue) const override {
    const Extents extents = extents_of(out.region());
    const TileRoom room = room_for(extents);
    const Tiling tiling(out.region(), room.tile);
    const std::int64_t workers = workers_for(extents, queue.pool.threads());
    const std::int64_t bytes = TileMapper::bytes(step_, room);
    const Scratch scratch = queue.allocate(workers * bytes);
    std::atomic<std::int64_t> next = 0;
    // Neighbours share inputs, which a thread finds in its cache if it takes several.
    const std::int64_t batch = std::clamp<std::int64_t>(tiling.size() / (8 * workers), 1, 16);
    queue.pool.for_each(workers, [&](std::int64_t worker) {
      TileMapper mapper(step_, room, in, out, scratch.get() + worker * bytes);
      for (std::int64_t first = next.fetch_add(batch); first < tiling.size(); first = next.fetch_add(batch)) {
        for (std::int64_t i = first; i < std::min(first + batch, tiling.size()); ++i) mapper.compute(tiling[i]);
      }
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& out, int threads) const override {
    return workers_for(out, threads) * TileMapper::bytes(step_, room_for(out));
  }

 private:
  static std::int64_t workers_for(const Extents& out, int threads) {
    return std::min<std::int64_t>(threads, ceil_div(count(out), tuning::remap_thread_samples));
  }

  /// About the extents of the inputs under a tile, apart from its displacements.
  [[nodiscard]] InSpace<double> box_under(const Extents& tile) const {
    InSpace<double> box{};
    for (std::size_t a = 0; a < box.size(); ++a) {
      double span = 0;
      for (std::size_t b = 0; b < box.size(); ++b) {
        span += std::abs(rule_.axes[a].row.slopes[b]) * static_cast<double>(tile[space_slots[b]] - 1);
      }
      box[a] = std::ceil(span) + rule_.axes[a].taps + (a >= rule_.first_displaced() ? 2 : 0);
    }
    return box;
  }

  /// Per output.
  [[nodiscard]] double cost_of(const Extents& tile) const {
    const InSpace<double> box = box_under(tile);
    const auto rows = static_cast<double>(tile[slot_z] * tile[slot_y]);
    const double loading = box[0] * box[1] * (box[2] + tuning::remap_row_overhead);
    const auto width = static_cast<double>(round_up(tile[slot_x], remap_block));
    return (loading + 4 * rows * (width + tuning::remap_row_overhead)) / static_cast<double>(count(tile));
  }

  /// Halves the tile along the slot where that costs least, until it and its box are small enough.
  [[nodiscard]] TileRoom room_for(const Extents& out) const {
    const bool is_displaced = !rule_.displacements.empty();
    const std::int64_t most = is_displaced ? tuning::displaced_tile_samples : tuning::remap_tile_samples;
    Extents tile{1, 1, std::min(out[slot_z], most), std::min(out[slot_y], most), std::min(out[slot_x], most)};
    const auto box_samples = [&] {
      const InSpace<double> box = box_under(tile);
      return box[0] * box[1] * box[2];
    };
    const auto is_too_large = [&] {
      return tile[slot_z] * tile[slot_y] * round_up(tile[slot_x], remap_block) > most ||
             (box_samples() > tuning::remap_box_samples && count(tile) > tuning::patched_outputs);
    };
    while (is_too_large()) {
      Extents best = tile;
      double least = std::numeric_limits<double>::infinity();
      for (const Slot slot : space_slots) {
        // How far a field scatters its rows is not known yet, so its tiles do not get long.
        if (tile[slot] == 1 || (is_displaced && slot != slot_x && tile[slot_x] > 8 * tile[slot] * remap_block))
          continue;
        Extents half = tile;
        half[slot] = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(tile[slot] - 1)));
        if (const double cost = cost_of(half); cost < least) {
          least = cost;
          best = half;
        }
      }
      tile = best;
    }
    const double wanted = is_displaced ? static_cast<double>(count(tile) * tuning::sparse_box_ratio) : box_samples();
    const auto box = static_cast<std::int64_t>(std::min<double>(wanted, tuning::remap_box_samples));
    if (step_.interleaved) tile[slot_c] = out[slot_c];
    return {tile, box};
  }

  Step step_;
  const RemapRule& rule_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_remap(const Step& step) {
  return remap_rule_of(step).slide ? prepare_sheet(step) : std::make_unique<RemapKernel>(step);
}

}  // namespace tamis::cpu
