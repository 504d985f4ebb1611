#include "ops/deconvolution/psf.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ops/linear/bell.hpp"
#include "ops/linear/kernel_grid.hpp"
#include "plan/given_array.hpp"
#include "tamis/ops/gaussian.hpp"

namespace tamis {

namespace {

/// A brightest sample that lies further from the middle may mean that the PSF was never centred.
constexpr std::int64_t most_off_centre = 2;

PerSpatialSlot<std::int64_t> index_in(const Psf& psf, std::int64_t position) {
  return {position / (psf.size[1] * psf.size[2]), position / psf.size[2] % psf.size[1], position % psf.size[2]};
}

/// Brings one axis onto a grid whose samples are `step` of the old ones apart, with the old index `centre` in its
/// middle. A finer grid interpolates linearly, and a coarser one takes the light that falls on each of its samples.
void regrid(const Builder& builder, Psf& psf, std::size_t axis, std::int64_t centre, double step) {
  const std::int64_t old = psf.size[axis];
  if (step == 1 && centre == old / 2) return;
  const double half = std::floor(static_cast<double>(std::max(centre, old - 1 - centre)) / step + 0.5);
  const std::int64_t lines = std::ssize(psf.weights) / old;
  if ((2 * half + 1) * static_cast<double>(lines) > max_table_size) {
    builder.refuse("psf"_option, " would have over ", max_table_size - 1,
                   " samples at the image's spacing; check its spacing, or crop it");
  }
  Psf result{psf.size};
  result.size[axis] = 2 * static_cast<std::int64_t>(half) + 1;
  result.weights.resize(lines * result.size[axis]);
  const double reach = std::max(step, 1.0) / 2;
  for (std::int64_t position = 0; position < std::ssize(result.weights); ++position) {
    PerSpatialSlot<std::int64_t> index = index_in(result, position);
    const double place = static_cast<double>(centre) + (static_cast<double>(index[axis]) - half) * step;
    const auto nearest = [&](double edge) { return std::llround(std::clamp(edge, 0.0, static_cast<double>(old - 1))); };
    for (index[axis] = nearest(place - reach); index[axis] <= nearest(place + reach); ++index[axis]) {
      const auto at = static_cast<double>(index[axis]);
      const double overlap = std::max(0.0, std::min(at + 0.5, place + reach) - std::max(at - 0.5, place - reach));
      result.weights[position] += overlap * psf.weights[(index[0] * psf.size[1] + index[1]) * psf.size[2] + index[2]];
    }
  }
  psf = std::move(result);
}

/// Of several brightest samples, the one nearest to the middle.
PerSpatialSlot<std::int64_t> centre_of(const Builder& builder, const Psf& psf,
                                       std::optional<Deconvolve::Center> choice) {
  const PerSpatialSlot<std::int64_t> middle{psf.size[0] / 2, psf.size[1] / 2, psf.size[2] / 2};
  const auto distance = [&](const PerSpatialSlot<std::int64_t>& index) {
    return std::max({std::abs(index[0] - middle[0]), std::abs(index[1] - middle[1]), std::abs(index[2] - middle[2])});
  };
  const auto brightest = std::ranges::max_element(psf.weights);
  PerSpatialSlot<std::int64_t> peak = index_in(psf, brightest - psf.weights.begin());
  for (std::int64_t i = 0; i < std::ssize(psf.weights); ++i) {
    if (psf.weights[i] == *brightest && distance(index_in(psf, i)) < distance(peak)) peak = index_in(psf, i);
  }
  if (!choice && distance(peak) > most_off_centre) {
    builder.refuse("the brightest sample of ", "psf"_option, " is ", distance(peak),
                   " samples from its middle, which would shift the result; give ", "psf-center"_option("peak"),
                   " to centre it there, or ", "psf-center"_option("middle"), " to take it as it is");
  }
  return choice == Deconvolve::Center::peak ? peak : middle;
}

Psf measured_psf(const Builder& builder, const Array& array, std::optional<Deconvolve::Center> choice) {
  if (array.shape().count() >= max_table_size) {
    builder.refuse("psf"_option, " has ", array.shape().count(), " samples, and the limit is ", max_table_size - 1,
                   "; crop it around one bead");
  }
  auto [extents, weights] = given_array(builder, "psf"_option, array);
  check_cover(builder, "psf"_option, extents);
  const auto [least, most] = std::ranges::minmax(weights);
  if (least < 0) {
    builder.refuse("psf"_option, " holds ", least,
                   ", and light cannot be negative; raise such samples to 0 with maximum ", "by"_option("0"));
  }
  if (most == 0) builder.refuse("psf"_option, " is empty: all its samples are 0; give the image of a bead");
  for (double& weight : weights) weight /= most;

  Psf psf{{extents[slot_z], extents[slot_y], extents[slot_x]}, {}, std::move(weights)};
  const PerSpatialSlot<std::int64_t> centre = centre_of(builder, psf, choice);
  PerSpatialSlot<double> steps{1, 1, 1};
  for (const OtherSpacing& other : other_spacings(builder, array.description())) {
    steps[builder.slot(other.axis) - slot_z] = other.ours / other.theirs;
  }
  for (std::size_t axis = 0; axis < steps.size(); ++axis) regrid(builder, psf, axis, centre[axis], steps[axis]);

  const double sum = std::reduce(psf.weights.begin(), psf.weights.end());
  for (std::int64_t i = 0; i < std::ssize(psf.weights); ++i) {
    psf.weights[i] /= sum;
    const PerSpatialSlot<std::int64_t> index = index_in(psf, i);
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      const std::int64_t offset = index[axis] - psf.size[axis] / 2;
      psf.width[axis] += psf.weights[i] * static_cast<double>(offset * offset);
    }
  }
  for (double& width : psf.width) width = std::sqrt(width);
  return psf;
}

Psf gaussian_psf(const Builder& builder, const PerAxis<Length>& sigmas) {
  builder.check_axes("psf-sigma"_option, sigmas);
  Psf psf;
  for (const Axis axis : builder.shape().axes()) {
    const double sigma = sigma_along(builder, "psf-sigma"_option, sigmas, axis);
    if (sigma == 0) continue;
    if (!is_spatial(axis)) builder.refuse("psf-sigma"_option, " names ", letter(axis), "; a PSF has only spatial axes");
    const double radius = std::ceil(Gaussian().truncate * sigma);
    builder.require_table(2 * radius + 1, axis);
    psf.width[builder.slot(axis) - slot_z] = sigma;
    psf.size[builder.slot(axis) - slot_z] = 2 * static_cast<std::int64_t>(radius) + 1;
  }
  return psf;
}

}  // namespace

Psf psf_of(const Builder& builder, const Deconvolve& options) {
  builder.require_one({{"psf"_option, options.psf.has_value()}, {"psf-sigma"_option, !options.psf_sigma.empty()}});
  if (options.psf) return measured_psf(builder, *options.psf, options.psf_center);
  if (options.psf_center) builder.refuse("psf-center"_option, " goes with ", "psf"_option, "; leave it out");
  return gaussian_psf(builder, options.psf_sigma);
}

}  // namespace tamis
