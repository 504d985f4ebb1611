// Filters short enough to be unrolled, with their weights passed as kernel parameters.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cuda/device/layout.hpp"
#include "cuda/tuning.hpp"

namespace tamis::cuda {

/// The length, 5, 9, 13 and so on, of the unrolled loop that runs a filter of `taps` taps.
constexpr int unrolled_taps(int taps) {
  return taps <= 5 ? 5 : round_up(taps - 1, taps <= tuning::finely_unrolled_taps ? 4 : 8) + 1;
}

/// How many of the last taps every filter of that unrolled length has.
constexpr int certain_taps(int unrolled) {
  return unrolled == 5 ? 1 : unrolled - (unrolled <= tuning::finely_unrolled_taps ? 3 : 7);
}

/// Weights within an unrolled length. Taps that the filter lacks are skipped, since 0 * NaN is NaN.
struct alignas(16) Taps {
  /// With room to read a run's worth of them from any tap on.
  float weights[tuning::short_taps + tuning::plane_rows]{};
  int first = 0;
  int end = 0;

  [[nodiscard]] constexpr bool has(int tap) const { return first <= tap && tap < end; }
};

/// One axis of a filter, or of a combination of two: the first term ends with the unrolled length,
/// and its window holds the second's.
struct ShortAxis {
  AxisMap map;
  Taps terms[2];
  int unrolled = 0;
  /// The first term's real length.
  int taps = 0;
  /// Tap 0 of output i reads input i - anchor.
  int anchor = 0;

  /// The inputs that outputs [first, first + count) read.
  [[nodiscard]] constexpr Interval reach(std::int64_t first, int count) const {
    return {first - anchor + unrolled - taps, first - anchor + unrolled - 1 + count};
  }
};

/// A step of short filters or means, or a combination of them, in float32.
class ShortFilter {
 public:
  /// One filter, or a kind of `Combination`.
  enum class Form { single, difference, sum, magnitude };

  /// Nothing if the step is of any other kind.
  static std::optional<ShortFilter> of(const Step& step);

  [[nodiscard]] Form form() const { return form_; }
  /// The filters along each slot.
  [[nodiscard]] int terms() const { return static_cast<int>(terms_.size()); }
  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  [[nodiscard]] int taps(Slot slot) const;
  /// Whether every filter has that length.
  [[nodiscard]] bool has_only(int length) const;
  /// The type that loaded bits are to be taken as, and the constant among them.
  [[nodiscard]] DType loaded_type() const { return loaded_type_; }
  [[nodiscard]] float value() const { return static_cast<float>(terms_[0].passes.value); }

  /// Scales the weights along two slots, if that spares converting the samples.
  void skip_conversion(Slot first, Slot second);

  /// All but the map, which depends on the windows. A slot without a filter has one tap.
  [[nodiscard]] ShortAxis axis(Slot slot, int unrolled) const;
  [[nodiscard]] AxisMap map(Slot slot, const Window& in, const Window& out) const;

 private:
  struct Term {
    Passes passes;
    PerSlot<Filter> filters;
  };

  Step step_;
  Form form_ = Form::single;
  DType loaded_type_{};
  std::vector<Slot> slots_;
  std::vector<Term> terms_;
};

/// The weights of a Filter or Mean pass.
Filter filter_of(const Pass& pass);

/// The length of a Filter or Mean pass; 0 for a Resampling.
std::int64_t taps_of(const Pass& pass);

}  // namespace tamis::cuda
