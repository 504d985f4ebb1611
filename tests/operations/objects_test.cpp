// Objects are the same whatever their shape, and however the image is cut into blocks.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "core/samples.hpp"
#include "operations/thinning.hpp"
#include "reference/objects/places.hpp"
#include "stream/executor.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/draw.hpp"
#include "support/print.hpp"
#include "tamis/plan.hpp"

namespace tamis::test {
namespace {

using reference::Coordinates;

class Objects : public OnEachDevice {
 protected:
  /// Three threads, and so many times the budget that the job says it needs, or none for 0.
  template <class Job>
  static auto within(double budgets, const Array& in, const Job& job) {
    ContextOptions options{.device = device(), .threads = 3};
    std::optional<std::int64_t>& budget = device().is_cuda() ? options.device_memory : options.memory;
    if (budgets == 0) return job(Context(options));
    budget = 1;
    try {
      return job(Context(options));
    } catch (const BudgetError& error) {
      budget =
          std::llround(budgets * static_cast<double>(error.least_bytes)) + (is_thinned() ? 8 * in.shape().count() : 0);
    }
    return job(Context(options));
  }

  static Array made(const Array& in, const Pipeline& pipeline, double budgets) {
    return within(budgets, in, [&](const Context& limited) { return apply(in, pipeline, limited); });
  }

  static Table tabulated(const Array& in, const Pipeline& pipeline, double budgets) {
    return within(budgets, in, [&](const Context& limited) { return tabulate(in, pipeline, limited); });
  }

  static void check_labels(const Array& in, const Operation& operation, std::initializer_list<double> budgets) {
    const reference::Image expected = reference::apply(reference::load(in), {operation});
    for (const double budget : budgets) {
      EXPECT_TRUE(matches(made(in, {operation}, budget), expected))
          << printed(in.description()) << ": " << printed({operation}) << ", budget " << budget;
    }
  }

  static void check_table(const Array& in, const Operation& operation, double budget) {
    const Table whole = tabulated(in, {operation}, 0);
    EXPECT_TRUE(matches(whole, reference::tabulate(reference::load(in), {operation})))
        << printed(in.description()) << ": " << printed({operation});
    EXPECT_TRUE(has_same_bits(tabulated(in, {operation}, budget), whole)) << printed(in.description());
  }

