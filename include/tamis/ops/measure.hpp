#pragma once

#include <string_view>

#include "tamis/operands.hpp"
#include "tamis/pipeline.hpp"

namespace tamis {

/// A table with a row for each label: its size, centre and box, and the statistics of its intensities.
struct Measure {
  static constexpr std::string_view name = "measure";

  /// It may have channels where the labels have none.
  SecondInput intensity{};
  bool by_index = false;
};

inline Table measure(const ConstView& in, const Measure& options = {}, const Context& context = {}) {
  return tabulate(in, {options}, context);
}

}  // namespace tamis
