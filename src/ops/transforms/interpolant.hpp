// The options that the transforms share, and the choice of their method.
#pragma once

#include <optional>
#include <vector>

#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "tamis/transform.hpp"

namespace tamis {

/// Further than this from the array, in samples, a position has too few digits left.
inline constexpr double farthest_position = 0x1p36;

/// Call it only if some output lies between samples, since it refuses an image that may be a mask.
Interpolant interpolant_for(Builder& builder, std::optional<Interpolant> chosen,
                            Interpolant fallback = Interpolant::cubic);

template <class Kind>
Borders transform_borders(const Builder& builder, const Kind& options) {
  return builder.borders(options.border, options.value, Border::constant);
}

/// With `confine`, the constant has a use under any border.
template <class Kind>
Borders confinable_borders(const Builder& builder, const Kind& options) {
  if (!options.confine) return transform_borders(builder, options);
  Borders borders = builder.borders(options.border, std::nullopt, Border::constant);
  borders.value = options.value.value_or(0);
  return borders;
}

template <class Kind>
Option confine_option() {
  return option<&Kind::confine>("confine", "", "Give the constant beyond the outermost samples, whatever the border");
}

/// `own`, and then the method, the border and the type.
template <class Kind>
std::vector<Option> with_interpolation(
    std::vector<Option> own, std::string_view method_help = "The interpolation (default cubic; for labels, nearest)") {
  own.insert(own.end(), {option<&Kind::method>("method", "NAME", method_help),
                         border_option<Kind>("What lies outside the array, per axis (default constant)"),
                         value_option<Kind>(), dtype_option<Kind>()});
  return own;
}

}  // namespace tamis
