// Random samples have no true motion, so these are the cases whose answer holds for any samples. They try the types,
// the axes and the layouts; operations/motion_test.cpp tries known shifts and fields.
#include <string>
#include <vector>

#include "reference/reference.hpp"
#include "support/draw.hpp"
#include "tamis/ops/flow.hpp"
#include "tamis/ops/register.hpp"

namespace tamis::reference {

namespace {

using namespace test;

/// Nothing moves towards a blank reference.
Image registered(const Image& image, const Register& /*options*/) { return image; }

Operation random_register(Random& random, const Description& image) {
  const Array blank({image.shape, random_dtype(random)});
  for (std::int64_t i = 0; i < image.shape.count(); ++i) set_sample(blank, i, 7);
  using enum Interpolant;
  Register options{.to = blank, .method = random.pick({nearest, linear, cubic})};
  if (random.chance(0.5)) options.channel = image.shape.length(Axis::c) - 1;
  return with_dtype(random, options);
}

/// The first time point is its own previous one.
Image flow_of(const Image& image, const Flow& /*options*/) {
  std::string axes = "tc";
  std::vector<std::int64_t> lengths{1, 0};
  for (const Axis axis : image.description.shape.axes()) {
    if (!is_spatial(axis)) continue;
    axes += letter(axis);
    lengths.push_back(image.description.shape.length(axis));
    ++lengths[1];
  }
  const Shape shape(axes, lengths);
  const std::vector<double> zeros(shape.count());
  return {{shape, DType::float32}, zeros, zeros};
}

Operation random_flow(Random& random, const Description& image) {
  if (image.shape.length(Axis::t) > 1) return Flow{};
  return with_dtype(random, Flow{.to = Frame::previous, .sigma = decimal(random, 1, 8)});
}

const bool has_register = define<Register>(registered, {.draw = random_register, .cases = 60});
const bool has_flow = define<Flow>(flow_of, {.draw = random_flow, .cases = 30});

}  // namespace

}  // namespace tamis::reference
