// Every FFT route as a batch of equal blocks: each is loaded, transformed, changed, transformed back and stored.
// A Transform has one block for each time point and channel; a Convolution is cut into overlapping ones.
#pragma once

#include <array>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "plan/steps/step.hpp"

namespace tamis {

/// One number for each axis of a block, slowest first.
using Triple = std::array<std::int64_t, 3>;

constexpr std::int64_t product(const Triple& lengths) { return lengths[0] * lengths[1] * lengths[2]; }

/// The lengths of the half spectrum that a real transform keeps.
constexpr Triple half_spectrum(const Triple& lengths) { return {lengths[0], lengths[1], lengths[2] / 2 + 1}; }

struct FftBlock {
  /// The whole-array coordinates of sample 0, before and after the transforms.
  Extents start;
  /// How many inputs are loaded; the rest of the block is zero.
  Extents filled;
  /// The outputs that it gives.
  Region out;
};

struct BlockLayout {
  /// The slots that a block's axes run along. Those that are transformed come last.
  std::array<Slot, 3> slots{};
  /// Of the forward and the inverse transform.
  Triple lengths{1, 1, 1};
  Triple out_lengths{1, 1, 1};

  /// The outputs of one block, or 0 where a block holds the whole axis.
  Extents advance{1, 1, 1, 1, 1};
  /// The inputs that come before a block's first output.
  Extents lead{};
  /// How many more inputs than outputs a block has.
  Extents overlap{};

  /// How the input goes on past its ends.
  Extents in_extents{};
  PerSlot<Border> border{};
  double value = 0;

  [[nodiscard]] constexpr std::int64_t blocks_along(std::size_t slot, std::int64_t outputs) const {
    return advance[slot] == 0 ? 1 : ceil_div(outputs, advance[slot]);
  }

  /// How many blocks give an output window of these extents.
  [[nodiscard]] constexpr std::int64_t count(const Extents& out) const {
    std::int64_t blocks = 1;
    for (std::size_t slot = 0; slot < slot_count; ++slot) blocks *= blocks_along(slot, out[slot]);
    return blocks;
  }

  /// One of the blocks that give `out`.
  [[nodiscard]] constexpr FftBlock block(const Region& out, std::int64_t index) const {
    FftBlock result{{}, {}, out};
    for (std::size_t i = 0; i < slot_count; ++i) {
      const std::size_t slot = slot_count - 1 - i;
      if (advance[slot] == 0) {
        result.start[slot] = -lead[slot];
        result.filled[slot] = in_extents[slot] + overlap[slot];
        continue;
      }
      Interval& outputs = result.out[slot];
      if (outputs.size() > advance[slot]) {
        const std::int64_t blocks = blocks_along(slot, outputs.size());
        outputs.begin += index % blocks * advance[slot];
        if (outputs.size() > advance[slot]) outputs.end = outputs.begin + advance[slot];
        index /= blocks;
      }
      result.start[slot] = outputs.begin - lead[slot];
      result.filled[slot] = outputs.size() + overlap[slot];
    }
    return result;
  }
};

/// For a Transform or a Convolution. It depends on the step alone, so one spectrum of a kernel serves every window.
BlockLayout block_layout(const Step& step);

/// One block that holds all of a dense array of `layout.lengths`, and the window onto such an array.
struct SingleBlock {
  BlockLayout layout;
  Window window;
};
SingleBlock single_block(const BlockLayout& layout, void* data, DType dtype);

}  // namespace tamis
