// The box around the samples that are not 0, and the crop that it gives.
#include <limits>

#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/generate.hpp"
#include "tamis/plan.hpp"

namespace tamis::test {
namespace {

using NonzeroCrop = OnEachDevice;
TAMIS_ON_EACH_DEVICE(NonzeroCrop);

TEST_P(NonzeroCrop, FindsTheBoxOfAFewSamplesInAnyTypeAndOrder) {
  for (int i = 0; i < 40; ++i) {
    Random random(i);
    // Some rows are longer than the pieces in which they are searched.
    const Description image = i < 4 ? Description{Shape("yx", {3, 9000}), random_dtype(random)}  //
                                    : random_description(random, 3000);
    const Array samples(image);
    for (std::int64_t k = 0; k < image.shape.count(); ++k) set_sample(samples, k, -0.0);
    for (std::int64_t left = random.integer(0, 3); left > 0; --left) {
      const double value = image.dtype == DType::float32 ? std::numeric_limits<double>::quiet_NaN() : 2;
      set_sample(samples, random.integer(0, image.shape.count() - 1), value);
    }
    EXPECT_TRUE(
        matches(bounds(copy(samples, device()), context()), reference::tabulate(reference::load(samples), {Bounds{}})))
        << "case " << i;
  }
}

TEST_P(NonzeroCrop, IsResolvedInTheMiddleOfAChain) {
  Random random(1);
  const Array block = copy(random_array({Shape("zyx", {5, 6, 7}), DType::uint8}, random), device());
  const Maximum raise{.by = 1.0, .dtype = DType::uint8};
  const Pipeline chain{raise, Pad{.width = Margin{2, 9}, .value = 0}, Crop{.nonzero = true}, Flip{"x"}};
  EXPECT_TRUE(same_bits(tamis::apply(block, chain, context()), tamis::apply(block, {raise, Flip{"x"}}, context())));
  EXPECT_THROW(Plan(block.description(), chain), ArgumentError);
  EXPECT_EQ(Plan(block.description(), resolved(block, chain, context())).output().shape, block.shape());
  EXPECT_THROW(tamis::apply(block, {Multiply{.by = 0.0}, Crop{.nonzero = true}}, context()), ArgumentError);
}

}  // namespace
}  // namespace tamis::test
