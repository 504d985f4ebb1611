// The checks on views, arrays and copies, and progress on views.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "api/view_checks.hpp"
#include "core/arithmetic.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/generate.hpp"
#include "support/guarded.hpp"
#include "tamis/tamis.hpp"

namespace tamis::test {
namespace {

/// The message of the `Kind` that `call` throws.
template <class Kind = ArgumentError, class Call>
std::string refusal(const Call& call) {
  try {
    call();
  } catch (const Kind& error) {
    return error.what();
  }
  return "no error";
}

TEST(Views, AreRefusedWithTheCause) {
  const Description image{Shape("yx", {4, 6})};
  const Plan plan(image, {Gaussian{.sigma = 1.0}});
  const Array in(image);
  const Array room({Shape("x", {100})});
  char* const memory = static_cast<char*>(room.data());
  const auto says = [&](const View& from, const View& to, const char* cause) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, cause, refusal([&] { plan.run(from, to); }));
  };
  says(in, {memory, {Shape("yx", {6, 4})}}, "the output is float32 (y=6, x=4); it must be float32 (y=4, x=6)");
  says({memory, {image.shape, DType::uint8}}, in, "the input is uint8");
  says(in, {nullptr, image}, "null");
  says(in, {memory + 2, image}, "aligned");
  says(in, {memory, image, {26, 4}}, "aligned");
  says(in, {memory, image, {std::int64_t{1} << 62, 4}}, "beyond any memory");
  says(in, {memory, image, {20, 4}}, "the same address");
  says(in, {memory, image, {0, 4}}, "the same address");
  says({memory, image}, {memory + 4, image}, "overlaps the input");
  says({memory, image}, {memory, image, {4, 16}}, "overlaps the input");
  says(in, {memory, image, Device::cuda()}, "the input is on the host and the output on cuda:0");
}

TEST(Views, OverlapExactlyWhenTheyShareAByte) {
  Random random(3);
  const Array room({Shape("x", {4096}), DType::uint8});
  const auto random_view = [&] {
    const DType dtype = random.pick({DType::uint8, DType::uint16, DType::float32});
    const auto stride = [&] { return size_of(dtype) * random.integer(-12, 12); };
    const Shape shape("zyx", {random.integer(1, 3), random.integer(1, 3), random.integer(1, 4)});
    return View(static_cast<char*>(room.data()) + 2048 + stride(), {shape, dtype}, {stride(), stride(), stride()});
  };
  const auto bytes_of = [](const View& view) {
    std::set<const char*> bytes;
    const auto lengths = view.shape().lengths();
    for (std::int64_t i = 0; i < view.shape().count(); ++i) {
      const View sample =
          view.part({i % lengths[0], i / lengths[0] % lengths[1], i / lengths[0] / lengths[1]}, {1, 1, 1});
      for (int byte = 0; byte < size_of(view.dtype()); ++byte) bytes.insert(static_cast<char*>(sample.data) + byte);
    }
    return bytes;
  };
  for (int i = 0; i < 5000; ++i) {
    const View a = random_view();
    const View b = random_view();
    const auto of_a = bytes_of(a);
    const bool is_separate = std::ranges::none_of(bytes_of(b), [&](const char* byte) { return of_a.contains(byte); });
    bool is_same = false;
    EXPECT_EQ(refusal([&] { is_same = is_in_place(a, b); }) == "no error" && !is_same, is_separate) << i;
    EXPECT_EQ(refusal([&] { check_output(a, a.shape(), a.dtype()); }) == "no error",
              std::ssize(of_a) == a.description.bytes())
        << i;
  }
}

TEST(Views, HalvesAndChannelsOfALargeBufferAreApart) {
  char first = 0;
  const View all(&first, {Shape("zyxc", {3000, 4000, 5000, 3}), DType::uint8});
  EXPECT_FALSE(is_in_place(all.part({}, {3000, 4000, 5000, 1}), all.part({0, 0, 0, 2}, {3000, 4000, 5000, 1})));
  EXPECT_FALSE(is_in_place(all.part({}, {3000, 4000, 2500, 3}), all.part({0, 0, 2500}, {1500, 2000, 2500, 3})));
}

