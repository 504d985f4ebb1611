// Erosion and dilation, which both take the largest key.
#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "cpu/rank/routes.hpp"
#include "cpu/rank/tiles.hpp"
#include "cpu/rank/tuning.hpp"

namespace tamis::cpu {

namespace {

/// The shifts of a row in each trip, if the fewest trips that cover `length` share them evenly.
std::int64_t even_shifts(std::int64_t length) {
  const auto trips = [&](std::int64_t shifts) {
    int count = 0;
    for (std::int64_t run = 1; run < length; run *= shifts) ++count;
    return count;
  };
  std::int64_t shifts = 2;
  while (trips(shifts) > trips(tuning::direct_shifts)) ++shifts;
  return shifts;
}

/// Rows stream through a ring as long as the box. Across them, a window is the end of one block of rows and the start
/// of the next, so three comparisons serve any length (van Herk, 1992). Along a row, each trip through the first cache
/// makes the run that an entry stands for several times as long.
class BoxExtremum final : public RankKernel {
 public:
  explicit BoxExtremum(const Step& step)
      : RankKernel(step),
        across_(longest_across(rank())),
        height_(rank().size[across_]),
        shifts_(even_shifts(rank().size[slot_x])) {}

 private:
  using Sources = std::array<const std::byte*, tuning::direct_extremum>;

  [[nodiscard]] Extents tile_for(const Extents& out) const override {
    const std::int64_t channels = channels_for(out);
    const std::int64_t row = std::clamp(tuning::rank_tile_bytes / height_, rank_slack, tuning::rank_row_bytes);
    Extents tile{1, channels, 1, 1, std::max(ceil_div(row, channels * key_bytes_), 8 * (rank().size[slot_x] - 1))};
    tile[slot_y] = 16;
    tile[across_] = std::max<std::int64_t>(16 * height_, 128);
    return tile;
  }

  [[nodiscard]] std::int64_t bytes_for(const RankLayout& layout) const override {
    return layout.room(layout.inputs[slot_x] * layout.channels) + (height_ + 2) * layout.room(layout.width());
  }

  void load_along(const RankTile& tile, const Extents& position, std::byte* line, std::byte* to,
                  const std::byte* ahead) const {
    const std::int64_t length = rank().size[slot_x];
    tile.load_row(position, length == 1 ? to : line);
    for (std::int64_t run = 1; run < length;) {
      const std::int64_t shifts = std::min(ceil_div(length, run), shifts_);
      Sources sources{};
      for (std::int64_t i = 0; i < shifts; ++i) {
        sources[i] = line + std::min(i * run, length - run) * tile.channels * key_bytes_;
      }
      run = std::min(run * shifts, length);
      kernels_.largest(sources.data(), shifts, run == length ? to : line, tile.width() + (length - run) * tile.channels,
                       std::exchange(ahead, nullptr));
    }
  }

  void compute_lines(const RankTile& tile, Extents position, std::byte* memory) const {
    const std::int64_t pitch = tile.room(tile.width());
    const auto ring = [&](std::int64_t i) { return memory + i * pitch; };
    std::byte* const result = ring(height_ + 1);
    const auto larger = [&](const std::byte* a, const std::byte* b, std::byte* to) {
      kernels_.largest(std::array{a, b}.data(), 2, to, tile.width(), nullptr);
      return to;
    };
    Sources whole_ring{};
    for (std::int64_t i = 0; i < std::min(height_, tuning::direct_extremum); ++i) whole_ring[i] = ring(i);
    // The largest of this block's rows so far. After row i of it, ring(i + 1) has that of the last block's from there.
    const std::byte* start = nullptr;
    for (std::int64_t j = 0, i = 0; j < tile.inputs[across_]; ++j, i = i + 1 < height_ ? i + 1 : 0) {
      position[across_] = j + 1;
      const std::byte* const next = j + 1 < tile.inputs[across_] ? tile.inner_samples(position) : nullptr;
      position[across_] = j;
      load_along(tile, position, ring(height_ + 2), ring(i), next);
      position[across_] = j - height_ + 1;
      const auto store = [&](std::span<const std::byte* const> rows) {
        if (position[across_] < 0) return;
        tile.store_largest(position, rows, result, next != nullptr ? next + tile.width() * key_bytes_ / 2 : nullptr);
      };
      if (height_ <= tuning::direct_extremum) {
        store(std::span(whole_ring).first(height_));
        continue;
      }
      start = i == 0 ? ring(0) : larger(start, ring(i), ring(height_));
      const bool ends_block = i + 1 == height_;
      store(std::array<const std::byte*, 2>{start, ends_block ? start : ring(i + 1)});
      if (!ends_block) continue;
      for (std::int64_t k = height_ - 2; k > 0; --k) larger(ring(k), ring(k + 1), ring(k));
    }
  }

  void compute_tile(const RankTile& tile, std::byte* memory) const override {
    Extents rows = tile.outputs;
    rows[slot_x] = 1;
    for_each_line(rows, across_, [&](const Extents& position) { compute_lines(tile, position, memory); });
  }

  Slot across_;
  std::int64_t height_;
  std::int64_t shifts_;
};

/// See `Doubling`.
class ChordExtremum final : public RankKernel {
 public:
  explicit ChordExtremum(const Step& step) : RankKernel(step), stages_(doublings_of(rank())) {
    table_bytes_ = std::ssize(rank().rule->chords) * std::int64_t{2 * sizeof(Chord)};
  }

 private:
  [[nodiscard]] std::int64_t bytes_for(const RankLayout& layout) const override {
    return layout.room(layout.samples()) + layout.output_rows() * layout.room(layout.width());
  }

  void compute_tile(const RankTile& tile, std::byte* memory) const override {
    std::byte* const results = memory + tile.room(tile.samples());
    const std::int64_t pitch = tile.room(tile.width());
    tile.load(memory);
    std::vector<std::int64_t> corners;
    for_each_line(tile.outputs, slot_x,
                  [&](const Extents& position) { corners.push_back(tile.offset_bytes(position)); });
    std::vector<std::int64_t> taps;
    std::vector<const std::byte*> sources;
    std::int64_t has_results = 0;
    for (const Doubling& stage : stages_) {
      if (const std::int64_t shift = stage.shift * tile.strides[stage.slot]; shift > 0) {
        const std::array<const std::byte*, 2> both{memory, memory + shift * key_bytes_};
        kernels_.largest(both.data(), 2, memory, tile.samples() - shift, nullptr);
      }
      if (stage.taps.empty()) continue;
      taps.clear();
      for (const Extents& tap : stage.taps) taps.push_back(tile.offset_bytes(tap));
      sources.resize(taps.size() + 1);
      std::byte* row = results;
      for (const std::int64_t corner : corners) {
        for (std::size_t i = 0; i < taps.size(); ++i) sources[i] = memory + corner + taps[i];
        sources.back() = row;
        kernels_.largest(sources.data(), std::ssize(taps) + has_results, row, tile.width(), nullptr);
        row += pitch;
      }
      has_results = 1;
    }
    tile.store(results, pitch);
  }

  std::vector<Doubling> stages_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_box_extremum(const Step& step) { return std::make_unique<BoxExtremum>(step); }

std::unique_ptr<Kernel> prepare_chord_extremum(const Step& step) { return std::make_unique<ChordExtremum>(step); }

}  // namespace tamis::cpu
