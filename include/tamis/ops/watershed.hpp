#pragma once

#include <optional>
#include <string_view>

#include "tamis/operands.hpp"
#include "tamis/pipeline.hpp"

namespace tamis {

/// Gives each sample the label of the seed that it reaches over the lowest pass, as uint32.
struct Watershed {
  static constexpr std::string_view name = "watershed";

  SecondInput seeds{};
  SecondInput mask{};
  bool by_index = false;
  std::optional<DType> dtype{};
};

inline void watershed(const ConstView& in, const View& out, const Watershed& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array watershed(const ConstView& in, const Watershed& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
