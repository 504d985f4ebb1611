// One index along an axis.
#include "tamis/ops/select.hpp"

#include <cstdint>
#include <optional>

#include "ops/regions/parts.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "plan/geometry.hpp"
#include "plan/index_or_name.hpp"

namespace tamis {

namespace {

void plan(Builder& builder, const Select& options) {
  if (options.at.empty() || options.at.common()) {
    builder.refuse("at"_option, " must name its axes, as in ", example("c=DAPI,t=0"));
  }
  builder.check_names("at"_option, options.at);
  const Shape before = builder.shape();
  Shape result = before;
  Parts parts{};
  for (std::size_t i = 0; i < before.rank(); ++i) {
    const Axis axis = before.axes()[i];
    parts[i] = {0, before.lengths()[i]};
    const std::optional<IndexOrName>& given = options.at[axis];
    if (!given) continue;
    const std::int64_t index = index_along(builder, "at"_option, axis, *given);
    parts[i] = {index, index + 1};
    result = without_axis(result, axis);
  }
  append_parts(builder, {}, parts, {});
  builder.reshape(result);

  // A plane keeps its thickness and its place, and a channel its name, so that `join` can put them together again.
  Description& image = builder.description();
  if (options.at.names(Axis::c)) image.color = Color::unknown;
  if (options.at.names(Axis::t)) {
    image.geometry.spacing = without(image.geometry.spacing, Axis::t);
    image.geometry.origin = without(image.geometry.origin, Axis::t);
  }
}

}  // namespace

Declarations declare_select() {
  return {declare<Select>(
      plan, {.summary = "Take one index along an axis, or a channel by its name",
             .details = "An exact copy without those axes. Indices count from 0.",
             .options = {option<&Select::at>("at", "INDEX", "The index, per axis; along c, it may be a channel's name",
                                             Option::Use::required)},
             .examples = {"stack.tif plane.tif --at z=3", "photo.png green.png --at c=1"},
             .doctest = R"(
>>> cells = tamis.Image(np.array([[1, 2], [3, 4]]), "cx", channel_names=("DAPI", "GFP"))
>>> tamis.select(cells, {"c": "GFP"}).array
array([3, 4])
)"})};
}

}  // namespace tamis
