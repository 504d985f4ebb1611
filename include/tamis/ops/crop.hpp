#pragma once

#include <optional>
#include <string_view>

#include "tamis/ops/pad.hpp"
#include "tamis/pipeline.hpp"

namespace tamis {

/// Takes a region, which one of the first three options gives. With a border, the region may lie beyond the array.
struct Crop {
  static constexpr std::string_view name = "crop";

  PerAxis<Interval> region{};
  /// The region that an image with this description covers.
  std::optional<Description> like{};
  /// The box around the samples that are not 0. A `Plan` needs the pipeline to be `resolved` first.
  bool nonzero = false;
  PerAxis<Length> margin{};
  std::optional<Place> place{};
  PerAxis<Border> border{};
  std::optional<double> value{};
  std::optional<DType> dtype{};
};

inline void crop(const ConstView& in, const View& out, const Crop& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array crop(const ConstView& in, const Crop& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
