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

namespace tamis::smooth {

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
  const auto is_number = [](Work value) { return value == value; };  // NOLINT(misc-redundant-expression)
  // Outputs that have a NaN in their window are right already, so the usual case takes no sums.
  std::int64_t before = first + terms.taps - 1;
  while (before >= first && is_number(sample(before))) --before;
  std::int64_t after = first + 1;
  while (after < end && is_number(sample(after + terms.taps - 1))) ++after;
  for (std::int64_t s = before < first ? first : before + 1; s < after; ++s) {
    if (is_number(result(s) * 0)) continue;
    double sum = 0;
    for (std::int64_t k = 0; k < terms.taps; ++k) sum += static_cast<double>(terms.weights[k]) * sample(s + k);
    result(s) = static_cast<Work>(sum);
  }
}

}  // namespace tamis::smooth
