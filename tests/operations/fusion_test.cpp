// A flat-field correction and then a filter, which a GPU makes in one trip.
#include <cmath>
#include <string>

#include "cuda/runtime/limits.hpp"
#include "operations/thinning.hpp"
#include "support/case.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/print.hpp"
#include "support/random.hpp"
#include "tamis/tamis.hpp"

namespace tamis::test {
namespace {

class Fusion : public OnEachDevice {
 protected:
  /// Of a plane, or a row or a plane for each channel. Some samples may be hard to divide by.
  static Array operand(const Shape& image, Random& random) {
    const std::int64_t height = image.length(Axis::y);
    const std::int64_t width = image.length(Axis::x);
    const Shape shape = image.has(Axis::c) ? Shape("cyx", {image.length(Axis::c), height, width})
                                           : random.pick({Shape("yx", {height, width}), Shape("yx", {1, width})});
    Array array = random_array({shape, random.pick({DType::float32, DType::float32, DType::uint16})}, random);
    const int odd_samples = array.description().dtype == DType::float32 && random.chance(0.5) ? 3 : 0;
    for (int i = 0; i < odd_samples; ++i) {
      set_sample(array, random.integer(0, shape.count() - 1),
                 random.pick({0.0, 1e-38, 3e38, std::nan(""), 2.0, 16777215.0}));
    }
    return array;
  }

  static Pipeline arithmetic(const Shape& shape, Random& random) {
    Pipeline pipeline{Subtract{operand(shape, random)}, Divide{operand(shape, random)}};
    if (random.chance(0.2)) pipeline.erase(pipeline.begin());
    if (random.chance(0.2)) pipeline.insert(pipeline.begin(), Subtract{0.25});
    if (random.chance(0.1)) pipeline.emplace_back(Multiply{1000.0});
    return pipeline;
  }

  static Gaussian blur(Random& random) {
    const double sigma = static_cast<double>(random.integer(2, 7)) / 4;
    Gaussian options{.sigma = {{"yx", sigma}},
                     .border = random.pick({Border::replicate, Border::mirror, Border::wrap})};
    if (random.chance(0.1)) options.border = Border::constant;
    if (random.chance(0.5)) options.sigma = sigma;
    return options;
  }

  static Description image(Random& random) {
    const std::int64_t planes = random.integer(16, 25);
    const std::int64_t height = random.integer(9, 70);
    const std::int64_t width = random.integer(9, 150);
    return {random.pick({Shape("zyx", {planes, height, width}), Shape("tyx", {planes, height, width}),
                         Shape("czyx", {2, planes, height, width})}),
            random.chance(0.9) ? DType::uint16 : DType::int16};
  }
};

/// A NaN may have any sign and payload.
Array without_nans(Array array) {
  auto* const samples = static_cast<float*>(array.data());
  for (std::int64_t i = 0; i < array.shape().count(); ++i) samples[i] = std::isnan(samples[i]) ? -1 : samples[i];
  return array;
}

TEST_P(Fusion, GivesTheBitsOfSeparateRunsInAnyBudget) {
  for (std::int64_t round = 0; round < (device().is_cuda() ? 100 : 6); round += round_stride()) {
    Random random(round);
    const Array input = random_array(image(random), random);
    Pipeline pipeline = arithmetic(input.shape(), random);
    const Gaussian options = blur(random);
    const Array expected = without_nans(apply(apply(input, pipeline, context()), {options}, context()));
    pipeline.emplace_back(options);
    const Context tight({.device = device(), .device_memory = 700 << 10});
    for (const Context* each : {&context(), &tight}) {
      EXPECT_TRUE(same_bits(without_nans(apply(input, pipeline, *each)), expected)) << "round " << round;
    }
  }
}

TEST_P(Fusion, IsOneTripOnAGpuWithRoomForTheOperands) {
  Random random(2);
  const Array input = random_array({Shape("zyx", {20, 30, 40}), DType::uint16}, random);
  const Plan plan(input.description(), {Subtract{random_array({Shape("yx", {30, 40}), DType::uint16}, random)},
                                        Divide{3.0}, Gaussian{.sigma = 1}});
  const Array result(plan.output());
  const std::string summary = plan.run_and_report(input, result, context()).summary;
  const bool has_room = device().is_cuda() && cuda::max_shared_bytes() >= 99 << 10;
  EXPECT_EQ(summary.find("arithmetic and filter") != std::string::npos, has_room) << summary;
}

TAMIS_ON_EACH_DEVICE(Fusion);

}  // namespace
}  // namespace tamis::test
