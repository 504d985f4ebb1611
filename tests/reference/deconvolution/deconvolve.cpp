#include "tamis/ops/deconvolve.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/samples.hpp"
#include "reference/reference.hpp"
#include "support/draw.hpp"
#include "tamis/ops/convolve.hpp"
#include "tamis/ops/gaussian.hpp"

namespace tamis::reference {

namespace {

/// With odd lengths, so that its mirror image has the same centre.
Array odd_psf(const Array& given, bool mirrored) {
  const Image psf = load(given);
  const Shape& shape = psf.description.shape;
  Index lengths{};
  for (std::size_t i = 0; i < shape.rank(); ++i) lengths[i] = shape.lengths()[i] | 1;
  Array odd(Description{shape.with_lengths(lengths), DType::float64});
  const std::span weights(static_cast<double*>(odd.data()), odd.shape().count());
  std::ranges::fill(weights, 0.0);
  for (std::int64_t from = 0; from < shape.count(); ++from) {
    std::int64_t to = 0;
    for (std::int64_t i = std::ssize(shape.lengths()), rest = from, stride = 1; i-- > 0; stride *= lengths[i]) {
      to += rest % shape.lengths()[i] * stride;
      rest /= shape.lengths()[i];
    }
    weights[to] = psf.values[from];
  }
  if (mirrored) std::ranges::reverse(weights);
  return odd;
}

/// For each sample, the finite values of its time point and channel, combined one by one with 0.
template <class Combine>
std::vector<double> over_volumes(const Shape& shape, const std::vector<double>& values, Combine combine) {
  const auto volume_of = [&](std::int64_t position) {
    std::int64_t volume = 0;
    for (std::size_t i = shape.rank(); i-- > 0; position /= shape.lengths()[i]) {
      if (!is_spatial(shape.axes()[i])) volume = volume * shape.lengths()[i] + position % shape.lengths()[i];
    }
    return volume;
  };
  std::vector<double> totals(shape.length(Axis::t) * shape.length(Axis::c));
  for (std::int64_t i = 0; i < shape.count(); ++i) {
    if (std::isfinite(values[i])) totals[volume_of(i)] = combine(totals[volume_of(i)], values[i]);
  }
  std::vector<double> spread(values.size());
  for (std::int64_t i = 0; i < shape.count(); ++i) spread[i] = totals[volume_of(i)];
  return spread;
}

std::vector<double> volume_maxima(const Shape& shape, const std::vector<double>& values) {
  return over_volumes(shape, values, std::ranges::max);
}

std::vector<double> volume_products(const Shape& shape, std::vector<double> a, const std::vector<double>& b) {
  std::ranges::transform(a, b, a.begin(), std::multiplies());
  return over_volumes(shape, a, std::plus());
}

Image deconvolved(const Image& image, const Deconvolve& options) {
  const Shape& shape = image.description.shape;
  PerAxis<Border> border;
  for (const Axis axis : shape.axes()) border.set(axis, options.border[axis].value_or(Border::symmetric));
  const auto blurred = [&](std::vector<double> values, bool mirrored) {
    const Operation blur =
        options.psf
            ? Operation(Convolve{.kernel = odd_psf(*options.psf, mirrored), .normalize = true, .border = border})
            : Operation(Gaussian{.sigma = options.psf_sigma, .border = border});
    return apply({{shape, DType::float64}, std::move(values), std::vector<double>(image.values.size())}, {blur}).values;
  };
  const auto is_missing = [&](std::size_t i) { return !(image.values[i] < INFINITY); };

  std::vector<double> data = image.values;
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = is_missing(i) ? 0 : std::max(data[i], 0.0);
  const std::vector<double> largest = volume_maxima(shape, data);
  std::vector<double> estimate = data;
  std::vector<double> ahead = data;
  std::vector<double> added(data.size());
  for (std::int64_t k = 1; k <= options.iterations; ++k) {
    std::vector<double> ratio = blurred(ahead, false);
    for (std::size_t i = 0; i < data.size(); ++i) {
      ratio[i] = is_missing(i) ? 1 : ratio[i] == 0 || ratio[i] < 1e-6 * largest[i] ? 0 : data[i] / ratio[i];
    }
    std::vector<double> next = blurred(ratio, true);
    const std::vector<double> added_before = added;
    for (std::size_t i = 0; i < data.size(); ++i) {
      next[i] *= ahead[i];
      added[i] = (next[i] - ahead[i]) / largest[i];
    }
    const std::vector<double> product = volume_products(shape, added_before, added);
    const std::vector<double> square = volume_products(shape, added_before, added_before);
    for (std::size_t i = 0; i < data.size(); ++i) {
      const bool is_plain = options.method == Deconvolve::Method::rl || square[i] == 0;
      const double step = is_plain ? 0 : std::clamp(product[i] / square[i], 0.0, 1.0);
      ahead[i] = std::max(next[i] + step * (next[i] - estimate[i]), next[i] / 2);
    }
    estimate = next;
  }
  Image result{{shape, working_type(image.description.dtype)}, estimate, volume_maxima(shape, estimate)};
  for (std::size_t i = 0; i < data.size(); ++i) {
    result.errors[i] = is_missing(i) ? 0 : 1e-4 * result.errors[i];
    if (is_missing(i)) result.values[i] = image.values[i];
  }
  return result;
}

Operation random_deconvolve(test::Random& random, const Description& image) {
  Deconvolve options{.iterations = random.integer(1, 4),
                     .method = random.pick({Deconvolve::Method::rl, Deconvolve::Method::accelerated})};
  const auto spatial = std::ranges::count_if(image.shape.axes(), is_spatial);
  if (random.chance(0.25)) {
    options.psf_sigma = Length(test::decimal(random, 0.3, 1.5));
  } else {
    std::vector<std::int64_t> lengths(random.integer(1, spatial));
    for (std::int64_t& length : lengths) length = random.integer(1, lengths.size() == 1 ? 20 : 5);
    options.psf = Array(Description{Shape(std::string("zyx").substr(3 - lengths.size()), lengths), DType::float64});
    for (std::int64_t i = 0; i < options.psf->shape().count(); ++i)
      test::set_sample(*options.psf, i, random.real(0.2, 1));
    options.psf_center = Deconvolve::Center::middle;
  }
  using enum Border;
  const auto draw = [&](std::int64_t) { return random.pick({replicate, constant, symmetric, mirror, wrap}); };
  if (random.chance(0.8)) options.border = test::per_axis<Border>(random, image, draw);
  return test::with_dtype(random, options);
}

const bool has_deconvolve =
    define<Deconvolve>(deconvolved, {.draw = random_deconvolve, .cases = 80, .needs_exact_input = true});

}  // namespace

}  // namespace tamis::reference
