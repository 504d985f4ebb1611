#include "ops/motion/comparison.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/samples.hpp"
#include "ops/motion/boxes.hpp"
#include "ops/statistics/block_range.hpp"
#include "plan/index_or_name.hpp"
#include "plan/second_input.hpp"

namespace tamis {

template <>
std::span<const Named<Frame>> names() {
  using enum Frame;
  static constexpr auto table = std::to_array<Named<Frame>>({{"first", first}, {"previous", previous}, {"mean", mean}});
  return table;
}

namespace {

/// Where it lies in space is what the operation finds out, so only its lengths and its spacing have to agree.
Branch add_reference(Builder& builder, const SecondInput& given, Description other) {
  other.geometry.origin = {};
  other.geometry.orientation.reset();
  SecondInput placeless = given;
  placeless.description = other;
  const Shape shape = match_second_input(builder, "to"_option, placeless, true);
  for (const Axis axis : builder.shape().axes()) {
    if (!is_spatial(axis)) continue;
    if (shape.length(axis) != builder.shape().length(axis)) {
      builder.refuse("to"_option, " is (", named_lengths(shape), ") and the image is (", named_lengths(builder.shape()),
                     "); along z, y and x they must have the same lengths");
    }
  }
  if (misfit(builder.image(), *placeless.description) == "spacing") {
    builder.refuse("to"_option, " has another spacing than the image; bring it onto the image's grid with resize ",
                   "like"_option);
  }
  return {builder.any_input("to"_option, placeless, shape), shape};
}

Branch mean_along(Builder& builder, const Branch& image, Axis axis) {
  if (image.shape.length(axis) == 1) return image;
  builder.resume(image);
  builder.append(Projection{builder.slot(axis), Statistic::mean}, with_length(image.shape, axis, 1));
  return builder.branch();
}

}  // namespace

float scale_of(const Guide& guide, Interval frames, const Triple& lengths, Workspace& workspace, std::int64_t room) {
  double largest = 0;
  for_each_fitting(
      guide.box(frames, {}, lengths), 1, [&](const Region& box) { return float_bytes(box) <= std::min(room, gib); },
      [&](const Region& box) {
        const Range range = block_range(workspace, workspace.read(guide.image, box, DType::float32));
        largest = std::max({largest, -range.low, range.high});
      });
  return static_cast<float>(normalizing_scale(largest, DType::float32));
}

Comparison plan_comparison(Builder& builder, const Reference& to, const std::optional<IndexOrName>& channel) {
  const Description given = builder.image();
  if (is_complex(given.dtype)) builder.refuse("it takes real samples, not ", name_of(given.dtype));
  if (!to.frame && !to.image.description)
    builder.refuse("give ", "to"_option, ": an image, or first, previous or mean");
  if (to.frame && !given.shape.position(Axis::t)) {
    builder.refuse("to"_option(std::string(name_of(*to.frame))), " compares time points, and the image (",
                   named_lengths(given.shape), ") has no t; name its axes, as in ", "axes"_option("tyx"));
  }
  builder.require_certain();
  if (std::ranges::none_of(given.shape.axes(), is_spatial)) builder.refuse("the image has no spatial axis");
  const std::int64_t index = channel ? index_along(builder, "channel"_option, Axis::c, *channel) : 0;

  const Extents extents = extents_of(given.shape);
  Comparison comparison{.frames = extents[slot_t], .lengths = {extents[slot_z], extents[slot_y], extents[slot_x]}};
  const Branch image = builder.branch();
  const auto one_channel = [&](const Branch& all) { return channel ? all : mean_along(builder, all, Axis::c); };
  const auto guide = [&](const Branch& branch) {
    std::vector<NodeId>& others = comparison.others;
    if (branch.node != image.node && std::ranges::count(others, branch.node) == 0) others.push_back(branch.node);
    return Guide{branch.node == image.node ? 0 : others.size(), branch.shape.length(Axis::c) > 1 ? index : 0};
  };
  Branch fixed = to.image.description ? add_reference(builder, to.image, *to.image.description) : image;
  if (to.image.description && fixed.shape.length(Axis::t) > 1) comparison.pairing = Comparison::Pairing::same;
  if (to.frame == Frame::previous) comparison.pairing = Comparison::Pairing::previous;
  const Branch moving = one_channel(image);
  comparison.moving = guide(moving);
  fixed = to.image.description ? one_channel(fixed) : moving;
  comparison.fixed = guide(to.frame == Frame::mean ? mean_along(builder, fixed, Axis::t) : fixed);
  builder.resume(image);
  builder.description() = given;
  return comparison;
}

}  // namespace tamis
