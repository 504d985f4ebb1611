// Which kernel runs which step, and how a step that none takes is cut up.
#include "cuda/engine.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/fail.hpp"
#include "core/overloaded.hpp"
#include "core/samples.hpp"
#include "cuda/deconvolution/deconvolution.hpp"
#include "cuda/flood/flood.hpp"
#include "cuda/fourier/dense_fft.hpp"
#include "cuda/fourier/fourier.hpp"
#include "cuda/kernels.hpp"
#include "cuda/motion/motion.hpp"
#include "cuda/objects/toolkit.hpp"
#include "cuda/pointwise/pointwise.hpp"
#include "cuda/rank/rank.hpp"
#include "cuda/reduce/reduce.hpp"
#include "cuda/remap/remap.hpp"
#include "cuda/vote/vote.hpp"
#include "plan/steps/concatenation.hpp"
#include "plan/steps/permuted_copy.hpp"
#include "plan/steps/split_combination.hpp"
#include "plan/toolkits.hpp"

namespace tamis::cuda {

namespace {

/// The fastest first. The last two take any single pass between them.
const Family* family_for(const Step& step) {
  constexpr std::array families{&small_box,           &integer_box,        &plane_mean,        &volume_filter,
                                &tensor_plane_filter, &tensor_line_filter, &wide_plane_filter, &plane_filter,
                                &shrink_resample,     &enlarge_resample,   &banded_resample,   &smooth_filter,
                                &line_filter,         &general_resample};
  const auto* const found = std::ranges::find_if(families, [&](const Family* family) { return family->takes(step); });
  return found == families.end() ? nullptr : *found;
}

/// One trip for each group: y with x where a kernel fuses them, and each other slot alone.
std::vector<Step> split_into_trips(const Step& step, const Passes& passes) {
  const std::vector<Slot> slots = slots_of(passes);
  const auto trips = [&](std::size_t fused) {
    std::vector<std::vector<Slot>> groups;
    for (std::size_t i = 0; i + fused < slots.size(); ++i) groups.push_back({slots[i]});
    groups.emplace_back(slots.end() - static_cast<std::ptrdiff_t>(fused), slots.end());
    // What shrinks the array most goes first, and leaves less for the others to move.
    std::ranges::stable_sort(groups, {}, [&](const std::vector<Slot>& group) {
      double growth = 1;
      for (const Slot slot : group) {
        growth *= static_cast<double>(step.out_extents[slot]) / static_cast<double>(step.in_extents[slot]);
      }
      return growth;
    });
    return split_passes(step, groups);
  };
  std::vector<Step> apart = trips(1);
  // Two trips on the tensor cores are quicker than one without them.
  const auto is_outrun = [&](const std::vector<Step>& steps) {
    const auto is_tensor_plane = [](const Step& each) { return family_for(each) == &tensor_plane_filter; };
    return std::ranges::all_of(std::span(apart).last(2), tensor_line_filter.takes) &&
           std::ranges::none_of(steps, is_tensor_plane);
  };
  for (std::size_t fused = std::min<std::size_t>(slots.size(), 3); fused > 1; --fused) {
    std::vector<Step> steps = trips(fused);
    if (std::ranges::all_of(steps, family_for) && !is_outrun(steps)) return steps;
  }
  return apart;
}

/// Kernels compute in float64 if any of the step's types needs that.
Step widened(Step step) {
  if (!is_narrow(step)) step.work_type = DType::float64;
  return step;
}

class CudaEngine final : public Engine {
 public:
  [[nodiscard]] std::vector<Step> split(const Step& step) const override {
    if (const auto* passes = std::get_if<Passes>(&step.rule)) return split_into_trips(step, *passes);
    if (std::holds_alternative<Rank>(step.rule)) return split_rank(step);
    return {step};
  }

  [[nodiscard]] std::optional<Step> fuse(const Step& first, const Step& second) const override {
    const auto* const arithmetic = std::get_if<Pointwise>(&first.rule);
    if (arithmetic == nullptr || !std::holds_alternative<Passes>(second.rule) || !is_narrow(first) ||
        first.out_type != DType::float32) {
      return std::nullopt;
    }
    // These two sum in the same order as the fused kernel.
    const Family* const family = family_for(second);
    if (family != &volume_filter && family != &plane_filter) return std::nullopt;
    Step both = second;
    both.in_type = first.in_type;
    both.others = first.others;
    std::get<Passes>(both.rule).before = std::make_shared<const Pointwise>(*arithmetic);
    return corrected_filter.takes(both) ? std::optional(both) : std::nullopt;
  }

  [[nodiscard]] std::unique_ptr<Kernel> prepare(const Step& step) const override {
    return std::visit(
        Overloaded{
            [&](const Passes& passes) { return (passes.before ? &corrected_filter : family_for(step))->prepare(step); },
            [&](const Combination&) {
              const Family* const family = family_for(step);
              return family != nullptr ? family->prepare(step) : prepare_split_combination(widened(step), *this);
            },
            [&](const Remap&) { return prepare_remap(step); }, [&](const Gather&) { return prepare_gather(step); },
            [&](const Convolution&) { return prepare_convolution(step); },
            [&](const Transform&) { return prepare_transform(step); },
            [&](const Pointwise&) { return prepare_pointwise(step); },
            [&](const Masking&) { return prepare_masking(step); },
            [&](const Permutation&) { return prepare_permutation(step, *this); },
            [&](const Concatenation&) { return prepare_concatenation(step, *this); },
            [&](const Projection&) { return prepare_projection(step); },
            [&](const Vote&) { return prepare_vote(step); }, [&](const Rank&) { return prepare_rank(step); }},
        step.rule);
  }

  [[nodiscard]] std::unique_ptr<Reducer> start(const Reduction& reduction) const override {
    return start_reduction(reduction);
  }

  [[nodiscard]] const Toolkits& toolkits() const override { return toolkits_; }

 private:
  const Toolkits toolkits_{
      .deconvolution = &deconvolution_toolkit(),
      .distance = &distance_toolkit(),
      .fft = &fft_toolkit(),
      .flood = &flood_toolkit(),
      .motion = &motion_toolkit(),
      .objects = &object_toolkit(),
  };
};

}  // namespace

bool is_narrow(const Step& step) {
  return std::ranges::all_of(std::array{step.in_type, step.out_type, step.work_type},
                             [](DType dtype) { return working_type(dtype) == DType::float32; });
}

std::unique_ptr<Engine> make_engine() {
  require_kernels();
  return std::make_unique<CudaEngine>();
}

}  // namespace tamis::cuda
