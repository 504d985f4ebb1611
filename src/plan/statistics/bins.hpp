// Which bin of a histogram a sample falls in. Each class here is made for one group, and called with a sample's bits.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "plan/reduction.hpp"

namespace tamis {

inline constexpr unsigned no_bin = ~0U;

/// A histogram's rule, with its table in the memory of the device that counts.
struct BinTable {
  DType dtype;
  KeyCode code;
  int ranges;
  int bins;
  const void* data;
};

/// With its table where the rule has it.
BinTable bin_table(const Reduction& reduction);

/// The bytes of that table; none for the other rules.
std::span<const std::byte> table_bytes(const Reduction& reduction);

/// Whether the samples are integers, and every group has a bin for each value of their type.
bool counts_every_value(const Reduction& reduction);

/// For a rule that `counts_every_value`.
template <class Bits>
class ValueBins {
 public:
  constexpr ValueBins(const BinTable& table, std::int64_t /*group*/) : flip_(static_cast<Bits>(table.code.flip)) {}
  constexpr unsigned operator()(Bits bits) const { return bits ^ flip_; }

 private:
  Bits flip_;
};

/// For so few ranges that registers hold them.
template <class Bits, int ranges>
class FewRangeBins {
 public:
  constexpr FewRangeBins(const BinTable& table, std::int64_t group) : code_(table.code), bins_(table.bins) {
    for (int r = 0; r < ranges; ++r) ranges_[r] = static_cast<const BinnedKeys*>(table.data)[group * ranges + r];
  }

  /// Whether it has a bin, which is quicker to tell than which.
  [[nodiscard]] constexpr bool holds(Bits bits) const {
    bool is_held = false;
    for (const BinnedKeys& range : ranges_) is_held |= range.keys.contains(code_.key(bits));
    return is_held;
  }

  constexpr unsigned operator()(Bits bits) const {
    const Bits key = code_.key(bits);
    unsigned bin = no_bin;
    for (int r = 0; r < ranges; ++r) {
      const auto offset = static_cast<Bits>(key - static_cast<Bits>(ranges_[r].keys.first));
      if (ranges_[r].keys.contains(key)) bin = r * bins_ + static_cast<unsigned>(offset >> ranges_[r].shift);
    }
    return bin;
  }

 private:
  KeyCode code_;
  unsigned bins_;
  BinnedKeys ranges_[ranges];
};

/// The last of `count` places that passes a test which all earlier ones pass too; 0 if none does.
template <class Test>
constexpr int last_passing(int count, const Test& passes) {
  int place = 0;
  for (; count > 1; count -= count / 2) place += passes(place + count / 2) ? count / 2 : 0;
  return place;
}

template <class Bits>
class ManyRangeBins {
 public:
  constexpr ManyRangeBins(const BinTable& table, std::int64_t group)
      : table_(table), ranges_(static_cast<const BinnedKeys*>(table.data) + group * table.ranges) {}

  constexpr unsigned operator()(Bits bits) const {
    const Bits key = table_.code.key(bits);
    const int r = last_passing(table_.ranges, [&](int i) { return ranges_[i].keys.first <= key; });
    if (!ranges_[r].keys.contains(key)) return no_bin;
    return r * table_.bins + static_cast<unsigned>((key - ranges_[r].keys.first) >> ranges_[r].shift);
  }

 private:
  BinTable table_;
  const BinnedKeys* ranges_;
};

template <class Bits>
class EdgeBins {
 public:
  constexpr EdgeBins(const BinTable& table, std::int64_t group)
      : table_(table),
        edges_(static_cast<const double*>(table.data) + group * (table.bins + 1)),
        end_(table.bins),
        low_(edges_[0]),
        scale_(edges_[table.bins] > low_ ? table.bins / (edges_[table.bins] - low_) : 0) {}

  constexpr unsigned operator()(Bits bits) const {
    // Floats of 16 bits are widened in a way that is right only for finite ones.
    if (sizeof(Bits) == 2 && !table_.code.finite.contains(table_.code.key(bits))) return no_bin;
    const double value = value_of(bits);
    // Edges are evenly spaced but for their rounding, so the guess is nearly always right.
    const double guess = (value - low_) * scale_;
    if (guess >= 0 && guess < end_) [[likely]] {
      const auto bin = static_cast<int>(guess);
      if (edges_[bin] <= value && value < edges_[bin + 1]) [[likely]]
        return bin;
    }
    if (!(value >= low_ && value <= edges_[table_.bins])) return no_bin;
    return last_passing(table_.bins, [&](int i) { return edges_[i] <= value; });
  }

 private:
  [[nodiscard]] constexpr double value_of(Bits bits) const {
    if constexpr (sizeof(Bits) == 8) {
      if (table_.dtype == DType::float64) return std::bit_cast<double>(bits);
    } else if constexpr (sizeof(Bits) == 4) {
      if (table_.dtype == DType::float32) return std::bit_cast<float>(bits);
    } else if constexpr (sizeof(Bits) == 2) {
      if (table_.dtype == DType::bfloat16) return std::bit_cast<float>(unsigned{bits} << 16);
      if (table_.dtype == DType::float16) {
        return std::bit_cast<float>((bits & 0x8000U) << 16 | (bits & 0x7fffU) << 13) * 0x1p112F;
      }
    }
    if (table_.code.flip == 0) return static_cast<double>(bits);
    return static_cast<double>(static_cast<std::make_signed_t<Bits>>(bits));
  }

  BinTable table_;
  const double* edges_;
  double end_;
  double low_;
  double scale_;
};

/// Calls `function(std::type_identity<Bins>{})` with the quickest class for a histogram of samples of that size.
template <class Bits, class Function>
decltype(auto) with_bins(const Reduction& reduction, const Function& function) {
  const auto* const keys = std::get_if<KeyHistogram>(&reduction.rule);
  if (keys == nullptr) return function(std::type_identity<EdgeBins<Bits>>{});
  if constexpr (sizeof(Bits) <= 2) {
    if (counts_every_value(reduction)) return function(std::type_identity<ValueBins<Bits>>{});
  }
  if constexpr (sizeof(Bits) >= 2) {
    if (keys->ranges == 1) return function(std::type_identity<FewRangeBins<Bits, 1>>{});
    if (keys->ranges == 2) return function(std::type_identity<FewRangeBins<Bits, 2>>{});
  }
  return function(std::type_identity<ManyRangeBins<Bits>>{});
}

}  // namespace tamis
