#include "cpu/passes/recipe.hpp"

#include <algorithm>
#include <utility>

#include "core/samples.hpp"
#include "cpu/passes/exact_mean.hpp"
#include "cpu/rows/rows.hpp"
#include "cpu/tuning.hpp"

namespace tamis::cpu {

namespace {

bool has_exact_sums(const Step& step) {
  const auto* const passes = std::get_if<Passes>(&step.rule);
  const DType dtype = step.in_type;
  if (passes == nullptr || step.work_type != DType::float32 ||
      (dtype != DType::uint8 && dtype != DType::uint16 && dtype != DType::int16)) {
    return false;
  }
  const double constant =
      with_sample_type(dtype, [&]<class T>(T) { return static_cast<double>(to_sample<T>(passes->value)); });
  for (const Slot slot : {slot_y, slot_x}) {
    const auto& pass = passes->along[slot];
    if (!pass || !std::holds_alternative<Mean>(pass->rule)) return false;
    if (pass->border == Border::constant && constant != passes->value) return false;
  }
  return taps_of(*passes->along[slot_x]) <=
         tuning::exact_pieces * summable_columns(dtype, taps_of(*passes->along[slot_y]));
}

bool float_suffices(const Pass& pass, const Extents& extents, Slot slot) {
  if (taps_of(pass) <= tuning::float_taps) return true;
  const auto* const filter = std::get_if<Filter>(&pass.rule);
  return filter != nullptr && SmoothSums::of(*filter, DType::float32, extents, slot) != nullptr;
}

RowKernels::Join join_for(Combination::Kind kind, const RowKernels& kernels) {
  if (kind == Combination::Kind::difference) return kernels.subtract;
  return kind == Combination::Kind::sum ? kernels.add : kernels.magnitude;
}

}  // namespace

std::vector<Slot> pass_order(const Step& step, const Passes& passes) {
  // A pass scales the cost of those after it by its ratio, so the best order is by rising (ratio - 1) / cost.
  // Passes that keep the length go from the slowest slot to the fastest.
  const auto rank = [&](Slot slot) {
    const double ratio = static_cast<double>(step.out_extents[slot]) / static_cast<double>(step.in_extents[slot]);
    const double moving = (slot == slot_x ? tuning::transposed_work : tuning::across_work) * (1 + ratio);
    return std::pair((ratio - 1) / (ratio * static_cast<double>(taps_of(*passes.along[slot])) + moving), slot);
  };
  std::vector<Slot> order;
  for (const Slot slot : all_slots) {
    if (passes.along[slot]) order.push_back(slot);
  }
  std::ranges::sort(order, {}, rank);
  return order;
}

Recipe::Recipe(const Step& step) : work_type(step.work_type) {
  const auto* const combination = std::get_if<Combination>(&step.rule);
  const std::vector<Passes> all = combination ? terms_of(*combination) : std::vector{std::get<Passes>(step.rule)};
  for (const Passes& passes : all) {
    for (const Slot slot : slots_of(passes)) {
      if (!float_suffices(*passes.along[slot], step.in_extents, slot)) work_type = DType::float64;
    }
  }
  if (combination != nullptr) join = join_for(combination->kind, row_kernels_for(work_type));
  sums_exactly = work_type == DType::float32 && has_exact_sums(step);
  for (const Passes& passes : all) {
    auto& term = terms.emplace_back();
    double constant = passes.value;
    std::vector<Slot> order = pass_order(step, passes);
    if (sums_exactly) std::rotate(order.begin(), order.end() - 2, order.end());
    for (const Slot slot : order) {
      has_pass[slot] = true;
      term.emplace_back(passes.along[slot], slot, step.in_extents, work_type, constant);
      constant *= gain(*passes.along[slot]);
    }
  }
}

}  // namespace tamis::cpu
