// Turning an image about its centre.
#include "tamis/ops/rotate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>

#include "ops/transforms/degrees.hpp"
#include "ops/transforms/space.hpp"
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

/// From the result to the input, both counted in samples from their centres.
SpaceMap turn_in_samples(const Builder& builder, const Turn& turn, const std::array<Axis, 2>& plane) {
  const Geometry& geometry = builder.image().geometry;
  const Orientation orientation = geometry.orientation.value_or(Orientation{});
  const bool is_spaced = geometry.spacing[plane[0]] && geometry.spacing[plane[1]];
  const auto spacing = [&](Axis axis) { return is_spaced ? geometry.spacing[axis].value_or(0) : 1; };
  // The cosine between two axes, which is 0 but in a scan with a tilted gantry or the like.
  const auto lean = [&](Axis a, Axis b) {
    const Direction& first = direction_of(orientation, a);
    const double cosine = std::inner_product(first.begin(), first.end(), direction_of(orientation, b).begin(), 0.0);
    return is_spaced && std::abs(cosine) > same_direction ? cosine : 0;
  };
  const double cosine = lean(plane[0], plane[1]);
  const double sine = std::sqrt(1 - cosine * cosine);
  if (!(sine > same_direction))
    builder.refuse("the two axes of the plane are parallel in space; check the input's header");
  const double aspect = spacing(plane[1]) / spacing(plane[0]);
  const double across = turn.sine / sine;
  const std::size_t first = space_index(builder, plane[0]);
  const std::size_t second = space_index(builder, plane[1]);
  SpaceMap map = identity_map;
  map[first].slopes[first] = turn.cosine + across * cosine;
  map[first].slopes[second] = across * aspect;
  map[second].slopes[first] = -across / aspect;
  map[second].slopes[second] = turn.cosine - across * cosine;
  for (const Axis third : spatial_axes_in(builder.shape())) {
    if (third == plane[0] || third == plane[1]) continue;
    // A step along a leaning third axis moves the planes sideways by these samples, and that turns too.
    const auto slide = [&](Axis along, Axis other) {
      return (lean(third, along) - cosine * lean(third, other)) / (sine * sine) * spacing(third) / spacing(along);
    };
    InSpace<double> moved{};
    moved[first] = slide(plane[0], plane[1]);
    moved[second] = slide(plane[1], plane[0]);
    for (const std::size_t a : {first, second}) {
      map[a].slopes[space_index(builder, third)] = map[a].at(moved[0], moved[1], moved[2]) - moved[a];
    }
  }
  return map;
}

InSpace<double> lengths_in_space(const Shape& shape) {
  InSpace<double> lengths{};
  std::ranges::transform(space_slots, lengths.begin(),
                         [&](Slot slot) { return static_cast<double>(extents_of(shape)[slot]); });
  return lengths;
}

void plan(Builder& builder, const Rotate& options) {
  const Turn turn = turn_of(builder, options.angle);
  const std::array<Axis, 2> plane = plane_of(builder, options);
  const Shape shape = builder.shape();
  const InSpace<double> lengths = lengths_in_space(shape);
  Remapping remapping{.map = turn_in_samples(builder, turn, plane),
                      .result = shape,
                      .method = options.method,
                      .borders = transform_borders(builder, options)};
  if (options.expand) {
    const SpaceMap forward = turn_in_samples(builder, {turn.cosine, -turn.sine}, plane);
    for (const Axis axis : plane) {
      const InSpace<double>& slopes = forward[space_index(builder, axis)].slopes;
      double extent = 0;
      for (std::size_t b = 0; b < slopes.size(); ++b) extent += std::abs(slopes[b]) * lengths[b];
      const double length = std::clamp(extent + 0.5 + 1e-9, 1.0, static_cast<double>(max_length));
      remapping.result = with_length(remapping.result, axis, static_cast<std::int64_t>(length));
    }
  }
  const InSpace<double> grown = lengths_in_space(remapping.result);
  for (std::size_t a = 0; a < lengths.size(); ++a) {
    MapRow& row = remapping.map[a];
    row.offset = (lengths[a] - 1 - row.at(grown[0] - 1, grown[1] - 1, grown[2] - 1)) / 2;
  }
  append_remapping(builder, remapping);
  for (const Axis axis : plane) {
    const std::size_t a = space_index(builder, axis);
    follow_grid(builder.description(), axis, (lengths[a] - grown[a]) / 2, 1);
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
