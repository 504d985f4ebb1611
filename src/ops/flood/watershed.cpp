// Regions that grow from seeds, as water rises in a landscape.
#include "tamis/ops/watershed.hpp"

#include <algorithm>
#include <limits>

#include "core/samples.hpp"
#include "ops/flood/flooding.hpp"
#include "ops/statistics/new_values.hpp"
#include "plan/declaration.hpp"

namespace tamis {

namespace {

/// A second input with the image's own extents.
NodeId repeated_to_fit(Builder& builder, NodeId second) {
  const Extents extents = builder.step_of(second).out_extents;
  if (extents == extents_of(builder.shape())) return second;
  const Description description = builder.image();
  const Branch image = builder.branch();
  Index lengths{};
  std::ranges::transform(image.shape.axes(), lengths.begin(), [&](Axis axis) { return extents[builder.slot(axis)]; });
  builder.resume({second, image.shape.with_lengths(lengths)});
  builder.append(Gather{}, image.shape);
  const NodeId repeated = builder.branch().node;
  builder.resume(image);
  builder.description() = description;
  return repeated;
}

void plan_watershed(Builder& builder, const Watershed& options) {
  builder.require_certain();
  const NodeId seeds = repeated_to_fit(builder, builder.second_input("seeds"_option, options.seeds, options.by_index));
  if (options.mask.description) {
    const NodeId mask = builder.second_input("mask"_option, options.mask, options.by_index);
    if (is_integer(builder.stored_type())) builder.give(working_type(builder.stored_type()));
    builder.append(Masking{std::numeric_limits<double>::quiet_NaN()}, {mask});
  }
  append_flood(builder, seeds);
  builder.give_labels(DType::uint32);
  describe_new_values(builder.description(), Content::labels);
}

}  // namespace

Declarations declare_watershed() {
  return {declare<Watershed>(
      plan_watershed,
      {.summary = "Grow labelled seeds over a landscape of heights",
       .details =
           "Each sample takes the label of the seed that it reaches over the lowest pass, by face neighbours, as "
           "uint32. A plateau is shared by the number of steps, and the smaller label wins a tie. NaNs, and "
           "samples that no seed reaches, get 0.",
       .options = {option<&Watershed::seeds>("seeds", "FILE", "Labels from 1 on, and 0 elsewhere",
                                             Option::Use::required),
                   option<&Watershed::mask>("mask", "FILE", "Flood only where this is not 0"),
                   by_index_option<Watershed>(), dtype_option<Watershed>()},
       .examples = {"membranes.tif cells.tif --seeds nuclei.tif --mask tissue.tif"},
       .doctest = R"(
>>> tamis.watershed(np.array([0, 5, 9, 4, 3, 1], np.uint8), np.array([1, 0, 0, 0, 0, 2], np.uint8))
array([1, 1, 2, 2, 2, 2], dtype=uint32)
)"})};
}

}  // namespace tamis
