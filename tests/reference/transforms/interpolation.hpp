// Values between the samples of an image.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "reference/alpha.hpp"
#include "reference/sums.hpp"
#include "support/draw.hpp"
#include "tamis/transform.hpp"

namespace tamis::reference {

/// A coordinate for each axis, by its number in `Axis`.
using Place = std::array<double, max_rank>;

inline double& along(Place& place, Axis axis) { return place[static_cast<std::size_t>(axis)]; }
inline double along(const Place& place, Axis axis) { return place[static_cast<std::size_t>(axis)]; }

/// A place in the input, and its share of an output. One that is not finite holds the constant.
struct Share {
  Place place;
  double weight = 1;
};

struct Sampling {
  Interpolant method;
  std::array<Border, max_rank> border;
  double value;
  std::optional<DType> dtype;
};

template <class Options>
Sampling sampling_of(const Image& image, const Options& options, Interpolant fallback = Interpolant::cubic) {
  if (image.description.content == Content::labels) fallback = Interpolant::nearest;
  Sampling sampling{options.method.value_or(fallback), {}, options.value.value_or(0), options.dtype};
  for (const Axis axis : {Axis::t, Axis::c, Axis::z, Axis::y, Axis::x}) {
    sampling.border[static_cast<std::size_t>(axis)] = border_of(options, axis).value_or(Border::constant);
  }
  return sampling;
}

std::vector<Axis> spatial_axes_of(const Shape& shape);

/// An image of `shape` whose sample at each place is the sum of its `shares` of the extended `image`.
Image interpolated(const Image& image, const Shape& shape, const Sampling& sampling,
                   const std::function<std::vector<Share>(const Place&)>& shares);

/// With a method, a border and at times a type.
template <class Options>
Options with_sampling(test::Random& random, const Description& image, Options options) {
  using enum Interpolant;
  // In a chain, the reference does not know that an earlier operation has made labels.
  if (random.chance(0.9) || image.content == Content::labels) {
    options.method = random.pick({nearest, linear, linear, cubic, cubic, spline});
  }
  // The spline's 28^3 weights take too long.
  if (options.method == spline && spatial_axes_of(image.shape).size() == 3 && image.shape.count() > 300) {
    options.method = cubic;
  }
  return test::with_border(random, image, options);
}

}  // namespace tamis::reference
