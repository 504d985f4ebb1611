// Each kernel of the rank filters on images of several tiles, and what random cases seldom meet.
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "reference/reference.hpp"
#include "support/case.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "tamis/error.hpp"
#include "tamis/operations.hpp"
#include "tamis/plan.hpp"

namespace tamis::test {
namespace {

class RankFilter : public OnEachDevice {};

TEST_P(RankFilter, EveryRouteAgreesWithTheReference) {
  const Shape wide("yx", {7, 2200});
  const Shape tall("yx", {270, 37});
  const Shape small("yx", {70, 37});
  const Shape colour("yxc", {21, 90, 3});
  const Shape deep("zyx", {9, 11, 70});
  const std::vector<std::pair<Shape, Operation>> routes{
      // Unrolled networks, and those that are made when planning.
      {wide, Median{.size = 3}},
      {small, Median{.size = 2}},
      {Shape("yx", {9, 301}), Median{.size = 4}},
      {colour, Median{.size = 5, .ignore_nan = true}},
      {deep, Median{.size = 3}},
      {small, Percentile{.p = 30, .size = {{"y", 9}, {"x", 4}}}},
      {colour, Median{.radius = 2.0}},
      // Sliding, along x and across it.
      {Shape("yx", {35, 24}), Median{.radius = 8.0, .ignore_nan = true}},
      {Shape("yx", {250, 1}), Median{.size = {{"y", 51}, {"x", 3}}, .border = Border::constant}},
      // A GPU's sorted tiles, several along each axis.
      {Shape("yx", {45, 50}), Median{.size = 7, .ignore_nan = true}},
      {Shape("zyx", {12, 13, 14}), Median{.size = 4}},
      {Shape("zyx", {9, 8, 34}), Percentile{.p = 70, .radius = 2.0, .border = Border::mirror}},
      // For 8 bits, histograms of columns.
      {Shape("yx", {2, 270}), Median{.size = 19, .border = Border::symmetric}},
      {Shape("zyx", {5, 6, 7}), Percentile{.p = 80, .size = 7}},
      // Boxes: at once, in blocks of rows, in stages along a row, in two steps, too long for a GPU's tile, and in
      // groups.
      {wide, Erode{.size = 3}},
      {tall, Dilate{.size = {{"y", 8}, {"x", 2}}}},
      {Shape("yx", {2, 2200}), Erode{.size = {{"x", 27}}}},
      {deep, Dilate{.size = 3}},
      {Shape("yx", {130, 3}), Erode{.size = {{"y", 251}}, .border = Border::wrap}},
      {Shape("yx", {1300, 2}), Erode{.size = {{"y", 520}}}},
      {Shape("yx", {60, 70}), Dilate{.size = 41, .border = Border::constant}},
      // Chords and parabolas.
      {wide, Erode{.radius = 1.0}},
      {deep, Dilate{.radius = 2.0}},
      {colour, Background{.radius = 2.0}},
      {Shape("yx", {3, 300}), Background{.radius = {{"x", 140.0}}}},
      {small, Background{.radius = 21.0, .light = true}}};
  constexpr std::array types{DType::uint8, DType::int16, DType::float32, DType::float64};
  const auto make = [&](std::int64_t i) {
    Case result;
    result.image = {routes[i / types.size()].first, types[i % types.size()]};
    result.pipeline = {routes[i / types.size()].second};
    result.outliers = true;
    result.seed = i;
    return result;
  };
  check_cases(std::ssize(routes) * std::ssize(types), make, agrees_with_reference, device());
}

TEST_P(RankFilter, KeepsEveryDigitOfWideIntegers) {
  constexpr std::int64_t large = std::numeric_limits<std::int64_t>::max() - 9;
  const auto array_of = [](const std::array<std::int64_t, 4>& values) {
    Array array({Shape("x", {4}), DType::int64});
    std::memcpy(array.data(), values.data(), sizeof values);
    return array;
  };
  const Array input = copy(array_of({large + 1, large + 3, -large, large + 2}), device());
  EXPECT_TRUE(same_bits(median(input, {.size = 3}, context_for(device())),
                        array_of({large + 1, large + 1, large + 2, large + 2})));
  EXPECT_TRUE(same_bits(dilate(input, {.size = 3}, context_for(device())),
                        array_of({large + 3, large + 3, large + 3, large + 2})));
}

TEST_P(RankFilter, GivesNanForAWindowOfNothingElse) {
  Random random(1);
  const Array input = random_array({Shape("yx", {24, 40}), DType::float32}, random);
  for (std::int64_t i = 0; i < input.shape().count(); ++i) {
    if (i < 500 || random.chance(0.5)) set_sample(input, i, i % 2 == 0 ? NAN : -NAN);
  }
  set_sample(input, input.shape().count() - 1, 1);
  for (const Median& options : {Median{.size = 3, .ignore_nan = true}, Median{.radius = 9.0, .ignore_nan = true}}) {
    const reference::Image expected = reference::apply(reference::load(input), {options});
    ASSERT_TRUE(std::isnan(expected.values.front()) && !std::isnan(expected.values.back()));
    EXPECT_TRUE(matches(median(copy(input, device()), options, context_for(device())), expected));
  }
}

/// The reference's sums of the numbers over its sums of their weights, with a gap wider than the window.
template <class Kind>
void expect_nans_left_out(Kind options, Device device, bool reweighs = true) {
  Random random(2);
  const Array input = random_array({Shape("yx", {40, 70}), DType::float32}, random);
  for (std::int64_t i = 0; i < input.shape().count(); ++i) {
    if ((i > 500 && i < 2400) || random.chance(0.2)) set_sample(input, i, NAN);
  }
  reference::Image numbers = reference::load(input);
  reference::Image marks = numbers;
  for (double& value : marks.values) value = std::isnan(value) ? 0 : 1;
  for (double& value : numbers.values) value = std::isnan(value) ? 0 : value;
  reference::Image expected = reference::apply(numbers, {options});
  Kind for_marks = options;
  if constexpr (requires { options.value; }) {
    if (options.value) for_marks.value = 1;
  }
  const std::vector<double> weights = reference::apply(marks, {for_marks}).values;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    expected.values[i] = weights[i] == 0 ? NAN : expected.values[i] / (reweighs ? weights[i] : 1);
    expected.errors[i] = 2 * 4e-6 * 700;
  }
  options.ignore_nan = true;
  EXPECT_TRUE(matches(tamis::apply(copy(input, device), {options}, context_for(device)), expected)) << Kind::name;
}

TEST_P(RankFilter, MeansLeaveNansOut) {
  expect_nans_left_out(Gaussian{.sigma = 1.2}, device());
  expect_nans_left_out(Gaussian{.sigma = 1.2, .border = {{"y", Border::constant}}, .value = 37}, device());
  expect_nans_left_out(Box{.size = 21}, device());
  expect_nans_left_out(Box{.size = {{"y", 3}, {"x", 200}}, .border = Border::mirror}, device());
  expect_nans_left_out(Bin{.factor = 3}, device());
  expect_nans_left_out(Bin{.factor = 3, .reduce = Reduce::sum}, device(), false);
  expect_nans_left_out(Resize{.scale = 0.6, .method = Method::linear}, device());

  const Description plane{Shape("yx", {9, 9}), DType::float32};
  EXPECT_THROW(Plan(plane, {Gaussian{.sigma = 1.0, .derivative = 1, .ignore_nan = true}}), ArgumentError);
  EXPECT_THROW(Plan(plane, {Resize{.scale = 2.0, .method = Method::fourier, .ignore_nan = true}}), ArgumentError);
}

TAMIS_ON_EACH_DEVICE(RankFilter);

TEST(RankWindow, IsRefusedIfNoMemoryCouldHoldIt) {
  const Description volume{Shape("zyx", {2000, 2000, 2000}), DType::uint8};
  EXPECT_THROW(Plan(volume, {Median{.size = 1001}}), ArgumentError);
  EXPECT_THROW(Plan(volume, {Median{.radius = 1e300}}), ArgumentError);
  EXPECT_THROW(Plan(volume, {Erode{.radius = 1500.0}}), ArgumentError);
  EXPECT_NO_THROW(Plan(volume, {Erode{.size = std::int64_t{1} << 50}}));
}

TEST(RankWindow, KeepsTheLabelsMarkWhereResultsAreSamples) {
  Description labels{Shape("yx", {9, 9}), DType::uint32};
  labels.content = Content::labels;
  const auto content_after = [&](const Operation& operation) { return Plan(labels, {operation}).output().content; };
  EXPECT_EQ(content_after(Median{.size = 3}), Content::labels);
  EXPECT_EQ(content_after(Close{.radius = 2.0}), Content::labels);
  EXPECT_EQ(content_after(Tophat{.size = 3}), Content::unstated);
  EXPECT_EQ(content_after(Background{.radius = 2.0, .estimate = true}), Content::unstated);
}

}  // namespace
}  // namespace tamis::test
