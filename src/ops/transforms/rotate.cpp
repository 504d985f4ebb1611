// Turning an image about its centre.
#include "tamis/ops/rotate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "ops/transforms/degrees.hpp"
#include "ops/transforms/remapping.hpp"
#include "plan/geometry.hpp"

namespace tamis {

namespace {

/// In the order z, y, x, however they are named or stored.
std::array<Axis, 2> plane_of(const Builder& builder, const Rotate& options) {
  const std::string letters = options.plane.value_or("yx");
  PerAxis<bool> named;
  for (const char name : letters) named.set(axis_named(name), true);
  const auto is_named = [&](Axis axis) { return named.names(axis); };
  const std::array all{Axis::z, Axis::y, Axis::x};
  if (letters.size() != 2 || std::ranges::count_if(all, is_named) != 2) {
    builder.refuse("plane"_option, " is '", letters, "'; it must be ", example("yx"), ", ", example("zx"), " or ",
                   example("zy"));
  }
  builder.check_names("plane"_option, named);
  return {is_named(Axis::z) ? Axis::z : Axis::y, is_named(Axis::x) ? Axis::x : Axis::y};
}

void plan(Builder& builder, const Rotate& options) {
  const auto [cosine, sine] = turn_of(builder, options.angle);
  const std::array<Axis, 2> plane = plane_of(builder, options);
  const Shape shape = builder.shape();
  const PerAxis<double>& spacing = builder.image().geometry.spacing;
  const bool is_spaced = spacing[plane[0]] && spacing[plane[1]];
  const double aspect =
      is_spaced ? builder.spacing("angle"_option, plane[1]) / builder.spacing("angle"_option, plane[0]) : 1;
  const std::array<std::array<double, 2>, 2> turn{{{cosine, sine * aspect}, {-sine / aspect, cosine}}};
  const auto length_of = [&](const Shape& of, std::size_t i) { return static_cast<double>(of.length(plane[i])); };

  Remapping remapping{.result = shape, .method = options.method, .borders = transform_borders(builder, options)};
  for (std::size_t i = 0; i < plane.size() && options.expand; ++i) {
    const double extent = std::abs(turn[i][0]) * length_of(shape, 0) + std::abs(turn[i][1]) * length_of(shape, 1);
    const double length = std::clamp(extent + 0.5 + 1e-9, 1.0, static_cast<double>(max_length));
    remapping.result = with_length(remapping.result, plane[i], static_cast<std::int64_t>(length));
  }
  for (std::size_t i = 0; i < plane.size(); ++i) {
    MapRow& row = remapping.map[space_index(builder, plane[i])];
    row.offset = (length_of(shape, i) - 1) / 2;
    for (std::size_t j = 0; j < plane.size(); ++j) {
      row.slopes[space_index(builder, plane[j])] = turn[i][j];
      row.offset -= turn[i][j] * (length_of(remapping.result, j) - 1) / 2;
    }
  }
  append_remapping(builder, remapping);
  for (std::size_t i = 0; i < plane.size(); ++i) {
    follow_grid(builder.description(), plane[i], (length_of(shape, i) - length_of(remapping.result, i)) / 2, 1);
  }
}

}  // namespace

Declarations declare_rotate() {
  return {declare<Rotate>(
      plan, {.summary = "Turn the image about its centre",
             .details = "A positive angle turns a picture anticlockwise, as SciPy's does. Where the spacings differ, "
                        "the turn is rigid in space. The grid keeps its spacing and its centre.",
             .options = with_interpolation<Rotate>(
                 {option<&Rotate::angle>("angle", "DEG", "The angle, in degrees", Option::Use::required),
                  option<&Rotate::plane>("plane", "AXES", "The two axes that turn (default yx)"),
                  option<&Rotate::expand>("expand", "", "Make the result large enough to hold all of the input")}),
             .examples = {"photo.png level.png --angle -2.5", "stack.tif side.tif --angle 90 --plane zx --expand"},
             .doctest = R"(
>>> tamis.rotate(np.uint8([[1, 2, 3], [4, 5, 6]]), 90, expand=True)
array([[3, 6],
       [2, 5],
       [1, 4]], dtype=uint8)
)"})};
}

}  // namespace tamis
