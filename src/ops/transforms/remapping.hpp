// From a map between two grids to the steps that resample through it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "ops/transforms/interpolant.hpp"
#include "plan/remap/rule.hpp"

namespace tamis {

/// From the slots of the result to those of the input.
using SpaceMap = InSpace<MapRow>;

inline constexpr SpaceMap identity_map{{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};

/// The spatial axes in the shape's order. They have the last slots.
std::vector<Axis> spatial_axes_in(const Shape& shape);

/// The number of a spatial axis in `InSpace`.
inline std::size_t space_index(const Builder& builder, Axis axis) { return builder.slot(axis) - slot_z; }

struct Remapping {
  SpaceMap map = identity_map;
  Shape result;
  std::optional<Interpolant> method{};
  Borders borders{};
  /// An axis that the map goes along in steps of more than a sample is smoothed first.
  bool antialias = false;
  /// Along these axes, the outputs beyond the extent of the input are the constant, whatever the border.
  InSpace<bool> is_confined{};
  /// The same along every axis, for the outputs beyond the centres of the outermost samples.
  bool ends_at_samples = false;
  /// An axis whose positions all miss whole numbers by less than this is not interpolated.
  double slack = 1e-9;
  /// As in `RemapRule`.
  std::vector<InSpace<double>> time_offsets{};
};

/// It leaves the geometry as it is.
void append_remapping(Builder& builder, Remapping remapping);

/// Appends what has to come before a `Remap`, and gives its rule. `remapping.method` is chosen, and the other axes
/// than those that are `between` samples have whole positions.
RemapRule prepare_remapping(Builder& builder, const Remapping& remapping, const InSpace<bool>& between);

/// Calls `append`, with the colours weighed by alpha if `method` blends them.
void with_alpha_weighed(Builder& builder, Interpolant method, double value, const std::function<void()>& append);

}  // namespace tamis
