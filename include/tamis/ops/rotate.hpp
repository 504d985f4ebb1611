#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tamis/pipeline.hpp"
#include "tamis/transform.hpp"

namespace tamis {

/// Turns the image about its centre, rigidly in space.
struct Rotate {
  static constexpr std::string_view name = "rotate";

  /// In degrees. In a plane yx, as it is shown, a positive one is anticlockwise.
  std::optional<double> angle{};
  /// Two spatial axes; by default y and x.
  std::optional<std::string> plane{};
  bool expand = false;
  /// By default `cubic`, or for labels `nearest`.
  std::optional<Interpolant> method{};
  /// By default `constant`.
  PerAxis<Border> border{};
  std::optional<double> value{};
  std::optional<DType> dtype{};
};

inline void rotate(const ConstView& in, const View& out, const Rotate& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array rotate(const ConstView& in, const Rotate& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
