#pragma once

#include <optional>
#include <string_view>

#include "tamis/motion.hpp"
#include "tamis/pipeline.hpp"
#include "tamis/transform.hpp"

namespace tamis {

/// Finds each time point's translation, and shifts it onto the reference. `Report::findings` has the shifts.
struct Register {
  static constexpr std::string_view name = "register";

  Reference to{};
  /// The channel that is compared. By default it is the mean of all.
  std::optional<IndexOrName> channel{};
  /// These are as in `Shift`, but no border may wrap.
  std::optional<Interpolant> method{};
  PerAxis<Border> border{};
  std::optional<double> value{};
  std::optional<DType> dtype{};
};

// `register` is a keyword.

inline void register_frames(const ConstView& in, const View& out, const Register& options,
                            const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array register_frames(const ConstView& in, const Register& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