  static bool has_same_bits(const Table& a, const Table& b) {
    return a.rows() == b.rows() && std::ranges::all_of(a.columns, [&](const Column& column) {
             return a.rows() == 0 ||
                    std::memcmp(a.numbers(column.name).data(), b.numbers(column.name).data(), 8 * a.rows()) == 0;
           });
  }
};

TAMIS_ON_EACH_DEVICE(Objects);

Array drawn(const Description& description, const std::function<double(const Coordinates&)>& value) {
  Array array(description);
  for (std::int64_t i = 0; i < description.shape.count(); ++i) {
    set_sample(array, i, value(reference::place_of(description.shape, i)));
  }
  return array;
}

/// Lengths around those of words and of the smallest blocks.
Shape awkward_shape(Random& random) {
  const std::int64_t width = random.pick({1, 5, 31, 32, 33, 64, 65, 128, 150, 300});
  switch (random.integer(0, 4)) {
    case 0: return {"yx", {random.integer(1, 3000 / width + 60 / width), width}};
    case 1: return {"tyxc", {2, random.integer(3, 9), width, 2}};
    case 2: return {"x", {width * 7}};
    default: return {"zyx", {random.integer(1, 7), random.integer(1, 11), width}};
  }
}

/// Runs of a few values, at densities from dust to one object with holes.
Array patches(const Shape& shape, DType dtype, Random& random) {
  const double density = random.pick({0.1, 0.3, 0.55, 0.8, 0.97});
  const double change = random.pick({1.0, 0.5, 0.02});
  const std::int64_t values = random.pick({1, 1, 2, 100});
  const double blank = random.pick({0.0, -0.0, std::numeric_limits<double>::quiet_NaN()});
  double value = 0;
  return drawn({shape, dtype}, [&](const Coordinates&) {
    if (!random.chance(change)) return value;
    value = static_cast<double>(random.integer(1, values)) * (values > 2 && random.chance(0.2) ? -1 : 1);
    return value = random.chance(density) ? value : blank;
  });
}

TEST_P(Objects, LabelsOfPatches) {
  for (int round = 0; round < 60; round += round_stride()) {
    Random random(round);
    const Array in = patches(awkward_shape(random), random_dtype(random), random);
    Label options{.connectivity = static_cast<int>(random.integer(1, 3)), .drop_edge = random.chance(0.2)};
    if (random.chance(0.3)) options.min_size = random.integer(2, 9);
    if (random.chance(0.2)) options.max_size = random.integer(9, 200);
    check_labels(in, options, {0, random.pick({1.0, 1.5, 3.0})});
    if (round % 2 == 0) check_labels(in, FillHoles{}, {0, random.pick({1.0, 2.0})});
  }
}

TEST_P(Objects, HardShapes) {
  const Description volume{Shape("zyx", {11, 9, 140}), DType::uint8};
  // Rings in every other plane, each with a gap and a step to the next.
  const auto spiral = [](const Coordinates& p) {
    const bool is_ring = p[3] % 8 == 0 || p[4] % 139 == 0;
    const std::int64_t gap = 10 + p[2] / 2 * 2;
    return p[2] % 2 == 0 ? is_ring && !(p[3] == 0 && p[4] == gap) : p[3] == 0 && p[4] == gap - 1;
  };
  // Its teeth start in the first plane, and meet only in the last.
  const auto comb = [](const Coordinates& p) { return p[2] == 10 || (p[3] % 2 == 0 && p[4] % 2 == 0); };
  const auto checkerboard = [](const Coordinates& p) { return (p[2] + p[3] + p[4]) % 2 == 0; };
  const std::vector<std::pair<Array, std::array<double, 2>>> shapes{
      {drawn(volume, [](const Coordinates&) { return 0; }), {0, 0}},
      {drawn(volume, [](const Coordinates&) { return 9; }), {1, 1}},
      {drawn(volume, spiral), {1, 1}},
      {drawn(volume, comb), {1, 1}},
      {drawn(volume, checkerboard), {11 * 9 * 70, 1}}};
  for (const auto& [in, objects] : shapes) {
    for (const int connectivity : {1, 2}) {
      check_labels(in, Label{connectivity}, {0, 1});
      if (!is_thinned()) check_labels(in, Label{connectivity}, {8});
      EXPECT_EQ(tabulated(in, {Label{connectivity}, Measure{}}, 0).rows(), objects[connectivity - 1]);
    }
  }
}

// Large enough for threads to share a block, and for several blocks of a GPU's counts.
TEST_P(Objects, ThreadsJoinAnObjectThatPercolates) {
  Random random(1);
  const Array in =
      drawn({Shape("zyx", {120, 110, 5}), DType::uint8}, [&](const Coordinates&) { return random.chance(0.45); });
  check_labels(in, Label{.min_size = 2}, {0});
  check_table(in, Measure{random_array({in.shape(), DType::int16}, random)}, 3);
}

TEST_P(Objects, MeasuresOfPatches) {
  for (int round = 0; round < 36; round += round_stride()) {
    Random random(round);
    const Array labels = patches(awkward_shape(random), random_dtype(random), random);
    const Array values = random_array({labels.shape(), static_cast<DType>(round % 12)}, random);
    for (int i = 0; !is_integer(values.dtype()) && i < 20; ++i) {
      set_sample(values, random.integer(0, labels.shape().count() - 1),
                 random.pick<double>({NAN, NAN, 1e-30, 6e4, INFINITY, -INFINITY}));
    }
    check_table(labels, Measure{values}, 1);
  }
}

// A tile of a GPU sums in 32 bits.
TEST_P(Objects, TheLargestIntensitiesInOneObject) {
  const Shape shape("yx", {66, 260});
  const Array labels = drawn({shape, DType::uint64}, [](const Coordinates&) { return 0x1p63; });
  for (const DType dtype : {DType::uint16, DType::int16}) {
    const double extreme = dtype == DType::uint16 ? 65535 : -32768;
    check_table(labels, Measure{drawn({shape, dtype}, [&](const Coordinates&) { return extreme; })}, 1);
  }
}

TEST_P(Objects, ChannelsOfTheIntensitiesAlone) {
  Random random(3);
  const Array labels = patches(Shape("yx", {9, 70}), DType::uint8, random);
  const Array colors = random_array({Shape("yxc", {9, 70, 3}), DType::uint16}, random);
  const Table all = tabulated(labels, {Measure{colors}}, 1);
  for (std::int64_t c = 0; c < 3; ++c) {
    const Table one = tabulated(labels, {Measure{colors.view().part({0, 0, c}, {9, 70, 1})}}, 0);
    for (const std::string name : {"mean", "std", "min", "max", "sum"}) {
      EXPECT_EQ(all.numbers(name + "_c" + std::to_string(c)), one.numbers(name));
    }
  }
}

TEST_P(Objects, FractionsAreNoLabels) {
  const Array in = drawn({Shape("x", {4}), DType::float32}, [](const Coordinates& p) { return 0.5 * double(p[4]); });
  EXPECT_THROW(tabulated(in, {Measure{}}, 0), ArgumentError);
}

TEST_P(Objects, SpotsInBlocks) {
  for (int round = 0; round < 8; round += (round_stride() + 3) / 4) {
    Random random(round);
    const Array in = random_array({awkward_shape(random), round % 4 == 0 ? DType::float64 : DType::uint8}, random);
    const Array labels = patches(in.shape(), DType::int16, random);
    check_table(in, Spots{.sigma = 0.7, .threshold = 3, .dark = round % 3 == 0, .within = labels}, 1);
  }
}

// A line through every block has the same response all along.
TEST_P(Objects, APlateauIsOneSpot) {
  const Array in =
      drawn({Shape("zyx", {9, 13, 200}), DType::uint8}, [](const Coordinates& p) { return p[3] == 6 ? 99 : 0; });
  for (const double budget : {0, 1}) {
    const Table table = tabulated(in, {Spots{{{"y", 1.0}}, 1}}, budget);
    EXPECT_EQ(table.numbers("z"), std::vector{0.0});
    EXPECT_EQ(table.numbers("x"), std::vector{0.0});
    EXPECT_NEAR(table.numbers("y").at(0), 6, 1e-5);
  }
}

/// They take up to 22 GB. On the CPU, set TAMIS_HUGE=1.
class HugeObjects : public OnEachDevice {
 protected:
  void SetUp() override {
    OnEachDevice::SetUp();
    if (!device().is_cuda() && !is_switched_on("TAMIS_HUGE")) GTEST_SKIP() << "Set TAMIS_HUGE=1 to run this";
  }

