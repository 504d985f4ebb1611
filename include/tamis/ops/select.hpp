#pragma once

#include <string_view>

#include "tamis/operands.hpp"
#include "tamis/pipeline.hpp"

namespace tamis {

/// Takes one index along some axes, and drops those: `{.at = {{"c", "DAPI"}, {"t", 0}}}`.
struct Select {
  static constexpr std::string_view name = "select";

  PerAxis<IndexOrName> at{};
};

inline void select(const ConstView& in, const View& out, const Select& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array select(const ConstView& in, const Select& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
