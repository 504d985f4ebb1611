#include "plan/objects/toolkit.hpp"

#include "core/arithmetic.hpp"
#include "plan/statistics/keys.hpp"
#include "plan/toolkits.hpp"

namespace tamis {

// Past the magnitude of a float's infinity lie those of its NaNs.
objects::Foreground::Foreground(DType dtype)
    : magnitude(nonzero_bits(dtype)), largest(magnitude >> fraction_bits(dtype) << fraction_bits(dtype)) {}

std::int64_t objects::Components::most_bytes(const Extents& extents) {
  // Two marks and a count for each word of a row, on either device; and every sample may be a run, with a parent, a
  // mark for roots and its share of their count.
  const std::int64_t words = extents[slot_z] * extents[slot_y] * ceil_div(extents[slot_x], 64);
  return 24 * words + 17 * tamis::count(extents) / 4 + 8 * kib;
}

const ObjectToolkit& object_toolkit_of(const Workspace& workspace) { return *workspace.engine().toolkits().objects; }

}  // namespace tamis
