// A quicker way to the same bits for the commonest filters of volumes of 8- and 16-bit samples.
#pragma once

#include <memory>

#include "cuda/filter/short_filter.hpp"
#include "plan/engine.hpp"

namespace tamis::cuda {

class IntegerVolumeFilter {
 public:
  /// Null if there is no kernel for it. `filter` is the step's, after `skip_conversion`.
  static std::unique_ptr<const IntegerVolumeFilter> of(const Step& step, const ShortFilter& filter);

  virtual ~IntegerVolumeFilter() = default;

  /// False if the strides do not allow it.
  [[nodiscard]] virtual bool try_to_run(const Window& in, const Window& out, const Queue& queue) const = 0;
};

}  // namespace tamis::cuda
