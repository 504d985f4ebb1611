// Distances, watersheds and splits of shapes that random samples never have, under threads and budgets.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "operations/thinning.hpp"
#include "stream/executor.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/print.hpp"
#include "support/random.hpp"
#include "tamis/error.hpp"
#include "tamis/functions.hpp"

namespace tamis::test {
namespace {

using Painter = std::function<double(std::int64_t z, std::int64_t y, std::int64_t x)>;

Array painted(const Description& image, const Painter& paint) {
  Array array(image);
  const std::int64_t rows = image.shape.length(Axis::y);
  const std::int64_t columns = image.shape.length(Axis::x);
  for (std::int64_t i = 0; i < image.shape.count(); ++i) {
    set_sample(array, i, paint(i / columns / rows, i / columns % rows, i % columns));
  }
  return array;
}

Painter sprinkled(std::uint64_t seed, double share, const std::function<double(Random&)>& value, double rest = 0) {
  return [=, random = Random(seed)](auto...) mutable { return random.chance(share) ? value(random) : rest; };
}

double any_label(Random& random) { return static_cast<double>(random.integer(1, 4'000'000'000)); }

/// A corridor from the corner to the middle of a square, with walls between its turns.
bool is_on_spiral(std::int64_t side, std::int64_t y, std::int64_t x) {
  const std::int64_t ring = std::min({y, x, side - 1 - y, side - 1 - x});
  const bool is_door = y == ring + 1 && x == ring;
  return (ring % 2 == 0) != is_door;
}

Painter balls(const Shape& shape, int count, double radius, double z_spacing) {
  Random random(7);
  std::vector<std::array<double, 3>> centres(count);
  for (auto& centre : centres) {
    for (std::size_t i = 0; i < 3; ++i)
      centre[i] = random.real(0, static_cast<double>(shape.length(axis_named("zyx"[i])) - 1));
  }
  return [=](double z, double y, double x) {
    return std::ranges::any_of(centres, [&](const auto& centre) {
      return std::hypot((z - centre[0]) * z_spacing, y - centre[1], x - centre[2]) < radius;
    });
  };
}

Description spaced(const Shape& shape, DType dtype, double z, double y, double x) {
  Description image{shape, dtype};
  for (const auto& [axis, spacing] : {std::pair{Axis::z, z}, {Axis::y, y}, {Axis::x, x}}) {
    if (shape.has(axis)) image.geometry.spacing.set(axis, spacing);
  }
  return image;
}

class Landscape : public OnEachDevice {
 protected:
  static ContextOptions budgeted(std::int64_t bytes) {
    ContextOptions options{.device = device(), .threads = 2};
    (device().is_cuda() ? options.device_memory : options.memory) = bytes;
    return options;
  }

  /// It agrees with the reference, and has the same bits on the CPU with other threads, and under small budgets.
  static Array check(const Array& image, const Operation& operation) {
    SCOPED_TRACE(printed(image.description()) + ": " + printed({operation}));
    Array result = apply(image, {operation}, context());
    EXPECT_TRUE(matches(result, reference::apply(reference::load(image), {operation})));
    for (const int threads : {1, 5}) {
      if (threads == 1 && is_thinned()) continue;
      EXPECT_TRUE(same_bits(apply(image, {operation}, Context({.device = Device::cpu(), .threads = threads})), result));
    }
    std::int64_t least = 1;
    try {
      apply(image, {operation}, Context(budgeted(least)));
    } catch (const BudgetError& error) {
      least = error.least_bytes;
    }
    for (const std::int64_t budget : {least, least + (is_thinned() ? 16 : 8) * image.shape().count()}) {
      if (budget == least && is_thinned()) continue;
      EXPECT_TRUE(same_bits(apply(image, {operation}, Context(budgeted(budget))), result))
          << "in " << budget << " bytes";
    }
    return result;
  }

  static std::uint32_t largest(const Array& labels) {
    const auto* const first = static_cast<const std::uint32_t*>(labels.data());
    return *std::max_element(first, first + labels.shape().count());
  }
};

TEST_P(Landscape, DistancesNearAndFar) {
  const auto zero = [](Random& /*random*/) { return 0.0; };
  for (const Shape& shape : {Shape("zyx", {3, 150, 141}), Shape("zyx", {70, 9, 67}), Shape("yx", {40, 700}),
                             Shape("zyx", {30, 300, 1}), Shape("x", {3000})}) {
    for (const double share : {0.001, 0.1}) {
      check(painted(spaced(shape, DType::uint8, 2.5, 0.4, 0.7), sprinkled(1, share, zero, 200)), Distance{});
    }
  }
}

TEST_P(Landscape, DistancesWithNoZeroOrNothingElse) {
  const Description image{Shape("zyx", {5, 70, 90}), DType::uint8};
  check(painted(image, [](auto...) { return 1; }), Distance{});
  check(painted(image, [](auto...) { return 0; }), Distance{});
  check(painted(image, [](auto z, auto y, auto x) { return z + y + x > 0; }), Distance{});
}

TEST_P(Landscape, OnlyZeroIsZero) {
  const std::array<double, 7> values{0, 1e-30, -1, NAN, INFINITY, 256, -0.0};
  const Array mask = painted({Shape("x", {7})}, [&](auto, auto, auto x) { return values[x]; });
  EXPECT_EQ(static_cast<const float*>(check(mask, Distance{}).data())[3], 3);
}

TEST_P(Landscape, WatershedOfNoiseAndOfPlateaus) {
  for (const Shape& shape :
       {Shape("zyx", {thinned(70), 23, 21}), Shape("yx", {thinned(170), thinned(200)}), Shape("x", {thinned(3000)})}) {
    const Array seeds = painted({shape, DType::uint32}, sprinkled(2, is_thinned() ? 0.005 : 0.001, any_label));
    for (const std::int64_t levels : {1, 3, 60000}) {
      if (levels != 3 && is_thinned()) continue;
      const auto height = [=](Random& random) { return static_cast<double>(random.integer(1, levels)); };
      check(painted({shape, DType::uint16}, sprinkled(3, 1, height)), Watershed{.seeds = seeds});
    }
  }
}

TEST_P(Landscape, WatershedTellsHeightsApartInFloat64) {
  const Shape shape("yx", {thinned(90), thinned(80)});
  const auto height = [](Random& random) { return 1e9 + random.real(0, 1); };
  check(painted({shape, DType::float64}, sprinkled(4, 0.9, height, NAN)),
        Watershed{.seeds = painted({shape, DType::int64}, sprinkled(5, is_thinned() ? 0.02 : 0.002, any_label))});
}

TEST_P(Landscape, WatershedFollowsASpiralThroughEverySlab) {
  const std::int64_t side = is_thinned() ? 17 : 65;
  const Shape shape("zyx", {side, 8, side});
  const Array corridor = painted({shape, DType::uint8}, [=](auto z, auto, auto x) { return is_on_spiral(side, z, x); });
  const Array seeds = painted({shape, DType::uint8}, [](auto z, auto y, auto x) { return z + y + x == 0 ? 9 : 0; });
  const Array labels = check(corridor, Watershed{.seeds = seeds, .mask = corridor});
  EXPECT_TRUE(same_bits(labels, multiply(corridor, {.by = 9.0, .dtype = DType::uint32})));
}

TEST_P(Landscape, WatershedWithoutSeedsOrWithWrongOnes) {
  const Description image{Shape("yx", {20, 30})};
  const Array flat = painted(image, [](auto...) { return 0; });
  EXPECT_EQ(largest(check(flat, Watershed{.seeds = flat})), 0);
  for (const double wrong : {-1.0, 0.5, 0x1p32, std::nan("")}) {
    const Array seeds = painted(image, [=](auto, auto y, auto x) { return y == 7 && x == 9 ? wrong : 1; });
    EXPECT_THROW(watershed(flat, {.seeds = seeds}, context()), ArgumentError) << wrong;
  }
}

TEST_P(Landscape, SplitOfTouchingBalls) {
  const Shape volume("zyx", {20, 70, 50});
  const Shape plane("yx", {200, 180});
  const Array stack = painted(spaced(volume, DType::uint8, 0.6, 0.25, 0.25), balls(volume, 20, 9, 2.4));
  EXPECT_GT(largest(check(stack, Split{.sigma = {{"z", 0.8}, {"yx", 2.0}}})), largest(label(stack, Label{})));
  if (is_thinned()) return;
  const Array picture = painted({plane, DType::uint8}, balls(plane, 60, 10, 1));
  EXPECT_GT(largest(check(picture, Split{.sigma = 1.5})), largest(label(picture, Label{})));
}

TEST_P(Landscape, SplitLosesNoObject) {
  const Description image{Shape("zyx", {10, 21, 22}), DType::uint8};
  const Split options{.sigma = 1.5};
  EXPECT_EQ(largest(check(painted(image, [](auto...) { return 0; }), options)), 0);
  EXPECT_EQ(largest(check(painted(image, [](auto...) { return 1; }), options)), 1);
  const Array checkerboard = painted(image, [](auto z, auto y, auto x) { return (z + y + x) % 2; });
  EXPECT_EQ(largest(check(checkerboard, options)), image.shape.count() / 2);
}

TAMIS_ON_EACH_DEVICE(Landscape);

}  // namespace
}  // namespace tamis::test
