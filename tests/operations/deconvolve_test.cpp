// Deconvolution against known truth, in blocks, and with awkward PSFs.
#include <algorithm>
#include <cmath>
#include <span>
#include <string>

#include "operations/thinning.hpp"
#include "support/devices.hpp"
#include "support/random.hpp"
#include "tamis/error.hpp"
#include "tamis/operations.hpp"
#include "tamis/plan.hpp"

namespace tamis::test {
namespace {

std::span<float> floats_in(const Array& array) {
  return {static_cast<float*>(array.data()), static_cast<std::size_t>(array.shape().count())};
}

Array dark(const Shape& shape) {
  Array array(Description{shape, DType::float32});
  std::ranges::fill(floats_in(array), 0.0F);
  return array;
}

Array beads(const Shape& shape, float ground) {
  Random random(1);
  Array array = dark(shape);
  for (float& sample : floats_in(array)) sample = ground + (random.chance(0.01) ? 5000.0F : 0.0F);
  return array;
}

/// The image of one bead at `position`.
Array bead_image(const Shape& shape, std::int64_t position, double sigma) {
  const Array point = dark(shape);
  floats_in(point)[position] = 1;
  return gaussian(point, {.sigma = sigma, .border = Border::constant});
}

double largest_difference(const Array& a, const Array& b) {
  double most = 0;
  for (std::size_t i = 0; i < floats_in(a).size(); ++i)
    most = std::max<double>(most, std::abs(floats_in(a)[i] - floats_in(b)[i]));
  return most / std::ranges::max(floats_in(b));
}

std::string refusal_of(const Deconvolve& options) try {
  const Plan plan({Shape("yx", {20, 20})}, {options});
  return "";
} catch (const ArgumentError& error) {
  return error.what();
}

using Deconvolution = OnEachDevice;

TEST_P(Deconvolution, GathersABeadsLightAndKeepsIt) {
  const Array psf = bead_image(Shape("zyx", {11, 11, 11}), 665, 1.2);
  const Shape shape("zyx", {15, 16, 17});
  const std::int64_t bead = (7 * 16 + 9) * 17 + 8;
  const Array image = bead_image(shape, bead, 1.2);
  const Array sharp =
      deconvolve(image, {.psf = psf, .iterations = 40, .method = Deconvolve::Method::accelerated}, context());
  EXPECT_LT(floats_in(image)[bead], 0.04);
  EXPECT_GT(floats_in(sharp)[bead], 0.8);
  EXPECT_GE(std::ranges::min(floats_in(sharp)), 0);
  EXPECT_NEAR(stats(sharp, {}).numbers("mean").front() * static_cast<double>(shape.count()), 1, 1e-3);
}

TEST_P(Deconvolution, AcceleratedNeedsHalfTheIterations) {
  Random random(2);
  const Array data = gaussian(beads(Shape("yx", {64, 64}), 20), {.sigma = 2});
  for (float& sample : floats_in(data)) sample += std::sqrt(3 * sample) * static_cast<float>(random.real(-1, 1));
  const auto likelihood = [&](Deconvolve::Method method, std::int64_t iterations) {
    const Array model = apply(data,
                              {Deconvolve{.psf_sigma = 2, .iterations = iterations, .method = method},
                               Gaussian{.sigma = 2, .border = Border::symmetric}},
                              context());
    double sum = 0;
    for (std::size_t i = 0; i < floats_in(data).size(); ++i)
      sum += floats_in(data)[i] * std::log(double{floats_in(model)[i]}) - floats_in(model)[i];
    return sum;
  };
  EXPECT_GT(likelihood(Deconvolve::Method::accelerated, 15), likelihood(Deconvolve::Method::rl, 30));
}

TEST_P(Deconvolution, BlocksAgreeWithTheWhole) {
  struct Trial {
    Shape shape;
    Deconvolve options;
    std::int64_t budget;
  };
  const Array small = bead_image(Shape("zyx", {3, 3, 3}), 13, 1);
  const Array flat = bead_image(Shape("yx", {9, 9}), 40, 1.5);
  constexpr auto accelerated = Deconvolve::Method::accelerated;
  // The planes take one sweep, and the volume several. The accelerated method takes one for each iteration.
  const std::vector<Trial> trials{
      {Shape("yx", {300, 280}), {.psf = flat}, 1100 << 10},
      {Shape("yxc", {260, 250, 2}), {.psf_sigma = 1, .iterations = 4, .border = Border::wrap}, 900 << 10},
      {Shape("zyx", {40, 42, 44}), {.psf = small, .iterations = 7, .border = Border::constant}, 600 << 10},
      {Shape("zyxc", {141, 20, 17, 2}),
       {.psf = small, .iterations = 7, .method = accelerated, .border = Border::wrap},
       700 << 10}};
  for (const auto& [shape, options, budget] : trials) {
    if (is_thinned() && shape.length(Axis::z) > 1) continue;
    const Array image = gaussian(beads(shape, 10), {.sigma = 1});
    ContextOptions limits{.device = device()};
    (device().is_cuda() ? limits.device_memory : limits.memory) = budget;
    EXPECT_LT(largest_difference(deconvolve(image, options, Context(limits)), deconvolve(image, options, context())),
              1e-3)
        << shape.letters();
  }
}

TEST_P(Deconvolution, TakesThePeakForTheCentreIfTold) {
  const Array image = gaussian(beads(Shape("yx", {30, 30}), 5), {.sigma = 1});
  const Array aside = bead_image(Shape("yx", {17, 18}), 4 * 18 + 12, 1);
  EXPECT_NE(refusal_of({.psf = aside}).find("4 samples from its middle"), std::string::npos);
  EXPECT_LT(largest_difference(deconvolve(image, {.psf = aside, .psf_center = Deconvolve::Center::peak}, context()),
                               deconvolve(image, {.psf_sigma = 1}, context())),
            1e-4);
}

TEST_P(Deconvolution, ResamplesAPsfOfAnotherSpacing) {
  const auto spaced = [](const Array& samples, double spacing) {
    Description description = samples.description();
    description.geometry.spacing = spacing;
    Array result(description);
    std::ranges::copy(floats_in(samples), floats_in(result).begin());
    return result;
  };
  const Array image = spaced(gaussian(beads(Shape("yx", {40, 40}), 5), {.sigma = 3}), 1);
  const Array wanted = deconvolve(image, {.psf_sigma = 3}, context());
  for (const double spacing : {0.4, 1.25}) {
    const Array psf = spaced(bead_image(Shape("yx", {61, 61}), 1860, 3 / spacing), spacing);
    EXPECT_LT(largest_difference(deconvolve(image, {.psf = psf}, context()), wanted), 0.03) << spacing;
  }
}

TAMIS_ON_EACH_DEVICE(Deconvolution);

TEST(DeconvolutionOptions, RefuseAPsfThatIsNoLight) {
  const Array psf = dark(Shape("yx", {3, 3}));
  EXPECT_NE(refusal_of({.psf = psf}).find("empty"), std::string::npos);
  floats_in(psf)[0] = -1;
  EXPECT_NE(refusal_of({.psf = psf}).find("negative"), std::string::npos);
  floats_in(psf)[0] = NAN;
  EXPECT_NE(refusal_of({.psf = psf}).find("finite"), std::string::npos);
  EXPECT_NE(refusal_of({.psf_sigma = 1, .iterations = 0}).find("iterations"), std::string::npos);
  EXPECT_NE(refusal_of({}), "");
}

}  // namespace
}  // namespace tamis::test
