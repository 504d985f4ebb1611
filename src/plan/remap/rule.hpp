// Where the outputs of a `Remap` lie in its input. What is constexpr here, CUDA kernels call too.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "plan/steps/step.hpp"

namespace tamis {

/// One for each of the slots z, y and x.
template <class T>
using InSpace = std::array<T, 3>;

inline constexpr InSpace<Slot> space_slots{slot_z, slot_y, slot_x};

/// A coordinate of the input, from an output's z, y and x. Every kernel adds the terms in this order and fuses none. So
/// all agree to the last bit, and the corners of a box have its extremes.
struct MapRow {
  InSpace<double> slopes{};
  double offset = 0;

  [[nodiscard]] constexpr double row_start(double z, double y) const { return offset + slopes[0] * z + slopes[1] * y; }
  [[nodiscard]] constexpr double at(double z, double y, double x) const { return row_start(z, y) + slopes[2] * x; }

  /// Both ends are reached.
  [[nodiscard]] constexpr Range over(const InSpace<Interval>& box) const {
    const auto end = [&](std::size_t a, bool is_high) {
      return static_cast<double>((slopes[a] > 0) == is_high ? box[a].end - 1 : box[a].begin);
    };
    return {at(end(0, false), end(1, false), end(2, false)), at(end(0, true), end(1, true), end(2, true))};
  }
};

/// For a number within the range of the result.
constexpr std::int64_t floor_of(double position) {
  const auto whole = static_cast<std::int64_t>(position);
  return static_cast<double>(whole) > position ? whole - 1 : whole;
}

/// An axis of the input. A position p along it draws on `taps` samples, from floor(p) - `before()` on.
struct RemapAxis {
  MapRow row;
  /// 1, 2 or 4. All axes that have more than one have the same number.
  int taps = 1;
  Border border = Border::constant;
  /// An output whose position is below the low end, not below the high end, or NaN is the constant.
  Range domain;

  [[nodiscard]] constexpr int before() const { return taps == 4 ? 1 : 0; }
  [[nodiscard]] constexpr bool has(double position) const { return position >= domain.low && position < domain.high; }

  /// The indices of the extended axis that those positions draw on, which may be none.
  [[nodiscard]] constexpr Interval indices(Range positions) const {
    if (!(positions.high >= domain.low && positions.low < domain.high)) return {};
    const std::int64_t last = positions.high < domain.high ? floor_of(positions.high) : -floor_of(-domain.high) - 1;
    return {floor_of(std::max(positions.low, domain.low)) - before(), last - before() + taps};
  }
};

/// The weights of the taps but the one at floor(p), which has the rest, as polynomials in the fraction of p. The
/// lowest power comes first.
template <class T>
using TapWeights = std::array<std::array<T, 4>, 3>;

struct RemapRule {
  InSpace<RemapAxis> axes{};
  /// For 4 taps.
  TapWeights<double> weights{};
  double value = 0;
  /// If there are any, each time point adds its own to the offsets.
  std::vector<InSpace<double>> time_offsets{};
  /// The step's other inputs, of float32 or float64, are added to the positions along its last axes, one to each.
  /// Their windows all have the same strides, and their finite samples lie within these bounds.
  std::vector<Range> displacements{};
  /// For a light sheet, whose planes z lie so that a foot on them moves by this along y from one to the next. The
  /// position along y is then that in the plane through the output. See `sheet_taps`. Output x is input x.
  std::optional<double> slide{};

  /// The most along any axis. With 1, it copies samples bit for bit.
  [[nodiscard]] int taps() const { return std::max({axes[0].taps, axes[1].taps, axes[2].taps}); }
  [[nodiscard]] InSpace<RemapAxis> axes_at(std::int64_t t) const;
  /// The number of the first axis that has a displacement.
  [[nodiscard]] std::size_t first_displaced() const { return axes.size() - displacements.size(); }
  /// The indices of the extended axis `a` that `outputs` draw on, which may be none.
  [[nodiscard]] Interval reach(std::size_t a, const Region& outputs) const;
  /// The multiply-adds that would take as long, per output.
  [[nodiscard]] double cost() const;
};

inline const RemapRule& remap_rule_of(const Step& step) { return *std::get<Remap>(step.rule).rule; }

constexpr InSpace<Interval> in_space(const Region& box) { return {box[slot_z], box[slot_y], box[slot_x]}; }

/// A row of a light sheet's extended planes, and its share of a row of outputs. One of weight 0 is to be left out.
struct SheetTap {
  std::int64_t plane = 0;
  std::int64_t row = 0;
  double weight = 0;
};

/// The feet of the outputs on the two nearest planes, each between two rows; or with `is_nearest`, the one nearest row.
constexpr std::array<SheetTap, 4> sheet_taps(const MapRow& planes, const MapRow& rows, double slide, bool is_nearest,
                                             std::int64_t z, std::int64_t y) {
  // Sines and spacings are not exact in binary. A position this near to a sample, or to a tie, is taken to be on it.
  constexpr double slack = 1e-9;
  const auto split = [&](double position, double& fraction) {
    const std::int64_t whole = floor_of(position + (is_nearest ? 0.5 + slack : slack));
    fraction = position - static_cast<double>(whole);
    return whole;
  };
  const auto share = [&](double fraction, int k) {
    const double second = is_nearest || fraction < slack ? 0 : fraction;
    return k == 0 ? 1 - second : second;
  };
  std::array<SheetTap, 4> taps{};
  double across = 0;
  const std::int64_t plane = split(planes.row_start(static_cast<double>(z), static_cast<double>(y)), across);
  for (int k = 0; k < 2; ++k) {
    double within = 0;
    const std::int64_t row =
        split(rows.row_start(static_cast<double>(z), static_cast<double>(y)) + (across - k) * slide, within);
    for (int j = 0; j < 2; ++j) taps[2 * k + j] = {plane + k, row + j, share(across, k) * share(within, j)};
  }
  return taps;
}

}  // namespace tamis
