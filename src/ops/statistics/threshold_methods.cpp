#include "ops/statistics/threshold_methods.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/samples.hpp"
#include "ops/statistics/totals.hpp"

namespace tamis {

namespace {

constexpr int float_bins = 256;
/// Integers have a bin for each value while they span at most 2 to this power, and beyond that for every few.
constexpr int most_value_bits = 18;
/// In smaller groups, finding the extremes first costs less than going through every value of 16 bits.
constexpr std::int64_t large_group = 1 << 18;

/// Otsu's search leaves out whole stretches of so many bins, in a histogram that has at least so many stretches.
constexpr int stretch_bins = 64;
/// Values that lie so many times their spread from 0 are moved there. Otherwise rounding would drown that spread.
constexpr double far_from_zero = 256;

/// What each bin adds to a side. Bins past the end add nothing.
template <class Real>
struct Stretch {
  /// `centre(first, i)` is that of bin first + i.
  template <class Centre>
  Stretch(Counts counts, Interval bins, const Centre& centre) : weights(counts.as_floats<stretch_bins>(bins)) {
    for (int i = 0; i < stretch_bins; ++i) moments[i] = static_cast<Real>(weights[i]) * centre(bins.begin, i);
  }

  std::array<float, stretch_bins> weights;
  std::array<Real, stretch_bins> moments;
};

/// The samples on one side of a split.
///
/// Otsu's maximum is so flat that rounding decides among neighbouring bins. So the weights are summed in float32 and
/// the rest in `Real`, from the outer end on, as in scikit-image, whose very bin the result then is.
template <class Real>
struct Side {
  void add(const Stretch<Real>& stretch, int i) {
    weight += stretch.weights[i];
    sum += stretch.moments[i];
  }
  [[nodiscard]] Real mean() const { return sum / weight; }

  float weight = 0;
  Real sum = 0;
};

template <class Real>
Real variance_between(const Side<Real>& lower, const Side<Real>& upper) {
  const Real gap = upper.mean() - lower.mean();
  return static_cast<Real>(lower.weight * upper.weight) * (gap * gap);
}

/// The sides of a split at the start of each stretch of the bins, and at the end of the last.
template <class Real, class Centre>
struct Splits {
  Splits(Counts all, Interval occupied, const Centre& centre_of)
      : counts(all), bins(occupied), centre(centre_of), lower(size() + 1), upper(size() + 1) {}

  [[nodiscard]] std::int64_t size() const { return ceil_div(bins.size(), stretch_bins); }
  [[nodiscard]] std::int64_t start(std::int64_t k) const { return std::min(bins.begin + k * stretch_bins, bins.end); }
  [[nodiscard]] Stretch<Real> stretch(std::int64_t k) const { return {counts, {start(k), start(k + 1)}, centre}; }

  void sum_in_order() {
    for (std::int64_t up = 0, down = size() - 1; up < size(); ++up, --down) {
      Side<Real> below = lower[up];
      Side<Real> above = upper[down + 1];
      const Stretch<Real> rising = stretch(up);
      const Stretch<Real> falling = stretch(down);
      // Each sum waits for the one before, so the two sides take turns.
      for (int i = 0; i < stretch_bins; ++i) {
        below.add(rising, i);
        above.add(falling, stretch_bins - 1 - i);
      }
      lower[up + 1] = below;
      upper[down] = above;
    }
  }

  /// The same in half the time, for centres that are consecutive integers, if no sum of moments is rounded.
  void sum_exactly() {
    for (std::int64_t up = 0, down = size() - 1; up < size(); ++up, --down) {
      const auto rising = counts.as_floats<stretch_bins>({start(up), start(up + 1)});
      const auto falling = counts.as_floats<stretch_bins>({start(down), start(down + 1)});
      float below = lower[up].weight;
      float above = upper[down + 1].weight;
      for (int i = 0; i < stretch_bins; ++i) {
        below += rising[i];
        above += falling[stretch_bins - 1 - i];
      }
      lower[up + 1] = {below, lower[up].sum + moment_of(rising, start(up))};
      upper[down].weight = above;
    }
    for (std::int64_t k = 0; k < size(); ++k) upper[k].sum = lower.back().sum - lower[k].sum;
  }

