#include "cpu/reduce/records.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>

#include "core/overloaded.hpp"
#include "core/samples.hpp"
#include "cpu/reduce/reduce_kernels.hpp"
#include "cpu/reduce/tuning.hpp"
#include "cpu/rows/rows.hpp"
#include "plan/statistics/bins.hpp"
#include "plan/statistics/exact_sums.hpp"

namespace tamis::cpu {

namespace {

template <class Bits>
Bits bits_at(const SampleRun& run, std::int64_t i) {
  Bits bits;
  std::memcpy(&bits, run.samples + i * sizeof bits, sizeof bits);
  return bits;
}

RecordRun saturation_recorder(const Saturation& rule, DType dtype) {
  return [code = key_code(dtype), keys = unsaturated_keys(rule, dtype), count = key_kernels(dtype).count_outside](
             const SampleRun& run, std::int64_t* record) { *record += count(code, keys, run.samples, run.count); };
}

/// Adds up multiples of 2^step_exponent exactly, by taking their leading bits off them until nothing is left.
void sum_in_slices(std::span<double> values, double largest, int step_exponent, OwnDigits digits) {
  while (largest > 0) {
    const int unit = std::max(std::ilogb(largest) + 1 - tuning::slice_bits, step_exponent);
    const Slice slice = reduce_kernels().take_slice(values.data(), std::ldexp(1.5, unit + 52), std::ssize(values));
    deposit(static_cast<std::uint64_t>(std::ldexp(std::abs(slice.sum), -unit)), unit - step_exponent, slice.sum < 0,
            digits);
    largest = slice.rest;
  }
}

template <class Bits>
class TallyRecorder {
 public:
  TallyRecorder(const Tally& rule, DType dtype)
      : sums_(rule.sums), dtype_(dtype), code_(key_code(dtype)), format_(sum_format(dtype)) {}

  void operator()(const SampleRun& run, std::int64_t* record) const {
    const Extremes found = key_kernels(dtype_).extremes(code_, run.samples, run.count);
    if (!code_.finite.contains(found.least) || !code_.finite.contains(found.greatest)) return sift(run, record);
    record[Tally::finite] += run.count;
    record[Tally::inverted_least] = std::max<std::uint64_t>(record[Tally::inverted_least], ~found.least);
    record[Tally::greatest] = std::max<std::uint64_t>(record[Tally::greatest], found.greatest);
    if (!sums_) return;
    const OwnDigits digits{record + Tally::digits};
    if (sizeof(Bits) <= 2 && is_integer(dtype_)) {
      sum_small_integers(run, digits);
    } else if (sizeof(Bits) <= 4 && !is_integer(dtype_)) {
      sum_small_floats(run, found, digits);
    } else {
      sum_terms(run, digits);
    }
    carry_digits(digits.digits, format_);
  }

 private:
  /// Counts the infinities, and goes on with the finite samples alone.
  void sift(const SampleRun& run, std::int64_t* record) const {
    const KeyCode code = code_;
    std::array<Bits, tuning::run_samples> finite;
    std::int64_t kept = 0;
    std::int64_t below = 0;
    std::int64_t above = 0;
    for (std::int64_t i = 0; i < run.count; ++i) {
      const Bits key = code.key(finite[kept] = bits_at<Bits>(run, i));
      kept += code.finite.contains(key) ? 1 : 0;
      below += key == 0 ? 1 : 0;
      above += key == code.last ? 1 : 0;
    }
    record[Tally::minus_infinite] += below;
    record[Tally::plus_infinite] += above;
    if (kept > 0) (*this)({reinterpret_cast<const std::byte*>(finite.data()), kept, run.group}, record);
  }

  void sum_small_integers(const SampleRun& run, OwnDigits digits) const {
    alignas(64) std::array<double, tuning::run_samples> values;
    load_row(run.samples, {dtype_}, run.count, reinterpret_cast<std::byte*>(values.data()), DType::float64);
    const PowerSums sums = reduce_kernels().power_sums(values.data(), run.count);
    digits(0, static_cast<std::int64_t>(sums.values));
    digits(format_.sum_digits, static_cast<std::int64_t>(sums.squares));
  }

  /// Float64 holds their squares exactly.
  void sum_small_floats(const SampleRun& run, const Extremes& keys, OwnDigits digits) const {
    alignas(64) std::array<double, tuning::run_samples> values;
    alignas(64) std::array<double, tuning::run_samples> squares;
    load_row(run.samples, {dtype_}, run.count, reinterpret_cast<std::byte*>(values.data()), DType::float64);
    reduce_kernels().square(values.data(), squares.data(), run.count);
    const auto largest =
        static_cast<double>(std::max(-value_of_key(keys.least, dtype_), value_of_key(keys.greatest, dtype_)));
    sum_in_slices(std::span(values).first(run.count), largest, format_.step_exponent, digits);
    sum_in_slices(std::span(squares).first(run.count), largest * largest, 2 * format_.step_exponent,
                  {digits.digits + format_.sum_digits});
  }

