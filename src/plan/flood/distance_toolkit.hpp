// Squared Euclidean distances, one axis at a time. Both devices give the same bits.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "plan/engine.hpp"

namespace tamis {

/// A dense block, seen as lines along one of its axes.
struct AxisLines {
  /// The products of the lengths of the slower axes, and of the faster ones.
  std::int64_t outer;
  std::int64_t inner;
  std::int64_t length;
  /// The square of a step along the lines.
  float weight;

  [[nodiscard]] constexpr std::int64_t samples() const { return outer * length * inner; }
  /// The square of so many steps.
  [[nodiscard]] constexpr float square(std::int32_t steps) const {
    return static_cast<float>(steps) * static_cast<float>(steps) * weight;
  }
};

/// No line is longer, so a count of steps that starts here says that it has met no 0.
inline constexpr std::int32_t longest_line = 1 << 30;

/// Most samples have their nearest 0 close by, and looking at each neighbour up to here is quicker than an envelope.
inline constexpr std::int32_t search_reach = 64;

class DistanceToolkit {
 public:
  virtual ~DistanceToolkit() = default;

  /// The square of the distance along each line to its nearest 0, or infinity. `lines.outer` is 1.
  virtual void scan(const std::uint8_t* mask, float* squares, const AxisLines& lines, const Queue& queue) const = 0;

  /// out[i] is the least of in[k] + square(i - k) along its line. With a `unit`, for which `lines.inner` is 1, it is
  /// the root of that, times the unit. It takes at most `longest_line` samples.
  virtual void spread(const float* in, float* out, const AxisLines& lines, std::optional<float> unit,
                      const Queue& queue) const = 0;

  /// So many samples at a time keep the device busy.
  [[nodiscard]] virtual std::int64_t batch_samples(const Queue& queue) const = 0;

  /// What `spread` takes for each sample.
  static constexpr std::int64_t scratch_bytes = 12;
};

/// Calls `lower(i, square)` for each place of a line, with the least of in[k] + square(i - k), unless all of `in` is
/// infinite. It walks along the lower envelope of those parabolas, in linear time. Where two all but tie it may take
/// the wrong one by a rounding, so callers keep the lesser of this and of what their search has found.
template <class Lower>
constexpr void walk_envelope(const float* in, std::int64_t stride, const AxisLines& lines, std::int32_t* stack,
                             std::int64_t stack_stride, const Lower& lower) {
  struct Parabola {
    std::int32_t place;
    double base;
  };
  const auto stacked = [&](std::int32_t k) {
    const std::int32_t place = stack[k * stack_stride];
    return Parabola{place, in[place * stride]};
  };
  const double weight = lines.weight;
  std::int32_t size = 0;
  Parabola earlier{};
  Parabola last{};
  for (std::int32_t i = 0; i < lines.length; ++i) {
    const double base = in[i * stride];
    if (base == std::numeric_limits<double>::infinity()) continue;
    while (size >= 2) {
      const double a = last.place - earlier.place;
      const double b = i - last.place;
      const bool is_hidden = (a + b) * last.base - b * earlier.base - a * base >= weight * a * b * (a + b);
      if (!is_hidden) break;
      last = earlier;
      if (--size >= 2) earlier = stacked(size - 2);
    }
    stack[size++ * stack_stride] = i;
    earlier = last;
    last = {i, base};
  }
  if (size == 0) return;
  Parabola lowest = stacked(0);
  Parabola next = stacked(size > 1 ? 1 : 0);
  for (std::int32_t i = 0, k = 1; i < lines.length; ++i) {
    const auto height = [&](const Parabola& parabola) {
      const double steps = i - parabola.place;
      return parabola.base + steps * steps * weight;
    };
    while (k < size && height(next) <= height(lowest)) {
      lowest = next;
      if (++k < size) next = stacked(k);
    }
    lower(i, static_cast<float>(lowest.base) + lines.square(i - lowest.place));
  }
}

}  // namespace tamis
