// Votes and alpha: against the reference, and where the answer is known exactly.
#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "operations/thinning.hpp"
#include "support/case.hpp"
#include "support/devices.hpp"
#include "support/draw.hpp"
#include "support/generate.hpp"
#include "tamis/operations.hpp"

namespace tamis::test {
namespace {

Case laid_out(Random& random, Description image, Pipeline pipeline, std::int64_t seed) {
  Case result{std::move(image), std::move(pipeline)};
  result.in_layout = random_layout(random);
  result.out_layout = random_layout(random);
  result.seed = seed;
  return result;
}

/// Noise has as many labels as samples. Enlarging it first gives flat regions with edges between them.
Case vote_case(std::int64_t seed) {
  Random random(seed);
  const bool enlarges = random.chance(0.6);
  Description image = random_description(random, enlarges ? 40 : 150);
  image.content = Content::labels;
  Pipeline pipeline;
  if (enlarges) pipeline.emplace_back(Resize{.scale = random.pick({2.0, 2.5, 3.0})});
  if (random.chance(0.4)) {
    const auto factor = [&](std::int64_t n) { return random.integer(1, random.chance(0.8) ? 4 : 3 * n); };
    pipeline.emplace_back(Bin{.factor = per_axis<std::int64_t>(random, image, factor)});
  } else {
    const auto scale = [&](std::int64_t) { return random.pick({0.1, 0.33, 0.5, 0.7, 1.0, 1.3, 2.0}); };
    Resize resize{.scale = per_axis<double>(random, image, scale), .method = Method::labels};
    resize.antialias = random.chance(0.8);
    if (random.chance(0.2)) resize.method.set(Axis::x, Method::nearest);
    if (random.chance(0.5)) {
      resize.border =
          random.pick({Border::constant, Border::wrap, Border::mirror, Border::symmetric, Border::replicate});
      if (resize.border == Border::constant) resize.value = random.pick({0.0, 7.0});
    }
    pipeline.emplace_back(resize);
  }
  Case result = laid_out(random, image, pipeline, seed);
  result.outliers = random.chance(0.3);
  return result;
}

Case alpha_case(std::int64_t seed) {
  Random random(seed);
  const std::string axes = random.pick({"yxc", "cyx", "zyxc", "ycx"});
  const std::int64_t channels = random.pick({2, 4});
  std::vector<std::int64_t> lengths;
  for (const char name : axes) lengths.push_back(name == 'c' ? channels : random.integer(4, 12));
  Description image{Shape(axes, lengths), random.pick({DType::uint8, DType::uint16, DType::float32, DType::float64})};
  image.color = channels == 2 ? Color::gray_alpha : Color::rgba;
  const std::optional<double> value = random.chance(0.6) ? std::nullopt : std::optional(random.pick({0.0, 7.0}));
  const Method method = random.pick({Method::linear, Method::cubic, Method::area});
  const auto operation = random.pick<Operation>(
      {Gaussian{.sigma = 1.2, .value = value}, Box{.size = 3, .iterations = 2, .value = value}, Bin{.factor = 2},
       Resize{.scale = random.pick({0.5, 1.7}), .method = method, .value = value}});
  return laid_out(random, image, {operation}, seed);
}

class Labels : public OnEachDevice {
 protected:
  template <class T>
  static std::vector<T> line(const std::vector<T>& samples, DType dtype, const Operation& operation) {
    const Description image{.shape = Shape("x", {std::ssize(samples)}), .dtype = dtype, .content = Content::labels};
    const Array in = copy(ConstView(samples.data(), image), device());
    const Array out = copy(tamis::apply(in, {operation}, context_for(device())), Device::cpu());
    const T* const first = static_cast<const T*>(out.data());
    return {first, first + out.shape().count()};
  }
};

TEST_P(Labels, VotesAgreeWithTheReference) { check_cases(400, vote_case, agrees_with_reference, device()); }
TEST_P(Labels, RegionsOfVotesAgreeWithTheWhole) { check_cases(300, vote_case, regions_agree_with_whole, device()); }

TEST_P(Labels, KeepEveryDigitAndTieTowardsTheSmallest) {
  constexpr std::int64_t big = std::numeric_limits<std::int64_t>::max();
  using Wide = std::vector<std::int64_t>;
  EXPECT_EQ(line(Wide{big, big - 1, big, big - 2, 4, -3, 4, -3, big - 1}, DType::int64, Bin{.factor = 4}),
            (Wide{big, -3, big - 1}));
  using Floats = std::vector<float>;
  EXPECT_EQ(line(Floats{-1, -2, 3, 4, 0.F, -0.F, -5, 6}, DType::float32, Bin{.factor = 4}), (Floats{-2, 0}));
}

// The two halves of a triangle have the same weights, but in the other order, so their sums round differently.
TEST_P(Labels, TiesDoNotHangOnRounding) {
  using Bytes = std::vector<std::uint8_t>;
  for (std::size_t half = 1; half < 60; ++half) {
    Bytes samples(2 * half, 3);
    std::fill_n(samples.begin(), half, 9);
    const Resize to_one{.size = 1, .method = Method::labels};
    EXPECT_EQ(line(samples, DType::uint8, to_one), Bytes{3}) << half;
    EXPECT_EQ(line(Bytes(samples.rbegin(), samples.rend()), DType::uint8, to_one), Bytes{3}) << half;
  }
}

TEST_P(Labels, AnyNumberOfThemMayShareABlock) {
  using Words = std::vector<std::uint32_t>;
  for (const std::uint32_t twice : {0U, 1023U, 1024U, 2999U}) {
    if (twice != 1024 && is_thinned()) continue;
    const std::int64_t count = is_thinned() ? 1101 : 3001;
    Words samples(count, twice);
    std::iota(samples.rbegin() + 1, samples.rend(), 0U);
    EXPECT_EQ(line(samples, DType::uint32, Bin{.factor = count}), Words{twice});
  }
}

TEST_P(Labels, LongRowsAreVotedInStrips) {
  std::vector<std::uint16_t> samples(30001);
  std::vector<std::uint16_t> expected(10001);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = static_cast<std::uint16_t>((i + 1) / 3);
  std::iota(expected.begin(), expected.end(), std::uint16_t{0});
  EXPECT_EQ(line(samples, DType::uint16, Bin{.factor = 3}), expected);
}

TAMIS_ON_EACH_DEVICE(Labels);

class Alpha : public OnEachDevice {};

TEST_P(Alpha, AgreesWithTheReference) { check_cases(300, alpha_case, agrees_with_reference, device()); }
TEST_P(Alpha, RegionsAgreeWithTheWhole) { check_cases(150, alpha_case, regions_agree_with_whole, device()); }

TEST_P(Alpha, AFlatImageStaysFlat) {
  const Description image{.shape = Shape("yxc", {23, 29, 4}), .dtype = DType::uint16, .color = Color::rgba};
  const std::array<std::uint16_t, 4> pixel{65535, 65534, 1, 65535};
  std::vector<std::uint16_t> samples(image.shape.count());
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = pixel[i % 4];
  const Array in = copy(ConstView(samples.data(), image), device());
  for (const Operation& operation : Pipeline{Gaussian{.sigma = 5.0}, Box{.size = 11, .iterations = 3}, Bin{.factor = 7},
                                             Resize{.scale = 0.37, .method = Method::lanczos}, Resize{.scale = 2.3}}) {
    const Array out = copy(tamis::apply(in, {operation}, context_for(device())), Device::cpu());
    const auto* const result = static_cast<const std::uint16_t*>(out.data());
    for (std::int64_t i = 0; i < out.shape().count(); ++i) ASSERT_EQ(result[i], pixel[i % 4]) << operation.name();
  }
}

TAMIS_ON_EACH_DEVICE(Alpha);

}  // namespace
}  // namespace tamis::test
