#include "tamis/ops/crop.hpp"

#include <algorithm>
#include <cmath>

#include "reference/sums.hpp"
#include "support/draw.hpp"

namespace tamis::reference {

namespace {

using namespace test;

Image compute(const Image& image, const Crop& options) {
  return along_axes(image, options, 0, [&](Axis axis, std::int64_t n) {
    const std::optional<Interval>& region = options.region[axis];
    const Interval part = region.value_or(Interval{0, n});
    const auto margin = static_cast<std::int64_t>(std::ceil(options.margin[axis].value_or(Length()).value));
    const bool extends = options.value || !options.border.empty();
    const std::int64_t begin = extends ? part.begin - margin : std::max<std::int64_t>(part.begin - margin, 0);
    const std::int64_t end = extends ? part.end + margin : std::min(part.end + margin, n);
    return region || margin > 0 ? sliding(end - begin, begin, {1}) : Rows{};
  });
}

Operation random_crop(Random& random, const Description& image) {
  Crop options = with_border(random, image, Crop{});
  const bool extends = !options.border.empty() && random.chance(0.7);
  options.region = on_some_axes<Interval>(random, image, [&](std::int64_t n) {
    const std::int64_t begin = extends ? random.integer(-3 * n - 2, 3 * n) : random.integer(0, n - 1);
    return Interval{begin, begin + random.integer(1, extends ? 2 * n + 1 : n - begin)};
  });
  if (random.chance(0.2))
    options.margin = per_axis<Length>(random, image, [&](std::int64_t) { return decimal(random, 0, 3); });
  return options;
}

const bool has_crop = define<Crop>(compute, {.draw = random_crop, .cases = 300});

}  // namespace

}  // namespace tamis::reference
