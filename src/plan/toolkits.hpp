// The kernels that procedures are written with. Each engine has every family of them.
#pragma once

namespace tamis {

class DeconvolutionToolkit;
class DistanceToolkit;
class FftToolkit;
class FloodToolkit;
class MotionToolkit;
class ObjectToolkit;

struct Toolkits {
  const DeconvolutionToolkit* deconvolution = nullptr;
  const DistanceToolkit* distance = nullptr;
  const FftToolkit* fft = nullptr;
  const FloodToolkit* flood = nullptr;
  const MotionToolkit* motion = nullptr;
  const ObjectToolkit* objects = nullptr;
};

}  // namespace tamis
