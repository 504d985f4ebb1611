// Blurring a block by a PSF, and by its mirror image.
#pragma once

#include <cstdint>
#include <functional>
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

/// For blocks of one size, each of which has the border on all its sides. It holds the block in a form of its own.
class Blur {
 public:
  /// Whether a visit finds the block in the work planes, and whether the block becomes what it leaves there.
  enum class Visit { writes, changes, reads };

  virtual ~Blur() = default;

  /// Calls `stage` for each run of planes.
  virtual void visit(Visit visit, const std::function<void(const WorkPlanes&)>& stage) = 0;
  virtual void apply(bool adjoint) = 0;
};

/// What one takes of the room. `in_place` is the toolkit's `convolves_in_place`.
std::int64_t blur_bytes(const Optics& optics, const PerSpatialSlot<std::int64_t>& size, bool in_place);
/// The multiply-adds that one blur is worth, per sample.
double blur_cost(const Optics& optics);

std::unique_ptr<Blur> make_blur(const Optics& optics, const PerSpatialSlot<std::int64_t>& size, Workspace& workspace);

}  // namespace tamis
