// The kernels that procedures are written with. Each engine has every family of them.
#pragma once

namespace tamis {

class DeconvolutionToolkit;
class DistanceToolkit;
class FftToolkit;
class FloodToolkit;
class ObjectToolkit;
class MotionToolkit;

struct Toolkits {
  const DeconvolutionToolkit* deconvolution = nullptr;
  const DistanceToolkit* distance = nullptr;
  const FftToolkit* fft = nullptr;
  const FloodToolkit* flood = nullptr;
  const ObjectToolkit* objects = nullptr;
  const MotionToolkit* motion = nullptr;
};

}  // namespace tamis
