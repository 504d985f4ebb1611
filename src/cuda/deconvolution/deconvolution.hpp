// Richardson-Lucy's kernels on a GPU.
#pragma once

#include "plan/deconvolution/toolkit.hpp"

namespace tamis::cuda {

const DeconvolutionToolkit& deconvolution_toolkit();

}  // namespace tamis::cuda
