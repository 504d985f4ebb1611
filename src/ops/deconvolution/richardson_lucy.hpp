#pragma once

#include <memory>

#include "ops/deconvolution/blocks.hpp"

namespace tamis {

std::shared_ptr<const Procedure> richardson_lucy(LucyJob job);

}  // namespace tamis
