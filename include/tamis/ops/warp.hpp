#pragma once

#include <optional>
#include <string_view>

#include "tamis/operands.hpp"
#include "tamis/pipeline.hpp"
#include "tamis/transform.hpp"

namespace tamis {

/// out[p] = in[p + u(p)].
struct Warp {
  static constexpr std::string_view name = "warp";

  /// u, in samples. Its channels are the spatial axes, in the image's order.
  SecondInput field{};
  bool by_index = false;
  /// By default `cubic`, or for labels `nearest`.
  std::optional<Interpolant> method{};
  /// By default `constant`.
  PerAxis<Border> border{};
  std::optional<double> value{};
  std::optional<DType> dtype{};
  /// out[p] = in[u(p)], on the grid of the field.
  bool positions = false;
  /// Beyond the outermost samples the result is `value`, whatever the border.
  bool confine = false;
};

inline void warp(const ConstView& in, const View& out, const Warp& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array warp(const ConstView& in, const Warp& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
