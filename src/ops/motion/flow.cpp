// The dense field that brings an image onto a reference.
#include "tamis/ops/flow.hpp"

#include <string>
#include <vector>

#include "ops/linear/bell.hpp"
#include "ops/motion/comparison.hpp"
#include "ops/motion/flow_search.hpp"
#include "ops/statistics/new_values.hpp"
#include "plan/aspects.hpp"

namespace tamis {

namespace {

constexpr double default_flow_sigma = 5;
/// A narrower window holds too few samples to fix a vector, and a wider one would take gigabytes.
constexpr Range flow_sigmas{1, 100};

Shape field_shape(const Shape& image) {
  std::string axes = "tc";
  std::vector<std::int64_t> lengths{image.length(Axis::t), 0};
  for (const Axis axis : image.axes()) {
    if (!is_spatial(axis)) continue;
    axes += letter(axis);
    lengths.push_back(image.length(axis));
    ++lengths[1];
  }
  const std::size_t first = image.position(Axis::t) ? 0 : 1;
  return {axes.substr(first), std::span<const std::int64_t>(lengths).subspan(first)};
}

void plan(Builder& builder, const Flow& options) {
  const Comparison comparison = plan_comparison(builder, options.to, options.channel);
  builder.check_names("sigma"_option, options.sigma);
  Displacement sigmas{};
  std::vector<std::string> components;
  for (const Axis axis : builder.shape().axes()) {
    if (!is_spatial(axis)) {
      if (options.sigma.names(axis))
        builder.refuse("sigma"_option, " names axis ", letter(axis), "; its window lies in space");
      continue;
    }
    const double sigma =
        options.sigma[axis] ? sigma_along(builder, "sigma"_option, options.sigma, axis) : default_flow_sigma;
    if (builder.shape().length(axis) > 1 && !(sigma >= flow_sigmas.low && sigma <= flow_sigmas.high)) {
      builder.refuse("sigma"_option, " is ", sigma, " samples along ", letter(axis), "; it must be from ",
                     flow_sigmas.low, " to ", flow_sigmas.high);
    }
    sigmas[builder.slot(axis) - slot_z] = sigma;
    components.push_back({letter(axis)});
  }
  const Shape shape = field_shape(builder.shape());
  builder.perform(make_flow_search(comparison, sigmas, shape.length(Axis::c)), comparison.others, shape,
                  DType::float32);
  Description& field = builder.description();
  field.dtype = DType::float32;
  builder.give_floats();
  drop_falsified(field, {.channels = true});
  field.displays.clear();
  describe_new_values(field, Content::intensities);
  field.color = Color::separate;
  field.channel_names = std::move(components);
}

}  // namespace

Declarations declare_flow() {
  return {declare<Flow>(
      plan,
      {.summary = "The dense field that brings the image onto a reference",
       .details =
           "Gives the float32 field u, in samples, for which in[p + u(p)] is the reference, as `warp` takes it. Its "
           "c axis lists the spatial axes in the image's order. It works from coarse to fine, and takes the "
           "brightness of a point to be the same in both. With previous, the first time point's field is 0.",
       .options = {reference_option<Flow>(),
                   option<&Flow::sigma>(
                       "sigma", "S",
                       "The window that each vector is fitted in, per axis (default 5 samples); a wider "
                       "one bears more noise, and follows less detail"),
                   channel_option<Flow>(), dtype_option<Flow>()},
       .examples = {"flat.tif field.tif --to dark.tif", "stack.tif fields.tif --axes tyx --to previous --sigma 8"},
       .doctest = R"(
>>> scene = tamis.gaussian(np.random.default_rng(0).random((70, 70)), 2)
>>> field = tamis.flow(scene[:64, :64], scene[1:65, 3:67])
>>> field.shape, field[:, 32, 32].round(1)
((2, 64, 64), array([1., 3.], dtype=float32))
)"})};
}

}  // namespace tamis
