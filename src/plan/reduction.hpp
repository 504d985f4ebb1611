// Reductions over a whole image, as plain data. Their summaries are exact, so neither the boxes that an image is cut
// into nor the order in which those are merged changes a bit.
//
// A *group* is the samples of one t and one c, or of all along those that are pooled. A summary is a *record* of equal
// length for each group, with c the faster. Zeros are the record of no samples.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "plan/engine.hpp"
#include "plan/statistics/keys.hpp"

namespace tamis {

/// Counts the samples that `to_sample` saturates when it stores them as `dtype`, an integer type. One word.
struct Saturation {
  DType dtype = DType::uint8;

  bool operator==(const Saturation&) const = default;
};

/// Counts, extremes and perhaps sums.
struct Tally {
  /// The words of a record. The extremes are keys of finite samples, and the least has its bits inverted.
  enum Word { finite, minus_infinite, plus_infinite, inverted_least, greatest, digits };

  /// The finite samples and their squares are summed, in the digits of plan/statistics/exact_sums.hpp.
  bool sums = false;

  bool operator==(const Tally&) const = default;
};

/// Keys in bins of 2^shift each, from the first on.
struct BinnedKeys {
  KeyRange keys;
  int shift = 0;

  bool operator==(const BinnedKeys&) const = default;
};

/// Each group has `ranges` of keys, with `bins` counts for each. Its ranges rise and do not overlap, except that one
/// may be repeated: then the last copy has the counts.
struct KeyHistogram {
  int ranges = 1;
  int bins = 1;
  std::vector<BinnedKeys> table{};

  bool operator==(const KeyHistogram&) const = default;
};

/// Each group has `bins` + 1 edges, which never fall. A bin holds its lower edge, and the last its upper edge too.
struct EdgeHistogram {
  int bins = 1;
  std::vector<double> edges{};

  bool operator==(const EdgeHistogram&) const = default;
};

/// The box around the samples that are not 0, as in plan/statistics/box_scan.hpp. It has one group and no mask.
struct NonzeroBox {
  static constexpr int words = 6;
  /// Above every index.
  static constexpr std::int64_t beyond = std::int64_t{1} << 60;

  bool operator==(const NonzeroBox&) const = default;
};

using ReductionRule = std::variant<Saturation, Tally, KeyHistogram, EdgeHistogram, NonzeroBox>;

struct Reduction {
  ReductionRule rule;
  /// The samples that it takes. Along z, y and x that is the whole image.
  Region region;
  DType dtype = DType::float32;
  /// If there is a mask, only the samples where it is not 0 count.
  std::optional<DType> mask{};
  /// The slots that a group spans. The spatial ones always are.
  PerSlot<bool> pooled{true, true, true, true, true};
};

/// How many groups lie along each slot.
Extents group_extents(const Reduction& reduction);

/// The samples in a group, before the mask.
std::int64_t group_size(const Reduction& reduction);

/// Whether each count of a histogram takes a word. Otherwise none can reach 2^32, and two share one, the first in its
/// lower half.
bool has_wide_counts(const Reduction& reduction);

/// The counts of a histogram for each group; 0 for the other rules.
std::int64_t bins_per_group(const Reduction& reduction);

std::int64_t record_words(const Reduction& reduction);
std::int64_t summary_words(const Reduction& reduction);

/// The keys of the samples of `from` that the rule does not count, NaNs aside.
KeyRange unsaturated_keys(const Saturation& rule, DType from);

/// Adds one record to another.
void merge_record(const Reduction& reduction, std::int64_t* into, const std::int64_t* other);

/// Adds the summary of other boxes to `into`.
void merge(const Reduction& reduction, Summary& into, const Summary& other);

}  // namespace tamis
