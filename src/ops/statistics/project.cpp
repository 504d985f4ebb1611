// A statistic along one axis.
#include "tamis/ops/project.hpp"

#include <cstdint>
#include <optional>
#include <utility>

#include "ops/statistics/new_values.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "plan/geometry.hpp"

namespace tamis {

namespace {

/// The smallest type of labels from 16 bits on that holds every index.
DType index_type(std::int64_t length) {
  if (std::in_range<std::uint16_t>(length - 1)) return DType::uint16;
  return std::in_range<std::uint32_t>(length - 1) ? DType::uint32 : DType::uint64;
}

void follow_drop(Description& image, Axis axis) {
  Geometry& geometry = image.geometry;
  geometry.spacing = without(geometry.spacing, axis);
  // With an orientation, the origin is a point in space, and the result lies in the first plane.
  if (!geometry.orientation || !is_spatial(axis)) geometry.origin = without(geometry.origin, axis);
  if (axis != Axis::c) return;
  image.color = Color::unknown;
  image.channel_names.clear();
  image.displays.clear();
  image.vector_frame.reset();
}

void plan(Builder& builder, const Project& options) {
  const Axis axis = options.along;
  PerAxis<bool> named;
  named.set(axis, true);
  builder.check_names("along"_option, named);
  const std::int64_t length = builder.shape().length(axis);
  builder.append(Projection{builder.slot(axis), options.reduce}, with_length(builder.shape(), axis, 1));
  if (options.reduce == Statistic::argmax) builder.writes(index_type(length));
  builder.reshape(without_axis(builder.shape(), axis));
  follow_drop(builder.description(), axis);
  if (options.reduce == Statistic::argmax) {
    builder.give(index_type(length));
    describe_new_values(builder.description(), Content::labels);
  } else if (options.reduce != Statistic::max && options.reduce != Statistic::min) {
    builder.give_floats();
    Description& image = builder.description();
    if (image.content != Content::intensities) image.content = Content::unstated;
    if (options.reduce != Statistic::mean) describe_new_values(image, image.content);
  }
}

}  // namespace

Declarations declare_project() {
  return {declare<Project>(
      plan,
      {.summary = "The maximum, mean or another statistic along an axis",
       .details = "Drops the axis, and leaves NaNs out. The maximum and the minimum keep the type. The mean, the sum "
                  "and std, which divides by n, give floats. argmax gives the index of the first maximum, as labels.",
       .options = {option<&Project::along>("along", "AXIS", "The axis to drop (default z)", Option::Use::positional),
                   option<&Project::reduce>("reduce", "NAME", "What a line along it gives (default max)"),
                   dtype_option<Project>()},
       .examples = {"stack.tif brightest.tif --along z", "stack.tif average.tif --along y --reduce mean"},
       .doctest = R"(
>>> tamis.project(np.array([[1, 7, 3], [4, 5, 6]], np.uint8), "y")
array([4, 7, 6], dtype=uint8)
)"})};
}

}  // namespace tamis
