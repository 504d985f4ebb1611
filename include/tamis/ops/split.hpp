#pragma once

#include <optional>
#include <string_view>

#include "tamis/pipeline.hpp"

namespace tamis {

/// Labels the objects of a mask as uint32, with touching round ones apart.
struct Split {
  static constexpr std::string_view name = "split";

  PerAxis<Length> sigma{};
  std::optional<DType> dtype{};
};

inline void split(const ConstView& in, const View& out, const Split& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array split(const ConstView& in, const Split& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
