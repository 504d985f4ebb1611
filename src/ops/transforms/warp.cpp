// Resampling through a field of displacements.
#include "tamis/ops/warp.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "ops/transforms/space.hpp"
#include "ops/transforms/warping.hpp"
#include "plan/aspects.hpp"
#include "plan/second_input.hpp"

namespace tamis {

namespace {

/// The field's shape with the names that make it fit, which for an array or a plain stack are not its own.
Shape named_field(const Builder& builder, const Shape& field, bool has_own_grid) {
  const Shape& image = builder.shape();
  const std::vector<Axis> axes = spatial_axes_in(image);
  const auto fits = [&](const Shape& shape) {
    const auto agrees = [&](Axis axis) {
      return (has_own_grid && image.has(axis) && shape.has(axis)) || shape.length(axis) == image.length(axis);
    };
    return std::ranges::all_of(std::array{Axis::z, Axis::y, Axis::x}, agrees) &&
           shape.length(Axis::c) == std::ssize(axes) &&
           (shape.length(Axis::t) == 1 || shape.length(Axis::t) == image.length(Axis::t));
  };
  if (fits(field)) return {field.letters(), field.lengths()};
  std::string letters = field.rank() == axes.size() + 2 ? "tc" : "c";
  std::string wanted = text("c=", axes.size());
  for (const Axis axis : axes) {
    letters += letter(axis);
    wanted += has_own_grid ? text(", ", letter(axis)) : text(", ", letter(axis), '=', image.length(axis));
  }
  if (field.rank() == letters.size() && fits(Shape(letters, field.lengths()))) return {letters, field.lengths()};
  builder.refuse("field"_option, " is (", named_lengths(field), ") and the image is (", named_lengths(image),
                 "); it must be (", wanted, "), with a channel for each spatial axis, and may have the image's t too");
}

struct WarpField {
  NodeId node;
  Shape result;
  Geometry geometry;
};

WarpField warp_field(Builder& builder, const Warp& options) {
  SecondInput field = options.field;
  if (!field.description) builder.refuse("give ", "field"_option, ", an image with a channel for each spatial axis");
  Description& described = field.description.value();  // NOLINT(bugprone-unchecked-optional-access): it has refused.
  if (described.vector_frame) {
    builder.refuse("field"_option,
                   " holds vectors in physical space, as ITK and ANTs write them; it must hold "
                   "displacements in samples, along the image's own axes");
  }
  described.shape = named_field(builder, described.shape, options.positions);
  SecondInput component = field;
  component.description = Description{with_length(described.shape, Axis::c, 1), described.dtype, described.geometry};
  if (!options.positions) match_second_input(builder, "field"_option, component, options.by_index);
  std::string letters = "tc";
  std::vector lengths{described.shape.length(Axis::t), described.shape.length(Axis::c)};
  Shape result = builder.shape();
  for (const Axis axis : spatial_axes_in(builder.shape())) {
    letters += letter(axis);
    lengths.push_back(described.shape.length(axis));
    result = with_length(result, axis, lengths.back());
  }
  return {builder.any_input("field"_option, field, Shape(letters, lengths)), result, described.geometry};
}

void plan(Builder& builder, const Warp& options) {
  builder.require_certain();
  const std::size_t rank = spatial_axes_in(builder.shape()).size();
  const WarpField field = warp_field(builder, options);
  const Interpolant method = interpolant_for(builder, options.method);
  const Remapping remapping{.map = options.positions ? SpaceMap{} : identity_map,
                            .method = method,
                            .borders = confinable_borders(builder, options),
                            .ends_at_samples = options.confine};
  with_alpha_weighed(builder, method, remapping.borders.value, [&] {
    RemapRule rule = prepare_remapping(builder, remapping, {rank > 2, rank > 1, true});
    rule.displacements.resize(rank);
    Step step{.rule = Remap{std::make_shared<const RemapRule>(std::move(rule))},
              .in_extents = extents_of(builder.shape()),
              .out_extents = extents_of(field.result),
              .in_type = builder.stored_type(),
              .out_type = method == Interpolant::nearest ? builder.stored_type() : builder.work_type(),
              .work_type = builder.work_type()};
    builder.perform(make_warping(step, builder.step_of(field.node)), {field.node}, field.result, step.out_type);
  });
  Description& image = builder.description();
  if (options.positions) take_place_of(image, field.geometry);
  drop_falsified(image, {.grid = true});
  if (method != Interpolant::nearest && image.content != Content::intensities) image.content = Content::unstated;
}

}  // namespace

Declarations declare_warp() {
  return {declare<Warp>(
      plan,
      {.summary = "Resample through a field of displacements",
       .details =
           "out[p] = in[p + u(p)], on the same grid. The field u is in samples, and has a channel for each "
           "spatial axis, in the image's order. One field serves all channels, and all time points unless it has "
           "its own. Where it is not finite, the result is the constant.",
       .options = with_interpolation<Warp>(
           {option<&Warp::field>("field", "FILE", "The displacements", Option::Use::required), by_index_option<Warp>(),
            option<&Warp::positions>("positions", "",
                                     "The field holds places in the input, and the result has its grid"),
            confine_option<Warp>()}),
       .examples = {"stack.tif unbent.tif --field field.npy"},
       .doctest = R"(
>>> tamis.warp(np.float32([0, 10, 20, 30]), np.float32([[0.5, 0.5, -1, -3]]), method="linear")
array([ 5., 15., 10.,  0.], dtype=float32)
>>> tamis.warp(np.float32([0, 10, 20, 30]), np.float32([[2.5, 3.5]]), positions=True, confine=True, method="linear")
array([25.,  0.], dtype=float32)
)"})};
}

}  // namespace tamis
