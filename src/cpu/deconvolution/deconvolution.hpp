// Richardson-Lucy's kernels on the CPU.
#pragma once

#include "plan/deconvolution/toolkit.hpp"

namespace tamis::cpu {

const DeconvolutionToolkit& deconvolution_toolkit();

}  // namespace tamis::cpu
