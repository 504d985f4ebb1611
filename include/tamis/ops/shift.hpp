#pragma once

#include <optional>
#include <string_view>

#include "tamis/pipeline.hpp"
#include "tamis/table.hpp"
#include "tamis/transform.hpp"

namespace tamis {

/// out[p] = in[p - by], on the same grid. Whole samples are copied exactly.
struct Shift {
  static constexpr std::string_view name = "shift";

  PerAxis<Length> by{};
  /// In place of `by`: a row for each time point, with its shift in samples in the columns `z`, `y` and `x`.
  std::optional<Table> table{};
  /// By default `cubic`, or for labels `nearest`.
  std::optional<Interpolant> method{};
  /// By default `constant`.
  PerAxis<Border> border{};
  std::optional<double> value{};
  std::optional<DType> dtype{};
};

inline void shift(const ConstView& in, const View& out, const Shift& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array shift(const ConstView& in, const Shift& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
