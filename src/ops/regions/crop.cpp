// Taking a region.
#include "tamis/ops/crop.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "ops/regions/covered_region.hpp"
#include "ops/regions/parts.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"

namespace tamis {

namespace {

/// In samples, rounded up.
std::int64_t crop_margin(const Builder& builder, Axis axis, const Length& margin) {
  const double own = builder.in_own_unit("margin"_option, margin, axis);
  // Spacings that a header holds as float32 should not add a sample.
  const double samples = margin.unit ? own / builder.spacing("margin"_option, axis) * (1 - 1e-6) : own;
  if (!(samples >= 0 && samples <= static_cast<double>(max_length))) {
    builder.refuse("margin"_option, " is ", margin.value, "; it must be from 0 to 2^56 samples");
  }
  return static_cast<std::int64_t>(std::ceil(samples));
}

void check_crop(const Builder& builder, const Crop& options) {
  if (options.region.empty() && !options.like && !options.nonzero) {
    builder.refuse("give ", "region"_option, ", such as ", example("z=10:20,x=0:512"), ", or ", "like"_option, " or ",
                   "nonzero"_option);
  }
  builder.require_one({{"region"_option, !options.region.empty()},
                       {"like"_option, options.like.has_value()},
                       {"nonzero"_option, options.nonzero}});
  if (options.nonzero) {
    builder.refuse("with ", "nonzero"_option, " the shape depends on the samples, which a plan has not seen; pass ",
                   "the pipeline through tamis::resolved first, or in C use tamis_plan_create_for");
  }
  if (options.place && !options.like) builder.refuse("place"_option, " goes with ", "like"_option);
  builder.check_axes("region"_option, options.region);
  builder.check_axes("margin"_option, options.margin);
}

void plan(Builder& builder, const Crop& options) {
  check_crop(builder, options);
  const PerAxis<Interval> region =
      options.like ? covered_region(builder, *options.like, options.place) : options.region;
  const Borders borders = builder.borders(options.border, options.value);
  const bool may_extend = options.value || !options.border.empty();
  Parts parts{};
  for (std::size_t i = 0; i < builder.shape().rank(); ++i) {
    const Axis axis = builder.shape().axes()[i];
    const std::int64_t n = builder.shape().lengths()[i];
    const Interval part = region[axis].value_or(Interval{0, n});
    const auto refuse = [&](const auto&... reason) {
      const std::string range = text(letter(axis), '=', part.begin, ':', part.end);
      if (options.like) builder.refuse("the region of the ", "like"_option, " image, ", range, ",", reason...);
      builder.refuse("region"_option(range), reason...);
    };
    if (part.begin >= part.end) refuse(" is empty; its end, which is left out, must be above its start");
    if (!may_extend && (part.begin < 0 || part.end > n)) {
      refuse(" goes beyond the axis, whose length is ", n, "; give ", "border"_option, " or ", "value"_option,
             " to extend it");
    }
    if (part.begin < -max_length || part.end > max_length) refuse(" goes beyond 2^56, which is the limit");
    const std::int64_t margin = crop_margin(builder, axis, options.margin[axis].value_or(Length()));
    parts[i] = {part.begin - margin, part.end + margin};
    if (!may_extend) parts[i] = {std::max<std::int64_t>(parts[i].begin, 0), std::min(parts[i].end, n)};
  }
  append_parts(builder, {}, parts, borders);
  if (options.like && options.margin.empty()) take_place_of(builder.description(), *options.like);
}

}  // namespace

Declarations declare_crop() {
  return {declare<Crop>(
      plan,
      {.summary = "Take a region",
       .details = "An exact copy. Give one of the first three options. With a border, the region may lie beyond the "
                  "array: a negative start is before the first sample. Without one, a margin stops at the array's "
                  "faces.",
       .options = {option<&Crop::region>("region", "BEGIN:END", "The range, per axis; END is not included",
                                         Option::Use::positional),
                   option<&Crop::like>("like", "FILE", "The region that this image covers, which undoes a pad"),
                   option<&Crop::nonzero>("nonzero", "", "The box around the samples that are not 0"),
                   option<&Crop::margin>("margin", "M", "So much more on each side, per axis: samples, or as in 5mm"),
                   option<&Crop::place>("place", "NAME",
                                        "Where pad put the other image, for images that do not say where they lie"),
                   border_option<Crop>("What lies outside the array, per axis; without it the region must lie inside"),
                   value_option<Crop>(), dtype_option<Crop>()},
       .examples = {"stack.tif part.tif --region z=2:6,x=0:32", "photo.png red.png --region c=0:1",
                    "mask.tif tight.tif --nonzero --margin 2"},
       .doctest = R"(
>>> tamis.crop(np.array([1, 2, 3, 4]), {"x": (-2, 3)}, border="wrap")
array([3, 4, 1, 2, 3])
>>> tamis.crop(np.array([0, 0, 0, 5, 0, 7, 0, 0]), nonzero=True, margin=1)
array([0, 5, 0, 7, 0])
)"})};
}

}  // namespace tamis