  void sum_terms(const SampleRun& run, OwnDigits digits) const {
    const SumFormat format = format_;
    RunningSums sums(format, digits);
    for (std::int64_t i = 0; i < run.count; ++i) sums.add(format.term(bits_at<Bits>(run, i)));
    sums.flush();
  }

  bool sums_;
  DType dtype_;
  KeyCode code_;
  SumFormat format_;
};

static_assert(std::endian::native == std::endian::little, "the first of two counts is the lower half of their word");

template <class Count>
struct Counter {
  using Type [[gnu::may_alias]] = Count;
};

template <class Count>
void count_listed(const BinTable& table, const SampleRun& run, typename Counter<Count>::Type* counts) {
  const auto* const ranges = static_cast<const BinnedKeys*>(table.data) + run.group * table.ranges;
  std::array<std::uint32_t, tuning::run_samples> bins;
  for (int r = 0; r < table.ranges; ++r, counts += table.bins) {
    if (r + 1 < table.ranges && ranges[r] == ranges[r + 1]) continue;
    const std::int64_t listed =
        reduce_kernels().list_bins(table.code, ranges[r].keys, ranges[r].shift, run.samples, bins.data(), run.count);
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < listed; ++i) ++counts[bins[i]];
  }
}

template <class Bits, class Bins, class Count>
void count_run(const BinTable& table, const SampleRun run, std::int64_t* record) {
  auto* const counts = reinterpret_cast<typename Counter<Count>::Type*>(record);
  const Bins bins(table, run.group);
  // An increment waits for the last one of its bin, so a flat run, as in a margin of zeros, is counted at once.
  if (std::memcmp(run.samples, run.samples + sizeof(Bits), (run.count - 1) * sizeof(Bits)) == 0) {
    if (const unsigned bin = bins(bits_at<Bits>(run, 0)); bin != no_bin) counts[bin] += run.count;
    return;
  }
  if constexpr (sizeof(Bits) == 4 && !std::is_same_v<Bins, EdgeBins<Bits>>) {
    if (table.ranges <= tuning::listed_ranges) return count_listed<Count>(table, run, counts);
  }
  std::int64_t i = 0;
  if constexpr (std::is_same_v<Bins, ValueBins<Bits>>) {
    // The counts keep the loads busy, so samples are loaded a word at a time.
    constexpr int per_word = 8 / sizeof(Bits);
    const std::uint64_t flips = table.code.flip * (~std::uint64_t{0} / table.code.last);
#pragma GCC unroll 2
    for (std::int64_t word = 0; word < run.count / per_word; ++word, i += per_word) {
      const std::uint64_t keys = bits_at<std::uint64_t>(run, word) ^ flips;
#pragma GCC unroll 8
      for (int k = 0; k < per_word; ++k) ++counts[static_cast<Bits>(keys >> 8 * sizeof(Bits) * k)];
    }
  }
#pragma GCC unroll 4
  for (; i < run.count; ++i) {
    if (const unsigned bin = bins(bits_at<Bits>(run, i)); bin != no_bin) ++counts[bin];
  }
}

template <class Bits>
RecordRun histogram_recorder(const Reduction& reduction) {
  const auto count = with_bins<Bits>(reduction, [&]<class Bins>(std::type_identity<Bins>) {
    return has_wide_counts(reduction) ? count_run<Bits, Bins, std::int64_t> : count_run<Bits, Bins, std::uint32_t>;
  });
  return
      [count, table = bin_table(reduction)](const SampleRun& run, std::int64_t* record) { count(table, run, record); };
}

}  // namespace

RecordRun recorder_for(const Reduction& reduction) {
  return with_bits(reduction.dtype, [&]<class Bits>(Bits) {
    return std::visit(
        Overloaded{[&](const Saturation& rule) { return saturation_recorder(rule, reduction.dtype); },
                   [&](const Tally& rule) { return RecordRun(TallyRecorder<Bits>(rule, reduction.dtype)); },
                   [&](const KeyHistogram&) { return histogram_recorder<Bits>(reduction); },
                   [&](const EdgeHistogram&) { return histogram_recorder<Bits>(reduction); },
                   [](const NonzeroBox&) { return RecordRun(); }},
        reduction.rule);
  });
}

}  // namespace tamis::cpu
