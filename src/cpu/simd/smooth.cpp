// The row kernel for long, smooth filters.
#include "cpu/passes/smooth_kernels.hpp"
#include "cpu/simd/vectors.hpp"
#include "cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::cpu::TAMIS_SIMD_NAMESPACE {

namespace {

template <class T>
using Series = Vector<T>[smooth::orders<T>];

/// One vector of columns of the rows.
template <class T>
struct Strip {
  const SmoothBlock<T>& block;
  std::int64_t offset;

  [[nodiscard]] HWY_INLINE Vector<T> input(std::int64_t j) const {
    const std::byte* const address = block.in.table[j - block.first] + block.in.offset + offset;
    __builtin_prefetch(address + tuning::smooth_ahead, 0, 2);
    return load<T>(address);
  }

  [[nodiscard]] HWY_INLINE std::byte* output(std::int64_t s) const {
    return block.out.data + (s - block.first) * block.out.pitch + offset;
  }
};

/// The polynomials are even and odd in turn, so the two halves of a block share their products.
template <class T>
HWY_INLINE void take_moments(const Strip<T>& strip, std::int64_t first, T* moments) {
  constexpr int n = smooth::orders<T>;
  const std::int64_t length = strip.block.terms.block;
  for (std::int64_t begin = 0; begin < length / 2; begin += tuning::chunk_rows) {
    Series<T> sums;
    TAMIS_UNROLL for (auto& sum : sums) sum = hn::Zero(Tag<T>());
    for (std::int64_t s = begin; s < smaller(begin + tuning::chunk_rows, length / 2); ++s) {
      const Vector<T> low = strip.input(first + s);
      const Vector<T> high = strip.input(first + length - 1 - s);
      const Vector<T> parts[]{hn::Add(low, high), hn::Sub(low, high)};
      sums[0] = hn::Add(sums[0], parts[0]);
      TAMIS_UNROLL for (int p = 1; p < n; ++p) {
        sums[p] = hn::MulAdd(splat(strip.block.basis[s * n + p]), parts[p % 2], sums[p]);
      }
    }
    TAMIS_UNROLL for (int p = 0; p < n; ++p) {
      store<T>(begin == 0 ? sums[p] : hn::Add(sums[p], load<T>(moments + p * lanes<T>)), moments + p * lanes<T>);
    }
  }
}

template <class T>
HWY_INLINE void couple(const T* couplings, int most, const T* moments, Series<T>& series) {
  constexpr int n = smooth::orders<T>;
  TAMIS_UNROLL for (int degree = 0; degree <= smooth::top_degree<T>; ++degree) {
    if (degree > most) return;
    TAMIS_UNROLL for (int p = 0; p < n; ++p) {
      const int q = degree - p;
      if (0 <= q && q < n) series[q] = hn::MulAdd(splat(*couplings++), load<T>(moments + p * lanes<T>), series[q]);
    }
  }
}

template <class T>
HWY_INLINE void evaluate(const Strip<T>& strip, const Series<T>& series) {
  constexpr int n = smooth::orders<T>;
  const SmoothBlock<T>& block = strip.block;
  for (std::int64_t s = 0, mirrored = block.terms.block - 1; s < mirrored; ++s, --mirrored) {
    const T* const basis = block.basis + s * n;
    Vector<T> even = hn::Mul(splat(basis[n - 2]), series[n - 2]);
    Vector<T> odd = hn::Mul(splat(basis[n - 1]), series[n - 1]);
    TAMIS_UNROLL for (int q = n - 4; q >= 0; q -= 2) {
      even = q > 0 ? hn::MulAdd(splat(basis[q]), series[q], even) : hn::Add(series[0], even);
      odd = hn::MulAdd(splat(basis[q + 1]), series[q + 1], odd);
    }
    if (block.first <= s && s < block.end) store<T>(hn::Add(even, odd), strip.output(s));
    if (block.first <= mirrored && mirrored < block.end) store<T>(hn::Sub(even, odd), strip.output(mirrored));
  }
}

/// Goes from `begin` towards `stop`, with input s + `shift`, and adds an edge's sums to the outputs from `wanted` on.
/// Returns NaN where one is not finite.
template <class T, int step>
HWY_INLINE Vector<T> add_edge(const Strip<T>& strip, const smooth::Edge<T> edge, std::int64_t begin,
                              std::int64_t wanted, std::int64_t stop, std::int64_t shift) {
  constexpr int n = smooth::edge_orders<T>;
  Vector<T> states[n];
  TAMIS_UNROLL for (auto& state : states) state = hn::Zero(Tag<T>());
  const auto advance = [&](Vector<T> sample) __attribute__((always_inline)) {
    TAMIS_UNROLL for (int e = n - 1; e >= 0; --e) {
      states[e] = hn::MulAdd(splat(edge.growth), states[e], e > 0 ? states[e - 1] : sample);
    }
  };
  for (std::int64_t s = begin; s != wanted; s += step) advance(strip.input(s + shift));
  Vector<T> total = hn::Zero(Tag<T>());
  for (std::int64_t s = wanted; s != stop; s += step) {
    const Vector<T> sample = strip.input(s + shift);
    Vector<T> sum = hn::Mul(splat(edge.factors[0]), states[0]);
    TAMIS_UNROLL for (int e = 1; e < n; ++e) sum = hn::MulAdd(splat(edge.factors[e]), states[e], sum);
    sum = hn::Add(sum, hn::MulAdd(splat(edge.outermost), sample, load<T>(strip.output(s))));
    store<T>(sum, strip.output(s));
    total = hn::Add(total, sum);
    advance(sample);
  }
  return hn::Sub(total, total);
}

template <class T>
bool smooth_block(const SmoothBlock<T>& given, std::int64_t width) {
  constexpr int n = smooth::orders<T>;
  // No store can change a copy, so its fields stay in registers.
  const SmoothBlock<T> block = given;
  const smooth::Terms<T>& terms = block.terms;
  Vector<T> faults = hn::Zero(Tag<T>());
  for (std::int64_t x = 0; x < width; x += lanes<T>) {
    const Strip<T> strip{block, smaller(x, width - lanes<T>) * bytes<T>};
    const auto moments_of = [&](int whole) {
      const int slot = block.first_slot + whole;
      return block.moments +
             (x * terms.whole_blocks + (slot < terms.whole_blocks ? slot : slot - terms.whole_blocks) * lanes<T>)*n;
    };
    for (int whole = block.known; whole < terms.whole_blocks; ++whole) {
      take_moments(strip, (whole + 1) * terms.block, moments_of(whole));
    }
    Series<T> series;
    TAMIS_UNROLL for (auto& coefficient : series) coefficient = hn::Zero(Tag<T>());
    const T* couplings = terms.couplings;
    for (int whole = 0; whole < terms.whole_blocks; ++whole, couplings += terms.couplings_per_block) {
      couple<T>(couplings, terms.degree, moments_of(whole), series);
    }
    for (std::int64_t j = terms.taps - 1 - terms.rest; j < terms.taps - 1; ++j, couplings += n) {
      const Vector<T> sample = strip.input(j);
      TAMIS_UNROLL for (int q = 0; q < n; ++q) series[q] = hn::MulAdd(splat(couplings[q]), sample, series[q]);
    }
    evaluate<T>(strip, series);
    add_edge<T, -1>(strip, terms.first_edge, terms.block - 1, block.end - 1, block.first - 1, 0);
    faults = hn::Add(faults, add_edge<T, 1>(strip, terms.last_edge, 0, block.first, block.end, terms.taps - 1));
  }
  return hn::AllTrue(Tag<T>(), hn::Eq(faults, faults));
}

}  // namespace

constinit const SmoothKernels smooth_kernels{smooth_block<float>, smooth_block<double>};

}  // namespace tamis::cpu::TAMIS_SIMD_NAMESPACE
HWY_AFTER_NAMESPACE();
