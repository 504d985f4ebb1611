#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "tamis/operands.hpp"
#include "tamis/pipeline.hpp"

namespace tamis {

/// Puts other images after this one, along an axis that it has or a new one.
struct Join {
  static constexpr std::string_view name = "join";

  std::vector<SecondInput> with{};
  std::optional<Axis> along{};
  bool by_index = false;
  std::optional<DType> dtype{};
};

inline void join(const ConstView& in, const View& out, const Join& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array join(const ConstView& in, const Join& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
