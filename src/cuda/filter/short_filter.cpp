#include "cuda/filter/short_filter.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/kernels.hpp"

namespace tamis::cuda {

namespace {

std::int64_t taps_after_anchor(const Filter& filter) { return std::ssize(filter.weights) - filter.anchor; }

}  // namespace

Filter filter_of(const Pass& pass) {
  const auto* mean = std::get_if<Mean>(&pass.rule);
  if (mean == nullptr) return std::get<Filter>(pass.rule);
  return {std::vector(mean->size, 1.0 / static_cast<double>(mean->size)), mean->anchor};
}

std::int64_t taps_of(const Pass& pass) {
  if (const auto* mean = std::get_if<Mean>(&pass.rule)) return mean->size;
  const auto* filter = std::get_if<Filter>(&pass.rule);
  return filter != nullptr ? std::ssize(filter->weights) : 0;
}

std::optional<ShortFilter> ShortFilter::of(const Step& step) {
  if (!is_narrow(step)) return std::nullopt;
  ShortFilter result;
  result.step_ = step;
  auto& terms = result.terms_;
  if (const auto* both = std::get_if<Combination>(&step.rule)) {
    terms = {{both->first}, {both->second}};
    result.form_ = both->kind == Combination::Kind::difference ? Form::difference
                   : both->kind == Combination::Kind::sum      ? Form::sum
                                                               : Form::magnitude;
  } else {
    terms = {{std::get<Passes>(step.rule)}};
  }
  result.slots_ = slots_of(terms[0].passes);
  for (Term& term : terms) {
    term.filters.fill({{1.0}});
    for (const Slot slot : result.slots_) {
      const std::int64_t taps = taps_of(*term.passes.along[slot]);
      if (taps < 1 || taps > tuning::short_taps) return std::nullopt;
      term.filters[slot] = filter_of(*term.passes.along[slot]);
    }
  }
  result.loaded_type_ = step.in_type;
  if (result.form_ != Form::difference) return result;

  for (double& weight : terms[1].filters[result.slots_[0]].weights) weight = -weight;
  const auto first_holds_second = [&] {
    return std::ranges::all_of(result.slots_, [&](Slot slot) {
      const Filter& first = terms[0].filters[slot];
      const Filter& second = terms[1].filters[slot];
      return first.anchor >= second.anchor && taps_after_anchor(first) >= taps_after_anchor(second);
    });
  };
  if (!first_holds_second()) std::swap(terms[0], terms[1]);
  return first_holds_second() ? std::optional(result) : std::nullopt;
}

/// The bits of an unsigned integer, taken as a float, are that integer times 2^-149. The two passes
/// that a kernel makes first can make up for that with weights scaled by powers of two, and give the same bits.
void ShortFilter::skip_conversion(Slot first, Slot second) {
  const double constant = terms_[0].passes.value;
  if ((loaded_type_ != DType::uint8 && loaded_type_ != DType::uint16) ||
      !(constant >= 0 && constant <= 0xffff && constant == std::floor(constant))) {
    return;
  }
  const auto keeps_its_digits = [](double weight) {
    return weight == 0 || (std::abs(weight) > 0x1p-40 && std::abs(weight) < 64);
  };
  std::vector<Term> scaled = terms_;
  for (Term& term : scaled) {
    for (const auto& [slot, factor] : {std::pair(first, 0x1p120), std::pair(second, 0x1p29)}) {
      if (!std::ranges::all_of(term.filters[slot].weights, keeps_its_digits)) return;
      for (double& weight : term.filters[slot].weights) weight *= factor;
    }
    term.passes.value *= 0x1p-149;
  }
  terms_ = std::move(scaled);
  loaded_type_ = DType::float32;
}

int ShortFilter::taps(Slot slot) const { return static_cast<int>(terms_[0].filters[slot].weights.size()); }

bool ShortFilter::has_only(int length) const {
  return std::ranges::all_of(slots_, [&](Slot slot) { return taps(slot) == length; });
}

ShortAxis ShortFilter::axis(Slot slot, int unrolled) const {
  ShortAxis result{.unrolled = unrolled, .taps = taps(slot)};
  result.anchor = unrolled - static_cast<int>(taps_after_anchor(terms_[0].filters[slot]));
  for (int term = 0; term < terms(); ++term) {
    const Filter& filter = terms_[term].filters[slot];
    Taps& taps = result.terms[term];
    taps.first = taps.end = result.anchor - static_cast<int>(filter.anchor);
    for (const double weight : filter.weights) taps.weights[taps.end++] = static_cast<float>(weight);
  }
  return result;
}

AxisMap ShortFilter::map(Slot slot, const Window& in, const Window& out) const {
  return axis_map(step_, terms_[0].passes, slot, in, out);
}

}  // namespace tamis::cuda
