// The shapes and values that random cases seldom reach, and the refusals.
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <thread>

#include "operations/thinning.hpp"
#include "plan/fourier/convolution.hpp"
#include "plan/fourier/gains.hpp"
#include "plan/program.hpp"
#include "support/case.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/steps.hpp"
#include "tamis/error.hpp"
#include "tamis/operations.hpp"
#include "tamis/plan.hpp"

namespace tamis::test {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Array filled(const Shape& shape, double value, DType dtype = DType::float32) {
  Array array({shape, dtype});
  for (std::int64_t i = 0; i < shape.count(); ++i) set_sample(array, i, value);
  return array;
}

Array noise(const Shape& shape, DType dtype = DType::float32) {
  Random random(shape.count());
  return random_array({shape, dtype}, random);
}

class Fourier : public OnEachDevice {
 protected:
  static Array run(const Array& input, const Pipeline& pipeline) {
    const Plan plan(input.description(), pipeline);
    const Array result(plan.output(), device());
    plan.run(copy(input, device()), result, context());
    return copy(result, Device::cpu());
  }

  static std::vector<double> values(const Array& input, const Pipeline& pipeline) {
    return reference::load(run(input, pipeline)).values;
  }
};

TEST_P(Fourier, ImpulseGivesTheKernel) {
  const Array impulse = filled(Shape("x", {7}), 0);
  set_sample(impulse, 3, 1);
  const Array kernel({Shape("x", {4}), DType::uint8});
  for (int i = 0; i < 4; ++i) set_sample(kernel, i, i + 1);
  const std::vector<double> expected{0, 1, 2, 3, 4, 0, 0};
  for (const Algorithm algorithm : {Algorithm::direct, Algorithm::fft}) {
    const std::vector<double> result = values(impulse, {Convolve{kernel, algorithm}});
    for (int i = 0; i < 7; ++i) EXPECT_NEAR(result[i], expected[i], 1e-5);
  }
}

// Large enough for several threads on one block, for batches on a GPU, and for its strips and unrolled prime lengths.
TEST_P(Fourier, WaveIsScaledByItsGain) {
  const std::vector<std::pair<Shape, DType>> images{
      {Shape("yx", {2063, 1100}), DType::float32},     {Shape("yx", {1031, 1025}), DType::float64},
      {Shape("zyx", {131, 130, 135}), DType::float32}, {Shape("tyx", {37, 301, 405}), DType::float32},
      {Shape("tyx", {21, 512, 400}), DType::float32},  {Shape("x", {1000003}), DType::float32},
      {Shape("tyx", {2, 2048, 1700}), DType::float64}};
  for (const auto& [shape, dtype] : images) {
    const std::array<std::int64_t, 3> n{shape.length(Axis::z), shape.length(Axis::y), shape.length(Axis::x)};
    std::array<std::vector<double>, 3> waves;
    double squared = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int64_t cycles = n[axis] / 9;
      squared += std::pow(static_cast<double>(cycles) / static_cast<double>(n[axis]), 2);
      for (std::int64_t i = 0; i < n[axis]; ++i) {
        waves[axis].push_back(
            std::cos(1 + 2 * M_PI * static_cast<double>(cycles * i % n[axis]) / static_cast<double>(n[axis])));
      }
    }
    std::vector<double> wave;
    for (std::int64_t t = 0; t < shape.length(Axis::t); ++t) {
      for (std::int64_t row = 0; row < n[0] * n[1]; ++row) {
        const double factor = waves[0][row / n[1]] * waves[1][row % n[1]] / static_cast<double>(t + 1);
        for (const double x : waves[2]) wave.push_back(factor * x);
      }
    }
    const Array input({shape, dtype});
    Plan({shape, DType::float64}, {Convert{.dtype = dtype}}).run({wave.data(), {shape, DType::float64}}, input);
    const double tolerance = dtype == DType::float32 ? 2e-6 : 2e-12;
    for (const auto& [filter, gain] :
         {std::pair{Frequency{.dog = {{0.2, 0.1}}}, std::exp(-squared / 0.08) - std::exp(-squared / 0.02)},
          std::pair{Frequency{.lowpass = 0.2, .order = 1}, 1 / (1 + squared / 0.04)}}) {
      const std::vector<double> result = values(input, {filter});
      std::int64_t wrong = 0;
      for (std::size_t i = 0; i < wave.size(); ++i) wrong += std::abs(result[i] - gain * wave[i]) <= tolerance ? 0 : 1;
      EXPECT_EQ(wrong, 0) << shape.letters() << ' ' << shape.count() << ", gain " << gain;
    }
  }
}

