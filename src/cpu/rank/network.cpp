// Percentiles of small windows, by selection networks.
#include "plan/rank/network.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "core/samples.hpp"
#include "cpu/rank/routes.hpp"
#include "cpu/rank/tiles.hpp"
#include "cpu/rank/tuning.hpp"

namespace tamis::cpu {

namespace {

/// A network without what no result needs, whose values take turns in a few places.
struct PlacedNetwork {
  PlacedNetwork() = default;

  explicit PlacedNetwork(const NetworkShape& shape) : places(shape.inputs()) {
    const SelectionNetwork<std::vector<int>> network(shape);
    const auto smaller = [&](int exchange) { return shape.inputs() + 2 * exchange; };
    std::vector<int> uses(network.values());
    const auto is_needed = [&](int exchange) { return uses[smaller(exchange)] + uses[smaller(exchange) + 1] > 0; };
    for (int i = 0; i < shape.outputs; ++i) ++uses[network.result(i)];
    for (int i = network.exchanges(); i-- > 0;) {
      for (const int which : {0, 1}) uses[network.operand(i, which)] += is_needed(i) ? 1 : 0;
    }
    std::vector<std::uint16_t> place(network.values());
    for (int i = 0; i < shape.inputs(); ++i) place[i] = static_cast<std::uint16_t>(i);
    std::vector<std::uint16_t> vacant;
    for (int i = 0; i < network.exchanges(); ++i) {
      if (!is_needed(i)) continue;
      const std::array operands{network.operand(i, 0), network.operand(i, 1)};
      const std::array made{smaller(i), smaller(i) + 1};
      for (const int value : operands) {
        if (--uses[value] == 0) vacant.push_back(place[value]);
      }
      for (const int value : made) {
        if (vacant.empty()) vacant.push_back(static_cast<std::uint16_t>(places++));
        place[value] = vacant.back();
        vacant.pop_back();
      }
      exchanges.push_back({place[operands[0]], place[operands[1]], place[made[0]], place[made[1]]});
      for (const int value : made) {
        if (uses[value] == 0) vacant.push_back(place[value]);
      }
    }
    for (int i = 0; i < shape.outputs; ++i) results.push_back(place[network.result(i)]);
  }

  std::vector<NetworkProgram::Exchange> exchanges;
  std::vector<std::uint16_t> results;
  std::int64_t places = 0;
};

/// Loads a tile's rows only when they are needed, so that memory can deliver the next ones during the work on these.
class RowFeed {
 public:
  RowFeed(const RankTile& tile, std::byte* memory) : tile_(tile), end_(memory) {}

  /// Up to the row that holds `key`. Returns what is new.
  std::span<const std::byte> load_up_to(const std::byte* key) {
    const std::byte* const begin = end_;
    for (; end_ <= key; end_ += tile_.inputs[slot_x] * tile_.channels * tile_.size) {
      tile_.load_row(next_, end_);
      has_more_ = next_line(next_, tile_.inputs, slot_x);
    }
    return {begin, end_};
  }

  /// The next rows in the array, to be prefetched. Where there are none, it gives one that is in the cache.
  void list_ahead(std::span<const std::byte*> rows) const {
    const std::byte* row = has_more_ ? tile_.inner_samples(next_) : nullptr;
    const std::int64_t pitch = row != nullptr ? tile_.input_pitch() : 0;
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      rows[i] = row != nullptr && next_[slot_y] + i < tile_.inputs[slot_y] ? row + i * pitch : end_;
    }
  }

 private:
  const RankTile& tile_;
  std::byte* end_;
  Extents next_{};
  bool has_more_ = true;
};

class NetworkPercentile final : public RankKernel {
 public:
  explicit NetworkPercentile(const Step& step) : RankKernel(step), across_(longest_across(rank())) {
    // Only a box has the same slices all the way across.
    const bool is_box = rank().rule->chords.empty();
    const Slot along = chord_slot(rank());
    for (const Chord& chord : chords_of(rank())) {
      for (Extents tap = chord.start; tap[along] < chord.start[along] + chord.length; ++tap[along]) {
        if (!is_box || tap[across_] == 0) slice_.push_back(tap);
      }
    }
    shape_.slices = is_box ? static_cast<int>(rank().size[across_]) : 1;
    shape_.slice_size = static_cast<int>(slice_.size());
    const int samples = shape_.slices * shape_.slice_size;
    shape_.place = static_cast<int>(place_of(rank().rule->percent, samples));
    constexpr std::array unrolled{std::pair(3, 3), std::pair(5, 5), std::pair(3, 9)};
    const auto* const found = std::ranges::find(unrolled, std::pair(shape_.slices, shape_.slice_size));
    if (found != unrolled.end() && shape_.place == samples / 2) select_ = kernels_.medians[found - unrolled.begin()];
    if (select_ != nullptr) {
      shape_.outputs = unrolled_outputs;
      return;
    }
    const auto sharing = static_cast<int>(std::bit_ceil(static_cast<unsigned>(shape_.slices)));
    shape_.outputs =
        static_cast<int>(std::min<std::int64_t>({sharing, tuning::network_outputs, step.out_extents[across_]}));
    network_ = PlacedNetwork(shape_);
    select_ = kernels_.run_program;
    table_bytes_ = std::ssize(network_.exchanges) * std::int64_t{sizeof(NetworkProgram::Exchange)};
  }

