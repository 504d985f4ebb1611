#include "plan/fourier/axis_by_axis.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "plan/fourier/line_passes.hpp"
#include "plan/fourier/transform.hpp"

namespace tamis {

namespace {

// Larger blocks read a spool no faster.
constexpr std::int64_t most_block_bytes = 128 * mib;
// For each sample of the longest line: a few lines in a block, and the FFT's tables and workspace at a prime length.
constexpr std::int64_t least_bytes_per_sample = 512;

/// The passes that a block goes through between two visits to a spool.
struct Stage {
  std::span<const LinePass> passes;
  /// Of the whole image that it reads, and of a block of that.
  Extents extents;
  Extents lengths{};
  Workspace::Image from = 0;
  Workspace::Image to = 0;
};

/// The part of a pass's result that comes from `box` of an image of `extents`.
Region box_after(const LinePass& pass, const Extents& extents, Region box) {
  for (const Slot slot : all_slots) {
    if (slot == pass.slot) {
      box[slot] = {0, pass.extents[slot]};
    } else if (pass.extents[slot] != extents[slot]) {
      // From complex numbers to their magnitudes.
      box[slot] = {box[slot].begin / 2, box[slot].end / 2};
    }
  }
  return box;
}

/// Box `number` of those of `lengths` that cover `region`, if there are so many.
std::optional<Region> nth_box(Region region, const Extents& lengths, std::int64_t number) {
  for (std::size_t slot = slot_count; slot-- > 0;) {
    const std::int64_t boxes = ceil_div(region[slot].size(), lengths[slot]);
    region[slot].begin += number % boxes * lengths[slot];
    region[slot].end = std::min(region[slot].end, region[slot].begin + lengths[slot]);
    number /= boxes;
  }
  return number == 0 ? std::optional(region) : std::nullopt;
}

/// One run. It takes the time points and channels in turn, unless they are transformed, so a spool holds only one.
class SpooledTransform {
 public:
  SpooledTransform(const Step& step, Workspace& workspace)
      : step_(step), workspace_(workspace), passes_(line_passes(step, workspace)) {
    for (const Slot slot : {slot_t, slot_c}) is_taken_in_turn_[slot] = !std::get<Transform>(step.rule).whole[slot];
    for (std::span<const LinePass> rest(passes_); !rest.empty(); rest = rest.subspan(stages_.back().passes.size())) {
      stages_.push_back(next_stage(rest));
    }
  }

  void run() {
    const Extents one = volume_of(step_.in_extents);
    const std::int64_t volumes = count(step_.in_extents) / count(one);
    const double share = 1 / static_cast<double>(volumes * std::ssize(stages_));
    for (std::int64_t i = 0; const std::optional<Region> volume = nth_box(whole(step_.in_extents), one, i); ++i) {
      for (const Stage& stage : stages_) {
        Region region = whole(stage.extents);
        for (const Slot slot : all_slots) region[slot] = is_taken_in_turn_[slot] ? (*volume)[slot] : region[slot];
        for (std::int64_t k = 0; const std::optional<Region> box = nth_box(region, stage.lengths, k); ++k) {
          run_box(stage, *box);
          done_ +=
              share * static_cast<double>(count(extents_of(*box))) / static_cast<double>(count(extents_of(region)));
          workspace_.advance(std::min(done_, 1.0));
        }
      }
    }
  }

 private:
  [[nodiscard]] Extents volume_of(Extents extents) const {
    for (const Slot slot : all_slots) extents[slot] = is_taken_in_turn_[slot] ? 1 : extents[slot];
    return extents;
  }

  /// The passes along y and x go together if a plane fits.
  Stage next_stage(std::span<const LinePass> rest) {
    const auto leading = [&](const auto& belongs) {
      return rest.first(std::ranges::find_if_not(rest, belongs, &LinePass::slot) - rest.begin());
    };
    Stage stage{leading([](Slot slot) { return slot >= slot_y; }),
                stages_.empty() ? step_.in_extents : stages_.back().passes.back().extents};
    if (stage.passes.empty() || !fits(stage, block_within(stage, 0))) {
      stage.passes = leading([&](Slot slot) { return slot == rest.front().slot; });
    }
    std::int64_t samples = std::min(workspace_.room(), most_block_bytes) / size_of(step_.work_type);
    while (samples > 0 && !fits(stage, block_within(stage, samples))) samples = samples * 3 / 4;
    stage.lengths = block_within(stage, samples);

    const Extents& made = stage.passes.back().extents;
    stage.from = stages_.empty() ? 0 : stages_.back().to;
    if (stage.passes.size() == rest.size()) {
      stage.to = workspace_.result();
    } else {
      stage.to =
          !stages_.empty() && made == stage.extents ? stage.from : workspace_.spool(volume_of(made), step_.work_type);
    }
    return stage;
  }

  /// The block of about that many samples, or else the smallest, that lies in the fewest runs.
  [[nodiscard]] Extents block_within(const Stage& stage, std::int64_t samples) const {
    const Extents limits = volume_of(stage.extents);
    Extents lengths{1, 1, 1, 1, 1};
    for (const LinePass& pass : stage.passes) lengths[pass.slot] = limits[pass.slot];
    for (std::size_t slot = slot_count; slot-- > 0;) {
      if (lengths[slot] == limits[slot]) continue;
      // A complex number is not to be cut in two.
      const std::int64_t unit = slot == slot_x ? 2 : 1;
      lengths[slot] = std::min(std::max(samples / count(lengths) / unit * unit, unit), limits[slot]);
      if (lengths[slot] < limits[slot]) break;
    }
    return lengths;
  }

