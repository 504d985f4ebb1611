// Reversing axes, and bringing them into an anatomical order.
#include "tamis/ops/flip.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/ascii.hpp"
#include "ops/regions/parts.hpp"
#include "plan/aspects.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "plan/geometry.hpp"

namespace tamis {

namespace {

/// In the order of a code such as RAS, and of the components of a `Direction`.
constexpr std::array coded_axes{Axis::x, Axis::y, Axis::z};

/// The first sample is now the one that was last, and steps lead the other way.
void follow_reversal(Description& image, Axis axis) {
  if (!image.geometry.orientation) return;
  follow_grid(image, axis, image.shape.length(axis) - 1, 1);
  Orientation& orientation = *image.geometry.orientation;
  Direction& direction = axis == Axis::x ? orientation.x : axis == Axis::y ? orientation.y : orientation.z;
  // Unlike a minus sign, this makes no negative zeros.
  for (double& component : direction) component = 0 - component;
}

void reverse_axes(Builder& builder, const std::vector<Axis>& axes) {
  Gather gather;
  for (const Axis axis : axes) {
    const std::int64_t n = builder.shape().length(axis);
    if (n == 1) continue;
    builder.require_table(static_cast<double>(n), axis);
    std::vector<std::int64_t> table(n);
    std::iota(table.rbegin(), table.rend(), std::int64_t{0});
    gather.along[builder.slot(axis)].table = std::make_shared<const std::vector<std::int64_t>>(std::move(table));
  }
  if (std::ranges::any_of(gather.along, [](const Pick& pick) { return pick.table != nullptr; })) builder.append(gather);
  for (const Axis axis : axes) {
    if (is_spatial(axis)) follow_reversal(builder.description(), axis);
    if (axis == Axis::c && gather.along[slot_c].table) {
      follow_pick(builder.description(), axis, gather.along[slot_c], builder.shape().length(axis));
    }
  }
}

void plan_flip(Builder& builder, const Flip& options) {
  if (options.along.empty()) builder.refuse("give ", "along"_option, ", such as ", example("x"));
  std::vector<Axis> axes;
  for (const char name : options.along) {
    const Axis axis = axis_named(name);
    if (std::ranges::count(axes, axis) > 0) builder.refuse("along"_option, " names axis ", letter(axis), " twice");
    PerAxis<bool> named;
    named.set(axis, true);
    builder.check_names("along"_option, named);
    axes.push_back(axis);
  }
  reverse_axes(builder, axes);
}

/// The directions that a code asks of x, y and z.
std::array<Direction, 3> directions_in(const Builder& builder, const std::string& code) {
  constexpr std::string_view signs = "lpsrai";
  std::array<Direction, 3> directions{};
  std::array<int, 3> uses{};
  const std::string letters = lower_case(code);
  for (std::size_t i = 0; letters.size() == 3 && i < 3; ++i) {
    const std::size_t found = signs.find(letters[i]);
    if (found == std::string_view::npos) break;
    directions[i][found % 3] = found < 3 ? 1 : -1;
    ++uses[found % 3];
  }
  if (uses != std::array{1, 1, 1}) {
    builder.refuse("to"_option, " is '", code, "'; it must say where x, y and z lead, by one each of R or L, A or P, ",
                   "and S or I, such as ", example("RAS"));
  }
  return directions;
}

/// The new x, y and z are the old axes `from`.
void rename_axes(Builder& builder, const std::array<Axis, 3>& from) {
  // A plane that leaves y and x becomes a volume.
  const Shape old = builder.shape();
  Shape named = old;
  for (std::size_t i = 0; i < 3; ++i) {
    if (old.has(from[i])) named = with_axis(named, coded_axes[i]);
  }
  const auto old_name = [&](Axis axis) {
    return is_spatial(axis) ? from[std::ranges::find(coded_axes, axis) - coded_axes.begin()] : axis;
  };
  std::string letters;
  std::vector<std::int64_t> lengths;
  for (const Axis axis : named.axes()) {
    letters += letter(old_name(axis));
    lengths.push_back(old.length(old_name(axis)));
  }
  builder.reshape(Shape(letters, lengths));

  Description& image = builder.description();
  image.shape = Shape(named.letters(), lengths);
  drop_falsified(image, {.grid = true});
  const Geometry before = image.geometry;
  const Orientation directions = before.orientation.value_or(Orientation{});
  image.geometry.orientation = {direction_of(directions, from[0]), direction_of(directions, from[1]),
                                direction_of(directions, from[2])};
  image.geometry.spacing = {};
  for (const Axis axis : {Axis::t, Axis::z, Axis::y, Axis::x}) {
    if (const auto& spacing = before.spacing[old_name(axis)]) image.geometry.spacing.set(axis, *spacing);
  }
}

void plan_reorient(Builder& builder, const Reorient& options) {
  const std::array<Direction, 3> wanted = directions_in(builder, options.to);
  const std::optional<Orientation> stated = builder.image().geometry.orientation;
  if (!stated) {
    builder.refuse("the input does not say how it lies in space, so there is no telling where its axes lead; ",
                   "if you know, use transpose and flip");
  }
  builder.require_certain();
  const auto cosine = [&, orientation = *stated](Axis axis, std::size_t place) {
    const Direction& own = direction_of(orientation, axis);
    return std::inner_product(own.begin(), own.end(), wanted[place].begin(), 0.0);
  };
  // The smallest turn has the largest sum of cosines. On a tie the axes stay as they are.
  std::array<Axis, 3> from = coded_axes;
  std::array<Axis, 3> trial = coded_axes;
  const auto fit = [&](const std::array<Axis, 3>& order) {
    return std::abs(cosine(order[0], 0)) + std::abs(cosine(order[1], 1)) + std::abs(cosine(order[2], 2));
  };
  while (std::ranges::prev_permutation(trial).found) {
    if (fit(trial) > fit(from) + 1e-6) from = trial;
  }
  std::vector<Axis> reversed;
  for (std::size_t place = 0; place < 3; ++place) {
    if (cosine(from[place], place) < 0) reversed.push_back(from[place]);
  }
  reverse_axes(builder, reversed);
  if (from != coded_axes) rename_axes(builder, from);
}

}  // namespace

Declarations declare_flip() {
  return {declare<Flip>(
              plan_flip,
              {.summary = "Reverse the samples along some axes",
               .details = "An exact copy. If the image has an orientation, that and the origin follow, so each sample "
                          "keeps its place in space. Otherwise the geometry stays, and the picture is mirrored.",
               .options = {option<&Flip::along>("along", "LETTERS", "The axes to reverse", Option::Use::required)},
               .examples = {"photo.png mirrored.png --along x", "stack.tif turned.tif --along zy"},
               .doctest = R"(
>>> tamis.flip(np.array([[1, 2, 3], [4, 5, 6]]), "x").tolist()
[[3, 2, 1], [6, 5, 4]]
)"}),
          declare<Reorient>(
              plan_reorient,
              {.summary = "Exchange and reverse the spatial axes, to the nearest anatomical order",
               .details = "An exact copy, in which each sample keeps its place in space; an oblique image stays "
                          "oblique. The letters say where x, y and z lead: to the right or left, anterior or "
                          "posterior, superior or inferior. The input must state its orientation.",
               .options = {option<&Reorient::to>("to", "LETTERS", "Such as RAS or LPS", Option::Use::required)},
               .examples = {"scan.nii.gz canonical.nii.gz --to RAS"},
               .doctest = R"(
>>> lps = tamis.Geometry(orientation={"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1)})
>>> scan = tamis.Image(np.array([[[1, 2], [3, 4]]]), "zyx", lps)
>>> tamis.reorient(scan, "RAS").array.tolist()
[[[4, 3], [2, 1]]]
)"})};
}

}  // namespace tamis
