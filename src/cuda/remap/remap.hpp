// The kernels for steps of `Remap`.
#pragma once

#include <memory>

#include "plan/engine.hpp"

namespace tamis::cuda {

std::unique_ptr<Kernel> prepare_remap(const Step& step);

}  // namespace tamis::cuda
