// Running a `Remap` whose footprint depends on a field.
#pragma once

#include <memory>

#include "plan/procedure.hpp"

namespace tamis {

/// Its inputs are the step's first, and the result of `field`, whose channels become the step's others. It finds the
/// bounds of the rule's displacements block by block.
std::shared_ptr<const Procedure> make_warping(const Step& step, const Step& field);

}  // namespace tamis
