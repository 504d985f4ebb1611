// Second inputs, reductions over the whole image, tables and `save`, however the data comes and is cut up.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "plan/declaration.hpp"
#include "reference/reference.hpp"
#include "stream/budgets.hpp"
#include "stream/stored_image.hpp"
#include "support/case.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/generate.hpp"
#include "tamis/tamis.hpp"

namespace tamis::test {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;

/// Writes into an array that outlives it.
class SinkInto final : public Sink {
 public:
  explicit SinkInto(std::shared_ptr<MemorySink> kept) : kept_(std::move(kept)) {}
  [[nodiscard]] Access access() const override { return kept_->access(); }
  void write(const Index& start, const ConstView& from) override { kept_->write(start, from); }
  void commit() override { kept_->commit(); }

 private:
  std::shared_ptr<MemorySink> kept_;
};

Save save_into(std::shared_ptr<MemorySink>& sink, const Access& access = {}) {
  return {[&sink, access](const Description& image) {
    return std::make_unique<SinkInto>(sink = std::make_shared<MemorySink>(image, access));
  }};
}

Array filled(const Description& image) {
  Random random(3);
  return random_array(image, random);
}

Case chain_of_two(std::int64_t number) {
  Random random(13000 + number);
  const Description image = random_description(random, 3000);
  return {.image = image,
          .pipeline = random_pipeline(random, image, random.integer(0, 2), Purpose::pieces),
          .seed = random.bits()};
}

/// The chain, saved, then less a second input that streams; from a source to a sink, and in memory on the device.
AssertionResult saves_and_subtracts(const Case& test_case, Device device) {
  Random random(test_case.seed);
  const Array input = input_of(test_case);
  const Context plain = context_for(device);
  const Array middle = tamis::apply(input, test_case.pipeline, plain);
  const SecondInput second = random_second_input(random, middle.description());
  const Array samples = copy(second.view.value_or(ConstView()), Device::cpu());
  const auto ending_in = [&](std::initializer_list<Operation> more) {
    Pipeline pipeline = test_case.pipeline;
    pipeline.insert(pipeline.end(), more);
    return Plan(test_case.image, pipeline);
  };
  std::shared_ptr<MemorySink> saved;
  const Plan whole = ending_in({save_into(saved), Subtract{samples}});
  const Array expected(whole.output());
  whole.run(input, expected, plain);

  const Plan plan =
      ending_in({save_into(saved, random_access(random, middle.shape())),
                 Subtract{std::make_shared<MemorySource>(samples, random_access(random, samples.shape()))}});
  const Access reading = random_access(random, input.shape());
  const Access writing = random_access(random, plan.output().shape);
  AssertionResult result = AssertionFailure();
  const auto job = [&](std::int64_t budget) {
    MemorySource source(input, reading);
    MemorySink sink(plan.output(), writing);
    const Report report = plan.run(source, sink, Context({.device = device, .threads = 2, .memory = budget}));
    result = same_bits(sink.image, expected);
    if (result) result = same_bits(saved->image, middle) << " in what was saved";
    if (!saved->is_committed) result = AssertionFailure() << "what was saved was not committed";
    result << " with a budget of " << budget << ":\n" << report.summary;
  };
  job(random_budget(random, least_budget(job)));
  if (!result) return result;
  const Array resident(plan.output(), device);
  plan.run(copy(input, device), resident, plain);
  result = same_bits(resident, expected);
  return result ? same_bits(saved->image, middle) << " in what was saved from memory" : result << " in memory";
}

/// Every operation that gives a table, after the chain: the numbers do not depend on the budget.
AssertionResult tables_agree(const Case& test_case, Device device) {
  Random random(test_case.seed);
  const Array input = input_of(test_case);
  for (const Declaration& declaration : declarations()) {
    if (!declaration.gives_table) continue;
    Pipeline pipeline = test_case.pipeline;
    const Description image = Plan(test_case.image, pipeline).output();
    const std::optional<Operation> last = random_operation(declaration.name, random, image);
    if (!last) continue;
    // Labels are whole numbers, and a chain has not rounded yet.
    if (declaration.name == Measure::name) pipeline.emplace_back(Convert{.dtype = image.dtype});
    pipeline.push_back(*last);
    const Plan plan(test_case.image, pipeline);
    const Table whole = plan.tabulate(copy(input, device), context_for(device)).table.value_or(Table());
    reference::Numbers expected{whole, whole};
    for (Column& column : expected.errors.columns) column.values = std::vector<double>(whole.rows());
    const Access reading = random_access(random, input.shape());
    AssertionResult result = AssertionFailure();
    const auto job = [&](std::int64_t budget) {
      MemorySource source(input, reading);
      const Report report = plan.tabulate(source, Context({.device = device, .threads = 2, .memory = budget}));
      result = matches(report.table.value_or(Table()), expected) << " with a budget of " << budget;
    };
    job(random_budget(random, least_budget(job)));
    if (!result) return result;
  }
  return ::testing::AssertionSuccess();
}

class Phases : public OnEachDevice {
 protected:
  static Context with_memory(std::int64_t bytes) {
    return Context({.device = device(), .threads = 1, .memory = bytes});
  }
};
TAMIS_ON_EACH_DEVICE(Phases);

TEST_P(Phases, SaveAndASecondInputStream) {
  check_cases(device().is_cuda() ? 30 : 150, chain_of_two, saves_and_subtracts, device());
}

TEST_P(Phases, TablesDoNotDependOnTheBudget) {
  check_cases(device().is_cuda() ? 20 : 60, chain_of_two, tables_agree, device());
}

TEST_P(Phases, ASlowSourceIsReadOnce) {
  const Array input = filled({Shape("zyx", {64, 128, 128}), DType::float32});  // 4 MiB.
  const Pipeline pipeline{Gaussian{.sigma = 1.0}, Normalize{}};
  const Plan plan(input.description(), pipeline);
  for (const std::int64_t budget : {3 << 20, 64 << 20}) {
    MemorySource source(input, {.block = {1, 1, 128}, .sequential = true});
    MemorySink sink(plan.output(), {});
    const Report report = plan.run(source, sink, with_memory(budget));
    EXPECT_EQ(source.passes(), 1);
    EXPECT_EQ(report.notes.size(), budget < input.description().bytes() ? 1U : 0U) << "of a spool";
    EXPECT_TRUE(same_bits(sink.image, tamis::apply(input, pipeline, context_for(device()))));
  }
}

TEST_P(Phases, ABudgetThatALaterTripLacksCostsNoWork) {
  // A transform needs whole rows.
  const Array input = filled({Shape("yx", {2, 1 << 17}), DType::float32});
  const Context tight({.device = device(), .threads = 1, .memory = 256 << 10, .device_memory = 256 << 10});
  std::shared_ptr<MemorySink> saved;
  const Plan plan(input.description(), {save_into(saved), Spectrum{}});
  MemorySource source(input, {});
  MemorySink sink(plan.output(), {});
  EXPECT_THROW(plan.run(source, sink, tight), MemoryError);
  EXPECT_EQ(source.passes(), 0);
  EXPECT_FALSE(saved->is_committed);
}

TEST_P(Phases, ProgressRisesToOne) {
  const Array input = filled({Shape("zyx", {8, 32, 32}), DType::float32});
  std::shared_ptr<MemorySink> saved;
  const Plan plan(input.description(), {Gaussian{.sigma = 2.0}, save_into(saved), Normalize{.dtype = DType::uint8}});
  MemorySource source(input, {});
  MemorySink sink(plan.output(), {});
  std::vector<double> shares;
  plan.run(source, sink, with_memory(64 << 20).with_progress([&](double share) { shares.push_back(share); }));
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_GT(shares.size(), 3U);
  EXPECT_EQ(shares.back(), 1);
}

TEST_P(Phases, ClippedSamplesAreCountedOnceWhereverTheTypeIsAskedFor) {
  const Array input({Shape("yx", {300, 300}), DType::float32});
  for (std::int64_t i = 0; i < input.shape().count(); ++i) {
    set_sample(input, i, std::array{-0.5, -0.6, 255.4, 255.5, std::nan(""), 7.0}[i % 6]);
  }
  const Convert narrow{.dtype = DType::uint8};
  for (const Pipeline& pipeline : {Pipeline{narrow}, Pipeline{narrow, Gaussian{.sigma = 3.0}}}) {
    const Plan plan(input.description(), pipeline);
    MemorySource source(input, {});
    MemorySink sink(plan.output(), {});
    const Report report = plan.run(source, sink, with_memory(200 << 10));
    ASSERT_EQ(report.notes.size(), 1U);
    EXPECT_TRUE(report.notes.front().starts_with("30000 samples were clipped")) << report.notes.front();
    EXPECT_TRUE(same_bits(sink.image, tamis::apply(input, pipeline, context_for(device()))));
  }
}

}  // namespace
}  // namespace tamis::test
