#include "plan/reduction.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/samples.hpp"
#include "plan/statistics/exact_sums.hpp"

namespace tamis {

namespace {

/// Two counts in a word may pass the largest signed one.
void add_words(std::int64_t* into, const std::int64_t* other, std::int64_t words) {
  for (std::int64_t i = 0; i < words; ++i) {
    into[i] = static_cast<std::int64_t>(static_cast<std::uint64_t>(into[i]) + static_cast<std::uint64_t>(other[i]));
  }
}

}  // namespace

Extents group_extents(const Reduction& reduction) {
  Extents extents{};
  for (const Slot slot : all_slots) extents[slot] = reduction.pooled[slot] ? 1 : reduction.region[slot].size();
  return extents;
}

std::int64_t group_size(const Reduction& reduction) {
  return count(extents_of(reduction.region)) / count(group_extents(reduction));
}

bool has_wide_counts(const Reduction& reduction) { return !std::in_range<std::uint32_t>(group_size(reduction)); }

std::int64_t bins_per_group(const Reduction& reduction) {
  if (const auto* const keys = std::get_if<KeyHistogram>(&reduction.rule)) return keys->ranges * keys->bins;
  if (const auto* const edges = std::get_if<EdgeHistogram>(&reduction.rule)) return edges->bins;
  return 0;
}

std::int64_t record_words(const Reduction& reduction) {
  if (std::holds_alternative<Saturation>(reduction.rule)) return 1;
  if (std::holds_alternative<NonzeroBox>(reduction.rule)) return NonzeroBox::words;
  if (const auto* const tally = std::get_if<Tally>(&reduction.rule)) {
    return Tally::digits + (tally->sums ? sum_format(reduction.dtype).digits() : 0);
  }
  return ceil_div(bins_per_group(reduction), has_wide_counts(reduction) ? 1 : 2);
}

std::int64_t summary_words(const Reduction& reduction) {
  return count(group_extents(reduction)) * record_words(reduction);
}

KeyRange unsaturated_keys(const Saturation& rule, DType from) {
  const auto limit = [&](double infinity) {
    return with_sample_type(rule.dtype, [&]<class T>(T) { return static_cast<long double>(to_sample<T>(infinity)); });
  };
  // The last key that passes a test which all earlier ones pass too, as the first does.
  const auto last_where = [&](std::uint64_t low, const auto& passes) {
    for (std::uint64_t high = key_code(from).last; low < high;) {
      const std::uint64_t middle = high - (high - low) / 2;
      if (passes(std::nearbyint(value_of_key(middle, from)))) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  };
  const long double least = limit(-std::numeric_limits<double>::infinity());
  const long double most = limit(std::numeric_limits<double>::infinity());
  const std::uint64_t first =
      value_of_key(0, from) < least ? last_where(0, [&](long double value) { return value < least; }) + 1 : 0;
  return {first, last_where(first, [&](long double value) { return value <= most; }) - first};
}

void merge_record(const Reduction& reduction, std::int64_t* into, const std::int64_t* other) {
  if (std::holds_alternative<NonzeroBox>(reduction.rule)) {
    std::transform(into, into + NonzeroBox::words, other, into, std::ranges::max);
    return;
  }
  const auto* const tally = std::get_if<Tally>(&reduction.rule);
  if (tally == nullptr) return add_words(into, other, record_words(reduction));
  add_words(into, other, Tally::inverted_least);
  for (const int word : {Tally::inverted_least, Tally::greatest}) {
    into[word] = static_cast<std::int64_t>(std::max<std::uint64_t>(into[word], other[word]));
  }
  if (!tally->sums) return;
  const SumFormat format = sum_format(reduction.dtype);
  add_words(into + Tally::digits, other + Tally::digits, format.digits());
  carry_digits(into + Tally::digits, format);
}

void merge(const Reduction& reduction, Summary& into, const Summary& other) {
  const std::int64_t words = record_words(reduction);
  for (std::int64_t at = 0; at < std::ssize(into); at += words) merge_record(reduction, &into[at], &other[at]);
}

}  // namespace tamis
