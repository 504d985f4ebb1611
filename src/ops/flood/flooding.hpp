// The procedure of the watershed.
#pragma once

#include <cstdint>
#include <limits>

#include "plan/builder.hpp"

namespace tamis {

struct FloodOptions {
  /// Samples above this stay 0, as NaNs do, and no water crosses them.
  double highest = std::numeric_limits<double>::infinity();
  /// The label of the other samples that no seed reaches.
  std::uint32_t unreached = 0;
};

/// Floods the image from `seeds`, which have its extents, and goes on with the labels as uint32.
void append_flood(Builder& builder, NodeId seeds, const FloodOptions& options = {});

}  // namespace tamis
