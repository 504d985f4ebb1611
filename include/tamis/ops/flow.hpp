#pragma once

#include <optional>
#include <string_view>

#include "tamis/motion.hpp"
#include "tamis/pipeline.hpp"

namespace tamis {

/// The field u, in samples, for which in[p + u(p)] is the reference. Its axes are t, if the image has that, then c with
/// a component for each spatial axis, and then those.
struct Flow {
  static constexpr std::string_view name = "flow";

  Reference to{};
  /// Of the window that each vector is fitted in. By default it is 5 samples.
  PerAxis<Length> sigma{};
  /// The channel that is compared. By default it is the mean of all.
  std::optional<IndexOrName> channel{};
  std::optional<DType> dtype{};
};

inline void flow(const ConstView& in, const View& out, const Flow& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array flow(const ConstView& in, const Flow& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
