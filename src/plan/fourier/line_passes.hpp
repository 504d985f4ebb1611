// A Transform as passes that each need only one slot whole.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "plan/procedure.hpp"

namespace tamis {

/// It works on dense blocks of the working type. A complex number is two neighbours along x.
struct LinePass {
  /// A block has all of this slot, and any part of the others.
  Slot slot;
  /// Of the whole image that it makes.
  Extents extents;
  /// Its two windows are to be the same. That never holds of the first pass.
  bool in_place;
  std::function<void(const Window& in, const Window& out)> run;
  /// For an output block of those extents.
  std::function<std::int64_t(const Extents& out)> scratch_bytes;
};

/// They must not outlive the workspace.
std::vector<LinePass> line_passes(const Step& step, Workspace& workspace);

/// The lengths of the forward transforms of a Transform step: 1 along the slots that it leaves alone.
Extents transform_lengths(const Step& step);

}  // namespace tamis
