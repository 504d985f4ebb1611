// Finds the terms of smooth_terms.hpp for given weights, and checks them against the error bound.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "plan/steps/smooth_terms.hpp"

namespace tamis::smooth {

/// For float or double.
template <class Work>
struct Fit {
  /// With blocks of that length. Nothing if it would take more than an eighth of the error that a step may have.
  static std::optional<Fit> with_block(std::span<const double> weights, std::int64_t block);

  /// With the longest even block that fits, if that is much cheaper than the plain sum.
  static std::optional<Fit> cheapest(std::span<const double> weights);

  /// Pointing into a copy of `table`.
  [[nodiscard]] Terms<Work> terms_at(const Work* copy) const {
    Terms<Work> placed = terms;
    placed.couplings = copy;
    placed.weights = copy + coupling_count();
    return placed;
  }

  [[nodiscard]] std::int64_t coupling_count() const { return std::ssize(table) - terms.taps; }

  Terms<Work> terms{};
  /// The couplings, and then the weights.
  std::vector<Work> table;
};

extern template struct Fit<float>;
extern template struct Fit<double>;

}  // namespace tamis::smooth
