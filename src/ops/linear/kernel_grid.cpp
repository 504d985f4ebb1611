#include "ops/linear/kernel_grid.hpp"

#include <cmath>

#include "core/units.hpp"

namespace tamis {

void check_cover(const Builder& builder, const OptionName& option, const Extents& size) {
  PerSlot<bool> present{};
  for (const Axis axis : builder.shape().axes()) {
    present[builder.slot(axis)] = true;
    if (size[builder.slot(axis)] > 1) builder.require_certain(axis);
  }
  for (const Slot slot : all_slots) {
    if (size[slot] == 1 || present[slot]) continue;
    builder.refuse(option, " has ", slot_count - slot, " axes, but the input (", builder.shape().letters(),
                   ") has fewer spatial ones; give one with no more axes than that");
  }
}

std::vector<OtherSpacing> other_spacings(const Builder& builder, const Description& kernel) {
  // Spacings are typed with few digits, and this little moves no weight of a usual kernel by a sample.
  constexpr double same_spacing = 0.005;
  std::vector<OtherSpacing> others;
  const Geometry& own = builder.image().geometry;
  for (const Axis axis : builder.shape().axes()) {
    for (const Axis covering : kernel.shape.axes()) {
      if (kernel.shape.length(covering) == 1 || slot_of(kernel.shape, covering) != builder.slot(axis)) continue;
      const std::optional<double> ours = own.spacing[axis];
      std::optional<double> theirs = kernel.geometry.spacing[covering];
      if (!ours || !theirs) continue;
      if (own.unit && kernel.geometry.unit) theirs = convert_length(*theirs, *kernel.geometry.unit, *own.unit);
      if (std::abs(*theirs - *ours) > same_spacing * *ours) others.push_back({axis, covering, *ours, *theirs});
    }
  }
  return others;
}

}  // namespace tamis
