// Transforms that do not fit their budget.
#include "plan/fourier/axis_by_axis.hpp"

#include <algorithm>
#include <string>

#include "api/phased_run.hpp"
#include "support/case.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/draw_fourier.hpp"
#include "support/generate.hpp"
#include "tamis/plan.hpp"

namespace tamis::test {
namespace {

Context with_budget(Device device, std::int64_t bytes) {
  ContextOptions options{.device = device, .threads = 2};
  (device.is_cuda() ? options.device_memory : options.memory) = bytes;
  return Context(options);
}

/// It takes that route whether the whole fits or not, with the least budget that the route accepts.
::testing::AssertionResult agrees_axis_by_axis(const Case& test_case, Device device) {
  const Array input = input_of(test_case);
  Plan::State plan(test_case.pipeline, axis_by_axis(make_program(test_case.image, test_case.pipeline)));
  const Array result(plan.program.output);
  const RunRequest request{.view = input.view(), .result = {result.description(), result.view()}};
  try {
    run_phases(plan, request, with_budget(device, 1));
  } catch (const BudgetError& error) {
    run_phases(plan, request, with_budget(device, error.least_bytes));
  }
  return matches(result, reference::apply(reference::load(input), test_case.pipeline));
}

class AxisByAxis : public OnEachDevice {
 protected:
  static void check(std::int64_t count, Operation (*draw)(Random&, const Description&)) {
    const auto make = [&](std::int64_t i) {
      Random random(i);
      Case result{.seed = static_cast<std::uint64_t>(i)};
      while (result.pipeline.empty() || largest_transform(make_program(result.image, result.pipeline)) == 0) {
        result.image = random_description(random, i % 2 == 0 ? 30000 : 2000);
        result.pipeline = {draw(random, result.image)};
      }
      return result;
    };
    // On a GPU, each case waits for cuFFT to make several plans.
    check_cases(device().is_cuda() ? count / 4 : count, make, agrees_axis_by_axis, device());
  }
};

TEST_P(AxisByAxis, Frequency) { check(60, random_frequency); }
TEST_P(AxisByAxis, Spectrum) { check(32, random_spectrum); }
TEST_P(AxisByAxis, Resize) { check(32, random_fourier_resize); }

TEST_P(AxisByAxis, IsTakenOnlyWhereTheWholeDoesNotFit) {
  Random random(1);
  const Array input = random_array({Shape("zyx", {40, 48, 50}), DType::float32}, random);
  const Pipeline chain{Flip{"x"}, Frequency{.lowpass = 0.2}, Crop{.region = {{"y", Interval{0, 48}}}}};
  const Plan plan(input.description(), chain);
  const reference::Image expected = reference::apply(reference::load(input), chain);
  for (const bool fits : {true, false}) {
    const Array in_place = copy(input, Device::cpu());
    const Report report = plan.run_and_report(in_place, in_place, with_budget(device(), (fits ? 16384 : 300) << 10));
    EXPECT_TRUE(matches(in_place, expected));
    const auto tells_of_spool = [](const std::string& note) { return note.find("spool") != std::string::npos; };
    EXPECT_EQ(std::ranges::any_of(report.notes, tells_of_spool), !fits);
  }
}

TAMIS_ON_EACH_DEVICE(AxisByAxis);

}  // namespace
}  // namespace tamis::test
