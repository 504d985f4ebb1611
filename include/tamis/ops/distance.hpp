#pragma once

#include <optional>
#include <string_view>

#include "tamis/pipeline.hpp"

namespace tamis {

/// The Euclidean distance to the nearest 0, as float32, in the spacing's unit where that is known.
struct Distance {
  static constexpr std::string_view name = "distance";

  std::optional<DType> dtype{};
};

inline void distance(const ConstView& in, const View& out, const Distance& options = {}, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array distance(const ConstView& in, const Distance& options = {}, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
