// Touching round objects apart: a watershed of the distance to the background, from the peaks of that distance.
#include "tamis/ops/split.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/flood/distance.hpp"
#include "ops/flood/flooding.hpp"
#include "ops/linear/bell.hpp"
#include "ops/linear/fold.hpp"
#include "plan/declaration.hpp"
#include "tamis/ops/label.hpp"
#include "tamis/ops/morphology.hpp"

namespace tamis {

namespace {

// A peak may stand out by a last bit, and the devices round sums differently. So the distances and the weights are
// whole numbers, of 16 bits and of 12 along each axis, and float64 holds every sum exactly.
constexpr float finest_step = 16;
constexpr double weight_scale = 4096;
constexpr double widest_sigma = 256;
constexpr double bell_sigmas = 4;

void append_operation(Builder& builder, const Operation& operation) {
  declaration_of(operation).plan(builder, operation);
}

Filter whole_bell(const Builder& builder, Axis axis, double sigma) {
  const std::int64_t radius = std::llround(bell_sigmas * sigma);
  const auto bell = [&](std::int64_t i) { return std::exp(-std::pow(static_cast<double>(i) / sigma, 2) / 2); };
  double total = 0;
  for (std::int64_t i = -radius; i <= radius; ++i) total += bell(i);
  const auto sum = [&](std::int64_t first, std::int64_t last, std::int64_t stride) {
    double weights = 0;
    for (std::int64_t i = first; i <= last; i += stride) weights += std::nearbyint(weight_scale * bell(i) / total);
    return weights;
  };
  return folded_filter(builder, axis, Border::replicate, {-radius, radius + 1}, sum);
}

Passes whole_bells(const Builder& builder, const PerAxis<Length>& sigmas) {
  check_window(builder, sigmas, bell_sigmas);
  Passes passes;
  for (const Axis axis : builder.shape().axes()) {
    const double sigma = sigma_along(builder, "sigma"_option, sigmas, axis);
    if (sigma > 0 && !is_spatial(axis)) {
      builder.refuse("sigma"_option, " names axis ", letter(axis), ", but objects lie within one t and one c; ",
                     "leave it out");
    }
    if (sigma == 0 || builder.shape().length(axis) == 1) continue;
    if (sigma > widest_sigma) {
      builder.refuse("sigma"_option, " is ", sigma, " samples along ", letter(axis), ", and the limit is ",
                     widest_sigma, "; give a smaller one, or bin first");
    }
    passes.along[builder.slot(axis)] = make_pass(whole_bell(builder, axis, sigma), Border::replicate);
  }
  return passes;
}

/// From heights, which are negative within objects, to a label for each of their pits once they are smoothed.
void append_seeds(Builder& builder, const Split& options, const Passes& bells) {
  using enum Pointwise::Action;
  builder.append(Pointwise{{{multiply, {}, -1}}});
  builder.give(DType::uint16);
  if (!slots_of(bells).empty()) {
    // As if float64 were asked for, which spares a copy in that type.
    builder.begin(Split::name, DType::float64);
    builder.append(bells);
    builder.begin(Split::name, options.dtype);
    builder.give(DType::float32);
  }
  const Branch smooth = builder.branch();
  append_operation(builder, Dilate{.size = 3});
  // The flat background is no peak.
  builder.append(Pointwise{{{maximum, {}, 1}, {not_above, 1}}}, {smooth.node});
  builder.give_labels(DType::uint8);
  const auto rank = std::ranges::count_if(builder.shape().axes(), is_spatial);
  append_operation(builder, Label{.connectivity = std::max(static_cast<int>(rank), 1)});
}

void plan_split(Builder& builder, const Split& options) {
  const Passes bells = whole_bells(builder, options.sigma);
  append_distance(builder, -finest_step);
  const Branch heights = builder.branch();
  append_seeds(builder, options, bells);
  const NodeId seeds = builder.branch().node;
  builder.resume(heights);
  append_flood(builder, seeds, {.highest = -1, .unreached = std::numeric_limits<std::uint32_t>::max()});
  // This gives each object without a seed its own number, and puts them all in raster order.
  builder.give_labels(DType::uint32);
  append_operation(builder, Label{});
}

}  // namespace

Declarations declare_split() {
  return {declare<Split>(
      plan_split,
      {.summary = "Label the objects of a mask, with touching round ones apart",
       .details = "The watershed of the negated distance to the background, from the maxima of that distance once it "
                  "is smoothed. Every sample that is not 0 gets a uint32 label, each object is connected by faces, and "
                  "they are numbered in raster order.",
       .options = {option<&Split::sigma>("sigma", "S",
                                         "The smoothing, per axis: in samples, or with a unit as in 1um. A larger one "
                                         "splits less",
                                         Option::Use::required),
                   dtype_option<Split>()},
       .examples = {"nuclei.tif apart.tif --sigma 1um"},
       .doctest = R"(
>>> y, x = np.ogrid[:21, :35]
>>> pair = (np.hypot(y - 10, x - 10) < 9) | (np.hypot(y - 10, x - 24) < 9)
>>> tamis.split(pair, 2)[10, [0, 10, 24]]
array([0, 1, 2], dtype=uint32)
)"})};
}

}  // namespace tamis
