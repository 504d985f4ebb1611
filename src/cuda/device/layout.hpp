// Windows as kernels see them: byte offsets along the axes that they work on, and a batch of the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "plan/steps/border.hpp"
#include "plan/steps/step.hpp"

namespace tamis::cuda {

/// The offset of a sample that is not in memory: the constant, or one that no output of the window needs.
/// A sum of up to five offsets is missing if any of them is.
inline constexpr std::int64_t missing = -(std::int64_t{1} << 60);

constexpr bool is_missing(std::int64_t offset) { return static_cast<int>(offset >> 32) < (missing >> 33); }

/// An axis that a kernel works along.
struct AxisMap {
  /// Of the whole input.
  std::int64_t length = 1;
  Border border = Border::replicate;
  Span in{};
  std::int64_t in_stride = 0;
  Interval out{0, 1};
  std::int64_t out_stride = 0;

  /// Where any index of the extended input is.
  [[nodiscard]] constexpr std::int64_t in_offset(std::int64_t i) const {
    if (!in.first.contains(i)) {
      i = border_index(i, length, border);
      if (!in.contains(i)) return missing;
    }
    return in.local(i) * in_stride;
  }

  /// Inputs that lie evenly spaced in memory.
  struct Stretch {
    std::int64_t offset;
    std::int64_t stride;
    std::int64_t length;
  };

  /// From index i of the extended input on, as far as the window holds them.
  [[nodiscard]] constexpr Stretch stretch(std::int64_t i) const {
    if (0 <= i && i < length) return {in_offset(i), in_stride, length - i};
    if (border == Border::constant || border == Border::replicate || length == 1) {
      return {in_offset(i), 0, i < 0 ? -i : -missing};
    }
    const std::int64_t period = border_period(length, border);
    const std::int64_t phase = floor_mod(i, period);
    if (phase < length) return {in_offset(phase), in_stride, length - phase};
    return {in_offset(phase), -in_stride, period - phase};
  }

  [[nodiscard]] constexpr std::int64_t out_offset(std::int64_t j) const { return (j - out.begin) * out_stride; }
};

AxisMap axis_map(const Step& step, Slot slot, Border border, const Window& in, const Window& out);

/// For the slot of one of the step's passes.
AxisMap axis_map(const Step& step, const Passes& passes, Slot slot, const Window& in, const Window& out);

struct Offsets {
  std::int64_t in = 0;
  std::int64_t out = 0;
};

/// The samples of a step, and the axes along which output i depends on input i alone: fastest first,
/// and merged where the strides allow.
struct Batch {
  struct Dimension {
    std::int64_t count;
    Offsets stride;
  };

  const std::byte* in = nullptr;
  std::byte* out = nullptr;
  DType in_type{};
  DType out_type{};
  int rank = 0;
  Dimension dimensions[slot_count]{};
  std::int64_t size = 1;
  /// Of the fastest dimension's items, those that `pad` has not added, if it has added any.
  std::int64_t real_count = 0;
  /// Outputs that may be overwritten after the fastest dimension's real ones.
  std::int64_t spare = 0;

  /// Where rows are long and do not follow each other evenly, each then starts at a multiple of `granule` items.
  /// So threads that share a line of the cache stay together in rows that are padded.
  void pad(int granule);

  /// For a batch that has been padded. An item that was added, or is past the last, is `missing`. But a spare output is
  /// not, since a store to only a part of a sector costs a read of memory too.
  [[nodiscard]] constexpr Offsets offsets_if_real(std::int64_t index) const {
    // Dividing in 32 bits is several times as quick.
    const auto find = [&](auto item) {
      const Offsets found = offsets(item);
      if (real_count == 0) return found;
      const std::int64_t place = item % static_cast<decltype(item)>(dimensions[0].count);
      return Offsets{place < real_count ? found.in : missing, place < real_count + spare ? found.out : missing};
    };
    if (index >= size) return {missing, missing};
    return size >> 32 == 0 ? find(static_cast<std::uint32_t>(index)) : find(index);
  }

  template <class Integer>
  [[nodiscard]] constexpr Offsets offsets(Integer index) const {
    Offsets sum;
    for (int d = 0; d < rank; ++d) {
      const Integer rest = d + 1 < rank ? index / static_cast<Integer>(dimensions[d].count) : 0;
      const auto position = static_cast<std::int64_t>(index - rest * static_cast<Integer>(dimensions[d].count));
      sum.in += position * dimensions[d].stride.in;
      sum.out += position * dimensions[d].stride.out;
      index = rest;
    }
    return sum;
  }
};

/// Every slot but those that are `worked` along.
Batch batch_of(const Window& in, const Window& out, std::span<const Slot> worked);

/// Rows of pixels, each of one to four interleaved channels, cut into tiles. A block's threads take
/// the samples of a tile in memory order, so colour is as coalesced as grey.
struct RowTiles {
  /// The channels that a block takes. Any others are in the batch.
  int channels = 1;
  Offsets channel_stride{};
  /// Output pixels in a tile.
  int width = 0;
  unsigned count = 0;
  /// Batch items that lie between one pixel and the next. Blocks for them run side by side, and meet in the cache.
  unsigned interleaved_items = 1;

  struct Place {
    unsigned tile;
    /// Which of the caller's `parts` of the other axes.
    unsigned part;
    unsigned item;
  };

  [[nodiscard]] constexpr Place place(unsigned block, unsigned parts) const {
    const unsigned inner = block % interleaved_items;
    block /= interleaved_items;
    const unsigned tile = block % count;
    block /= count;
    return {tile, block % parts, block / parts * interleaved_items + inner};
  }
};

/// The channels, `most` or fewer, that lie between one pixel and the next in both windows; otherwise 1.
int interleaved_channels(const Window& in, const Window& out, int most);

/// The most that those can be, up to four, if the windows are laid out as the step's arrays are.
int interleaved_channels(const Step& step);

/// Where a fused kernel finds its samples.
struct TileLayout {
  Batch batch;
  RowTiles tiles;
};

/// For a kernel that works along x and `others`, on tiles of at most `widest` pixels of `channels` channels.
TileLayout tile_layout(const Window& in, const Window& out, std::initializer_list<Slot> others, int channels,
                       int widest, int granule);

}  // namespace tamis::cuda
