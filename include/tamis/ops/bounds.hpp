#pragma once

#include <string_view>

#include "tamis/pipeline.hpp"

namespace tamis {

/// A table of the box around the samples that are not 0: `z0`, `z1` and so on, half open. It has one row, or none.
struct Bounds {
  static constexpr std::string_view name = "bounds";
};

inline Table bounds(const ConstView& in, const Context& context = {}) { return tabulate(in, {Bounds{}}, context); }

}  // namespace tamis
