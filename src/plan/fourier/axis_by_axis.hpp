// Transforms of planes and volumes that do not fit in memory: one axis at a time, through spools.
#pragma once

#include <cstdint>

#include "plan/program.hpp"

namespace tamis {

/// The samples in the largest plane or volume that the program transforms; 0 if it transforms single lines at most.
std::int64_t largest_transform(const Program& program);

/// A program with the same result, in which a procedure stands in for each such transform.
Program axis_by_axis(Program program);

}  // namespace tamis
