#pragma once

#include <string>
#include <string_view>

#include "tamis/pipeline.hpp"

namespace tamis {

/// Reverses some axes. If the image has an orientation, each sample keeps its place in space.
struct Flip {
  static constexpr std::string_view name = "flip";

  /// The axes, such as "x" or "yx".
  std::string along{};
};

/// Exchanges and reverses the spatial axes so that they point as near as they can in three directions.
struct Reorient {
  static constexpr std::string_view name = "reorient";

  /// Where x, y and z are to lead, such as "RAS" or "LPS".
  std::string to{};
};

inline void flip(const ConstView& in, const View& out, const Flip& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array flip(const ConstView& in, const Flip& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

inline void reorient(const ConstView& in, const View& out, const Reorient& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array reorient(const ConstView& in, const Reorient& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
