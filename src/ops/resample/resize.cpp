// Resampling onto another grid.
#include "tamis/ops/resize.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/samples.hpp"
#include "ops/fourier/transforms.hpp"
#include "ops/rank/ignore_nan.hpp"
#include "ops/resample/resize_target.hpp"
#include "ops/transforms/turned_grids.hpp"
#include "plan/alpha.hpp"
#include "plan/aspects.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "plan/geometry.hpp"
#include "plan/steps/border.hpp"

namespace tamis {

template <>
std::span<const Named<Method>> names() {
  using enum Method;
  static constexpr auto table = std::to_array<Named<Method>>({{"nearest", nearest},
                                                              {"linear", linear},
                                                              {"cubic", cubic},
                                                              {"lanczos", lanczos},
                                                              {"spline", spline},
                                                              {"area", area},
                                                              {"fourier", fourier},
                                                              {"labels", labels}});
  return table;
}

namespace {

// Keys' a is -0.5, -0.75 or -1 in practice. Far from there, the weights of a window can sum to zero.
constexpr Range cubic_limits{-3, 0};

// The largest mosaics have 2^40 pixels. Far beyond, the tables alone take seconds, before any disk can say no.
constexpr std::int64_t largest_plane = std::int64_t{1} << 43;

// An axis whose grid changes.
struct Change {
  Axis axis;
  AxisTarget target;
  Interpolation interpolation;
};

// A method without a name applies to t and c too, as a border does.
std::optional<Method> method_along(const Resize& options, Axis axis) {
  if (const auto& named = options.method.names(axis) ? options.method[axis] : options.method.common()) return named;
  return options.cubic ? std::optional(Method::cubic) : std::nullopt;
}

bool has_method(std::span<const Change> changes, Method method) {
  return std::ranges::any_of(changes, [&](const Change& change) { return change.interpolation.method == method; });
}

bool interpolates(const Change& change) {
  return change.interpolation.method != Method::nearest && change.interpolation.method != Method::labels;
}

bool names_labels(const Shape& shape, const Resize& options) {
  return std::ranges::any_of(shape.axes(), [&](Axis axis) { return method_along(options, axis) == Method::labels; });
}

void check_methods(const Builder& builder, const Resize& options, const Borders& borders) {
  builder.check_names("method"_option, options.method);
  const auto axes = builder.shape().axes();
  if (options.cubic) {
    if (!(*options.cubic >= cubic_limits.low && *options.cubic <= cubic_limits.high)) {
      builder.refuse("cubic"_option, " is ", *options.cubic, "; it must be from ", cubic_limits.low, " to ",
                     cubic_limits.high, ", such as -0.5 or -0.75");
    }
    if (std::ranges::none_of(axes, [&](Axis axis) { return method_along(options, axis) == Method::cubic; })) {
      builder.refuse("cubic"_option, " shapes the cubic method, but ", "method"_option,
                     " names only others; leave out one of the two");
    }
  }
  for (const Axis axis : axes) {
    const Slot slot = builder.slot(axis);
    if (method_along(options, axis) == Method::fourier && borders.given[slot] && borders.along[slot] != Border::wrap) {
      builder.refuse("method"_option("fourier"), " treats ", letter(axis), " as periodic, so it cannot have ",
                     "border"_option(text(name_of(borders.along[slot]))), "; pad first, or use another method");
    }
  }
}

std::vector<Change> changes_of(Builder& builder, const Resize& options, const Borders& borders) {
  const ResizeTarget targets = resize_target(builder, options);
  check_methods(builder, options, borders);
  std::vector<Change> changes;
  for (std::size_t i = 0; i < builder.shape().rank(); ++i) {
    const Axis axis = builder.shape().axes()[i];
    const Slot slot = builder.slot(axis);
    const std::optional<Method> method = method_along(options, axis);
    Change change{axis, targets[i], {method.value_or(Method::cubic), options.cubic.value_or(-0.5), options.antialias}};
    if (borders.given[slot]) change.interpolation.border = borders.along[slot];
    if (change.interpolation.method == Method::fourier) {
      change.target = {Positions::spanning(targets[i].positions.inputs, targets[i].positions.outputs)};
      change.target.positions.first = 0;
    }
    if (change.target.positions.unchanged()) continue;
    if (!method && (names_labels(builder.shape(), options) || builder.defaults_to_labels("method"_option))) {
      change.interpolation.method = Method::nearest;
    }
    changes.push_back(change);
  }
  return changes;
}

Shape shape_after(const Shape& shape, std::span<const Change> changes) {
  Index lengths{};
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    const auto change = std::ranges::find(changes, shape.axes()[i], &Change::axis);
    lengths[i] = change == changes.end() ? shape.lengths()[i] : change->target.positions.outputs;
  }
  return shape.with_lengths(lengths);
}

/// The outputs that have data. Another image's positions beyond the input have none, unless a border extends it.
Interval covered_by(const Change& change) {
  const Positions& positions = change.target.positions;
  return change.target.is_placed && !change.interpolation.border ? positions.covered() : Interval{0, positions.outputs};
}

/// Makes `table` give the constant outside `covered`.
std::shared_ptr<const std::vector<std::int64_t>> confined(std::vector<std::int64_t> table, Interval covered) {
  std::fill(table.begin(), table.begin() + covered.begin, outside);
  std::fill(table.begin() + covered.end, table.end(), outside);
  return std::make_shared<const std::vector<std::int64_t>>(std::move(table));
}

/// The constant is put in afterwards, so that it does not blend into the outputs that have data.
void blank_uncovered(Builder& builder, std::span<const Change> changes, double value) {
  Gather gather{.value = value};
  bool blanks = false;
  for (const Change& change : changes) {
    const Interval covered = covered_by(change);
    if (covered.size() == change.target.positions.outputs) continue;
    std::vector<std::int64_t> table(change.target.positions.outputs);
    std::iota(table.begin(), table.end(), std::int64_t{0});
    gather.along[builder.slot(change.axis)].table = confined(std::move(table), covered);
    blanks = true;
  }
  if (blanks) builder.append(std::move(gather));
}

Gather nearest_gather(const Builder& builder, std::span<const Change> changes, double value) {
  Gather gather{.value = value};
  for (const Change& change : changes) {
    const auto& [axis, target, interpolation] = change;
    const Border border = interpolation.border.value_or(Border::replicate);
    std::vector<std::int64_t> table = nearest_indices(target.positions);
    for (std::int64_t& index : table) index = border_index(index, target.positions.inputs, border);
    gather.along[builder.slot(axis)].table = confined(std::move(table), covered_by(change));
  }
  return gather;
}

Passes resampling_passes(const Builder& builder, std::span<const Change> changes, double value) {
  Passes passes{.value = value};
  for (const auto& [axis, target, interpolation] : changes) {
    passes.along[builder.slot(axis)] =
        make_pass(resampling_table(target.positions, interpolation), interpolation.border.value_or(Border::replicate));
  }
  return passes;
}

void check_vote(const Builder& builder, std::span<const Change> changes, double value) {
  if (const auto other = std::ranges::find_if(changes, interpolates); other != changes.end()) {
    builder.refuse("method"_option, " is labels along one axis and ", name_of(other->interpolation.method), " along ",
                   letter(other->axis), ", which would blend them; use labels or nearest there");
  }
  const DType dtype = builder.stored_type();
  if (is_integer(dtype) &&
      with_sample_type(dtype, [&]<class T>(T) { return static_cast<double>(to_sample<T>(value)) != value; })) {
    builder.refuse("value"_option, " is ", value, "; with ", "method"_option("labels"), " it must be a label that ",
                   name_of(dtype), " holds");
  }
}

void append_direct(Builder& builder, std::span<const Change> changes, double value, Nans nans) {
  const Shape result = shape_after(builder.shape(), changes);
  for (const auto& [axis, target, interpolation] : changes) {
    builder.require_table(table_size(target.positions, interpolation), axis);
  }
  if (const std::int64_t y = result.length(Axis::y), x = result.length(Axis::x); y * x > largest_plane) {
    builder.refuse("a plane would be ", x, " wide and ", y,
                   " high, and the limit is 2^43 pixels; ask for a smaller size");
  }
  if (std::ranges::all_of(changes, [](const Change& c) { return c.interpolation.method == Method::nearest; })) {
    return builder.append(nearest_gather(builder, changes, value), result);
  }
  const Passes passes = resampling_passes(builder, changes, value);
  if (has_method(changes, Method::labels)) {
    builder.append(Vote{passes}, result);
  } else {
    append_sums(builder, {passes}, result, nans);
  }
  blank_uncovered(builder, changes, value);
}

void plan(Builder& builder, const Resize& options) {
  check_one_target(builder, options);
  if (options.like && !align_axes(builder, *options.like)) return resize_obliquely(builder, options, *options.like);
  const Borders borders = builder.borders(options.border, options.value);
  std::vector<Change> changes = changes_of(builder, options, borders);
  if (has_method(changes, Method::labels)) check_vote(builder, changes, borders.value);
  if (options.ignore_nan && has_method(changes, Method::fourier)) {
    builder.refuse("ignore-nan"_option, " does not go with ", "method"_option("fourier"), "; use another method");
  }

  const auto is_direct = [](const Change& change) { return change.interpolation.method != Method::fourier; };
  const auto middle = std::partition(changes.begin(), changes.end(), is_direct);
  const std::span<const Change> direct(changes.begin(), middle);
  const std::span<const Change> by_fourier(middle, changes.end());
  PerSlot<bool> blended{};
  if (std::ranges::any_of(changes, interpolates)) {
    for (const Change& change : changes) blended[builder.slot(change.axis)] = true;
  }
  blend_by_alpha(builder, blended, borders.value, [&] {
    if (!direct.empty()) append_direct(builder, direct, borders.value, nans_in_mean(options.ignore_nan));
    if (!by_fourier.empty()) plan_fourier_resize(builder, shape_after(builder.shape(), by_fourier));
  });

  Description& result = builder.description();
  for (const auto& [axis, target, interpolation] : changes) {
    follow_grid(result, axis, target.positions.first, target.positions.step);
    if (target.spacing) result.geometry.spacing.set(axis, *target.spacing);
  }
  if (names_labels(result.shape, options)) result.content = Content::labels;
  if (!options.like) return;
  const Geometry geometry = geometry_like(result, *options.like);
  drop_falsified(result, {.grid = geometry != result.geometry});
  result.geometry = geometry;
}

}  // namespace

