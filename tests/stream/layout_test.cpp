// The padding of the windows that runs allocate, which kernels may overwrite.
#include "stream/layout.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace tamis {
namespace {

constexpr Layout padded{.padded = true};

TEST(SpareSamples, FillTheGapBetweenPaddedRows) {
  const PerSlot<Span> spans = spans_of(whole({1, 3, 1, 2, 587}));
  const Window window = padded.window(nullptr, spans);
  EXPECT_EQ(window.spare, 21);
  EXPECT_EQ(window.strides[slot_y], 587 + 21);
  EXPECT_EQ(Layout{}.window(nullptr, spans).spare, 0);
  EXPECT_EQ((Layout{.order = engine_order(true), .padded = true}.window(nullptr, spans).spare), 0);
}

TEST(SpareSamples, FollowOnlyThePartsThatEndARow) {
  PerSlot<Span> spans = spans_of(whole({1, 1, 1, 2, 1}));
  spans[slot_x] = {{0, 300}, {900, 910}};
  std::vector<std::byte> memory(padded.bytes(extents_of(spans)));
  const Window window = padded.window(memory.data(), spans);
  const auto spare_after = [&](Interval columns) {
    Region part = window.region();
    part[slot_x] = columns;
    return window.narrowed(part).spare;
  };
  EXPECT_EQ(spare_after({900, 910}), 10);
  EXPECT_EQ(spare_after({905, 910}), 10);
  EXPECT_EQ(spare_after({900, 909}), 0);
  EXPECT_EQ(spare_after({0, 300}), 0);
}

}  // namespace
}  // namespace tamis
