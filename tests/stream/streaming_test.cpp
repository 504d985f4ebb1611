// What a run from a source to a sink reads, says and leaves behind.

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>
#include <thread>

#include "core/arithmetic.hpp"
#include "plan/program.hpp"
#include "stream/budgets.hpp"
#include "stream/cost.hpp"
#include "stream/stored_image.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "tamis/tamis.hpp"

namespace tamis::test {
namespace {

const Description stack{Shape("zyx", {256, 64, 64}), DType::uint16};  // 2 MiB.
constexpr Access rows{.block = {1, 1, 64}};
constexpr Access in_sequence{.block = {1, 1, 64}, .sequential = true};

Context with_memory(std::int64_t bytes) { return Context({.device = Device::cpu(), .threads = 1, .memory = bytes}); }

struct Job {
  Job(const Description& image, const Pipeline& operations, const Access& reading, const Access& writing)
      : input([&] {
          Random random(1);
          return random_array(image, random);
        }()),
        pipeline(operations),
        plan(image, pipeline),
        source(input, reading),
        sink(plan.output(), writing) {}

  /// Expects the result of a run in one piece, from several slabs.
  Report run_in_slabs(std::int64_t budget) {
    Report report = plan.run(source, sink, with_memory(budget));
    EXPECT_GT(sink.buffers.size(), 2U);
    EXPECT_TRUE(same_bits(sink.image, tamis::apply(input, pipeline, context_for(Device::cpu()))));
    return report;
  }

