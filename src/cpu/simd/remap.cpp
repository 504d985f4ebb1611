// Gather instructions are slow on most processors. So each piece of a vector takes the four neighbours along x of one
// output with a plain load, and the pieces are blended across rows before they are transposed.
#include "cpu/remap/remap_kernels.hpp"
#include "cpu/simd/transpose.hpp"
#include "cpu/simd/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::cpu::TAMIS_SIMD_NAMESPACE {
namespace {

HWY_INLINE auto in_domain(const RowPositions& axis, Vector<double> positions) {
  return hn::And(hn::Ge(positions, splat(axis.low)), hn::Lt(positions, splat(axis.high)));
}

FoundPositions displace(const RowPositions& axis, const double* starts, double* rows, std::int64_t row_count,
                        std::int64_t count) {
  const Tag<double> tag;
  auto least = splat(axis.high);
  auto greatest = splat(axis.low);
  auto all = hn::FirstN(tag, lanes<double>);
  for (std::int64_t row = 0; row < row_count; ++row, rows += count) {
    const auto start = splat(starts[row]);
    for (std::int64_t i = 0; i < count; i += lanes<double>) {
      const auto positions = hn::Add(hn::Add(start, load<double>(axis.along + i)), load<double>(rows + i));
      store<double>(positions, rows + i);
      const auto inside = in_domain(axis, positions);
      least = hn::Min(least, hn::IfThenElse(inside, positions, splat(axis.high)));
      greatest = hn::Max(greatest, hn::IfThenElse(inside, positions, splat(axis.low)));
      all = hn::And(all, inside);
    }
  }
  return {hn::GetLane(hn::MinOfLanes(tag, least)), hn::GetLane(hn::MaxOfLanes(tag, greatest)), hn::AllTrue(tag, all)};
}

template <class T, int rank, bool checks>
void locate_in(const RowPositions* given, double base, std::int32_t* offsets, std::int64_t count) {
  const Tag<double> tag;
  const hn::Rebind<std::int32_t, Tag<double>> whole_tag;
  const hn::Rebind<T, Tag<double>> work;
  RowPositions axes[rank];
  TAMIS_UNROLL for (int a = 0; a < rank; ++a) axes[a] = given[a];
  for (std::int64_t i = 0; i < count; i += lanes<double>) {
    auto offset = splat(base);
    auto inside = hn::FirstN(tag, lanes<double>);
    TAMIS_UNROLL for (int a = 0; a < rank; ++a) {
      const auto position = hn::Add(splat(axes[a].start), load<double>(axes[a].along + i));
      const auto whole = hn::Floor(position);
      auto fraction = hn::Sub(position, whole);
      offset = hn::MulAdd(hn::Sub(whole, splat(axes[a].origin)), splat(axes[a].stride), offset);
      if constexpr (checks) {
        inside = hn::And(inside, in_domain(axes[a], position));
        fraction = hn::IfThenElse(inside, fraction, splat<double>(a == rank - 1 ? no_place : 0));
      }
      if constexpr (sizeof(T) == sizeof(double)) {
        hn::StoreU(fraction, work, static_cast<T*>(axes[a].fractions) + i);
      } else {
        hn::StoreU(hn::DemoteTo(work, fraction), work, static_cast<T*>(axes[a].fractions) + i);
      }
    }
    if constexpr (checks) offset = hn::IfThenElseZero(inside, offset);
    hn::StoreU(hn::DemoteTo(whole_tag, offset), whole_tag, offsets + i);
  }
}

template <class T>
void locate(const RowPositions* axes, int rank, double base, bool checks, std::int32_t* offsets, std::int64_t count) {
  if (rank == 1) return locate_in<T, 1, true>(axes, base, offsets, count);
  if (rank == 2) return (checks ? locate_in<T, 2, true> : locate_in<T, 2, false>)(axes, base, offsets, count);
  (checks ? locate_in<T, 3, true> : locate_in<T, 3, false>)(axes, base, offsets, count);
}

#if HWY_TARGET != HWY_SCALAR

template <int taps>
struct OuterWeights {
  Vector<float> of[taps - 1];

  // On Arm, the implicit one would not be compiled for the instruction set of the vectors.
  HWY_INLINE OuterWeights() {}

