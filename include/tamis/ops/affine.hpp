#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tamis/pipeline.hpp"
#include "tamis/transform.hpp"

namespace tamis {

/// Resamples through a linear map from the result to the input. Give one of the first two options.
struct Affine {
  static constexpr std::string_view name = "affine";

  /// out[p] = in[M p + b], with the rows (M b) over the spatial axes in the image's order.
  Matrix matrix{};
  std::optional<LinearTransform> transform{};
  /// At most one of these two gives the result's grid.
  PerAxis<std::int64_t> size{};
  std::optional<Description> like{};
  bool antialias = true;
  /// By default `cubic`, or for labels `nearest`.
  std::optional<Interpolant> method{};
  /// By default `constant`.
  PerAxis<Border> border{};
  std::optional<double> value{};
  std::optional<DType> dtype{};
  /// Beyond the outermost samples the result is `value`, whatever the border.
  bool confine = false;
  /// Of the lengths in `transform`. It has to be given for an image in another unit than mm.
  std::optional<Unit> transform_unit{};
};

inline void affine(const ConstView& in, const View& out, const Affine& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array affine(const ConstView& in, const Affine& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
