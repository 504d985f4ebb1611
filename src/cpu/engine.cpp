#include "cpu/engine.hpp"

#include "core/fail.hpp"
#include "core/overloaded.hpp"
#include "cpu/deconvolution/deconvolution.hpp"
#include "cpu/flood/flood.hpp"
#include "cpu/fourier/dense_fft.hpp"
#include "cpu/fourier/kernels.hpp"
#include "cpu/gather/gather.hpp"
#include "cpu/motion/motion.hpp"
#include "cpu/objects/toolkit.hpp"
#include "cpu/passes/passes.hpp"
#include "cpu/pointwise/pointwise.hpp"
#include "cpu/rank/rank.hpp"
#include "cpu/reduce/reduce.hpp"
#include "cpu/remap/remap.hpp"
#include "cpu/simd.hpp"
#include "cpu/vote/vote.hpp"
#include "plan/steps/concatenation.hpp"
#include "plan/steps/permuted_copy.hpp"
#include "plan/steps/split_combination.hpp"
#include "plan/toolkits.hpp"

namespace tamis::cpu {

namespace {

class CpuEngine final : public Engine {
 public:
  [[nodiscard]] std::vector<Step> split(const Step& step) const override {
    return std::holds_alternative<Rank>(step.rule) ? split_rank(step) : split_for_tiles(step);
  }

  [[nodiscard]] std::unique_ptr<Kernel> prepare(const Step& step) const override {
    return std::visit(
        Overloaded{[&](const Passes&) { return prepare_passes(step); },
                   [&](const Combination& rule) {
                     return fits_in_tile(rule) ? prepare_passes(step) : prepare_split_combination(step, *this);
                   },
                   [&](const Remap&) { return prepare_remap(step); },
                   [&](const Gather&) { return prepare_gather(step); },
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

std::unique_ptr<Engine> make_engine() { return std::make_unique<CpuEngine>(); }

std::string simd_name() { return std::string(name_of(simd())); }

}  // namespace tamis::cpu
