// Cutting work into boxes that fit.
#pragma once

#include <cstdint>
#include <functional>

#include "plan/fourier/blocks.hpp"
#include "plan/window.hpp"

namespace tamis {

/// Halves `box` until its parts fit, or are one frame and no longer than `least` in space, and calls `work` for each
/// straight after `fits`. Channels stay together.
void for_each_fitting(const Region& box, std::int64_t least, const std::function<bool(const Region&)>& fits,
                      const std::function<void(const Region&)>& work);

/// In space: `box` times `factors`, with `margins` on both sides, as far as it lies within `lengths`.
Region scaled_box(Region box, const Triple& factors, const Triple& margins, const Triple& lengths);

/// Of float32 samples.
inline std::int64_t float_bytes(const Region& box) { return 4 * count(extents_of(box)); }

}  // namespace tamis