  [[nodiscard]] bool fits(const Stage& stage, const Extents& lengths) const {
    std::vector<std::pair<Extents, std::int64_t>> blocks_and_room;
    Extents extents = stage.extents;
    Region box = whole(lengths);
    for (const LinePass& pass : stage.passes) {
      const std::int64_t before = pass.in_place ? 0 : count(extents_of(box));
      box = box_after(pass, std::exchange(extents, pass.extents), box);
      const std::int64_t room = workspace_.room() - (before + count(extents_of(box))) * size_of(step_.work_type);
      if (room < 0) return false;
      blocks_and_room.emplace_back(extents_of(box), room);
    }
    // Asking for scratch takes a plan for each FFT, so it comes last.
    return std::ranges::equal(stage.passes, blocks_and_room, [](const LinePass& pass, const auto& block_and_room) {
      return pass.scratch_bytes(block_and_room.first) <= block_and_room.second;
    });
  }

  void run_box(const Stage& stage, Region box) {
    const auto in_image = [&](Workspace::Image image) {
      Region own = box;
      const bool is_spool = image != 0 && image != workspace_.result();
      for (const Slot slot : all_slots) own[slot] = is_spool && is_taken_in_turn_[slot] ? Interval{0, 1} : own[slot];
      return own;
    };
    const DType work = step_.work_type;
    Block block = workspace_.read(stage.from, in_image(stage.from), work);
    block.window = dense_window(block.window.data, work, box);
    Extents extents = stage.extents;
    for (const LinePass& pass : stage.passes) {
      box = box_after(pass, std::exchange(extents, pass.extents), box);
      Block next = pass.in_place ? block : workspace_.allocate(box, work);
      pass.run(block.window, next.window);
      block = std::move(next);
    }
    workspace_.write(stage.to, dense_window(block.window.data, work, in_image(stage.to)));
  }

  const Step& step_;
  Workspace& workspace_;
  std::vector<LinePass> passes_;
  PerSlot<bool> is_taken_in_turn_{};
  std::vector<Stage> stages_;
  double done_ = 0;
};

class AxisByAxis final : public Procedure {
 public:
  explicit AxisByAxis(Step step) : step_(std::move(step)) {}

  [[nodiscard]] std::int64_t least_bytes() const override {
    std::int64_t longest = 0;
    for (const Slot slot : all_slots) {
      if (!std::get<Transform>(step_.rule).whole[slot]) continue;
      longest = std::max({longest, transform_lengths(step_)[slot], step_.out_extents[slot]});
    }
    return least_bytes_per_sample * (longest + 64);
  }

  /// It waits on the disk, which no GPU helps with.
  [[nodiscard]] double cost() const override { return 0; }

  std::optional<Table> run(Workspace& workspace) const override {
    SpooledTransform(step_, workspace).run();
    return std::nullopt;
  }

 private:
  Step step_;
};

std::int64_t divisible_samples(const Node& node) {
  const auto* const transform = std::get_if<Transform>(&node.step.rule);
  if (transform == nullptr) return 0;
  Extents lengths = transform_lengths(node.step);
  for (const Slot slot : all_slots) {
    if (transform->whole[slot]) lengths[slot] = std::max(lengths[slot], node.step.out_extents[slot]);
  }
  return count(lengths) > std::ranges::max(lengths) ? count(lengths) : 0;
}

}  // namespace

std::int64_t largest_transform(const Program& program) {
  std::int64_t largest = 0;
  for (const Node& node : program.nodes) largest = std::max(largest, divisible_samples(node));
  return largest;
}

Program axis_by_axis(Program program) {
  // To count clipped samples, a program has a step twice: unrounded first, and then rounded.
  std::map<const TransformRule*, NodeId> made;
  for (NodeId id = 0; id < program.nodes.size(); ++id) {
    if (divisible_samples(program.nodes[id]) == 0) continue;
    const auto [step, inputs] = Node(program.nodes[id]);
    const auto [first, is_new] = made.try_emplace(std::get<Transform>(step.rule).rule.get(), id);
    if (!is_new) {
      const DType unrounded = program.nodes[first->second].step.out_type;
      program.nodes[id] = {conversion_step(step.out_extents, unrounded, step.out_type, step.interleaved),
                           {first->second}};
      continue;
    }
    program.nodes[id] = {copy_step(step.out_extents, step.out_type)};
    const bool is_result = program.result == id;
    const auto later = std::ranges::find_if(program.phases, [&](const Phase& phase) { return phase.image >= id; });
    const Performing work{std::make_shared<const AxisByAxis>(step), {}, id, is_result && later == program.phases.end()};
    program.phases.insert(later, {"Fourier transform", inputs.front(), work});
    if (!is_result) continue;
    program.result = program.nodes.size();
    program.nodes.push_back({copy_step(step.out_extents, step.out_type, step.interleaved), {id}});
  }
  return program;
}

}  // namespace tamis
