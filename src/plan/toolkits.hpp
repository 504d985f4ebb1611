// The kernels that procedures are written with. Each engine has every family of them.
#pragma once

namespace tamis {

class FftToolkit;

struct Toolkits {
  const FftToolkit* fft = nullptr;
};

}  // namespace tamis