TEST_P(Fourier, AutomaticFftKeepsOutliersInTheirWindows) {
  const Array kernel = filled(Shape("yx", {45, 40}), 1);
  const Array input = noise(Shape("yx", {300, 290}));
  ASSERT_TRUE(prefers_fft(steps_of(make_program(input.description(), {Convolve{kernel}}))[0], 450));
  set_sample(input, 0, not_a_number);
  set_sample(input, 290 * 150 + 255, std::numeric_limits<double>::infinity());
  set_sample(input, 290 * 280 + 100, 1e30);
  for (const Pipeline& pipeline :
       {Pipeline{Convolve{kernel}}, Pipeline{Convolve{.kernel = kernel, .value = not_a_number}}}) {
    EXPECT_TRUE(matches(run(input, pipeline), reference::apply(reference::load(input), pipeline)));
  }
}

TEST_P(Fourier, LongDirectSumKeepsItsBound) {
  const Convolve mean{filled(Shape("zyx", {thinned(41), thinned(41), 41}), 1), Algorithm::direct, true};
  for (const double value : values(filled(Shape("zyx", {2, 3, 5}), 0.7), {mean})) EXPECT_NEAR(value, 0.7, 4e-6 * 0.7);
}

TEST_P(Fourier, ResizeKeepsFlatImagesFlat) {
  const Resize resize{.size = {{"y", 211}, {"x", 64}}, .method = Method::fourier};
  EXPECT_TRUE(same_bits(run(filled(Shape("yx", {100, 131}), 65535, DType::uint16), {resize}),
                        filled(Shape("yx", {211, 64}), 65535, DType::uint16)));
}

TEST_P(Fourier, TinyCutOffsKeepTheMean) {
  const Array input = filled(Shape("yx", {6, 5}), 0);
  set_sample(input, 7, 30);
  for (const Frequency& options : {Frequency{.gaussian = 1e-300}, Frequency{.lowpass = 1e-300, .order = 2000000000}}) {
    for (const double value : values(input, {options})) EXPECT_NEAR(value, 1, 1e-5);
  }
}

TEST_P(Fourier, ThreadsShareAPlan) {
  const Array input = copy(noise(Shape("yx", {200, 150})), device());
  const Plan plan(input.description(),
                  {Convolve{noise(Shape("yx", {9, 12})), Algorithm::fft}, Frequency{.lowpass = 0.2}});
  std::vector<Array> results;
  while (results.size() < 5) results.emplace_back(plan.output(), device());
  {
    std::vector<std::jthread> threads;
    for (int i = 1; i < 5; ++i) threads.emplace_back([&, i] { plan.run(input, results[i], context()); });
  }
  plan.run(input, results[0], context());
  for (const Array& result : results) EXPECT_TRUE(same_bits(result, results[0]));
}

TEST_P(Fourier, ManySizesInARowKeepTheirResults) {
  // More sizes than there are transforms kept, with no wait between them.
  std::vector<Array> inputs;
  std::vector<Array> results;
  for (std::int64_t width = 20; width < 60; ++width) {
    inputs.push_back(copy(noise(Shape("yx", {8, width})), device()));
    results.emplace_back(inputs.back().description(), device());
  }
  const Pipeline blur{Frequency{.gaussian = 0.1}};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Plan(inputs[i].description(), blur).run(inputs[i], results[i], context());
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) EXPECT_TRUE(same_bits(results[i], run(inputs[i], blur))) << i;
}

TEST_P(Fourier, ConvolutionScratchDoesNotGrowWithTheVolume) {
  const Convolve options{noise(Shape("zyx", {21, 15, 15})), Algorithm::fft};
  const Plan plan({Shape("zyx", {4096, 4096, 4096}), DType::float32}, {options});
  const std::int64_t threads = std::thread::hardware_concurrency();
  EXPECT_GT(plan.scratch_bytes(device(), context()), 21 * 15 * 15 * 4);
  EXPECT_LT(plan.scratch_bytes(device(), context()), device().is_cuda() ? 160 * mib : (threads + 2) * 8 * mib);
}