  Array input;
  Pipeline pipeline;
  Plan plan;
  MemorySource source;
  MemorySink sink;
};

TEST(Streaming, KeepsHalosSoThatAStackIsReadOnce) {
  for (const Access& access : {rows, in_sequence}) {
    Job job(stack, {Gaussian{.sigma = 1.0}, Resize{.scale = 1.0, .dtype = DType::uint8}}, access, access);
    // Counting what the type clips takes no trip of its own, and nothing is spooled.
    const Report report = job.run_in_slabs(mib);
    ASSERT_EQ(report.notes.size(), 1U);
    EXPECT_NE(report.notes.front().find("clipped"), std::string::npos);
    EXPECT_EQ(job.source.passes(), 1);
  }
}

TEST(Streaming, StaggersLargePlanesWithinTheLeastBudget) {
  const Access planes{.block = {1, 256, 256}};
  Job job({Shape("zyx", {12, 256, 256})}, {Gaussian{.sigma = 0.5}}, planes, planes);
  job.run_in_slabs(least_budget([&](std::int64_t bytes) { job.plan.run(job.source, job.sink, with_memory(bytes)); }));
}

TEST(Streaming, DecodesDeepChunksOnce) {
  Job job(stack, {Gaussian{.sigma = 1.0}}, {.block = {20, 32, 32}}, in_sequence);
  job.run_in_slabs(1500 * kib);
  EXPECT_EQ(job.source.passes(), 1);
}

TEST(Streaming, CutsOneTiledPlaneThatIsTooWideForARowOfTiles) {
  const Access tiles{.block = {64, 64}};
  Job job({Shape("yx", {256, 16384}), DType::uint8}, {Gaussian{.sigma = 2.0}}, tiles, tiles);
  const Report report = job.run_in_slabs(700 * kib);
  EXPECT_TRUE(report.notes.empty());
  EXPECT_EQ(job.source.passes(), 1) << report.summary;
}

TEST(Streaming, ARotationReadsOnlyTheBoxUnderEachTile) {
  const Access tiles{.block = {16, 16}};
  Job job({Shape("yx", {1024, 1024})}, {Rotate{.angle = 30, .method = Interpolant::linear}}, tiles, tiles);
  const Report report = job.run_in_slabs(mib);
  EXPECT_TRUE(report.notes.empty());
  // The box around a square that is turned by 30 degrees has 1.87 times its area.
  EXPECT_LT(job.source.passes(), 2.2) << report.summary;
}

TEST(Streaming, SpoolsASequentialInputWhenTheHaloPlanesDoNotFit) {
  Job job({Shape("zyx", {40, 256, 128}), DType::uint16}, {Gaussian{.sigma = 2.0}}, {.sequential = true}, {});
  const Report report = job.run_in_slabs(mib);
  ASSERT_EQ(report.notes.size(), 1U);
  EXPECT_NE(report.notes[0].find("input (2.5 MiB) was spooled"), std::string::npos) << report.notes[0];
  EXPECT_EQ(job.source.passes(), 1);
}

TEST(Streaming, SpoolsTheResultForASequentialSinkRatherThanReadManyTimes) {
  Job job({Shape("zyx", {40, 256, 128}), DType::uint16}, {Gaussian{.sigma = 2.0}}, {}, {.sequential = true});
  const Report report = job.run_in_slabs(mib);
  ASSERT_EQ(report.notes.size(), 1U);
  EXPECT_NE(report.notes[0].find("result (2.5 MiB) was spooled"), std::string::npos) << report.notes[0];
  EXPECT_LT(job.source.passes(), 2);
}

TEST(Streaming, ACopyIsWrittenFromWhereItWasRead) {
  Job job(stack, {}, in_sequence, in_sequence);
  job.run_in_slabs(mib);
  EXPECT_EQ(job.sink.buffers, job.source.buffers);
}

TEST(Streaming, RefusesTooSmallABudgetBeforeReadingAndNamesTheLeast) {
  Job job({Shape("zyx", {20, 12, 16})}, {Gaussian{.sigma = 0.5}}, {.memory_bytes = 5 * mib}, {.memory_bytes = 2 * mib});
  const std::int64_t least =
      least_budget([&](std::int64_t bytes) { job.plan.run(job.source, job.sink, with_memory(bytes)); });
  EXPECT_GT(least, 7 * mib);
  EXPECT_THROW(job.plan.run(job.source, job.sink, with_memory(least - 1)), MemoryError);
  EXPECT_EQ(job.source.passes(), 0);
  job.run_in_slabs(least);
}

TEST(Streaming, RefusesAnOrderThatNamesNoAxis) {
  Job job(stack, {Gaussian{.sigma = 1.0}}, {.order = {0, 1, 7}}, rows);
  EXPECT_THROW(job.plan.run(job.source, job.sink, with_memory(mib)), ArgumentError);
  EXPECT_TRUE(job.source.buffers.empty());
}

TEST(Streaming, TransformsPlaneByPlaneOrSaysWhatALineNeeds) {
  const Pipeline blur{Frequency{.gaussian = 0.1}};
  Job planes({Shape("tyx", {128, 64, 64})}, blur, in_sequence, in_sequence);
  planes.plan.run(planes.source, planes.sink, with_memory(mib));
  const Array whole = tamis::apply(planes.input, blur, context_for(Device::cpu()));
  for (std::int64_t i = 0; i < whole.shape().count(); ++i) {
    // The bound of an FFT, for samples up to 700.
    ASSERT_NEAR(static_cast<const float*>(planes.sink.image.data())[i], static_cast<const float*>(whole.data())[i],
                7e-3);
  }

  Job volume({Shape("zyx", {128, 64, 64})}, blur, rows, rows);
  const auto job = [&](std::int64_t bytes) { volume.plan.run(volume.source, volume.sink, with_memory(bytes)); };
  EXPECT_LT(least_budget(job), volume.input.description().bytes() / 4);
  EXPECT_EQ(volume.source.passes(), 0);
}

TEST(Streaming, ReportsRisingProgressOnTheCallersThread) {
  Job job(stack, {Gaussian{.sigma = 1.0}}, rows, rows);
  std::vector<double> shares;
  job.plan.run(job.source, job.sink,
               with_memory(mib).with_progress([&, caller = std::this_thread::get_id()](double share) {
                 EXPECT_EQ(std::this_thread::get_id(), caller);
                 shares.push_back(share);
               }));
  ASSERT_GT(shares.size(), 2U);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
}

TEST(Streaming, StopsWithoutCommittingWhenProgressThrows) {
  Job job(stack, {Gaussian{.sigma = 1.0}}, rows, rows);
  const auto stop_halfway = [](double share) {
    if (share > 0.5) throw std::range_error("stop");
  };
  EXPECT_THROW(job.plan.run(job.source, job.sink, with_memory(mib).with_progress(stop_halfway)), std::range_error);
  EXPECT_FALSE(job.sink.is_committed);
  EXPECT_LT(job.source.passes(), 1);
}

TEST(Streaming, PassesOnTheFailuresOfReadingAndWriting) {
  struct Truncated : MemorySource {
    using MemorySource::MemorySource;
    void read(const Index& start, const View& into) override {
      if (start[0] > 128) throw FileError("truncated");
      MemorySource::read(start, into);
    }
  };
  struct Full : MemorySink {
    using MemorySink::MemorySink;
    void write(const Index& /*start*/, const ConstView& /*from*/) override { throw FileError("full"); }
  };
  Job job(stack, {Gaussian{.sigma = 1.0}}, rows, rows);
  Truncated truncated(job.input, rows);
  Full full(stack, rows);
  EXPECT_THROW(job.plan.run(truncated, job.sink, with_memory(mib)), FileError);
  EXPECT_THROW(job.plan.run(job.source, full, with_memory(mib)), FileError);
  EXPECT_FALSE(job.sink.is_committed || full.is_committed);
}

TEST(AutomaticDevice, WeighsStartUpAndTransfers) {
  const auto prefers_gpu = [](std::int64_t side, double sigma, bool is_started) {
    const Program program = make_program({Shape("zyx", {side, side, side})}, {Gaussian{.sigma = sigma}});
    return gpu_is_faster(program, computing(program, 1), 8, best_gpu_rates, is_started, false);
  };
  EXPECT_FALSE(prefers_gpu(32, 2, true));
  EXPECT_FALSE(prefers_gpu(256, 8, false));
  EXPECT_TRUE(prefers_gpu(256, 8, true));
  EXPECT_TRUE(prefers_gpu(1024, 8, false));
}

TEST(AutomaticDevice, KnowsThatSomeCardsAreSlowInFloat64) {
  const auto prefers = [](const cuda::Rates& gpu, DType dtype) {
    const Program program = make_program({Shape("zyx", {512, 512, 512}), dtype}, {Gaussian{.sigma = 8}});
    return gpu_is_faster(program, computing(program, 1), 8, gpu, true, false);
  };
  constexpr cuda::Rates h100{33e12, 16.5e12};
  constexpr cuda::Rates t4{4e12, 0.125e12};
  EXPECT_TRUE(prefers(h100, DType::float64));
  EXPECT_TRUE(prefers(t4, DType::float32));
  EXPECT_FALSE(prefers(t4, DType::float64));
}

}  // namespace
}  // namespace tamis::test
