// The kernels that procedures are written with. Each engine has every family of them.
#pragma once

namespace tamis {

class DeconvolutionToolkit;
class FftToolkit;

struct Toolkits {
  const DeconvolutionToolkit* deconvolution = nullptr;
  const FftToolkit* fft = nullptr;
};

}  // namespace tamis
