#pragma once

#include <optional>
#include <string_view>

#include "tamis/operands.hpp"
#include "tamis/pipeline.hpp"

namespace tamis {

/// A table of the maxima of a difference of Gaussians, with their positions between the samples.
struct Spots {
  static constexpr std::string_view name = "spots";

  PerAxis<Length> sigma{};
  /// Without it, the run throws an `ArgumentError` that says how many spots some values would keep.
  std::optional<double> threshold{};
  PerAxis<Length> sigma2{};
  bool dark = false;
  /// Labels.
  SecondInput within{};
  bool by_index = false;
};

inline Table spots(const ConstView& in, const Spots& options, const Context& context = {}) {
  return tabulate(in, {options}, context);
}

}  // namespace tamis
