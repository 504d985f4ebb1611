#include "cuda/filter/tensor_pass.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/kernels.hpp"

namespace tamis::cuda::tensor {

namespace {

/// Whether scaling by it stays far from the ends of float32.
bool is_moderate(double gain) { return 0x1p-30 < gain && gain < 0x1p30; }

}  // namespace

const Filter& filter_along(const Step& step, Slot slot) {
  return std::get<Filter>(std::get<Passes>(step.rule).along[slot]->rule);
}

/// A power of two, which leaves room in the range of halves for the sum of a row of a tile.
double weight_scale(const Filter& filter) {
  const double peak = std::ranges::max(filter.weights, {}, [](double weight) { return std::abs(weight); });
  return std::ldexp(1.0, 10 - std::ilogb(peak));
}

std::vector<std::int64_t> filter_lengths(const Step& step) {
  const auto* const passes = std::get_if<Passes>(&step.rule);
  if (passes == nullptr || !is_narrow(step) || !is_moderate(integer_gain(step).value_or(0))) return {};
  std::vector<std::int64_t> lengths;
  for (const Slot slot : slots_of(*passes)) {
    const auto* const filter = std::get_if<Filter>(&passes->along[slot]->rule);
    if (filter == nullptr || !filter->is_smooth || !is_moderate(absolute_gain(filter->weights))) return {};
    lengths.push_back(std::ssize(filter->weights));
  }
  return lengths;
}

std::vector<Axis> axes_of(const Step& step) {
  const std::vector<Slot> slots = slots_of(std::get<Passes>(step.rule));
  std::vector<Axis> axes(slots.size());
  double gain = integer_gain(step).value_or(0);
  for (std::size_t i = slots.size(); i-- > 0;) {
    const Filter& filter = filter_along(step, slots[i]);
    const auto scale_in = static_cast<float>(1 / gain);
    axes[i] = {.diagonals = diagonals_of(std::ssize(filter.weights)),
               .taps = static_cast<int>(filter.weights.size()),
               .anchor = static_cast<int>(filter.anchor),
               .scale_in = scale_in,
               .scale_out = static_cast<float>(1 / (scale_in * weight_scale(filter)))};
    gain *= absolute_gain(filter.weights);
  }
  return axes;
}

}  // namespace tamis::cuda::tensor
