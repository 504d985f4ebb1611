#include "plan/steps/footprint.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/overloaded.hpp"
#include "plan/remap/rule.hpp"
#include "plan/steps/border.hpp"
#include "plan/steps/concatenation.hpp"

namespace tamis {

namespace {

// Gathers indices of one axis into a span.
class Cover {
 public:
  explicit Cover(std::int64_t length) : length_(length) {}

  void add(Interval part) {
    if (part.size() > 0) parts_.at(count_++) = part;
  }

  // Adds the samples that lie at `extended`, an interval of the extended axis.
  void add(Interval extended, Border border) {
    const std::int64_t n = length_;
    if (border == Border::constant) {
      add({std::max<std::int64_t>(extended.begin, 0), std::min(extended.end, n)});
      return;
    }
    const std::int64_t first = border_index(extended.begin, n, border);
    const std::int64_t last = border_index(extended.end - 1, n, border);
    if (border == Border::replicate || n == 1) {
      add({first, last + 1});
    } else if (border == Border::wrap) {
      add({first, std::min(first + extended.size(), n)});
      add({0, std::min(first + extended.size() - n, n)});
    } else {
      // A reflection moves one sample at a time, and turns only at the ends of the axis.
      const std::int64_t period = border_period(n, border);
      const auto passes = [&](std::int64_t i) { return floor_mod(i - extended.begin, period) < extended.size(); };
      add({passes(0) ? 0 : std::min(first, last), passes(n - 1) ? n : std::max(first, last) + 1});
    }
  }

  void add(const Pass* pass, Interval outputs) {
    if (pass) {
      add(reach(*pass, outputs), pass->border);
    } else {
      add(outputs);
    }
  }

  template <class Windowed>
  void add_windows(const Windowed& rule, Slot slot, Interval outputs) {
    add({outputs.begin - rule.anchor[slot], outputs.end - rule.anchor[slot] + rule.size[slot] - 1}, rule.border[slot]);
  }

  void add(const RemapRule& rule, Slot slot, const Region& outputs) {
    if (slot < slot_z) return add(outputs[slot]);
    const Interval extended = rule.reach(slot - slot_z, outputs);
    if (extended.size() > 0) add(extended, rule.axes[slot - slot_z].border);
  }

  void add(const Pick& pick, Interval outputs) {
    if (!pick.table) {
      add({outputs.begin + pick.offset, outputs.end + pick.offset}, pick.border);
      return;
    }
    Interval hull{length_, 0};
    for (const std::int64_t i : std::span(*pick.table).subspan(outputs.begin, outputs.size())) {
      if (i != outside) hull = {std::min(hull.begin, i), std::max(hull.end, i + 1)};
    }
    add(hull);
  }

  // Everything that was added, with only the widest gap left open. One sample if nothing was.
  Span span() {
    if (count_ == 0) return {{0, 1}};
    const std::span parts(parts_.data(), count_);
    std::ranges::partial_sort(parts, parts.end(), {}, &Interval::begin);
    Interval hull = parts.front();
    Interval widest{};
    for (const Interval& part : parts) {
      if (part.begin - hull.end > widest.size()) widest = {hull.end, part.begin};
      hull.end = std::max(hull.end, part.end);
    }
    if (widest.size() == 0) return {hull};
    return {{hull.begin, widest.begin}, {widest.end, hull.end}};
  }

 private:
  std::int64_t length_;
  // Two intervals of outputs, each read by both sides of a combination, each cut in two by a wrap.
  std::array<Interval, 8> parts_{};
  std::size_t count_ = 0;
};

Slots slots_mapped_to(const RemapRule& rule, Slot slot) {
  Slots slots;
  for (std::size_t b = 0; b < space_slots.size(); ++b)
    slots[space_slots[b]] = rule.axes[slot - slot_z].row.slopes[b] != 0;
  slots[slot_t] =
      std::ranges::any_of(rule.time_offsets, [&](const auto& offsets) { return offsets[slot - slot_z] != 0; });
  return slots;
}

void add_footprint(Cover& cover, const Step& step, Slot slot, const Region& outputs) {
  const Interval part = outputs[slot];
  const Interval line{0, step.in_extents[slot]};
  std::visit(Overloaded{[&](const Passes& passes) { cover.add(passes.along[slot].get(), part); },
                        [&](const Combination& both) {
                          cover.add(both.first.along[slot].get(), part);
                          cover.add(both.second.along[slot].get(), part);
                        },
                        [&](const Remap& remap) { cover.add(*remap.rule, slot, outputs); },
                        [&](const Gather& gather) { cover.add(gather.along[slot], part); },
                        [&](const Convolution& kernel) { cover.add_windows(kernel, slot, part); },
                        [&](const Transform& transform) { cover.add(transform.whole[slot] ? line : part); },
                        [&](const Pointwise&) { cover.add(part); }, [&](const Masking&) { cover.add(part); },
                        [&](const Permutation& permutation) { cover.add(outputs[permutation.to[slot]]); },
                        [&](const Concatenation&) { cover.add(concatenation_footprint(step, 0, slot, outputs)); },
                        [&](const Projection& projection) { cover.add(projection.slot == slot ? line : part); },
                        [&](const Vote& vote) { cover.add(vote.weights.along[slot].get(), part); },
                        [&](const Rank& rank) { cover.add_windows(rank, slot, part); }},
             step.rule);
}

}  // namespace

Span footprint(const Step& step, std::size_t input, Slot slot, const Region& outputs) {
  if (std::holds_alternative<Concatenation>(step.rule)) return {concatenation_footprint(step, input, slot, outputs)};
  if (input > 0 && step.others[input - 1].extents[slot] == 1) return {{0, 1}};
  if (input > 0 && !std::holds_alternative<Passes>(step.rule)) return {outputs[slot]};
  Cover cover(step.in_extents[slot]);
  add_footprint(cover, step, slot, outputs);
  return cover.span();
}

Slots footprint_slots(const Step& step, Slot slot) {
  if (std::holds_alternative<Remap>(step.rule) && slot >= slot_z) return slots_mapped_to(remap_rule_of(step), slot);
  if (const auto* const joining = std::get_if<Concatenation>(&step.rule)) return Slots().set(slot).set(joining->slot);
  const auto* const permutation = std::get_if<Permutation>(&step.rule);
  return Slots().set(permutation != nullptr ? permutation->to[slot] : slot);
}

Span needed(const Step& step, Slot slot, const Span& outputs) {
  Cover cover(step.in_extents[slot]);
  Region box = whole(step.out_extents);
  for (const Interval part : {outputs.first, outputs.second}) {
    box[slot] = part;
    if (part.size() > 0) add_footprint(cover, step, slot, box);
  }
  return cover.span();
}

}  // namespace tamis