Declarations declare_resize() {
  return {declare<Resize>(
      plan,
      {.summary = "Resample to another size or spacing, antialiased",
       .details = "Resamples onto a grid with the same centre. Give one of the first six options. Without a border, "
                  "samples outside the array are left out of the sum. The method `labels` gives each output the "
                  "label whose own mask, resized by `linear`, is largest there.",
       .options =
           {option<&Resize::size>("size", "N", "The lengths, per axis or WIDTHxHEIGHT; x or y alone keeps the aspect",
                                  Option::Use::positional),
            option<&Resize::fit>("fit", "N", "The length of the longer of x and y"),
            option<&Resize::scale>("scale", "F", "The factor, per axis"),
            option<&Resize::spacing>("spacing", "D", "The new spacing, per axis: in the input's unit, or as in 1mm"),
            option<&Resize::isotropic>("isotropic", "", "The finest spacing on every spatial axis"),
            option<&Resize::like>("like", "FILE", "The grid of that image"),
            option<&Resize::keep_extent>(
                "keep-extent", "", "With a new or an isotropic spacing, keep the extent exact instead of the spacing"),
            option<&Resize::method>("method", "NAME",
                                    "The interpolation, per axis (default cubic; for labels, nearest)"),
            option<&Resize::cubic>("cubic", "A", "Keys' a (default -0.5; OpenCV has -0.75)"),
            option<&Resize::antialias>("antialias", "", "Widen the kernel when shrinking"),
            border_option<Resize>("What lies outside the array, per axis (by default it is left out of the sum)"),
            value_option<Resize>(), ignore_nan_option<Resize>(), dtype_option<Resize>()},
       .examples = {"photo.png small.png --size x=200", "stack.tif cubes.tif --isotropic",
                    "labels.tif matched.tif --like stack.tif --method nearest"},
       .doctest = R"(
>>> tamis.resize(np.zeros((600, 800, 3), np.uint8), {"x": 200}, axes="yxc").shape
(150, 200, 3)
)"})};
}

}  // namespace tamis