TAMIS_ON_EACH_DEVICE(Fourier);

// The CPU transforms two rows as one complex line.
TEST(CpuFourier, NanStaysInItsChannel) {
  for (const Shape& shape : {Shape("cx", {16, 9}), Shape("cyx", {16, 3, 3})}) {
    const Array image = noise(shape);
    set_sample(image, 9 * 5, not_a_number);
    Plan(image.description(), {Frequency{.gaussian = 0.2}}).run(image, image, context_for(Device::cpu()));
    const std::vector<double> result = reference::load(image).values;
    for (std::size_t i = 0; i < result.size(); ++i) EXPECT_EQ(std::isnan(result[i]), i / 9 == 5) << i;
  }
}

TEST(Gains, UnrolledAxisHasThePeriodicTaps) {
  constexpr std::int64_t n = 14;
  constexpr std::int64_t padded = 30;
  GainTables periodic = gain_tables({Bells{0.3, 0.1, Grid::matlab}}, {1, n, 6}, DType::float64);
  GainTables longer = unrolled(periodic, 1, padded);
  const auto tap = [](GainTables& of, std::int64_t length, std::int64_t distance) {
    of.gains.tables = of.tables.data();
    std::complex<double> sum;
    for (std::int64_t k = 0; k < length; ++k) {
      const double angle = 2 * M_PI * static_cast<double>(k * distance) / static_cast<double>(length);
      sum += of.gains.at(of.gains.line(0, 0, 2, 1), 1, k) * std::polar(1.0, angle);
    }
    return sum / static_cast<double>(length);
  };
  for (std::int64_t distance = 1 - n; distance < n; ++distance) {
    EXPECT_LT(std::abs(tap(periodic, n, distance) - tap(longer, padded, distance)), 1e-14) << distance;
  }
}

TEST(FourierPlanning, SpectrumHasNoPlace) {
  const Description image{
      Shape("tyx", {2, 8, 8}), DType::uint8, {.spacing = {{"t", 3.0}, {"yx", 0.5}}, .unit = Unit::um}};
  EXPECT_EQ(Plan(image, {Spectrum{}}).output().geometry, (Geometry{.spacing = {{"t", 3.0}}}));
}

TEST(FourierPlanning, RefusalsNameTheCause) {
  const Array fitting = filled(Shape("yx", {8, 6}), 1);
  const std::vector<std::pair<Operation, const char*>> cases{
      {Frequency{}, "give one of"},
      {Frequency{.gaussian = 2}, "cycles per sample"},
      {Frequency{.gaussian = 0}, "cycles per sample"},
      {Frequency{.dog = {{0.1, not_a_number}}}, "--dog"},
      {Frequency{.highpass = -1}, "--highpass"},
      {Frequency{.gaussian = 0.1, .highpass = 0.1}, "contradict"},
      {Frequency{.gaussian = 0.1, .order = 2}, "--order"},
      {Frequency{.lowpass = 0.1, .order = 0}, "--order"},
      {Frequency{.transfer = filled(Shape("yx", {6, 8}), 1)}, "8 x 6"},
      {Frequency{.transfer = fitting, .border = Border::mirror}, "wrap"},
      {Frequency{.transfer = fitting, .grid = Grid::matlab}, "--grid"},
      {Convolve{}, "--kernel"},
      {Convolve{filled(Shape("zyx", {2, 2, 2}), 1)}, "3 axes"},
      {Convolve{filled(Shape("yxc", {2, 2, 3}), 1)}, "along c"},
      {Convolve{filled(Shape("x", {3}), not_a_number)}, "finite"},
      {Convolve{Array({Shape("x", {3}), DType::complex64})}, "real"},
      {Convolve{.kernel = filled(Shape("x", {3}), 0), .normalize = true}, "sum to 0"},
      {Resize{.size = {{"y", 8}, {"x", 99999999999999}}, .method = Method::fourier}, "limit"}};
  for (const auto& [operation, cause] : cases) {
    try {
      const Plan plan(fitting.description(), {operation});
      ADD_FAILURE() << "no refusal that mentions " << cause;
    } catch (const ArgumentError& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace tamis::test