  /// For an output.
  [[nodiscard]] double cycles() const {
    const std::int64_t lanes =
        std::min(row_kernels_for(DType::float32).lanes * 4 / key_bytes_, step_.out_extents[slot_x]);
    return tuning::exchange_cycles * static_cast<double>(network_.exchanges.size()) /
           static_cast<double>(shape_.outputs * std::max<std::int64_t>(lanes, 1));
  }

 private:
  [[nodiscard]] Extents tile_for(const Extents& out) const override {
    Extents tile = RankKernel::tile_for(out);
    tile[across_] = round_up(tile[across_], shape_.outputs);
    return tile;
  }

  [[nodiscard]] std::int64_t bytes_for(const RankLayout& layout) const override {
    return layout.room(layout.samples()) + (shape_.outputs + 1) * layout.room(layout.width()) +
           network_.places * NetworkProgram::place_bytes;
  }

  /// A network takes a NaN for a large number, so the windows that hold one are done again.
  template <class Key>
  void mend(const std::vector<const std::byte*>& window, const std::byte* largest, std::int64_t width,
            std::byte* row) const {
    const RankRule& rule = *rank().rule;
    const auto nan = static_cast<Key>(nan_key(step_.out_type));
    std::vector<Key> numbers;
    for (std::int64_t x = 0; x < width; ++x) {
      if (reinterpret_cast<const Key*>(largest)[x] <= code_.last) continue;
      Key& result = reinterpret_cast<Key*>(row)[x] = nan;
      if (!rule.ignores_nan) continue;
      numbers.clear();
      for (const std::byte* const tap : window) {
        if (const Key key = reinterpret_cast<const Key*>(tap)[x]; key <= code_.last) numbers.push_back(key);
      }
      if (numbers.empty()) continue;
      const auto chosen = numbers.begin() + place_of(rule.percent, std::ssize(numbers));
      std::nth_element(numbers.begin(), chosen, numbers.end());
      result = *chosen;
    }
  }

  void mend_row(const NetworkRows& rows, int output, std::byte* spare) const {
    std::vector<const std::byte*> window;
    for (int slice = output; slice < output + shape_.slices; ++slice) {
      for (int i = 0; i < rows.slice_size; ++i) window.push_back(rows.slices[slice] + rows.offsets[i]);
    }
    kernels_.largest(window.data(), std::ssize(window), spare, rows.width, nullptr);
    with_bits(step_.out_type,
              [&]<class Key>(Key) { mend<Key>(window, spare, rows.width, rows.out + output * rows.out_pitch); });
  }

  void compute_tile(const RankTile& tile, std::byte* memory) const override {
    RowFeed feed(tile, memory);
    bool has_nan = false;
    std::array<const std::byte*, unrolled_outputs> ahead{};
    std::vector<std::int64_t> offsets;
    for (const Extents& tap : slice_) offsets.push_back(tile.offset_bytes(tap));
    const std::int64_t last_offset = std::ranges::max(offsets);
    std::vector<const std::byte*> slices(shape_.slices + shape_.outputs - 1);
    const std::int64_t pitch = tile.room(tile.width());
    const NetworkRows rows{slices.data(),
                           static_cast<int>(slices.size()),
                           offsets.data(),
                           shape_.slice_size,
                           memory + tile.room(tile.samples()),
                           pitch,
                           shape_.outputs,
                           tile.width(),
                           ahead.data()};
    std::byte* const spare = rows.out + shape_.outputs * pitch;
    const NetworkProgram program{network_.exchanges.data(), std::ssize(network_.exchanges), network_.results.data(),
                                 spare + pitch};
    Extents groups = tile.outputs;
    groups[across_] = ceil_div(groups[across_], shape_.outputs);
    for_each_line(groups, slot_x, [&](Extents position) {
      const std::int64_t first = position[across_] *= shape_.outputs;
      const std::int64_t outputs = std::min<std::int64_t>(shape_.outputs, tile.outputs[across_] - first);
      const std::byte* const corner = memory + tile.offset_bytes(position);
      // Outputs past the tile repeat its last slice, and are not stored.
      for (std::int64_t i = 0; i < std::ssize(slices); ++i) {
        slices[i] = corner + std::min(i, outputs + shape_.slices - 2) * tile.strides[across_] * key_bytes_;
      }
      const std::span<const std::byte> fresh = feed.load_up_to(slices.back() + last_offset);
      has_nan |=
          !is_integer(step_.out_type) && kernels_.exceeds(fresh.data(), std::ssize(fresh) / key_bytes_, code_.last);
      feed.list_ahead(ahead);
      if (std::byte* const direct = outputs == shape_.outputs ? tile.direct_row(position) : nullptr) {
        NetworkRows in_array = rows;
        in_array.out = direct;
        in_array.out_pitch = tile.direct_pitch(across_);
        return select_(in_array, program);
      }
      select_(rows, program);
      for (int i = 0; i < outputs; ++i) {
        if (has_nan) mend_row(rows, i, spare);
        position[across_] = first + i;
        tile.store_row(position, rows.out + i * pitch);
      }
    });
  }

  Slot across_;
  /// The samples of the window's first slice.
  std::vector<Extents> slice_;
  NetworkShape shape_;
  PlacedNetwork network_;
  KeyKernels::Select select_ = nullptr;
};

}  // namespace

std::unique_ptr<Kernel> prepare_network(const Step& step, double most_cycles) {
  if (samples_in_window(std::get<Rank>(step.rule)) > tuning::network_samples) return nullptr;
  auto kernel = std::make_unique<NetworkPercentile>(step);
  if (kernel->cycles() > most_cycles) return nullptr;
  return kernel;
}

}  // namespace tamis::cpu
