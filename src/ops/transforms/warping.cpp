#include "ops/transforms/warping.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/samples.hpp"
#include "plan/reduction.hpp"
#include "plan/remap/rule.hpp"

namespace tamis {

namespace {

constexpr Workspace::Image warped_image = 0;
constexpr Workspace::Image field_image = 1;

/// A block of this many outputs is never cut for the room's sake, but only for its inputs'.
constexpr std::int64_t least_warp_block = 1024;
/// Larger blocks save nothing, and the progress would stand still.
constexpr std::int64_t most_warp_block = 1 << 24;
constexpr std::int64_t most_warp_block_on_gpu = 1 << 28;

/// Along the longest side, where rows count as a quarter of their length since files like them long.
std::array<Region, 2> halves_of(const Region& box) {
  const auto weight = [&](Slot slot) { return (box[slot].size() - 1) * (slot == slot_x ? 1 : 4); };
  const Slot slot = std::ranges::max(space_slots, {}, weight);
  std::array halves{box, box};
  halves[0][slot].end = halves[1][slot].begin = box[slot].begin + box[slot].size() / 2;
  return halves;
}

/// One run. A block of outputs is halved until it fits the room with its field, and again until its inputs do too.
class WarpRun {
 public:
  WarpRun(const Step& step, bool is_field_timed, Workspace& workspace)
      : step_(step),
        is_field_timed_(is_field_timed),
        workspace_(workspace),
        field_type_(step.others.front().dtype),
        kernel_(workspace.engine().prepare(step)),
        is_input_at_hand_(workspace.is_at_hand(warped_image, step.in_type)),
        is_all_at_hand_(is_input_at_hand_ && workspace.is_at_hand(field_image, field_type_) &&
                        workspace.is_at_hand(workspace.result(), step.out_type)) {}

  void compute(const Region& box) {
    const std::int64_t outputs = count(extents_of(box));
    const std::int64_t bytes = outputs * bytes_per_output(step_) + scratch_bytes(box);
    const std::int64_t most = workspace_.device().is_cuda() ? most_warp_block_on_gpu : most_warp_block;
    const bool is_too_large = is_all_at_hand_
                                  ? box[slot_z].size() > 1 && outputs > most
                                  : outputs > most || (outputs > least_warp_block && 2 * bytes > workspace_.room());
    if (is_too_large) {
      std::array halves = halves_of(box);
      // Whole planes are read and written where they lie.
      if (is_all_at_hand_) {
        halves = {box, box};
        halves[0][slot_z].end = halves[1][slot_z].begin = box[slot_z].begin + box[slot_z].size() / 2;
      }
      for (const Region& half : halves) compute(half);
      return;
    }
    std::vector<Block> field;
    for (std::int64_t c = 0; c < std::ssize(step_.others); ++c) {
      Region component = box;
      if (!is_field_timed_) component[slot_t] = {0, 1};
      component[slot_c] = {c, c + 1};
      field.push_back(workspace_.read(field_image, component, field_type_));
      field.back().window.spans[slot_t] = {box[slot_t]};
    }
    compute_with(field, box, workspace_.room() - bytes);
  }

  static std::int64_t bytes_per_output(const Step& step) {
    return size_of(step.out_type) + std::ssize(step.others) * size_of(step.others.front().dtype);
  }

 private:
  [[nodiscard]] std::int64_t scratch_bytes(const Region& box) const {
    return kernel_->scratch_bytes(extents_of(box), workspace_.queue().pool.threads());
  }

  /// `room` is what the inputs may take.
  void compute_with(const std::vector<Block>& field, const Region& box, std::int64_t room) {
    std::vector<Window> windows(1);
    for (const Block& component : field) {
      Window& window = windows.emplace_back(component.window);
      window.spans[slot_c] = {{0, step_.out_extents[slot_c]}};
      window.strides[slot_c] = 0;
      window = window.narrowed(box);
      window.spans[slot_c] = {{0, step_.out_extents[slot_c]}};
    }
    PerSlot<Span> needed = inputs_under(windows, box);
    Extents extents{};
    std::ranges::transform(needed, extents.begin(), &Span::size);
    // The parts of an input that wraps around are read beside it.
    const std::int64_t bytes =
        is_input_at_hand_ ? 0 : count(extents) * size_of(step_.in_type) * (wraps(needed) ? 2 : 1);
    if (bytes > std::max<std::int64_t>(room, 0) && count(extents_of(box)) > 1) {
      for (const Region& half : halves_of(box)) compute_with(field, half, room);
      return;
    }
    Region part = box;
    for (std::int64_t c = 0; c < step_.out_extents[slot_c]; ++c) {
      needed[slot_c] = {part[slot_c] = {c, c + 1}};
      const Block input = read_input(needed);
      const Block result = workspace_.blank(workspace_.result(), part);
      windows.front() = input.window;
      kernel_->run(windows, result.window, workspace_.queue());
      workspace_.write(workspace_.result(), result.window);
      done_ += count(extents_of(part));
      workspace_.advance(static_cast<double>(done_) / static_cast<double>(count(step_.out_extents)));
    }
  }

