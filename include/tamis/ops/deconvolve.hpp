#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tamis/pipeline.hpp"

namespace tamis {

/// Richardson-Lucy deconvolution, by a point spread function whose k axes cover the last k spatial axes, or by a
/// Gaussian one. Gives floats.
struct Deconvolve {
  static constexpr std::string_view name = "deconvolve";

  enum class Method { rl, accelerated };
  /// The brightest sample, or the one at index length / 2.
  enum class Center { peak, middle };

  std::optional<Array> psf{};
  PerAxis<Length> psf_sigma{};
  std::int64_t iterations = 10;
  Method method = Method::rl;
  std::optional<Center> psf_center{};
  PerAxis<Border> border{};
  std::optional<DType> dtype{};
};

inline void deconvolve(const ConstView& in, const View& out, const Deconvolve& options, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array deconvolve(const ConstView& in, const Deconvolve& options, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis
