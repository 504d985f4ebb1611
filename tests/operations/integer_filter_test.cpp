// Smooth filters of 8- and 16-bit samples, which have kernels of their own on a GPU.
#include <algorithm>
#include <array>
#include <cstdint>

#include "operations/thinning.hpp"
#include "support/case.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"
#include "support/print.hpp"
#include "support/random.hpp"
#include "tamis/functions.hpp"

namespace tamis::test {
namespace {

/// Around each change of kernel, and at each number of diagonals modulo 4.
constexpr std::array integer_radii{13, 16, 17, 24, 25, 32, 33, 41, 52, 64, 75, 88, 99, 104, 113, 120, 133, 160, 161};

class IntegerFilters : public OnEachDevice {
 protected:
  static Array run(const Array& input, const Pipeline& pipeline) {
    return copy(apply(copy(input, device()), pipeline, context()), Device::cpu());
  }

  /// Only floats show an error that is within a half.
  static Gaussian blur(double radius, Border border = Border::replicate) {
    Gaussian options{.sigma = radius / 4, .border = border, .dtype = DType::float32};
    if (border == Border::constant) options.value = 100;
    return options;
  }

  static Case numbered(std::int64_t number) {
    Random random(number);
    const int radius = integer_radii[number % integer_radii.size()];
    const std::int64_t length = radius + random.integer(1, thinned(device().is_cuda() ? 1200 : 200));
    const Shape shape = random.pick({Shape("yx", {length, radius + 9}), Shape("yx", {radius + 2, length}),
                                     Shape("zyx", {length, 3, 7}), Shape("yxc", {5, length, 3})});
    const auto border = random.pick({Border::replicate, Border::mirror, Border::constant, Border::wrap});
    Gaussian options = blur(radius, border);
    if (random.chance(0.3)) options.derivative = {{"y", random.integer(1, 2)}};
    if (random.chance(0.3)) options.sigma = {{"y", radius / 4.0}, {"x", random.real(1, radius / 4.0)}};
    return {.image = {shape, random.pick({DType::uint16, DType::uint16, DType::int16, DType::uint8, DType::int8})},
            .pipeline = {options},
            .in_layout = random.pick({Layout{}, Layout{.row_padding = 3, .misalignment = 1}}),
            .seed = random.bits()};
  }

  static std::int64_t cases() { return std::ssize(integer_radii) * (device().is_cuda() ? 8 : 1); }
};

TEST_P(IntegerFilters, KeepTheBound) { check_cases(cases(), numbered, agrees_with_reference, device()); }

TEST_P(IntegerFilters, GiveTheSameBitsInRegions) { check_cases(cases(), numbered, regions_agree_with_whole, device()); }

// The bound shrinks with the samples of a window, down to 0.
TEST_P(IntegerFilters, KeepBrightSamplesOutOfDarkWindows) {
  for (const int radius : {14, 30, 60, 120}) {
    const Array dark({Shape("yx", {3 * radius, 5 * radius}), DType::uint16});
    Random random(radius);
    for (std::int64_t i = 0; i < dark.shape().count(); ++i) {
      set_sample(dark, i, i % (std::int64_t{5} * radius) < std::int64_t{2} * radius && random.chance(0.5) ? 1 : 0);
    }
    set_sample(dark, 0, 65535);
    set_sample(dark, dark.shape().count() - 1, 65535);
    EXPECT_TRUE(matches(run(dark, {blur(radius)}), reference::apply(reference::load(dark), {blur(radius)}))) << radius;
    if (is_thinned()) return;
  }
}

// On a flat image the errors of rounding all go the same way. Each time point has a level of its own.
TEST_P(IntegerFilters, KeepTheBoundAtEveryLevel) {
  const std::int64_t levels = thinned(device().is_cuda() ? 24 : 3);
  for (const std::int64_t radius : {30, 70, 120}) {
    const std::int64_t side = device().is_cuda() && !is_thinned() ? radius + 1 : 24;
    const Array flat({Shape("tzyx", {levels, side, side, side}), DType::uint16});
    Random random(radius);
    auto* const samples = static_cast<std::uint16_t*>(flat.data());
    const std::int64_t volume = side * side * side;
    for (std::int64_t t = 0; t < levels; ++t) {
      const std::int64_t level = t == 0 ? 65535 : (std::int64_t{1} << t % 16) + random.integer(0, (1 << t % 16) / 8);
      std::fill_n(samples + t * volume, volume, static_cast<std::uint16_t>(level));
    }
    const Array result = run(flat, {blur(static_cast<double>(radius))});
    const auto* const blurred = static_cast<const float*>(result.data());
    for (std::int64_t t = 0; t < levels; ++t) {
      const auto [least, most] = std::minmax_element(blurred + t * volume, blurred + (t + 1) * volume);
      const double level = samples[t * volume];
      EXPECT_NEAR(*least, level, 4e-6 * level) << radius;
      EXPECT_NEAR(*most, level, 4e-6 * level) << radius;
    }
  }
}

TEST_P(IntegerFilters, OfShortWindowsAreThoseOfTheSameFloats) {
  Random random(5);
  for (std::int64_t round = 0; round < (device().is_cuda() ? 60 : 8); round += round_stride()) {
    const auto dtype = random.pick({DType::uint8, DType::uint16, DType::uint16});
    const Shape shape("zyx", {random.integer(9, 30), random.integer(11, 110), random.pick({64, 72, 131, 200})});
    const auto across = static_cast<double>(random.integer(1, 10));
    const double deep = random.chance(0.5) ? std::min(across, 8.0) : static_cast<double>(random.integer(1, 4));
    Gaussian options{.sigma = {{"z", deep / 4}, {"yx", across / 4}},
                     .border = random.pick({Border::replicate, Border::mirror, Border::wrap})};
    const Array input = random_array({shape, dtype}, random);
    const Array result = run(input, {options});
    options.dtype = dtype;
    EXPECT_TRUE(same_bits(result, run(run(input, {Convert{.dtype = DType::float32}}), {options})))
        << printed(input.description()) << ": " << printed({options});
  }
}

TAMIS_ON_EACH_DEVICE(IntegerFilters);

}  // namespace
}  // namespace tamis::test
