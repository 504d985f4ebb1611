#include "ops/motion/boxes.hpp"

#include <algorithm>
#include <vector>

#include "core/arithmetic.hpp"

namespace tamis {

void for_each_fitting(const Region& box, std::int64_t least, const std::function<bool(const Region&)>& fits,
                      const std::function<void(const Region&)>& work) {
  // Long rows are cheap to read from a file.
  const auto urgency = [&](const Region& part, Slot slot) -> std::int64_t {
    return part[slot].size() <= least ? 0 : part[slot].size() * (slot == slot_x ? 1 : 4);
  };
  for (std::vector<Region> waiting{box}; !waiting.empty();) {
    Region part = waiting.back();
    Slot longest = slot_z;
    for (const Slot slot : {slot_y, slot_x}) longest = urgency(part, slot) > urgency(part, longest) ? slot : longest;
    const bool has_frames = part[slot_t].size() > 1;
    if (fits(part) || (!has_frames && urgency(part, longest) == 0)) {
      waiting.pop_back();
      work(part);
      continue;
    }
    const Slot slot = has_frames ? slot_t : longest;
    waiting.back()[slot].begin = part[slot].end = part[slot].begin + ceil_div(part[slot].size(), 2);
    waiting.push_back(part);
  }
}

Region scaled_box(Region box, const Triple& factors, const Triple& margins, const Triple& lengths) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Interval& along = box[slot_z + axis];
    along = {std::max<std::int64_t>(along.begin * factors[axis] - margins[axis], 0),
             std::min(along.end * factors[axis] + margins[axis], lengths[axis])};
  }
  return box;
}

}  // namespace tamis
