#include "plan/aspects.hpp"

#include <algorithm>

#include "core/overloaded.hpp"

namespace tamis {

namespace {

/// Whether it gives truth values or indices in place of the values that it takes.
bool classifies(const Rule& rule) {
  if (const auto* const projection = std::get_if<Projection>(&rule)) return projection->statistic == Statistic::argmax;
  const auto* const arithmetic = std::get_if<Pointwise>(&rule);
  if (arithmetic == nullptr || arithmetic->instructions.empty()) return false;
  const Pointwise::Action last = arithmetic->instructions.back().action;
  return last == Pointwise::Action::above || last == Pointwise::Action::not_above;
}

}  // namespace

bool moves_along(const Step& step, Slot slot) {
  if (step.in_extents[slot] != step.out_extents[slot]) return true;
  // Channels have no places between them, so any pass along them makes others.
  const auto resamples = [&](const Passes& passes) {
    const auto& pass = passes.along[slot];
    return pass && (slot == slot_c || std::holds_alternative<Resampling>(pass->rule));
  };
  return std::visit(Overloaded{resamples, [&](const Vote& vote) { return resamples(vote.weights); },
                               [&](const Gather& gather) {
                                 return gather.along[slot].table != nullptr || gather.along[slot].offset != 0;
                               },
                               [&](const Permutation& permutation) { return permutation.to[slot] != slot; },
                               [&](const Remap&) { return slot >= slot_z; }, [](const auto&) { return false; }},
                    step.rule);
}

Aspects aspects_of(const Step& step) {
  const auto moves = [&](Slot slot) { return moves_along(step, slot); };
  const bool copies = std::holds_alternative<Gather>(step.rule) || std::holds_alternative<Permutation>(step.rule);
  return {.samples = !copies,
          .scale = classifies(step.rule),
          .grid = moves(slot_z) || moves(slot_y) || moves(slot_x),
          .channels = moves(slot_c),
          .times = moves(slot_t)};
}

bool blends(const Rule& rule) { return !keeps_samples(rule) && !std::holds_alternative<Pointwise>(rule); }

Aspects aspects_along(Axis axis) {
  return {.grid = is_spatial(axis), .channels = axis == Axis::c, .times = axis == Axis::t};
}

void drop_falsified(Description& image, const Aspects& changed) {
  image.records = image.records.after(changed);
  if (changed.channels) image.vector_frame.reset();
  if (!changed.scale) return;
  // A derivative or a difference of alpha is no opacity, and nothing may be weighed by it.
  if (image.color == Color::rgba || image.color == Color::gray_alpha) image.color = Color::unknown;
  for (Display& display : image.displays) display.range.reset();
  if (std::ranges::count(image.displays, Display{}) == std::ssize(image.displays)) image.displays.clear();
}

}  // namespace tamis
