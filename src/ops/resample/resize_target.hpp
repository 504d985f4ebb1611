// The grid that a resize asks for, whichever way it was named.
#pragma once

#include <array>
#include <optional>

#include "ops/resample/resampling.hpp"
#include "plan/builder.hpp"

namespace tamis {

struct AxisTarget {
  Positions positions;
  /// The spacing that was asked for, where the positions have exactly that.
  std::optional<double> spacing{};
  /// They are another image's, so some may lie where the input has no data.
  bool is_placed = false;
};

/// In the order of the shape's axes.
using ResizeTarget = std::array<AxisTarget, max_rank>;

void check_one_target(const Builder& builder, const Resize& options);

/// The axes of a `like` image point as the input's do.
ResizeTarget resize_target(const Builder& builder, const Resize& options);

/// The geometry of a result that is like `model`. `own` supplies it along the axes that were not resampled.
Geometry geometry_like(const Description& own, const Description& model);

}  // namespace tamis
