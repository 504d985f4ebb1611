// Blurring a block by a PSF, and by its mirror image.
#pragma once

#include <cstdint>
#include <memory>

#include "ops/deconvolution/psf.hpp"
#include "plan/deconvolution/toolkit.hpp"
#include "plan/procedure.hpp"

namespace tamis {

/// What is deconvolved by what.
struct Optics {
  Psf psf;
  PerSpatialSlot<Border> border;
  /// float32 or float64.
  DType precision;
};

/// For blocks of one size, each of which has the border on all its sides. It holds the work planes.
class Blur {
 public:
  virtual ~Blur() = default;

  /// Where the block is, which changes with each blur.
  [[nodiscard]] const WorkPlanes& work() const { return work_; }
  virtual void apply(bool adjoint) = 0;

 protected:
  WorkPlanes work_;
};

/// What one takes of the room.
std::int64_t blur_bytes(const Optics& optics, const PerSpatialSlot<std::int64_t>& size);
/// The multiply-adds that one blur is worth, per sample.
double blur_cost(const Optics& optics);

std::unique_ptr<Blur> make_blur(const Optics& optics, const PerSpatialSlot<std::int64_t>& size, Workspace& workspace);

}  // namespace tamis
