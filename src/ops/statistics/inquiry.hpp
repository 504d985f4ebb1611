// Asking for reductions in straight-line code.
//
// An analysis has no state, so its code runs from the start each time. It is told the summaries that it was told
// before, and returns when it comes to one that is not known yet.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "plan/reduction.hpp"

namespace tamis {

/// Neighbouring counts of a histogram's record.
class Counts {
 public:
  Counts(const std::int64_t* words, bool is_wide) : words_(words), paired_(is_wide ? 0 : 1) {}

  std::int64_t operator[](std::int64_t bin) const {
    const auto word = static_cast<std::uint64_t>(words_[bin >> paired_]);
    return static_cast<std::int64_t>(paired_ == 0 ? word : word >> (32 * (bin & 1)) & 0xffffffff);
  }

  /// Those of some bins, and then zeros.
  template <std::size_t n>
  [[nodiscard]] std::array<float, n> as_floats(Interval bins) const {
    static_assert(std::endian::native == std::endian::little);
    std::array<float, n> result{};
    if (paired_ == 0 || bins.size() != n) {
      for (std::int64_t i = 0; i < bins.size(); ++i) result[i] = static_cast<float>((*this)[bins.begin + i]);
      return result;
    }
    // Compilers vectorise this.
    std::array<std::uint32_t, n> halves{};
    std::memcpy(halves.data(), reinterpret_cast<const std::byte*>(words_) + 4 * bins.begin, sizeof halves);
    for (std::size_t i = 0; i < n; ++i) result[i] = static_cast<float>(halves[i]);
    return result;
  }

  /// The counts from an even bin on.
  [[nodiscard]] Counts from(std::int64_t bin) const { return {words_ + (bin >> paired_), paired_ == 0}; }
  /// The sum of an even number of counts.
  [[nodiscard]] std::int64_t total(std::int64_t bins) const;

 private:
  const std::int64_t* words_;
  int paired_;
};

/// About one batch of groups.
class Inquiry {
 public:
  /// Of `subject`, the rule is not used. `allowance` is the most bins that a round of a search may take for each group.
  Inquiry(Reduction subject, int allowance, std::span<const Summary> rounds);

  [[nodiscard]] DType dtype() const { return asked_.dtype; }
  [[nodiscard]] std::int64_t groups() const { return count(group_extents(asked_)); }
  [[nodiscard]] std::int64_t samples_per_group() const { return group_size(asked_); }
  [[nodiscard]] int allowance() const { return allowance_; }

  /// Whether the summary is known. Asking for the same as last time takes no round.
  [[nodiscard]] bool ask(ReductionRule rule);

  /// The last that was asked for, and what it found in a group.
  [[nodiscard]] const Reduction& asked() const { return asked_; }
  [[nodiscard]] const std::int64_t* record(std::int64_t group) const;
  [[nodiscard]] Counts counts(std::int64_t group) const { return {record(group), has_wide_counts(asked_)}; }

 private:
  Reduction asked_;
  int allowance_;
  std::span<const Summary> rounds_;
  std::size_t used_ = 0;
};

}  // namespace tamis
