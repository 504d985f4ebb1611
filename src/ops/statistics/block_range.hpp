// How large the samples of a procedure's block are.
#pragma once

#include "plan/procedure.hpp"
#include "tamis/description.hpp"

namespace tamis {

/// Of its finite samples and 0.
Range block_range(const Workspace& workspace, const Block& block);

/// The power of two that brings `largest` near 1, as far as it is a number of that float type. It is 1 for 0.
double normalizing_scale(double largest, DType dtype);

}  // namespace tamis