  /// By sums of sums, in lanes.
  [[nodiscard]] Real moment_of(const std::array<float, stretch_bins>& weights, std::int64_t first) const {
    constexpr int lanes = 8;
    std::array<Real, lanes> totals{};
    std::array<Real, lanes> steps{};
    for (int i = stretch_bins - lanes; i >= 0; i -= lanes) {
      for (int lane = 0; lane < lanes; ++lane) {
        steps[lane] += totals[lane];
        totals[lane] += weights[i + lane];
      }
    }
    Real sum = 0;
    for (int lane = 0; lane < lanes; ++lane) sum += lanes * steps[lane] + totals[lane] * centre(first, lane);
    return sum;
  }

  Counts counts;
  Interval bins;
  const Centre& centre;
  std::vector<Side<Real>> lower;
  std::vector<Side<Real>> upper;
};

/// The last bin of the lower side, for the first split with the largest variance between the sides.
template <class Real, class Centre>
std::int64_t otsu_bin(Counts counts, Interval bins, const Centre& centre, bool has_exact_sums = false) {
  Splits<Real, Centre> splits(counts, bins, centre);
  has_exact_sums ? splits.sum_exactly() : splits.sum_in_order();
  const std::int64_t stretches = splits.size();
  const std::vector<Side<Real>>& lower = splits.lower;
  const std::vector<Side<Real>>& upper = splits.upper;
  Real reached = 0;
  for (std::int64_t k = 1; k < stretches && stretches >= stretch_bins; ++k) {
    reached = std::max(reached, variance_between(lower[k], upper[k]));
  }
  std::int64_t best = bins.begin;
  Real largest = 0;
  for (std::int64_t k = 0; k < stretches; ++k) {
    // Both means rise with the split, which bounds the variance within a stretch, but for rounding.
    const Real widest = upper[k + 1].mean() - lower[k].mean();
    if (1.001 * lower[k + 1].weight * upper[k].weight * widest * widest < reached) continue;
    const Stretch<Real> own = splits.stretch(k);
    std::array<Side<Real>, stretch_bins> above;
    Side<Real> side = upper[k + 1];
    for (int i = stretch_bins; i-- > 0; side.add(own, i)) above[i] = side;
    side = lower[k];
    for (int i = 0; i < stretch_bins && splits.start(k) + i < bins.end - 1; ++i) {
      side.add(own, i);
      if (const Real variance = variance_between(side, above[i]); variance > largest) {
        largest = variance;
        best = splits.start(k) + i;
      }
    }
  }
  return best;
}

/// The bin that lies farthest below the line from the peak to the foot of the longer tail.
std::int64_t triangle_bin(Counts counts, Interval bins) {
  std::int64_t peak = bins.begin;
  for (std::int64_t bin = bins.begin; bin < bins.end; ++bin) peak = counts[bin] > counts[peak] ? bin : peak;
  const bool from_above = peak - bins.begin < bins.end - 1 - peak;
  const std::int64_t foot = from_above ? bins.end - 1 : bins.begin;
  const auto height = static_cast<double>(counts[peak]);
  const auto width = static_cast<double>(std::abs(peak - foot));
  const double length = std::sqrt(height * height + width * width);
  std::int64_t best = foot;
  double farthest = -std::numeric_limits<double>::infinity();
  for (std::int64_t bin = foot; bin != peak; bin += from_above ? -1 : 1) {
    const double distance =
        height / length * static_cast<double>(std::abs(bin - foot)) - width / length * static_cast<double>(counts[bin]);
    if (distance > farthest) {
      farthest = distance;
      best = bin;
    }
  }
  return best;
}

/// From the first bin that holds a sample to the last.
Interval occupied(Counts counts, std::int64_t size) {
  Interval bins{0, size};
  while (bins.size() > 0 && counts[bins.begin] == 0) ++bins.begin;
  while (bins.size() > 0 && counts[bins.end - 1] == 0) --bins.end;
  return bins;
}

bool counts_whole_type(DType dtype, std::int64_t samples_per_group) {
  return size_of(dtype) == 1 || (size_of(dtype) == 2 && samples_per_group >= large_group);
}

std::optional<KeyHistogram> value_histogram(Inquiry& inquiry) {
  if (counts_whole_type(inquiry.dtype(), inquiry.samples_per_group())) return every_key(inquiry);
  const auto totals = find_totals(inquiry, {}, false);
  if (!totals) return std::nullopt;
  KeyHistogram histogram;
  for (const Totals& each : *totals) {
    const int shift = std::max<int>(std::bit_width(each.keys.span), most_value_bits) - most_value_bits;
    histogram.table.push_back({each.keys, shift});
    histogram.bins = std::max(histogram.bins, static_cast<int>(each.keys.span >> shift) + 1);
  }
  return histogram;
}

std::optional<std::vector<double>> integer_thresholds(Inquiry& inquiry, ThresholdMethod method) {
  const std::optional<KeyHistogram> histogram = value_histogram(inquiry);
  if (!histogram || !inquiry.ask(*histogram)) return std::nullopt;
  std::vector<double> thresholds(inquiry.groups(), std::numeric_limits<double>::quiet_NaN());
  for (std::int64_t group = 0; group < inquiry.groups(); ++group) {
    const BinnedKeys& range = histogram->table[group];
    const Counts counts = inquiry.counts(group);
    const Interval bins = occupied(counts, histogram->bins);
    if (bins.size() == 0) continue;
    const auto first = static_cast<double>(value_of_key(range.keys.first, inquiry.dtype()));
    const bool is_near = std::abs(first) <= std::max(0x1p16, far_from_zero * static_cast<double>(bins.size()));
    const double origin = range.shift == 0 && is_near ? first : 0;
    const auto centre = [origin](std::int64_t from, int i) { return origin + static_cast<double>(from) + i; };
    const double farthest = std::abs(origin) + static_cast<double>(bins.end + stretch_bins);
    const bool has_exact_sums = farthest * static_cast<double>(inquiry.samples_per_group()) < 0x1p52;
    const auto bin = static_cast<std::uint64_t>(method == ThresholdMethod::otsu
                                                    ? otsu_bin<double>(counts, bins, centre, has_exact_sums)
                                                    : triangle_bin(counts, bins));
    const std::uint64_t top = std::min(((bin + 1) << range.shift) - 1, range.keys.span);
    thresholds[group] = static_cast<double>(value_of_key(range.keys.first + top, inquiry.dtype()));
  }
  return thresholds;
}

template <class Real>
double float_threshold(ThresholdMethod method, Counts counts, std::span<const double> edges) {
  const auto centre = [&](std::int64_t bin) {
    return static_cast<Real>(edges[bin]) / 2 + static_cast<Real>(edges[bin + 1]) / 2;
  };
  const Interval bins = occupied(counts, float_bins);
  if (method == ThresholdMethod::triangle) return centre(triangle_bin(counts, bins));
  // A power of two changes no digit, and keeps the squares of very large or small values in range.
  const int exponent = std::ilogb(std::max(std::abs(edges.front()), std::abs(edges.back())));
  const Real origin = std::abs(edges.front()) > far_from_zero * (edges.back() - edges.front()) ? centre(0) : 0;
  std::array<Real, float_bins + stretch_bins> scaled{};
  for (int bin = 0; bin < float_bins; ++bin) scaled[bin] = std::ldexp(centre(bin) - origin, -exponent);
  return centre(otsu_bin<Real>(counts, bins, [&](std::int64_t from, int i) { return scaled[from + i]; }));
}

std::optional<std::vector<double>> float_thresholds(Inquiry& inquiry, ThresholdMethod method) {
  const auto totals = find_totals(inquiry, {}, true);
  if (!totals) return std::nullopt;
  const auto histograms = find_even_histograms(inquiry, *totals, float_bins);
  if (!histograms) return std::nullopt;
  std::vector<double> thresholds(inquiry.groups(), std::numeric_limits<double>::quiet_NaN());
  for (std::int64_t group = 0; group < inquiry.groups(); ++group) {
    const std::optional<KeyRange>& keys = (*totals)[group].finite;
    if (!keys) continue;
    const long double most = value_of_key(keys->first + keys->span, inquiry.dtype());
    const auto choose = inquiry.dtype() == DType::float64 ? float_threshold<double> : float_threshold<float>;
    thresholds[group] = value_of_key(keys->first, inquiry.dtype()) == most
                            ? static_cast<double>(most)
                            : choose(method, {&histograms->counts[group * float_bins], true},
                                     {&histograms->edges[group * (float_bins + 1)], float_bins + 1});
  }
  return thresholds;
}

}  // namespace

Demand threshold_demand(const Reduction& subject) {
  const DType dtype = subject.dtype;
  if (!is_integer(dtype)) return {.tally = Tally{}, .bins = float_bins, .has_edges = true};
  return {.tally = counts_whole_type(dtype, group_size(subject)) ? std::nullopt : std::optional(Tally{}),
          .bins = std::int64_t{1} << std::min<std::int64_t>(8 * size_of(dtype), most_value_bits)};
}

std::optional<std::vector<double>> find_thresholds(Inquiry& inquiry, ThresholdMethod method) {
  return is_integer(inquiry.dtype()) ? integer_thresholds(inquiry, method) : float_thresholds(inquiry, method);
}

}  // namespace tamis
