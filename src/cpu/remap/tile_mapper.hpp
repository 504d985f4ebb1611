// One thread's part in a `Remap`. It loads the box of inputs under a tile, border and all, into dense scratch of the
// working type. So the loops that blend know neither the type of the samples nor the ends of the array.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/remap/remap_kernels.hpp"
#include "cpu/rows/extended_rows.hpp"
#include "plan/engine.hpp"
#include "plan/remap/rule.hpp"

namespace tamis::cpu {

struct TileRoom {
  /// No tile exceeds it.
  Extents tile;
  /// A tile whose box has more samples is cut up.
  std::int64_t box_samples;
};

class TileMapper {
 public:
  /// Of the `memory` that it works in.
  static std::int64_t bytes(const Step& step, const TileRoom& room);

  TileMapper(const Step& step, const TileRoom& room, Inputs in, const Window& out, std::byte* memory);

  /// The tile has one time point.
  void compute(const Region& tile);

 private:
  /// Where its arrays begin in its memory, in bytes, and where the last ends.
  struct Places {
    Places(const Step& step, const TileRoom& room);

    std::int64_t box_samples;
    InSpace<std::int64_t> along{};
    InSpace<std::int64_t> positions{};
    InSpace<std::int64_t> fractions{};
    std::int64_t starts;
    std::int64_t offsets;
    std::int64_t results;
    std::int64_t box;
    std::int64_t end;
  };

  template <class T>
  [[nodiscard]] T* at(std::int64_t place) const {
    return reinterpret_cast<T*>(memory_ + place);
  }

  /// Finds the positions of a tile, and gives the box of their taps, which is empty if all outputs are the constant.
  InSpace<Interval> survey(const Region& tile);
  Range displace(std::size_t a, const Region& tile);
  /// Readies the lines for a box with these strides.
  void aim(const InSpace<Interval>& box, const InSpace<std::int64_t>& strides);

  void fill(const Region& tile) const;
  void load(const InSpace<Interval>& box, std::int64_t t, std::int64_t c) const;
  void compute_from_box(const Region& tile, const InSpace<Interval>& box);
  /// Loads the taps of each output by themselves. The tile is part of a row.
  void compute_from_patches(const Region& tile);

  /// Fills the offsets and the fractions of the tile's row with that number and that first sample. It returns false,
  /// and does not, if the whole row is the constant.
  [[nodiscard]] bool locate(std::int64_t row, const Extents& start);
  /// From the offsets and the fractions to the results.
  void blend_row(const InSpace<std::int64_t>& strides, std::int64_t width) const;
  template <class T>
  void blend_singly(const InSpace<std::int64_t>& strides, std::int64_t width, bool only_mends) const;
  void pick_row(std::int64_t width) const;
  void store_results(const Extents& start, std::int64_t width) const;

  const Step& step_;
  const RemapRule& rule_;
  const RemapKernels& kernels_;
  Inputs in_;
  const Window& out_;
  std::byte* memory_;
  Places places_;
  /// Of the box and the results.
  DType dtype_;
  PerSlot<Border> borders_{};
  Extended source_;
  std::array<float, 12> narrow_weights_{};

  // Of the tile that was last surveyed.
  InSpace<RemapAxis> axes_{};
  std::int64_t pitch_ = 0;
  bool is_all_placed_ = false;

  /// Of the row that was last located. Those of the axes from `first_varying_` on vary along it.
  InSpace<RowPositions> lines_{};
  std::size_t first_varying_ = 0;
};

}  // namespace tamis::cpu
