// Threads take strips of neighbouring lines. Vectors search the neighbourhood, and only the lines where that does not
// reach far enough take the envelope.
#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "core/arithmetic.hpp"
#include "cpu/flood/distance_rows.hpp"
#include "cpu/flood/flood.hpp"
#include "cpu/flood/tuning.hpp"
#include "cpu/simd.hpp"

namespace tamis::cpu {

namespace {

static_assert(search_reach % DistanceRows::search_steps == 0);

/// Spreads strips of lines that lie side by side, in a copy with infinities before and after it.
class StripSpreader {
 public:
  StripSpreader(const DistanceRows& rows, const AxisLines& lines, std::int64_t width)
      : rows_(rows),
        lines_(lines),
        width_(width),
        reach_(std::min<std::int64_t>(search_reach, round_up(lines.length - 1, DistanceRows::search_steps))),
        padded_((lines.length + 2 * reach_) * width, std::numeric_limits<float>::infinity()) {
    for (std::int32_t d = 0; d < std::ssize(squares_); ++d) squares_[d] = lines.square(d);
  }

  [[nodiscard]] float* input() { return padded_.data() + reach_ * width_; }

  void spread(float* out) {
    const bool goes_further = rows_.search(input(), width_, squares_.data(), reach_, out, lines_.length * width_);
    if (!goes_further || lines_.length - 1 <= reach_) return;
    stack_.resize(lines_.length);
    for (std::int64_t line = 0; line < width_; ++line) {
      std::int64_t i = 0;
      while (i < lines_.length && out[i * width_ + line] <= squares_.back()) ++i;
      if (i == lines_.length) continue;
      walk_envelope(input() + line, width_, lines_, stack_.data(), 1, [&](std::int64_t place, float square) {
        float& found = out[place * width_ + line];
        found = std::min(found, square);
      });
    }
  }

 private:
  const DistanceRows& rows_;
  AxisLines lines_;
  std::int64_t width_;
  std::int32_t reach_;
  std::array<float, search_reach + 2> squares_{};
  std::vector<float> padded_;
  std::vector<std::int32_t> stack_;
};

class CpuDistance final : public DistanceToolkit {
 public:
  void scan(const std::uint8_t* mask, float* squares, const AxisLines& lines, const Queue& queue) const override {
    queue.pool.for_each(ceil_div(lines.inner, tuning::scan_width), [&](std::int64_t task) {
      const std::int64_t first = task * tuning::scan_width;
      std::array<std::int32_t, tuning::scan_width> counts;
      rows().scan(mask + first, squares + first, lines.inner, lines.length, lines.weight, longest_line, counts.data(),
                  std::min(tuning::scan_width, lines.inner - first));
    });
  }

  void spread(const float* in, float* out, const AxisLines& lines, std::optional<float> unit,
              const Queue& queue) const override {
    lines.inner == 1 ? spread_rows(in, out, lines, unit, queue) : spread_strips(in, out, lines, queue);
  }

  [[nodiscard]] std::int64_t batch_samples(const Queue& queue) const override {
    return 8 * tuning::distance_task_samples * queue.pool.threads();
  }

 private:
  static const DistanceRows& rows() { return TAMIS_FOR_SIMD(distance_rows); }

  static void spread_rows(const float* in, float* out, const AxisLines& lines, std::optional<float> unit,
                          const Queue& queue) {
    const std::int64_t per_task = ceil_div(tuning::distance_task_samples, lines.length);
    queue.pool.for_each(ceil_div(lines.outer, per_task), [&](std::int64_t task) {
      StripSpreader spreader(rows(), lines, 1);
      for (std::int64_t row = task * per_task; row < std::min((task + 1) * per_task, lines.outer); ++row) {
        std::copy_n(in + row * lines.length, lines.length, spreader.input());
        spreader.spread(out + row * lines.length);
        if (unit) rows().root(out + row * lines.length, *unit, lines.length);
      }
    });
  }

  static void spread_strips(const float* in, float* out, const AxisLines& lines, const Queue& queue) {
    const std::int64_t strips = ceil_div(lines.inner, tuning::spread_width);
    queue.pool.for_each(lines.outer * strips, [&](std::int64_t task) {
      const std::int64_t column = task % strips * tuning::spread_width;
      const std::int64_t first = task / strips * lines.length * lines.inner + column;
      const std::int64_t width = std::min(tuning::spread_width, lines.inner - column);
      StripSpreader spreader(rows(), lines, width);
      std::vector<float> spread(lines.length * width);
      for (std::int64_t i = 0; i < lines.length; ++i) {
        std::copy_n(in + first + i * lines.inner, width, spreader.input() + i * width);
      }
      spreader.spread(spread.data());
      for (std::int64_t i = 0; i < lines.length; ++i) {
        std::copy_n(spread.data() + i * width, width, out + first + i * lines.inner);
      }
    });
  }
};

}  // namespace

const DistanceToolkit& distance_toolkit() {
  static const CpuDistance toolkit;
  return toolkit;
}

}  // namespace tamis::cpu
