// Finding a dense field from coarse to fine.
//
// At each level of a pyramid the moving image is warped by the field, Lucas and Kanade's step is added, and the field
// is smoothed. Each of these passes goes over the whole level in boxes, between images that lie in memory or in spools,
// so no budget changes the result.
#pragma once

#include <cstdint>
#include <memory>

#include "ops/motion/comparison.hpp"
#include "plan/motion/correlation.hpp"

namespace tamis {

/// `sigmas` are those of the window. The result has the last `components` of z, y and x.
std::shared_ptr<const Procedure> make_flow_search(const Comparison& comparison, const Displacement& sigmas,
                                                  std::int64_t components);

}  // namespace tamis
