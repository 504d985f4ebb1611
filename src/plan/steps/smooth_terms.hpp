// A long, smooth filter at a cost that does not grow with its length, as the kernels of both engines see it.
//
// Outputs and inputs are cut into blocks at multiples of `block` in the whole array. Counting from a block's first
// window, output s takes the inputs from s to s + taps - 1. They are, in order:
//
// - What is left of the first block. A short recurrence that starts afresh at the block's end weighs it.
// - Whole blocks. Across one, the weights are a polynomial, so its Chebyshev moments stand for its samples.
// - The `rest` that all the windows share. With the moments it gives a polynomial in s.
// - The last s + 1 inputs, which another recurrence weighs.
//
// No sample outside an output's window enters its sum, so a NaN or an outlier stays where the plain sum keeps it.
#pragma once

#include <cstdint>
#include <limits>

namespace tamis::smooth {

/// A plain sum of so many taps takes as long on a CPU.
inline constexpr int cost_in_taps = 84;

/// The moments of a block, and the coefficients of its outputs.
template <class Work>
inline constexpr int orders = sizeof(Work) == 4 ? 8 : 12;

/// Moment p adds to coefficient q if p + q is at most the filter's degree, which is between these.
inline constexpr int least_degree = 4;
template <class Work>
inline constexpr int top_degree = orders<Work> + 1;

template <class Work>
inline constexpr int edge_orders = sizeof(Work) == 4 ? 4 : 8;

/// Chebyshev's polynomial of that order, at sample s of a block.
constexpr double basis(int order, std::int64_t s, std::int64_t block) {
  const double x = static_cast<double>(2 * s + 1 - block) / static_cast<double>(block);
  double previous = x;
  double current = 1;
  for (int k = 0; k < order; ++k) {
    const double next = 2 * x * current - previous;
    previous = current;
    current = next;
  }
  return current;
}

/// One end of the window. For each sample x, the sum is `outermost` * x plus the states times their factors.
/// Each state then becomes `growth` times itself plus the one before it, or x for the first.
template <class Work>
struct Edge {
  Work outermost;
  Work growth;
  Work factors[edge_orders<Work>];
};

template <class Work>
struct Terms {
  std::int64_t taps;
  std::int64_t block;
  int whole_blocks;
  int rest;
  int degree;
  /// A multiple of 4.
  int couplings_per_block;
  /// Whether every weight is.
  bool is_positive;
  Edge<Work> first_edge;
  Edge<Work> last_edge;
  /// For each whole block, by rising p + q and then rising p. After them, each of the rest has `orders` weights.
  const Work* couplings;
  /// The filter's own.
  const Work* weights;
};

/// Polynomials make NaN of an infinity, and can overflow. This gives the outputs from `first` to `end` of a block that
/// are not finite what the plain sum has there. `result(s)` is a reference.
template <class Work, class Sample, class Result>
constexpr void mend(const Terms<Work>& terms, std::int64_t first, std::int64_t end, const Sample& sample,
                    const Result& result) {
  constexpr Work infinity = std::numeric_limits<Work>::infinity();
  // The outputs between these have no such sample in their windows.
  struct Gap {
    std::int64_t before;
    std::int64_t after;
    [[nodiscard]] constexpr bool has(std::int64_t s) const { return before < s && s < after; }
  };
  Gap no_nan{first - 1, end};
  Gap no_high = no_nan;
  Gap no_low = no_nan;
  const auto is_finite = [](Work value) { return -infinity < value && value < infinity; };
  const auto with_gap = [&](Work value, const auto& narrow) {
    if (!is_finite(value)) value > 0 ? narrow(no_high) : value < 0 ? narrow(no_low) : narrow(no_nan);
  };
  for (std::int64_t j = first + terms.taps - 1; j > no_nan.before; --j) {
    with_gap(sample(j), [&](Gap& gap) { gap.before = gap.before < j ? j : gap.before; });
  }
  for (std::int64_t s = first + 1; s < no_nan.after && no_nan.before < end; ++s) {
    with_gap(sample(s + terms.taps - 1), [&](Gap& gap) { gap.after = s < gap.after ? s : gap.after; });
  }
  for (std::int64_t s = no_nan.before + 1; s < no_nan.after; ++s) {
    if (is_finite(result(s))) continue;
    double sum = 0;
    if (terms.is_positive && !(no_high.has(s) && no_low.has(s))) {
      sum = (no_high.has(s) ? 0 : infinity) - (no_low.has(s) ? 0 : infinity);
    } else {
      for (std::int64_t k = 0; k < terms.taps; ++k) sum += static_cast<double>(terms.weights[k]) * sample(s + k);
    }
    result(s) = static_cast<Work>(sum);
  }
}

}  // namespace tamis::smooth
