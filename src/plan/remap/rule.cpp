#include "plan/remap/rule.hpp"

#include <cmath>
#include <span>

namespace tamis {

InSpace<RemapAxis> RemapRule::axes_at(std::int64_t t) const {
  InSpace<RemapAxis> moved = axes;
  for (std::size_t a = 0; a < axes.size() && !time_offsets.empty(); ++a) moved[a].row.offset += time_offsets[t][a];
  return moved;
}

Interval RemapRule::reach(std::size_t a, const Region& outputs) const {
  const InSpace<Interval> box = in_space(outputs);
  if (slide) {
    if (space_slots[a] == slot_x) return outputs[slot_x];
    // The margin covers the slack of `sheet_taps`, and the nearest row is one of the two that would be blended.
    const double margin = (space_slots[a] == slot_y ? std::abs(*slide) : 0) * (1 + 1e-6) + 1e-6;
    const Range positions = axes[a].row.over(box);
    return {floor_of(positions.low - margin), floor_of(positions.high + margin) + 2};
  }
  MapRow lowest = axes[a].row;
  MapRow highest = lowest;
  if (!time_offsets.empty()) {
    const auto offsets = std::span(time_offsets).subspan(outputs[slot_t].begin, outputs[slot_t].size());
    const auto [least, greatest] = std::ranges::minmax(offsets, {}, [&](const auto& offset) { return offset[a]; });
    lowest.offset += least[a];
    highest.offset += greatest[a];
  }
  const Range moves = a >= first_displaced() ? displacements[a - first_displaced()] : Range{0, 0};
  return axes[a].indices({lowest.over(box).low + moves.low, highest.over(box).high + moves.high});
}

double RemapRule::cost() const {
  if (slide) return 8;
  const int samples = axes[0].taps * axes[1].taps * axes[2].taps;
  return 30 + 3.0 * samples;
}

}  // namespace tamis
