// Results that hold exactly, and worked examples that rest on no reference.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "operations/thinning.hpp"
#include "support/case.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/print.hpp"
#include "tamis/error.hpp"
#include "tamis/functions.hpp"

namespace tamis::test {
namespace {

using Values = std::vector<double>;

class Exact : public OnEachDevice {
 protected:
  static Array run(const Array& input, const Pipeline& pipeline) {
    return copy(apply(copy(input, device()), pipeline, context()), Device::cpu());
  }

  static Array array_of(const Shape& shape, DType dtype, const Values& values) {
    Array array({shape, dtype});
    for (std::int64_t i = 0; i < shape.count(); ++i) set_sample(array, i, values[i % values.size()]);
    return array;
  }

  static Values line(const Values& values, const Pipeline& pipeline, DType dtype = DType::float32) {
    return reference::load(run(array_of(Shape("x", {std::ssize(values)}), dtype, values), pipeline)).values;
  }
};

TEST_P(Exact, BordersExtendWithoutLimit) {
  const auto padded = [](Border border) { return line({1, 2, 3}, {Pad{.width = Margin{5, 4}, .border = border}}); };
  EXPECT_EQ(padded(Border::replicate), (Values{1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3}));
  EXPECT_EQ(padded(Border::constant), (Values{0, 0, 0, 0, 0, 1, 2, 3, 0, 0, 0, 0}));
  EXPECT_EQ(padded(Border::symmetric), (Values{2, 3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1}));
  EXPECT_EQ(padded(Border::mirror), (Values{2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3}));
  EXPECT_EQ(padded(Border::wrap), (Values{2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1}));
}

TEST_P(Exact, WorkedExamples) {
  EXPECT_EQ(line({0, 0, 1, 0, 0}, {Separable{.kernel = Values{1, 2, 3}}}), (Values{0, 1, 2, 3, 0}));
  EXPECT_EQ(line({0, 0, 1, 0, 0}, {Separable{.kernel = Values{1, 2}}}), (Values{0, 1, 2, 0, 0}));
  EXPECT_EQ(line({0, 4, 8, 16}, {Box{.size = 2}}), (Values{0, 2, 6, 12}));
  EXPECT_EQ(line({0, 4, 8, 16}, {Box{.size = 2, .anchor = 0}}), (Values{2, 6, 12, 16}));
  EXPECT_EQ(line({0, 8}, {Resize{.size = 4, .method = Method::linear}}), (Values{0, 2, 6, 8}));
  EXPECT_EQ(line({1, 2, 3, 4, 5}, {Resize{.size = 3, .method = Method::nearest}}), (Values{1, 3, 5}));
  EXPECT_EQ(line({1, 3, 5, 7, 9}, {Bin{.factor = 2}}), (Values{2, 6, 9}));
  EXPECT_EQ(line({200, 200, 7}, {Bin{.factor = 2, .reduce = Reduce::sum}}, DType::uint8), (Values{400, 7}));
  EXPECT_EQ(line({1, 2, 3}, {Pad{.to = 6, .place = Place::corners}}), (Values{1, 2, 0, 0, 0, 3}));
  EXPECT_EQ(line({1, 2}, {Pad{.to = 5, .value = 9}}), (Values{9, 1, 2, 9, 9}));
  EXPECT_EQ(line({0, 1, 2, 3, 4}, {FftShift{}}), (Values{3, 4, 0, 1, 2}));
  EXPECT_EQ(line({3, 4, 0, 1, 2}, {FftShift{.inverse = true}}), (Values{0, 1, 2, 3, 4}));
}

TEST_P(Exact, IntegersAreRoundedOnceToEvenAndSaturated) {
  EXPECT_EQ(line({0.5, 1.5, 2.5, -3, 300, std::nan("")}, {Convert{.dtype = DType::uint8}}),
            (Values{0, 2, 2, 0, 255, 0}));
  const Separable tenfold{.kernel = Values{10}};
  EXPECT_EQ(line({1, 2}, {Bin{.factor = 2}, tenfold}, DType::uint8), Values{15});
  EXPECT_EQ(line({1, 2}, {Bin{.factor = 2, .dtype = DType::uint8}, tenfold}, DType::uint8), Values{20});
  EXPECT_EQ(line({1}, {Pad{.width = Margin{0, 1}, .value = -0.5}, tenfold}, DType::uint8), (Values{10, -5}));
}

TEST_P(Exact, AConstantIsExtendedOnlyOnce) {
  const Array flat = array_of(Shape("yx", {6, 7}), DType::float32, {10});
  const Separable slope{.kernel = {{"y", {1, 0, -1}}, {"x", {1, 2, 1}}}, .value = 10};
  EXPECT_EQ(reference::load(run(flat, {slope})).values, Values(42, 0));
}

TEST_P(Exact, FlatIntegersStayFlat) {
  const Pipeline operations{Gaussian{.sigma = 0.6},
                            Gaussian{.sigma = 3.7, .border = Border::mirror},
                            Gaussian{.sigma = 17},
                            Gaussian{.sigma = 300},
                            Gaussian{.sigma = 1e7, .border = Border::wrap},
                            Box{.size = 6, .iterations = 3},
                            Box{.size = 1001},
                            Bin{.factor = 7},
                            Resize{.scale = 0.013},
                            Resize{.scale = 0.37, .method = Method::lanczos},
                            Resize{.scale = 1.3, .method = Method::spline},
                            Resize{.scale = 0.6, .method = Method::area}};
  const std::initializer_list<std::pair<DType, double>> levels{
      {DType::uint8, 255}, {DType::uint16, 65535}, {DType::uint16, 54321}, {DType::int16, -32767}};
  for (const Shape& shape : {Shape("yx", {9, 1500}), Shape("yxc", {700, 5, 3}), Shape("zyx", {11, 20, 37})}) {
    for (const auto& [dtype, level] : levels) {
      if (level != 65535 && is_thinned()) continue;
      const Array flat = array_of(shape, dtype, {level});
      for (const Operation& operation : operations) {
        const Values result = reference::load(run(flat, {operation})).values;
        EXPECT_EQ(std::ranges::count(result, level), std::ssize(result))
            << printed(flat.description()) << ": " << printed({operation});
      }
    }
  }
}

// The reference says where each sample comes from; the bits are arbitrary, so they include NaN payloads.
TEST_P(Exact, CopiesKeepEveryBit) {
  const Shape shape("zyx", {3, 14, 37});
  Values positions(shape.count());
  std::iota(positions.begin(), positions.end(), 0);
  const reference::Image numbered = reference::load(array_of(shape, DType::float64, positions));
  const Pipeline copies{Pad{.width = Margin{4, 5}, .border = Border::mirror},
                        Resize{.scale = 1.3, .method = Method::nearest}, FftShift{},
                        Crop{.region = {{"x", {-3, 40}}}, .border = Border::wrap}};
  const reference::Image sources = reference::apply(numbered, copies);

  using enum DType;
  Random random(1);
  for (const DType dtype : {int8, float16, bfloat16, uint32, float32, int64, uint64, float64, complex64, complex128}) {
    const Array input({shape, dtype});
    auto* const bytes = static_cast<unsigned char*>(input.data());
    std::generate_n(bytes, input.description().bytes(), [&] { return random.chance(0.3) ? 0xff : random.bits(); });
    const Array expected({sources.description.shape, dtype});
    const std::int64_t size = size_of(dtype);
    for (std::size_t i = 0; i < sources.values.size(); ++i) {
      std::memcpy(static_cast<char*>(expected.data()) + i * size, bytes + std::llround(sources.values[i]) * size, size);
    }
    EXPECT_TRUE(same_bits(run(input, copies), expected)) << printed(input.description());
  }
}

TEST_P(Exact, AnOutputGivesItsType) {
  const Array input = copy(array_of(Shape("x", {4}), DType::uint8, {1, 2, 4, 7}), device());
  const Array halved({Shape("x", {2}), DType::float64}, device());
  bin(input, halved, {.factor = 2}, context());
  EXPECT_EQ(reference::load(copy(halved, Device::cpu())).values, (Values{1.5, 5.5}));
  EXPECT_THROW(bin(input, halved, {.factor = 2, .dtype = DType::uint8}, context()), ArgumentError);

  const Array shifted({input.shape(), DType::int16}, device());
  fftshift(input, shifted, context());
  EXPECT_EQ(reference::load(copy(shifted, Device::cpu())).values, (Values{4, 7, 1, 2}));
}

// On a GPU there are more blocks than run at once, so some start after their neighbours have written.
TEST_P(Exact, PlanesInPlaceHaveTheBitsOfWorkApart) {
  const Pipeline operations{Gaussian{.sigma = 1},
                            Gaussian{.sigma = 2.3, .border = Border::wrap},
                            Gaussian{.sigma = 3.3, .border = Border::mirror},
                            Gaussian{.sigma = 7, .border = Border::constant, .value = 5},
                            Box{.size = 4, .anchor = 0},
                            Dog{.sigma = 1, .sigma2 = 2}};
  const std::int64_t side = device().is_cuda() && !is_thinned() ? 1500 : 130;
  Random random(4);
  for (const Description& image : {Description{Shape("tyx", {5, side, side + 301}), DType::float32},
                                   Description{Shape("yxc", {side, side, 3}), DType::float32},
                                   Description{Shape("yx", {3, side}), DType::float32}}) {
    const Array input = random_array(image, random);
    for (const Operation& operation : operations) {
      const Array resident = copy(input, device());
      apply(resident, resident, {operation}, context());
      EXPECT_TRUE(same_bits(resident, run(input, {operation}))) << printed(image) << ": " << printed({operation});
    }
    if (is_thinned()) return;
  }
}

// Sums of thousands of taps are where plain float32 accumulation leaves the bound.
TEST_P(Exact, LongWindowsKeepTheBound) {
  const Pipeline operations{Gaussian{.sigma = {{"x", 300.0}}},
                            Gaussian{.sigma = {{"x", 400.0}}, .border = Border::symmetric}, Box{.size = {{"x", 2001}}},
                            Resize{.scale = {{"x", 0.001}}}, Bin{.factor = {{"x", 1400}}}};
  for (const Shape& shape : {Shape("yx", {2, 1400}), Shape("xy", {1400, 2})}) {
    const Array input = array_of(shape, DType::float32, {1.1, 1.1, 1.1, 1.3, 1.1});
    for (const Operation& operation : operations) {
      EXPECT_TRUE(matches(run(input, {operation}), reference::apply(reference::load(input), {operation})))
          << printed(input.description()) << ": " << printed({operation});
    }
  }
}

// Moments are polynomials of the samples, in which an infinity would become NaN and the largest floats would overflow.
TEST_P(Exact, AWideGaussianKeepsExtremeSamplesInTheirWindows) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (const DType dtype : {DType::float32, DType::float64}) {
    const double largest = dtype == DType::float32 ? 3e38 : 1e308;
    for (const std::int64_t radius : {48, 64, 200, 1000}) {
      if (is_thinned() && (radius == 1000 || dtype == DType::float64)) continue;
      const auto blurred = [&](const Values& row) {
        const Array rows = array_of(Shape("yx", {16, 5000}), dtype, row);
        return reference::load(run(rows, {Gaussian{.sigma = {{"x", static_cast<double>(radius) / 4}}}})).values;
      };
      const Values calm = blurred({1});
      for (const double extreme : {infinity, -infinity, std::nan(""), 1e30}) {
        Values samples(5000, 1);
        samples[2503] = extreme;
        const Values result = blurred(samples);
        std::int64_t wrong = 0;
        for (std::int64_t i = 0; i < 5000; ++i) {
          const bool is_marked = std::isnan(extreme) ? std::isnan(result[i])
                                                     : result[i] == extreme || (extreme == 1e30 && result[i] > 1e20);
          wrong += (std::abs(i - 2503) <= radius ? is_marked : result[i] == calm[i]) ? 0 : 1;
        }
        EXPECT_EQ(wrong, 0) << extreme << " at a radius of " << radius;
      }
      if (is_thinned()) continue;
      for (const double value : blurred({-largest})) ASSERT_NEAR(value / largest, -1, 4e-6);
    }
  }
}

// No input is worse for an approximation than one whose signs follow its errors. An impulse at each place in a block
// shows those errors.
TEST_P(Exact, AWideGaussianHasItsWeights) {
  for (const Gaussian& options :
       {Gaussian{.sigma = {{"x", 11.3}}}, Gaussian{.sigma = {{"x", 31.0}}, .truncate = 3},
        Gaussian{.sigma = {{"x", 40.0}}, .derivative = {{"x", 2}}}, Gaussian{.sigma = {{"x", 66.0}}}}) {
    for (const auto& [dtype, bound] : {std::pair(DType::float32, 4e-6), std::pair(DType::float64, 1e-12)}) {
      constexpr std::int64_t n = 700;
      Values identity(n + 1);
      identity[0] = 1;
      const Array impulses = array_of(Shape("yx", {n, n}), dtype, identity);
      const Values exact = reference::apply(reference::load(impulses), {options}).values;
      const Values result = reference::load(run(impulses, {options})).values;
      for (std::int64_t x = 0; x < n; ++x) {
        double error = 0;
        double weight = 0;
        for (std::int64_t i = x; i < n * n; i += n) {
          error += std::abs(result[i] - exact[i]);
          weight += std::abs(exact[i]);
        }
        ASSERT_LT(error, bound / 4 * weight) << printed({options}) << " at " << x;
      }
      if (is_thinned()) return;
    }
  }
}

TEST_P(Exact, IgnoringNansWeighsTheEndsOfAWideWindowRightly) {
  Values samples(700, std::nan(""));
  samples[300] = 0;
  samples[320] = 1;
  const Array rows = array_of(Shape("yx", {16, 700}), DType::float32, samples);
  const Values result = reference::load(run(rows, {Gaussian{.sigma = {{"x", 32.0}}, .ignore_nan = true}})).values;
  for (int i = 320 - 128; i <= 300 + 128; ++i) {
    const double odds = std::exp(((i - 320) * (i - 320) - (i - 300) * (i - 300)) / (2.0 * 32 * 32));
    EXPECT_NEAR(result[i], 1 / (1 + odds), 4e-6) << i;
  }
}

TAMIS_ON_EACH_DEVICE(Exact);

}  // namespace
}  // namespace tamis::test
