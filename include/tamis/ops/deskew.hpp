#pragma once

#include <optional>
#include <string_view>

#include "tamis/pipeline.hpp"
#include "tamis/transform.hpp"

namespace tamis {

/// Brings the planes of an oblique light sheet onto an upright grid with the spacing of their rows.
struct Deskew {
  static constexpr std::string_view name = "deskew";

  /// Between the sheet and the scan, in degrees.
  std::optional<double> angle{};
  /// From one plane to the next; by default the spacing along z.
  std::optional<Length> step{};
  /// `linear`, which is the default but for labels, or `nearest`.
  std::optional<Interpolant> method{};
  /// By default `constant`.
  PerAxis<Border> border{};
  std::optional<double> value{};
  std::optional<DType> dtype{};
};

inline void deskew(const ConstView& in, const View& out, const Deskew& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array deskew(const ConstView& in, const Deskew& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