TEST(Contexts, RefuseSenselessOptions) {
  EXPECT_THROW(Context({.threads = 0}), ArgumentError);
  EXPECT_THROW(Context({.memory = 0}), ArgumentError);
  EXPECT_THROW(Context({.device_memory = -1}), ArgumentError);
}

TEST(Contexts, NeverFallBackFromAGpuThatWasAskedFor) {
  const Array image({Shape("x", {8})});
  EXPECT_THROW(gaussian(image, {.sigma = 1.0}, Context({.device = Device::cuda(99)})), DeviceError);
}

TEST(Progress, CanStopLongWorkOnViewsEarly) {
  // A single row, seen over and over, makes a long job from little memory.
  const Description image{Shape("yx", {8192, 4096}), DType::uint8};
  const Array row({Shape("x", {4096}), DType::uint8});
  std::memset(row.data(), 1, 4096);
  const auto stop = [](double share) { throw std::range_error(share < 0.5 ? "early" : "late"); };
  const Context context = Context({.device = Device::cpu(), .threads = 1}).with_progress(stop);
  EXPECT_EQ(refusal<std::range_error>([&] {
              separable(ConstView(row.data(), image, {0, 1}), {.kernel = {{"x", std::vector(641, 1.0)}}}, context);
            }),
            "early");
}

using Arrays = OnEachDevice;
TAMIS_ON_EACH_DEVICE(Arrays);

TEST_P(Arrays, AreCopiedWithAnyStrides) {
  Random random(4);
  for (int i = 0; i < 100; ++i) {
    const Array samples = random_array(random_description(random), random);
    // Small budgets make small pinned buffers, so that copies take many turns of the ring.
    const Context small({.threads = random.pick({1, 4}), .memory = random.pick({16 * kib, gib})});
    const GuardedArray host(samples, random_layout(random), Device::cpu());
    const GuardedArray first(samples.description(), random_layout(random), device());
    const GuardedArray second(samples.description(), random_layout(random), device());
    const GuardedArray back(samples.description(), random_layout(random), Device::cpu());
    copy(host.view(), first.view(), small);
    copy(first.view(), second.view(), small);
    copy(second.view(), back.view(), small);
    ASSERT_TRUE(same_bits(back.samples(), samples)) << i;
    ASSERT_TRUE(first.guards_are_intact() && second.guards_are_intact() && back.guards_are_intact()) << i;
  }
}

TEST_P(Arrays, KeepTheirBytesAsTheyGrow) {
  Random random(5);
  const Array start = random_array({Shape("x", {1000}), DType::uint8}, random);
  Array array = copy(start, device());
  for (const std::int64_t bytes : {5 * kib, 40 * mib, 41 * mib + 1, 3 * kib, 100 * mib}) {
    const std::int64_t kept = std::min(bytes, array.description().bytes());
    // Growing may copy every byte, and initcheck objects to any that were never written.
    const std::vector<std::uint8_t> zeros(array.description().bytes());
    copy(ConstView(zeros.data(), array.description()), array);
    for (const std::int64_t at : {std::int64_t{0}, kept - 1000}) copy(start, array.view().part({at}, {1000}));
    array.redescribe({Shape("x", {bytes}), DType::uint8});
    EXPECT_TRUE(same_bits(array.view().part({0}, {1000}), start)) << bytes;
    EXPECT_TRUE(same_bits(array.view().part({kept - 1000}, {1000}), start)) << bytes;
  }
}

TEST_P(Arrays, StayAsTheyAreWhenTheyCannotGrow) {
  Random random(6);
  const Array start = random_array({Shape("x", {1000})}, random);
  Array array = copy(start, device());
  EXPECT_THROW(array.redescribe({Shape("x", {std::int64_t{1} << 50})}), MemoryError);
  const Array sharing = array;
  EXPECT_THROW(array.redescribe({Shape("x", {2000})}), ArgumentError);
  EXPECT_TRUE(same_bits(sharing, start));
  EXPECT_TRUE(same_bits(array, start));
}

}  // namespace
}  // namespace tamis::test
