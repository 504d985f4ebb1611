#include "plan/steps/concatenation.hpp"

#include <algorithm>
#include <vector>

namespace tamis {

namespace {

/// Where an input lies in the output, along the slot that they are joined on.
Interval joined_place(const Step& step, std::size_t input) {
  const Slot along = std::get<Concatenation>(step.rule).slot;
  Interval place{0, step.in_extents[along]};
  for (std::size_t i = 0; i < input; ++i) place = {place.end, place.end + step.others[i].extents[along]};
  return place;
}

/// Its size is 0 or less if they do not meet.
Interval shared_part(Interval a, Interval b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }

class ConcatenatingCopy final : public Kernel {
 public:
  ConcatenatingCopy(const Step& step, const Engine& engine) : along_(std::get<Concatenation>(step.rule).slot) {
    for (std::size_t input = 0; input <= step.others.size(); ++input) {
      const Interval place = joined_place(step, input);
      const DType dtype = input == 0 ? step.in_type : step.others[input - 1].dtype;
      Step copy = conversion_step(step.out_extents, dtype, step.out_type, step.interleaved);
      copy.in_extents[along_] = place.size();
      std::get<Gather>(copy.rule).along[along_].offset = -place.begin;
      parts_.push_back({place, engine.prepare(copy)});
    }
  }

  void run(Inputs in, const Window& out, const Queue& queue) const override {
    for (std::size_t input = 0; input < parts_.size(); ++input) {
      Region part = out.region();
      part[along_] = shared_part(part[along_], parts_[input].place);
      if (part[along_].size() > 0) parts_[input].copy->run(in[input], out.narrowed(part), queue);
    }
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& out, int threads) const override {
    std::int64_t most = 0;
    for (const Part& part : parts_) most = std::max(most, part.copy->scratch_bytes(out, threads));
    return most;
  }

 private:
  struct Part {
    Interval place;
    std::unique_ptr<Kernel> copy;
  };

  Slot along_;
  std::vector<Part> parts_;
};

}  // namespace

Interval concatenation_footprint(const Step& step, std::size_t input, Slot slot, const Region& outputs) {
  const Slot along = std::get<Concatenation>(step.rule).slot;
  const Interval place = joined_place(step, input);
  const Interval part = shared_part(outputs[along], place);
  if (part.size() <= 0) return {0, 1};
  return slot == along ? Interval{part.begin - place.begin, part.end - place.begin} : outputs[slot];
}

std::unique_ptr<Kernel> prepare_concatenation(const Step& step, const Engine& engine) {
  return std::make_unique<ConcatenatingCopy>(step, engine);
}

}  // namespace tamis
