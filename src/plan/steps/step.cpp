#include "plan/steps/step.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "core/overloaded.hpp"
#include "core/samples.hpp"
#include "plan/rank/rule.hpp"
#include "plan/remap/rule.hpp"

namespace tamis {

namespace {

Interval widened(Interval outputs, std::int64_t size, std::int64_t anchor) {
  return {outputs.begin - anchor, outputs.end - anchor + size - 1};
}

template <class... Kinds>
bool holds_any(const Rule& rule) {
  return (std::holds_alternative<Kinds>(rule) || ...);
}

}  // namespace

Interval reach(const Pass& pass, Interval outputs) {
  return std::visit(
      Overloaded{[&](const Filter& filter) { return widened(outputs, std::ssize(filter.weights), filter.anchor); },
                 [&](const Mean& mean) { return widened(outputs, mean.size, mean.anchor); },
                 [&](const Resampling& table) {
                   const std::int64_t last = outputs.end - 1;
                   return Interval{table.first[outputs.begin], table.first[last] + table.count[last]};
                 }},
      pass.rule);
}

double gain(const Pass& pass) {
  const auto sum = [](const std::vector<double>& weights, std::int64_t count) {
    return std::accumulate(weights.begin(), weights.begin() + count, 0.0);
  };
  return std::visit(Overloaded{[&](const Filter& filter) { return sum(filter.weights, std::ssize(filter.weights)); },
                               [](const Mean&) { return 1.0; },
                               [&](const Resampling& table) { return sum(table.weights, table.taps); }},
                    pass.rule);
}

double absolute_gain(std::span<const double> weights) {
  return std::accumulate(weights.begin(), weights.end(), 0.0,
                         [](double sum, double weight) { return sum + std::abs(weight); });
}

std::optional<double> integer_gain(const Step& step) {
  const auto& passes = std::get<Passes>(step.rule);
  if (passes.input_gain) return passes.input_gain;
  const bool is_short = is_integer(step.in_type) && size_of(step.in_type) <= 2;
  const bool has_short_constant = passes.value == std::floor(passes.value) && std::abs(passes.value) <= 0xffff;
  return is_short && has_short_constant ? std::optional(1.0) : std::nullopt;
}

bool has_constant_border(const Passes& passes) {
  return std::ranges::any_of(passes.along, [](const auto& pass) { return pass && pass->border == Border::constant; });
}

std::vector<Slot> slots_of(const Passes& passes) {
  std::vector<Slot> slots;
  std::ranges::copy_if(all_slots, std::back_inserter(slots), [&](Slot slot) { return passes.along[slot] != nullptr; });
  return slots;
}

std::vector<Passes> terms_of(const Combination& combination) {
  if (combination.kind == Combination::Kind::difference) return {combination.first, combination.second};
  std::vector<Passes> terms;
  for (const Slot slot : slots_of(combination.first)) {
    terms.emplace_back(combination.first).along[slot] = combination.second.along[slot];
  }
  return terms;
}

bool keeps_samples(const Rule& rule) {
  if (const auto* const projection = std::get_if<Projection>(&rule)) {
    return projection->statistic == Statistic::max || projection->statistic == Statistic::min;
  }
  if (const auto* const rank = std::get_if<Rank>(&rule)) return rank->rule->kind != RankRule::Kind::parabola;
  if (const auto* const remap = std::get_if<Remap>(&rule)) return remap->rule->taps() == 1;
  return holds_any<Gather, Masking, Permutation, Concatenation, Vote>(rule);
}

bool stores_any_type(const Rule& rule) {
  if (std::holds_alternative<Remap>(rule)) return !keeps_samples(rule);
  return holds_any<Passes, Combination, Gather, Convolution, Transform, Concatenation, Pointwise>(rule);
}

Step conversion_step(const Extents& extents, DType from, DType to, bool interleaved) {
  Step step = copy_step(extents, from, interleaved);
  step.out_type = to;
  step.work_type = working_type(to) == DType::float64 ? DType::float64 : working_type(from);
  return step;
}

Step copy_step(const Extents& extents, DType dtype, bool interleaved) {
  return {Gather{}, extents, extents, dtype, dtype, DType::float32, interleaved};
}

std::vector<Step> split_passes(const Step& step, std::span<const std::vector<Slot>> groups) {
  const auto& all = std::get<Passes>(step.rule);
  std::vector<Step> parts;
  Extents extents = step.in_extents;
  double value = all.value;
  std::optional<double> input_gain = integer_gain(step);
  for (const std::vector<Slot>& group : groups) {
    if (std::ranges::none_of(group, [&](Slot slot) { return all.along[slot] != nullptr; })) continue;
    Passes passes{.value = value, .input_gain = input_gain};
    const Extents before = extents;
    for (const Slot slot : group) {
      if (!all.along[slot]) continue;
      passes.along[slot] = all.along[slot];
      extents[slot] = step.out_extents[slot];
      if (value != 0) value *= gain(*all.along[slot]);
      const auto* const filter = std::get_if<Filter>(&all.along[slot]->rule);
      input_gain =
          input_gain && filter != nullptr ? std::optional(*input_gain * absolute_gain(filter->weights)) : std::nullopt;
    }
    parts.push_back({.rule = std::move(passes),
                     .in_extents = before,
                     .out_extents = extents,
                     .in_type = parts.empty() ? step.in_type : step.work_type,
                     .out_type = step.work_type,
                     .work_type = step.work_type,
                     .interleaved = step.interleaved});
  }
  parts.back().out_type = step.out_type;
  return parts;
}

}  // namespace tamis
