// The kernels for steps of `Remap`.
#pragma once

#include <memory>

#include "plan/engine.hpp"

namespace tamis::cpu {

std::unique_ptr<Kernel> prepare_remap(const Step& step);

/// For a rule that has a `slide`.
std::unique_ptr<Kernel> prepare_sheet(const Step& step);

}  // namespace tamis::cpu
