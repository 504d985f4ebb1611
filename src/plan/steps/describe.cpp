// Steps in words, for the summary of a run.
#include <string>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "core/overloaded.hpp"
#include "plan/remap/rule.hpp"
#include "plan/steps/step.hpp"

namespace tamis {

namespace {

// Such as " y=9 x=9", from the slots where `number` is not zero.
template <class Number>
std::string per_slot(const Number& number) {
  std::string result;
  for (const Slot slot : all_slots) {
    if (const std::int64_t n = number(slot)) result += text(' ', "tczyx"[slot], '=', n);
  }
  return result;
}

std::string taps_of(const Passes& passes) {
  const Overloaded taps{[](const Filter& filter) -> std::int64_t { return std::ssize(filter.weights); },
                        [](const Mean& mean) { return mean.size; }, [](const Resampling& table) { return table.taps; }};
  return per_slot([&](Slot slot) { return passes.along[slot] ? std::visit(taps, passes.along[slot]->rule) : 0; });
}

const char* verb_of(const Passes& passes) {
  constexpr std::array verbs{"filter", "average", "resample"};
  std::size_t kind = 0;
  for (const auto& pass : passes.along) {
    if (pass) kind = pass->rule.index();
  }
  return verbs.at(kind);
}

std::string array_of(const Extents& extents, DType dtype) {
  std::string lengths;
  for (const Slot slot : all_slots) {
    if (extents[slot] > 1 || slot == slot_x) lengths += text(extents[slot], slot == slot_x ? ' ' : 'x');
  }
  return text(lengths, name_of(dtype));
}

}  // namespace

std::string describe(const Step& step) {
  const std::string work = std::visit(
      Overloaded{
          [](const Passes& passes) {
            return text(passes.before ? "arithmetic and " : "", verb_of(passes), ", taps", taps_of(passes));
          },
          [](const Combination& sides) {
            if (sides.kind == Combination::Kind::sum) return text("sum of filters, taps", taps_of(sides.first));
            if (sides.kind == Combination::Kind::magnitude)
              return text("magnitude of filters, taps", taps_of(sides.first));
            return text("difference, taps", taps_of(sides.first), " and", taps_of(sides.second));
          },
          [](const Remap& remap) {
            const auto taps = [&](Slot slot) { return slot >= slot_z ? remap.rule->axes[slot - slot_z].taps : 0; };
            return text(remap.rule->slide ? "deskew" : "interpolate", ", taps", per_slot(taps));
          },
          [](const Gather&) { return text("copy"); },
          [](const Convolution& kernel) {
            return text("convolve, taps", per_slot([&](Slot slot) { return slot >= slot_z ? kernel.size[slot] : 0; }));
          },
          [&](const Transform& transform) {
            return text("Fourier transform, lengths",
                        per_slot([&](Slot slot) { return transform.whole[slot] ? step.in_extents[slot] : 0; }));
          },
          [](const Pointwise& rule) { return text("arithmetic, instructions ", rule.instructions.size()); },
          [](const Masking&) { return text("mask"); }, [](const Permutation&) { return text("transpose"); },
          [](const Concatenation& rule) { return text("join along ", "tczyx"[rule.slot]); },
          [](const Projection& rule) { return text(name_of(rule.statistic), " along ", "tczyx"[rule.slot]); },
          [](const Vote& vote) { return text("vote, taps", taps_of(vote.weights)); },
          [](const Rank& rank) {
            return text("rank, window", per_slot([&](Slot slot) { return rank.size[slot] > 1 ? rank.size[slot] : 0; }));
          }},
      step.rule);
  return text(work, ": ", array_of(step.in_extents, step.in_type), " to ", array_of(step.out_extents, step.out_type));
}

}  // namespace tamis
