// Numbering connected objects, and filling their holes.
#include "tamis/ops/label.hpp"

#include <memory>

#include "ops/objects/labelling.hpp"
#include "ops/statistics/new_values.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"

namespace tamis {

namespace {

void perform_labelling(Builder& builder, const objects::Adjacency& adjacency, const objects::Selection& selection) {
  builder.require_certain();
  const auto labelling =
      std::make_shared<objects::Labelling>(extents_of(builder.shape()), builder.stored_type(), adjacency, selection);
  builder.perform(labelling, {}, builder.shape(), labelling->result_type());
  describe_new_values(builder.description(), Content::labels);
  builder.give_labels(labelling->result_type());
}

void plan_label(Builder& builder, const Label& options) {
  if (options.connectivity < 1 || options.connectivity > 3) {
    builder.refuse("connectivity"_option, " is ", options.connectivity,
                   "; give 1 for neighbours by faces (4 in 2D, 6 in 3D), 2 for edges too (8, 18) or 3 for corners too "
                   "(26)");
  }
  const objects::Selection selection{options.min_size.value_or(0),
                                     options.max_size.value_or(objects::Selection().most_size), options.drop_edge};
  if (selection.least_size < 0) {
    builder.refuse("min-size"_option, " is ", selection.least_size, "; it counts samples, and must be 0 or more");
  }
  if (selection.most_size < 1) {
    builder.refuse("max-size"_option, " is ", selection.most_size, "; it counts samples, and must be 1 or more");
  }
  if (selection.most_size < selection.least_size) {
    builder.refuse("min-size"_option, " is above ", "max-size"_option, ", so no object would be kept");
  }
  perform_labelling(builder, {.connectivity = options.connectivity}, selection);
}

void plan_fill_holes(Builder& builder, const FillHoles& /*options*/) {
  perform_labelling(builder, {.of_background = true}, {.drops_edge = true});
}

}  // namespace

Declarations declare_label() {
  return {
      declare<Label>(
          plan_label,
          {.summary = "Number the connected objects",
           .details = "Neighbours with the same value join, unless that is 0 or NaN. In each t and c, the objects that "
                      "are kept get the uint32 labels from 1 on, in the order of their first samples.",
           .options = {option<&Label::connectivity>(
                           "connectivity", "N", "1 joins by faces, 2 by edges too, and 3 by corners too (default 1)",
                           Option::Use::positional),
                       option<&Label::min_size>("min-size", "N", "Drop the objects with fewer samples"),
                       option<&Label::max_size>("max-size", "N", "Drop the objects with more samples"),
                       option<&Label::drop_edge>("drop-edge", "", "Drop the objects that touch the image's edge")},
           .examples = {"mask.tif labels.tif --min-size 20 --drop-edge"},
           .doctest = R"(
>>> tamis.label(np.array([1, 1, 0, 1, 2, 2], np.uint8))
array([1, 1, 0, 2, 3, 3], dtype=uint32)
)"}),
      declare<FillHoles>(
          plan_fill_holes,
          {.summary = "Fill the holes in a mask",
           .details =
               "Gives the uint8 labels 0 where a path of zeros or NaNs leads by faces to the image's edge, and 1 "
               "elsewhere. An axis of length 1 has no edge, so a single plane is filled as a 2D image.",
           .examples = {"mask.tif filled.tif"},
           .doctest = R"(
>>> tamis.fill_holes(np.array([0, 1, 0, 0, 1, 0], np.uint8))
array([0, 1, 1, 1, 1, 0], dtype=uint8)
)"})};
}

}  // namespace tamis
