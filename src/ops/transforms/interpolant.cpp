#include "ops/transforms/interpolant.hpp"

#include <array>
#include <span>

namespace tamis {

template <>
std::span<const Named<Interpolant>> names() {
  using enum Interpolant;
  static constexpr auto table = std::to_array<Named<Interpolant>>(
      {{"nearest", nearest}, {"linear", linear}, {"cubic", cubic}, {"spline", spline}});
  return table;
}

Interpolant interpolant_for(Builder& builder, std::optional<Interpolant> chosen, Interpolant fallback) {
  if (chosen) return *chosen;
  return builder.defaults_to_labels("method"_option) ? Interpolant::nearest : fallback;
}

}  // namespace tamis
