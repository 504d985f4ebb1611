#include "cuda/rank/job.hpp"

#include "plan/steps/lockstep.hpp"

namespace tamis::cuda {

RankJob::RankJob(const Step& step, const Window& source, const Window& target)
    : in(source.data),
      out(target.data),
      in_type(step.in_type),
      size(static_cast<int>(size_of(step.out_type))),
      code(key_code_of(step)),
      nan(nan_key(step.out_type)) {
  const auto& rank = std::get<Rank>(step.rule);
  for (const Slot slot : all_slots) {
    axes[slot] = axis_map(step, slot, rank.border[slot], source, target);
    anchor[slot] = rank.anchor[slot];
  }
  value = rank.value;
  value_bits = sample_bits(value, step.out_type);
  window_samples = samples_in_window(rank);
  percent = rank.rule->percent;
  ignores_nan = rank.rule->ignores_nan;
  negates = rank.rule->largest;
}

}  // namespace tamis::cuda