  [[nodiscard]] PerSlot<Span> inputs_under(const std::vector<Window>& windows, const Region& box) const {
    PerSlot<Span> spans{};
    if (is_input_at_hand_) {
      for (const Slot slot : all_slots) spans[slot] = {slot < slot_z ? box[slot] : Interval{0, step_.in_extents[slot]}};
      return spans;
    }
    RemapRule rule = remap_rule_of(step_);
    for (std::size_t i = 0; i < rule.displacements.size(); ++i)
      rule.displacements[i] = extremes_of(windows[1 + i], box);
    Step bounded = step_;
    bounded.rule = Remap{std::make_shared<const RemapRule>(std::move(rule))};
    for (const Slot slot : all_slots) spans[slot] = footprint(bounded, 0, slot, box);
    return spans;
  }

  /// Of the finite samples; 0 if there is none.
  [[nodiscard]] Range extremes_of(Window component, const Region& box) const {
    const Region all = whole(extents_of(box));
    for (const Slot slot : all_slots) component.spans[slot] = {all[slot]};
    const std::unique_ptr<Reducer> reducer = workspace_.engine().start({Tally{}, all, field_type_});
    reducer->add(component, all, workspace_.queue());
    const Summary record = reducer->finish(workspace_.queue());
    if (record[Tally::finite] == 0) return {0, 0};
    const auto value = [&](std::int64_t key) { return static_cast<double>(value_of_key(key, field_type_)); };
    return {value(~record[Tally::inverted_least]), value(record[Tally::greatest])};
  }

  static bool wraps(const PerSlot<Span>& spans) {
    return std::ranges::any_of(spans, [](const Span& span) { return span.second.size() > 0; });
  }

  [[nodiscard]] Block read_input(const PerSlot<Span>& spans) const {
    Region part{};
    std::ranges::transform(spans, part.begin(), &Span::first);
    if (!wraps(spans)) return workspace_.read(warped_image, part, step_.in_type);
    Extents extents{};
    std::ranges::transform(spans, extents.begin(), &Span::size);
    Block block = workspace_.allocate(whole(extents), step_.in_type);
    block.window.spans = spans;
    const std::unique_ptr<Kernel> copy = workspace_.engine().prepare(copy_step(step_.in_extents, step_.in_type));
    for (unsigned corner = 0; corner < 8; ++corner) {
      for (std::size_t a = 0; a < space_slots.size(); ++a) {
        const Span& span = spans[space_slots[a]];
        part[space_slots[a]] = (corner >> a & 1) != 0 ? span.second : span.first;
      }
      if (count(extents_of(part)) == 0) continue;
      const Block piece = workspace_.read(warped_image, part, step_.in_type);
      copy->run(piece.window, block.window.narrowed(part), workspace_.queue());
    }
    return block;
  }

  const Step& step_;
  bool is_field_timed_;
  Workspace& workspace_;
  DType field_type_;
  std::unique_ptr<Kernel> kernel_;
  bool is_input_at_hand_;
  bool is_all_at_hand_;
  std::int64_t done_ = 0;
};

class Warping final : public Procedure {
 public:
  Warping(Step step, const Step& field) : step_(std::move(step)), is_field_timed_(field.out_extents[slot_t] > 1) {
    Extents component = step_.out_extents;
    component[slot_c] = 1;
    const DType dtype = field.out_type == DType::float64 ? DType::float64 : DType::float32;
    step_.others.assign(field.out_extents[slot_c], {dtype, component});
  }

  /// The smallest blocks, and a kernel's scratch for them.
  [[nodiscard]] std::int64_t least_bytes() const override {
    return 2 * least_warp_block * WarpRun::bytes_per_output(step_) + 640 * kib;
  }

  [[nodiscard]] double cost() const override {
    return remap_rule_of(step_).cost() * static_cast<double>(count(step_.out_extents));
  }

  std::optional<Table> run(Workspace& workspace) const override {
    WarpRun run(step_, is_field_timed_, workspace);
    Region volume = whole(step_.out_extents);
    volume[slot_c] = {0, 1};
    for (std::int64_t t = 0; t < step_.out_extents[slot_t]; ++t) {
      volume[slot_t] = {t, t + 1};
      run.compute(volume);
    }
    return std::nullopt;
  }

 private:
  Step step_;
  bool is_field_timed_;
};

}  // namespace

std::shared_ptr<const Procedure> make_warping(const Step& step, const Step& field) {
  return std::make_shared<const Warping>(step, field);
}

}  // namespace tamis
