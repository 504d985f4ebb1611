// The table of reducing kernels for one instruction set.
#include "cpu/reduce/reduce_kernels.hpp"
#include "cpu/reduce/tuning.hpp"
#include "cpu/simd/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::cpu::TAMIS_SIMD_NAMESPACE {

namespace {

/// `KeyCode::key`, for the samples from number i on.
template <class D, class Bits = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> load_keys(D tag, const KeyCode& code, const std::byte* samples, std::int64_t i) {
  const hn::RebindToSigned<D> with_sign;
  const auto every = [&](std::uint64_t word) { return hn::Set(tag, static_cast<Bits>(word)); };
  const auto bits = hn::LoadU(tag, reinterpret_cast<const Bits*>(samples) + i);
  const auto negative = hn::BitCast(tag, hn::BroadcastSignBit(hn::BitCast(with_sign, bits)));
  const auto flip = hn::Xor(hn::And(negative, every(code.negative_flip)), every(code.flip));
  return hn::Sub(hn::Xor(bits, flip), every(code.bias));
}

template <class D>
HWY_INLINE void widen_extremes(D tag, const KeyCode code, const std::byte* samples, std::int64_t width,
                               Extremes& found) {
  using Bits = hn::TFromD<D>;
  constexpr std::int64_t step = hn::MaxLanes(D());
  auto least = load_keys(tag, code, samples, width - step);
  auto greatest = least;
  for (std::int64_t i = 0; i + step < width; i += step) {
    prefetch<1>(samples + i * bytes<Bits> + tuning::reduce_ahead);
    const auto keys = load_keys(tag, code, samples, i);
    least = hn::Min(least, keys);
    greatest = hn::Max(greatest, keys);
  }
  Bits low[step];
  Bits high[step];
  hn::StoreU(least, tag, low);
  hn::StoreU(greatest, tag, high);
  for (std::int64_t i = 0; i < step; ++i) {
    found.least = low[i] < found.least ? low[i] : found.least;
    found.greatest = high[i] > found.greatest ? high[i] : found.greatest;
  }
}

template <class Bits>
Extremes extremes(const KeyCode& code, const std::byte* samples, std::int64_t width) {
  Extremes found{~std::uint64_t{0}, 0};
  if (width >= lanes<Bits>) {
    widen_extremes(Tag<Bits>(), code, samples, width, found);
  } else {
    widen_extremes(hn::CappedTag<Bits, 1>(), code, samples, width, found);
  }
  return found;
}

template <class Bits>
std::int64_t count_outside(const KeyCode& given, KeyRange range, const std::byte* samples, std::int64_t width) {
  const KeyCode code = given;
  std::int64_t count = 0;
  for_each_once<Bits>(width, [&](auto tag, std::int64_t i) {
    prefetch<1>(samples + i * bytes<Bits> + tuning::reduce_ahead);
    const auto every = [&](std::uint64_t word) { return hn::Set(tag, static_cast<Bits>(word)); };
    const auto keys = load_keys(tag, code, samples, i);
    const auto is_outside = hn::Gt(hn::Sub(keys, every(range.first)), every(range.span));
    count += static_cast<std::int64_t>(hn::CountTrue(tag, hn::AndNot(hn::Gt(keys, every(code.last)), is_outside)));
  });
  return count;
}

template <class Bits>
void lower(const KeyCode& given, const std::byte* samples, std::int64_t pitch, std::int64_t rows, std::byte* keys,
           std::int64_t width) {
  const KeyCode code = given;
  auto* const least = reinterpret_cast<Bits*>(keys);
  for (std::int64_t row = 0; row < rows; row += tuning::lowered_rows) {
    // Taking the last row again changes nothing.
    const std::byte* from[tuning::lowered_rows];
    for (int r = 0; r < tuning::lowered_rows; ++r) from[r] = samples + smaller(row + r, rows - 1) * pitch;
    const auto take = [&](auto tag, std::int64_t i) {
      auto so_far = hn::LoadU(tag, least + i);
      TAMIS_UNROLL for (const std::byte* const each : from) so_far = hn::Min(so_far, load_keys(tag, code, each, i));
      hn::StoreU(so_far, tag, least + i);
    };
    std::int64_t i = 0;
    for (; i + lanes<Bits> <= width; i += lanes<Bits>) take(Tag<Bits>(), i);
    for (; i < width; ++i) take(hn::CappedTag<Bits, 1>(), i);
  }
}

PowerSums power_sums(const double* values, std::int64_t width) {
  constexpr int chains = 4;
  const Tag<double> tag;
  Vector<double> sums[chains];
  Vector<double> squares[chains];
  TAMIS_UNROLL for (int c = 0; c < chains; ++c) sums[c] = squares[c] = hn::Zero(tag);
  std::int64_t i = 0;
  for (; i + chains * lanes<double> <= width; i += chains * lanes<double>) {
    TAMIS_UNROLL for (int c = 0; c < chains; ++c) {
      const auto some = load<double>(values + i + c * lanes<double>);
      sums[c] = hn::Add(sums[c], some);
      squares[c] = hn::MulAdd(some, some, squares[c]);
    }
  }
  PowerSums total{0, 0};
  TAMIS_UNROLL for (int c = 0; c < chains; ++c) {
    total.values += hn::GetLane(hn::SumOfLanes(tag, sums[c]));
    total.squares += hn::GetLane(hn::SumOfLanes(tag, squares[c]));
  }
  for (; i < width; ++i) total = {total.values + values[i], total.squares + values[i] * values[i]};
  return total;
}

Slice take_slice(double* values, double rounder, std::int64_t width) {
  constexpr int chains = 4;
  const Tag<double> tag;
  Vector<double> sums[chains];
  Vector<double> rests[chains];
  TAMIS_UNROLL for (int c = 0; c < chains; ++c) sums[c] = rests[c] = hn::Zero(tag);
  std::int64_t i = 0;
  for (; i + chains * lanes<double> <= width; i += chains * lanes<double>) {
    TAMIS_UNROLL for (int c = 0; c < chains; ++c) {
      const auto some = load<double>(values + i + c * lanes<double>);
      const auto part = hn::Sub(hn::Add(some, splat(rounder)), splat(rounder));
      store<double>(hn::Sub(some, part), values + i + c * lanes<double>);
      sums[c] = hn::Add(sums[c], part);
      rests[c] = hn::Max(rests[c], hn::Abs(hn::Sub(some, part)));
    }
  }
  Slice slice{0, 0};
  const auto note = [&](double part, double rest) {
    slice = {slice.sum + part, rest > slice.rest ? rest : slice.rest};
  };
  TAMIS_UNROLL for (int c = 0; c < chains; ++c) {
    note(hn::GetLane(hn::SumOfLanes(tag, sums[c])), hn::GetLane(hn::MaxOfLanes(tag, rests[c])));
  }
  for (; i < width; ++i) {
    const double part = values[i] + rounder - rounder;
    note(part, __builtin_fabs(values[i] -= part));
  }
  return slice;
}

void square(const double* values, double* squares, std::int64_t width) {
  for_each_once<double>(width, [=](auto tag, std::int64_t i) {
    hn::StoreU(hn::Mul(hn::LoadU(tag, values + i), hn::LoadU(tag, values + i)), tag, squares + i);
  });
}

std::int64_t list_bins(const KeyCode& given, KeyRange range, int shift, const std::byte* samples, std::uint32_t* bins,
                       std::int64_t width) {
  const KeyCode code = given;
  std::int64_t count = 0;
  const auto list = [&](auto tag, std::int64_t i) {
    prefetch<1>(samples + i * bytes<std::uint32_t> + tuning::reduce_ahead);
    const auto offsets =
        hn::Sub(load_keys(tag, code, samples, i), hn::Set(tag, static_cast<std::uint32_t>(range.first)));
    const auto is_inside = hn::Not(hn::Gt(offsets, hn::Set(tag, static_cast<std::uint32_t>(range.span))));
    if (hn::AllFalse(tag, is_inside)) return;
    // A search's first round takes nearly all samples and the others nearly none, so mixed vectors may be slow.
    constexpr std::int64_t step = hn::MaxLanes(decltype(tag)());
    const auto outside = hn::Set(tag, ~std::uint32_t{0});
    hn::StoreU(hn::IfThenElse(is_inside, hn::ShiftRightSame(offsets, shift), outside), tag, bins + count);
    if (hn::AllTrue(tag, is_inside)) {
      count += step;
      return;
    }
    for (std::int64_t lane = count, end = count + step; lane < end; ++lane) {
      count += (bins[count] = bins[lane]) != ~std::uint32_t{0} ? 1 : 0;
    }
  };
  std::int64_t i = 0;
  for (; i + lanes<std::uint32_t> <= width; i += lanes<std::uint32_t>) list(Tag<std::uint32_t>(), i);
  for (; i < width; ++i) list(hn::CappedTag<std::uint32_t, 1>(), i);
  return count;
}

void add_numbers(const double* values, double* sums, double* counts, std::int64_t width) {
  for_each_once<double>(width, [=](auto tag, std::int64_t i) {
    const auto some = hn::LoadU(tag, values + i);
    const auto is_number = hn::Eq(some, some);
    hn::StoreU(hn::Add(hn::LoadU(tag, sums + i), hn::IfThenElseZero(is_number, some)), tag, sums + i);
    hn::StoreU(hn::Add(hn::LoadU(tag, counts + i), hn::IfThenElseZero(is_number, hn::Set(tag, 1))), tag, counts + i);
  });
}

void add_deviations(const double* values, const double* means, double* squares, std::int64_t width) {
  for_each_once<double>(width, [=](auto tag, std::int64_t i) {
    const auto some = hn::LoadU(tag, values + i);
    const auto deviation = hn::IfThenElseZero(hn::Eq(some, some), hn::Sub(some, hn::LoadU(tag, means + i)));
    hn::StoreU(hn::Add(hn::LoadU(tag, squares + i), hn::Mul(deviation, deviation)), tag, squares + i);
  });
}

void keep_larger(const double* values, double place, double* largest, double* places, std::int64_t width) {
  for_each_once<double>(width, [=](auto tag, std::int64_t i) {
    const auto some = hn::LoadU(tag, values + i);
    const auto so_far = hn::LoadU(tag, largest + i);
    const auto is_larger = hn::AndNot(hn::Le(some, so_far), hn::Eq(some, some));
    hn::StoreU(hn::IfThenElse(is_larger, some, so_far), tag, largest + i);
    hn::StoreU(hn::IfThenElse(is_larger, hn::Set(tag, place), hn::LoadU(tag, places + i)), tag, places + i);
  });
}

template <class Bits>
constexpr ReduceKeyKernels key_kernels_of{extremes<Bits>, count_outside<Bits>, lower<Bits>};

}  // namespace

constinit const ReduceKernels reduce_kernel_table{
    .by_size = {key_kernels_of<std::uint8_t>, key_kernels_of<std::uint16_t>, key_kernels_of<std::uint32_t>,
                key_kernels_of<std::uint64_t>},
    .power_sums = power_sums,
    .take_slice = take_slice,
    .square = square,
    .list_bins = list_bins,
    .add_numbers = add_numbers,
    .add_deviations = add_deviations,
    .keep_larger = keep_larger};

}  // namespace tamis::cpu::TAMIS_SIMD_NAMESPACE
HWY_AFTER_NAMESPACE();
