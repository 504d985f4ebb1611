// Plain FFTs on dense arrays.
#pragma once

#include "plan/fourier/fft_toolkit.hpp"

namespace tamis::cpu {

const FftToolkit& fft_toolkit();

}  // namespace tamis::cpu
