// Plain FFTs on dense arrays.
#pragma once

#include "plan/fourier/fft_toolkit.hpp"

namespace tamis::cuda {

const FftToolkit& fft_toolkit();

}  // namespace tamis::cuda