  static HWY_INLINE OuterWeights at(const float* polynomials, const float* fractions) {
    const auto t = load<float>(fractions);
    OuterWeights weights;
    TAMIS_UNROLL for (int k = 0; k < taps - 1; ++k) {
      const float* const p = polynomials + 4 * k;
      weights.of[k] =
          taps == 2 ? t
                    : hn::MulAdd(hn::MulAdd(hn::MulAdd(splat(p[3]), t, splat(p[2])), t, splat(p[1])), t, splat(p[0]));
    }
    return weights;
  }

  /// Those of the output at `lane` of each piece, in the whole piece.
  template <int lane>
  [[nodiscard]] HWY_INLINE OuterWeights spread() const {
    OuterWeights weights;
    TAMIS_UNROLL for (int k = 0; k < taps - 1; ++k) weights.of[k] = hn::Broadcast<lane>(of[k]);
    return weights;
  }

  template <class Tap>
  HWY_INLINE Vector<float> blend(const Tap& tap) const {
    constexpr int centre = taps / 2 - 1;
    const auto middle = tap(centre);
    auto sum = middle;
    TAMIS_UNROLL for (int k = 0; k < taps - 1; ++k) {
      sum = hn::MulAdd(of[k], hn::Sub(tap(k < centre ? k : k + 1), middle), sum);
    }
    return sum;
  }
};

/// For the output at `lane` of each piece: its taps along x, blended along the other axes.
template <int lane, int taps, int rank>
HWY_INLINE Vector<float> blend_across(const RowTaps& row, const std::int32_t* offsets,
                                      const OuterWeights<taps> (&weights)[rank]) {
  const auto inner = weights[0].template spread<lane>();
  const auto plane = [&](int z) __attribute__((always_inline)) {
    return inner.blend([&](int y) __attribute__((always_inline)) {
      const float* const first = row.box + z * row.strides[1] + y * row.strides[0];
      return load_pieces(Tag<float>(), lane, [&](int i) { return first + offsets[i]; });
    });
  };
  if constexpr (rank == 1) {
    return plane(0);
  } else {
    return weights[1].template spread<lane>().blend(plane);
  }
}

template <int taps, int rank>
bool blend_row(const RowTaps& given, float* out, std::int64_t count) {
  const Tag<float> tag;
  const RowTaps row = given;
  auto doubts = hn::Zero(tag);
  for (std::int64_t i = 0; i < count; i += lanes<float>) {
    OuterWeights<taps> weights[rank];
    TAMIS_UNROLL for (int a = 0; a < rank; ++a) weights[a] = OuterWeights<taps>::at(row.weights, row.fractions[a] + i);
    const std::int32_t* const offsets = row.offsets + i;
    const Vector<float> outputs[]{blend_across<0>(row, offsets, weights), blend_across<1>(row, offsets, weights),
                                  blend_across<2>(row, offsets, weights), blend_across<3>(row, offsets, weights)};
    const auto tap = [&](int k) __attribute__((always_inline)) {
      const auto half = [&](int first) {
        return k < 2 ? InterleaveLower(tag, outputs[first], outputs[first + 2])
                     : InterleaveUpper(tag, outputs[first], outputs[first + 2]);
      };
      return k % 2 == 0 ? InterleaveLower(tag, half(0), half(1)) : InterleaveUpper(tag, half(0), half(1));
    };
    const auto sums = row.blends_x ? OuterWeights<taps>::at(row.weights, row.x_fractions + i).blend(tap) : tap(0);
    // It is 0 for a finite number, and otherwise NaN.
    doubts = hn::Or(doubts, hn::Sub(sums, sums));
    const auto is_placeless = hn::Lt(load<float>(row.x_fractions + i), hn::Zero(tag));
    store<float>(hn::IfThenElse(is_placeless, splat(row.value), sums), out + i);
  }
  return hn::AllTrue(tag, hn::Eq(doubts, doubts));
}

#endif

}  // namespace

constinit const RemapKernels remap_kernels {
  displace, {locate<float>, locate<double>},
#if HWY_TARGET != HWY_SCALAR
      {{blend_row<2, 1>, blend_row<2, 2>}, {blend_row<4, 1>, blend_row<4, 2>}},
#endif
};

}  // namespace tamis::cpu::TAMIS_SIMD_NAMESPACE
HWY_AFTER_NAMESPACE();
