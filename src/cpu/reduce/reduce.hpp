// Projections along an axis, and reductions over the whole image.
#pragma once

#include <memory>

#include "plan/engine.hpp"

namespace tamis::cpu {

std::unique_ptr<Kernel> prepare_projection(const Step& step);
std::unique_ptr<Reducer> start_reduction(const Reduction& reduction);
/// For the one rule that has to know where each sample lies.
std::unique_ptr<Reducer> start_nonzero_box(const Reduction& reduction);

}  // namespace tamis::cpu
