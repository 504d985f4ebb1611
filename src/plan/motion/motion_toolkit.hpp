// The kernels of `register` and `flow`. Spans and vectors are in the host's memory, and pointers in the device's.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "plan/engine.hpp"
#include "plan/motion/correlation.hpp"
#include "plan/motion/flow_maps.hpp"

namespace tamis {

class MotionToolkit {
 public:
  virtual ~MotionToolkit() = default;

  /// Taking on more than this at a time gains nothing.
  [[nodiscard]] virtual std::int64_t batch_bytes() const = 0;

  /// Calls the map for every frame and place of its `out`.
  virtual void apply(const VolumeMap& map, const Queue& queue) const = 0;

  /// Makes a dense tile of `lengths` from each patch.
  virtual void cut(std::span<const Patch> patches, const Triple& lengths, float* tiles, const Queue& queue) const = 0;
  /// `spectra` has, for each pair and each of its `tiles`, the fixed half spectrum and then the moving one.
  virtual void correlate(const float* spectra, std::int64_t tiles, const CrossSpectra& sums, bool adds,
                         const Queue& queue) const = 0;
  /// Makes the half spectrum of each pair's correlation, as `peak_smoothing` describes it.
  virtual void whiten(const CrossSpectra& sums, float* spectra, const Queue& queue) const = 0;
  /// The `refined_peak` at the first maximum of each.
  [[nodiscard]] virtual std::vector<Displacement> find_peaks(const float* correlations, const Triple& lengths,
                                                             std::int64_t count, const Queue& queue) const = 0;
  /// For each probe, a slope for each of the `correlation_blurs`.
  [[nodiscard]] virtual std::vector<Slope> find_slopes(const CrossSpectra& sums, std::span<const Probe> probes,
                                                       const Queue& queue) const = 0;
};

}  // namespace tamis
