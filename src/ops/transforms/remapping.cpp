#include "ops/transforms/remapping.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <numbers>
#include <utility>

#include "core/samples.hpp"
#include "ops/linear/bell.hpp"
#include "ops/linear/fold.hpp"
#include "plan/alpha.hpp"

namespace tamis {

namespace {

constexpr TapWeights<double> keys_weights{{{0, -0.5, 1, -0.5}, {0, 0.5, 2, -1.5}, {0, 0, -0.5, 0.5}}};
constexpr TapWeights<double> b_spline_weights{
    {{1.0 / 6, -0.5, 0.5, -1.0 / 6}, {1.0 / 6, 0.5, 0.5, -0.5}, {0, 0, 0, 1.0 / 6}}};

/// A tie between two nearest samples goes up, although the map's numbers are not exact in binary.
constexpr double nearest_bias = 0.5 + 1e-9;

/// The weights of a spline's filter fall by 3.7 a sample. Beyond this they are below the rounding of the type.
std::int64_t spline_radius(DType work_type) { return work_type == DType::float32 ? 12 : 22; }

/// Turns samples into the coefficients of the B-splines that interpolate them.
Filter spline_filter(const Builder& builder, Axis axis, Border border, std::int64_t radius) {
  const auto sum = [](std::int64_t first, std::int64_t last, std::int64_t stride) {
    double total = 0;
    for (std::int64_t k = first; k <= last; k += stride) total += std::pow(std::numbers::sqrt3 - 2, std::abs(k));
    return total;
  };
  Filter filter = folded_filter(builder, axis, border, {-radius, radius + 1}, sum);
  // Engines rely on exact symmetry, which rounding in the folded sums could break.
  std::vector<double>& weights = filter.weights;
  if (std::ssize(weights) == 2 * filter.anchor + 1) std::copy_n(weights.rbegin(), filter.anchor, weights.begin());
  for (double& weight : weights) weight /= sum(-radius, radius, 1);
  return filter;
}

/// It gives the margins that it adds. The coefficients repeat as the samples do, but reach a flat border only slowly.
InSpace<std::int64_t> append_spline_filter(Builder& builder, const Borders& borders, const InSpace<bool>& between) {
  const std::int64_t radius = spline_radius(builder.work_type());
  InSpace<std::int64_t> margins{};
  Gather padding{.value = borders.value};
  Shape padded = builder.shape();
  Shape result = padded;
  for (const Axis axis : spatial_axes_in(builder.shape())) {
    const Border border = borders.along[builder.slot(axis)];
    if (!between[space_index(builder, axis)] || (border != Border::constant && border != Border::replicate)) continue;
    margins[space_index(builder, axis)] = radius;
    result = with_length(result, axis, result.length(axis) + 2 * radius);
    // A filter can make the margins as it goes, unless it has to be folded onto a short axis.
    if (padded.length(axis) > 2 * radius) continue;
    padding.along[builder.slot(axis)] = {-radius, border};
    padded = with_length(padded, axis, result.length(axis));
  }
  if (padded != builder.shape()) builder.append(std::move(padding), padded);
  Passes passes{.value = borders.value};
  for (const Axis axis : spatial_axes_in(builder.shape())) {
    if (!between[space_index(builder, axis)]) continue;
    const Border border = borders.along[builder.slot(axis)];
    Filter filter = spline_filter(builder, axis, border, radius);
    filter.anchor += (result.length(axis) - padded.length(axis)) / 2;
    if (std::ssize(filter.weights) > 1) passes.along[builder.slot(axis)] = make_pass(std::move(filter), border);
  }
  if (passes.along != Passes{}.along) builder.append(std::move(passes), result);
  return margins;
}

bool is_sample_of(DType dtype, double value) {
  return is_complex(dtype) ||
         with_sample_type(dtype, [&]<class T>(T) { return static_cast<double>(to_sample<T>(value)) == value; });
}

/// In samples of each axis of the input.
InSpace<double> antialias_sigmas(const SpaceMap& map) {
  InSpace<double> sigmas{};
  for (std::size_t a = 0; a < map.size(); ++a) {
    for (const double slope : map[a].slopes) sigmas[a] = std::max(sigmas[a], (std::abs(slope) - 1) / 2);
  }
  return sigmas;
}

constexpr double antialias_truncate = 4;
constexpr double most_antialias_sigma = (0x1p25 - 1) / 2;

bool smooths(double sigma) { return antialias_truncate * sigma >= 0.5; }

void append_smoothing(Builder& builder, const InSpace<double>& sigmas, const Borders& borders) {
  Passes passes{.value = borders.value};
  for (const Axis axis : spatial_axes_in(builder.shape())) {
    const double sigma = sigmas[space_index(builder, axis)];
    if (!smooths(sigma)) continue;
    if (sigma > most_antialias_sigma) {
      builder.refuse("the result's samples lie ", 2 * sigma + 1, " apart along ", letter(axis),
                     ", and the limit for smoothing is 2^25; check the numbers and their units");
    }
    const Border border = borders.along[builder.slot(axis)];
    passes.along[builder.slot(axis)] =
        make_pass(gaussian_filter(builder, axis, border, sigma, 0, antialias_truncate), border);
  }
  append_passes(builder, std::move(passes));
}

/// Rids a row of what is only the rounding of its numbers, and returns whether any position is left between samples.
bool snap(const Builder& builder, MapRow& row, const Extents& outputs, double slack) {
  MapRow whole{.offset = std::round(row.offset)};
  double miss = std::abs(row.offset - whole.offset);
  double farthest = std::abs(row.offset);
  for (std::size_t b = 0; b < row.slopes.size(); ++b) {
    const auto steps = static_cast<double>(outputs[space_slots[b]] - 1);
    if (std::abs(row.slopes[b]) * steps <= slack / 4) row.slopes[b] = 0;
    whole.slopes[b] = std::round(row.slopes[b]);
    miss += std::abs(row.slopes[b] - whole.slopes[b]) * steps;
    farthest += std::abs(row.slopes[b]) * steps;
  }
  if (!(farthest <= farthest_position)) {
    builder.refuse("the result's samples would lie up to ", farthest,
                   " samples from the input's first, and the limit is 2^36; check the numbers and their units");
  }
  if (miss > slack) return true;
  row = whole;
  return false;
}

}  // namespace

std::vector<Axis> spatial_axes_in(const Shape& shape) {
  std::vector<Axis> axes;
  std::ranges::copy_if(shape.axes(), std::back_inserter(axes), is_spatial);
  return axes;
}

RemapRule prepare_remapping(Builder& builder, const Remapping& remapping, const InSpace<bool>& between) {
  const Borders& borders = remapping.borders;
  const Interpolant method = remapping.method.value_or(Interpolant::cubic);
  const Extents extents = extents_of(builder.shape());
  const InSpace<std::int64_t> margins =
      method == Interpolant::spline ? append_spline_filter(builder, borders, between) : InSpace<std::int64_t>{};
  // Kernels copy between equal types only. A copy changes the type if the samples' own cannot hold the constant.
  if (method == Interpolant::nearest && !is_sample_of(builder.stored_type(), borders.value)) {
    builder.append(Gather{.value = borders.value});
  }
  RemapRule rule{.weights = method == Interpolant::spline ? b_spline_weights : keys_weights,
                 .value = borders.value,
                 .time_offsets = remapping.time_offsets};
  for (std::size_t a = 0; a < rule.axes.size(); ++a) {
    const Slot slot = space_slots[a];
    RemapAxis& axis = rule.axes[a] = {remapping.map[a], 1, borders.along[slot]};
    if (between[a]) axis.taps = method == Interpolant::nearest ? 1 : method == Interpolant::linear ? 2 : 4;
    const bool is_rounded = between[a] && method == Interpolant::nearest;
    axis.row.offset += is_rounded ? nearest_bias : static_cast<double>(margins[a]);
    axis.domain = {-16 * farthest_position, 16 * farthest_position};
    if (remapping.ends_at_samples) {
      const double first = is_rounded ? nearest_bias : static_cast<double>(margins[a]);
      axis.domain = {first - remapping.slack, first + static_cast<double>(extents[slot] - 1) + remapping.slack};
    } else if (remapping.is_confined[a]) {
      const double first = static_cast<double>(margins[a]) - (is_rounded ? 0 : nearest_bias);
      axis.domain = {first, first + static_cast<double>(extents[slot])};
    } else if (axis.border == Border::constant) {
      axis.domain = {axis.before() + 1.0 - axis.taps,
                     static_cast<double>(extents[slot] + 2 * margins[a] + axis.before())};
    }
  }
  return rule;
}

void with_alpha_weighed(Builder& builder, Interpolant method, double value, const std::function<void()>& append) {
  const bool blends = method != Interpolant::nearest;
  blend_by_alpha(builder, {false, false, blends, blends, blends}, value, append);
}

void append_remapping(Builder& builder, Remapping remapping) {
  InSpace<double> sigmas = remapping.antialias ? antialias_sigmas(remapping.map) : InSpace<double>{};
  InSpace<bool> between{};
  for (std::size_t a = 0; a < between.size(); ++a) {
    const auto is_fraction = [&](const InSpace<double>& offsets) { return offsets[a] != std::floor(offsets[a]); };
    between[a] = snap(builder, remapping.map[a], extents_of(remapping.result), remapping.slack) ||
                 std::ranges::any_of(remapping.time_offsets, is_fraction);
  }
  const bool interpolates = between != InSpace<bool>{};
  const Interpolant method = interpolates || std::ranges::any_of(sigmas, smooths)
                                 ? interpolant_for(builder, remapping.method)
                                 : Interpolant::nearest;
  if (method == Interpolant::nearest) sigmas = {};
  remapping.method = interpolates ? method : Interpolant::nearest;
  with_alpha_weighed(builder, method, remapping.borders.value, [&] {
    append_smoothing(builder, sigmas, remapping.borders);
    const auto rule = std::make_shared<const RemapRule>(prepare_remapping(builder, remapping, between));
    builder.append(Remap{rule}, remapping.result);
  });
}

}  // namespace tamis
