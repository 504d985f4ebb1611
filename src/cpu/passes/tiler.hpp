// How a window is laid out and cut into tiles for a recipe. None of this changes the bits of a result.
#pragma once

#include "cpu/passes/recipe.hpp"
#include "cpu/passes/stage.hpp"
#include "cpu/tuning.hpp"

namespace tamis::cpu {

class Tiler {
 public:
  explicit Tiler(const Recipe& recipe);

  /// It may merge slots of the windows.
  [[nodiscard]] Layout lay_out(Window& in, Window& out) const;

  /// Those of the `available` threads that have enough to do.
  [[nodiscard]] std::int64_t threads_for(const Extents& out, int available) const;

  [[nodiscard]] Tiling cut(const Region& region, const Layout& layout, std::int64_t threads) const;

  /// The scratch of one thread with such rows, and the most with any strides.
  [[nodiscard]] std::int64_t bytes_per_thread(const Extents& out, const RowSlots& row) const;
  [[nodiscard]] std::int64_t bytes_per_thread(const Extents& out) const;

 private:
  [[nodiscard]] PerSlot<bool> may_be_pixels(const Extents& out) const;
  [[nodiscard]] Sizes cached_tile(const Layout& layout, const Extents& out) const;

  const Recipe& recipe_;
  /// Has no pass.
  PerSlot<bool> is_plain_{};
  /// Inputs per output, but 1 at least.
  PerSlot<double> steps_{1, 1, 1, 1, 1};
  /// The outputs' worth of inputs that neighbouring tiles both read.
  PerSlot<double> halos_{};
  PerSlot<std::int64_t> taps_{};
  std::int64_t least_width_ = tuning::least_width;
  /// In multiply-adds per output.
  double work_ = 0;
};

}  // namespace tamis::cpu
