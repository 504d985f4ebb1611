// The tile of outputs that a block computes, and how its inputs lie in shared memory.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "cuda/pointwise/quads.hpp"
#include "cuda/rank/job.hpp"

namespace tamis::cuda {

/// The slots but x, that with the longest side of the window first.
std::array<Slot, 4> row_slots(const Extents& window);

/// A tile is rows along x, numbered fastest along the first of the `row_slots`. Each input has a *place*, and an output
/// has that of its window's first corner.
struct RankTile {
  /// The outputs that a thread takes together, along x or from row to row.
  static constexpr int run = 8;

  /// Places are dense, but for an odd pitch that spreads a column over the banks.
  RankTile(const Extents& window, const Extents& extents, int side_by_side);

  [[nodiscard]] constexpr int width() const { return outputs[slot_x]; }
  [[nodiscard]] constexpr int columns() const { return inputs[slot_x]; }
  [[nodiscard]] constexpr int pitch() const { return columns() | 1; }
  [[nodiscard]] constexpr int words() const { return rows * pitch(); }
  /// With the rows that fill up the last batch.
  [[nodiscard]] constexpr int listed_words() const { return listed_rows * pitch(); }
  [[nodiscard]] int place(const Extents& position) const;
  /// How many such tiles cover these extents along `slot`, and in all.
  [[nodiscard]] std::int64_t count(Slot slot, std::int64_t extent) const;
  [[nodiscard]] double count(const Extents& extents) const;

  int across = slot_y;
  /// A word holds a sample from each of so many tiles, which lie side by side along x.
  int layers = 1;
  int outputs[slot_count]{};
  int inputs[slot_count]{};
  int strides[slot_count]{};
  int rows = 1;
  int out_rows = 1;
  /// The rows of inputs, up to a whole batch.
  int listed_rows = 0;
  /// Shared memory starts with the offset and the place of each listed row and each row of outputs.
  int list_bytes = 0;
  std::int64_t shared_bytes = 0;
};

struct TileNeeds {
  Extents window{};
  /// The words of shared memory besides the inputs.
  std::function<int(const RankTile&)> spare_words = [](const RankTile&) { return 0; };
  /// The work for each word of inputs, as a multiple of that for a word of outputs.
  double input_cost = 1;
  int most_output_words = 1 << 14;
};

/// The quickest tile by an estimate, or nothing if none fits. Its width is a power of two, and it has whole runs.
/// Samples of up to 16 bits go in pairs.
std::optional<RankTile> fit_tile(const Step& step, const TileNeeds& needs);

struct TiledJob : RankJob {
  TiledJob(const Step& step, const Window& source, const Window& target, const RankTile& each);

  struct RowAxis {
    int slot;
    /// In a tile.
    Divisor inputs;
    Divisor outputs;
  };

  RankTile tile;
  /// The tile's.
  Divisor columns;
  Divisor rows;
  Divisor width;
  /// The `row_slots`, without those that have only one index. Their offsets are part of `in`.
  RowAxis row_axes[slot_x]{};
  int row_rank = 0;
  /// Along each slot: the tiles, and the blocks from one to the next.
  Divisor tiles[slot_count];
  Divisor block_steps[slot_count];
  std::int64_t blocks = 1;
};

}  // namespace tamis::cuda