  /// Two planes in turn.
  static Array stack(const Shape& shape, const std::function<double(const Coordinates&)>& value) {
    const Index lengths{2, shape.lengths()[1], shape.lengths()[2]};
    const Array planes = copy(drawn({shape.with_lengths(lengths), DType::uint8}, value), device());
    Array array({shape, DType::uint8}, device());
    for (std::int64_t z = 0; z < shape.lengths()[0]; z += 2) copy(planes, array.view().part({z}, lengths), context());
    return array;
  }

  /// For an operation that looks only a little way, the last planes are those of a short stack.
  void check_last_planes(const std::function<double(const Coordinates&)>& value,
                         const std::function<Operation(const Array&)>& operation) const {
    const auto last_planes = [&](std::int64_t depth) {
      const Index lengths{depth, past_32_bits_.lengths()[1], past_32_bits_.lengths()[2]};
      const Array in = stack(past_32_bits_.with_lengths(lengths), value);
      const Array out = apply(in, {operation(in)}, context());
      return copy(out.view().part({depth - 2}, {2, lengths[1], lengths[2]}), Device::cpu());
    };
    EXPECT_TRUE(same_bits(last_planes(past_32_bits_.lengths()[0]), last_planes(6)));
  }

  const Shape past_32_bits_{"zyx", {4100, 1030, 1022}};
};

TAMIS_ON_EACH_DEVICE(HugeObjects);

TEST_P(HugeObjects, TenMillion) {
  const Array in = stack(Shape("zyx", {80, 1000, 1000}),
                         [](const Coordinates& p) { return p[2] == 0 && p[3] % 2 == 0 && p[4] % 2 == 0; });
  const Table table = tabulate(in, {Label{3}, Measure{}}, context());
  std::vector<double> labels(10'000'000);
  std::iota(labels.begin(), labels.end(), 1);
  EXPECT_TRUE(table.numbers("label") == labels);
  EXPECT_EQ(table.numbers("z")[7'654'321], 60);
  EXPECT_EQ(table.numbers("y")[7'654'321], 616);
  EXPECT_EQ(table.numbers("x")[7'654'321], 642);
}

// A rod through all planes, and after it a dot in every other.
TEST_P(HugeObjects, PastThirtyTwoBits) {
  const Array in =
      stack(past_32_bits_, [](const Coordinates& p) { return p[3] == 1000 && (p[4] < 9 || p[4] * p[2] == 70); });
  const Table table = tabulate(in, {Label{}, Measure{}}, context());
  ASSERT_EQ(table.rows(), 1 + 2050);
  EXPECT_EQ(table.numbers("count").front(), 9 * 4100);
  EXPECT_EQ(table.numbers("z").front(), 2049.5);
  EXPECT_EQ(table.numbers("z").back(), 4099);
}

TEST_P(HugeObjects, OneObjectOfMoreSamplesThanThirtyTwoBitsCount) {
  const Array in = stack(past_32_bits_, [](const Coordinates& p) { return 255 - 2 * p[2]; });
  const Array labels = stack(Shape("zyx", {4100, 1030, 1022}), [](const Coordinates&) { return 1; });
  const Table table = tabulate(labels, {Measure{in}}, context());
  const auto count = static_cast<double>(past_32_bits_.count());
  EXPECT_EQ(table.numbers("count"), std::vector{count});
  EXPECT_EQ(table.numbers("x"), std::vector{510.5});
  EXPECT_EQ(table.numbers("sum"), std::vector{254 * count});
  EXPECT_NEAR(table.numbers("std").at(0), 1, 1e-15);
}

bool is_on_lattice(const Coordinates& p) { return p[2] == 0 && p[3] % 13 == 0 && p[4] % 11 == 0; }

TEST_P(HugeObjects, DistancesPastThirtyTwoBits) {
  check_last_planes(std::not_fn(is_on_lattice), [](const Array&) { return Distance{}; });
}

TEST_P(HugeObjects, WatershedPastThirtyTwoBits) {
  check_last_planes([](const Coordinates& p) { return is_on_lattice(p) ? 1 + (p[3] + p[4]) % 255 : 0; },
                    [](const Array& in) { return Watershed{.seeds = in}; });
}

// The host goes through every object, which takes minutes on any device.
TEST_P(HugeObjects, MoreThanLabelsHold) {
  if (!is_switched_on("TAMIS_HUGE")) GTEST_SKIP() << "Set TAMIS_HUGE=1 to run this";
  const Array in = stack(past_32_bits_, [](const Coordinates& p) { return 1 + (p[2] + p[3] + p[4]) % 2; });
  try {
    apply(in, {Label{}}, context());
    FAIL();
  } catch (const ArgumentError& error) {
    EXPECT_NE(std::string(error.what()).find("there are 4315906000 objects"), std::string::npos) << error.what();
  }
}

}  // namespace
}  // namespace tamis::test
