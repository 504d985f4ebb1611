// The CPU's kernels for distances and for the watershed.
#pragma once

#include "plan/flood/distance_toolkit.hpp"
#include "plan/flood/flood_toolkit.hpp"

namespace tamis::cpu {

const DistanceToolkit& distance_toolkit();
const FloodToolkit& flood_toolkit();

}  // namespace tamis::cpu
