// The plain FFTs that procedures use, against the sums that define them.
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <vector>

#include "core/names.hpp"
#include "cuda/runtime/runtime.hpp"
#include "plan/fourier/fft_toolkit.hpp"
#include "plan/toolkits.hpp"
#include "stream/executor.hpp"
#include "support/devices.hpp"
#include "support/guarded.hpp"
#include "support/random.hpp"

namespace tamis::test {
namespace {

using Numbers = std::vector<std::complex<double>>;

Numbers summed_along(const Numbers& data, std::int64_t length, std::int64_t inner) {
  Numbers roots(length);
  for (std::int64_t k = 0; k < length; ++k)
    roots[k] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(length));
  Numbers result(data.size());
  for (std::int64_t i = 0; i < std::ssize(data); ++i) {
    const std::int64_t k = i / inner % length;
    for (std::int64_t j = 0; j < length; ++j) result[i] += data[i + (j - k) * inner] * roots[j * k % length];
  }
  return result;
}

std::vector<double> values_in(const Array& array) {
  const ConstView view = array.view();
  const std::int64_t count = view.shape().count();
  if (view.dtype() == DType::float32)
    return {static_cast<const float*>(view.data), static_cast<const float*>(view.data) + count};
  return {static_cast<const double*>(view.data), static_cast<const double*>(view.data) + count};
}

void expect_values(const GuardedArray& array, const std::vector<double>& wanted, double scale = 1) {
  const std::vector<double> found = values_in(array.samples());
  const double largest = std::abs(std::ranges::max(wanted, {}, [](double v) { return std::abs(v); }));
  const double bound = largest * (array.view().dtype() == DType::float32 ? 2e-6 : 1e-13);
  ASSERT_EQ(found.size(), wanted.size());
  for (std::size_t i = 0; i < found.size(); ++i) ASSERT_NEAR(found[i] / scale, wanted[i], bound) << "at " << i;
  EXPECT_TRUE(array.guards_are_intact());
}

Description line_of(std::int64_t count, DType dtype) { return {Shape("x", {count}), dtype}; }

class PlainFft : public OnEachDevice {
 protected:
  [[nodiscard]] static const FftToolkit& toolkit() { return *engine_of(device()).toolkits().fft; }
};
TAMIS_ON_EACH_DEVICE(PlainFft);

TEST_P(PlainFft, TakesRealArraysThereAndBack) {
  const cuda::Selection selection(device());
  const Executor executor(context(), device());
  Random random(1);
  for (const DType precision : {DType::float32, DType::float64}) {
    for (const RealArrays& arrays : std::vector<RealArrays>{{precision, {1, 1, 1}},
                                                            {precision, {1, 1, 131}},
                                                            {precision, {1, 1, 30}, 11},
                                                            {precision, {3, 4, 1}, 2},
                                                            {precision, {6, 1, 5}, 3},
                                                            {precision, {1, 37, 42}},
                                                            {precision, {1, 65, 9}, 13},
                                                            {precision, {7, 10, 36}, 2}}) {
      const auto [depth, height, width] = arrays.lengths;
      SCOPED_TRACE(text(name_of(precision), " ", arrays.count, " of ", depth, "x", height, "x", width));
      const Array given = random_array(line_of(arrays.count * arrays.samples(), precision), random);
      const std::vector<double> values = values_in(given);
      const Numbers full = summed_along(
          summed_along(summed_along({values.begin(), values.end()}, width, 1), height, width), depth, height * width);
      std::vector<double> half;
      for (std::int64_t i = 0; i < std::ssize(full); ++i) {
        if (i % width <= width / 2) half.insert(half.end(), {full[i].real(), full[i].imag()});
      }

      const GuardedArray samples(given.view(), {}, device());
      const GuardedArray spectra(line_of(std::ssize(half), precision), {}, device());
      const GuardedArray back(line_of(std::ssize(values), precision), {}, device());
      const auto fft = toolkit().prepare(arrays, executor.queue());
      fft->forward(samples.view().data, spectra.view().data);
      expect_values(spectra, half);
      expect_values(samples, values);
      fft->inverse(spectra.view().data, back.view().data);
      expect_values(back, values, static_cast<double>(arrays.samples()));
    }
  }
}

TEST_P(PlainFft, TakesComplexLinesThereAndBack) {
  const cuda::Selection selection(device());
  const Executor executor(context(), device());
  Random random(2);
  for (const DType precision : {DType::float32, DType::float64}) {
    for (const ComplexLines& lines : std::vector<ComplexLines>{{precision, 3, 1, 4},
                                                               {precision, 1, 131, 1},
                                                               {precision, 19, 15, 1},
                                                               {precision, 2, 12, 3},
                                                               {precision, 9, 7, 3},
                                                               {precision, 3, 20, 43}}) {
      SCOPED_TRACE(text(name_of(precision), " ", lines.outer, "x", lines.length, "x", lines.inner));
      const Array given = random_array(line_of(2 * lines.outer * lines.length * lines.inner, precision), random);
      const std::vector<double> values = values_in(given);
      Numbers numbers;
      for (std::size_t i = 0; i < values.size(); i += 2) numbers.emplace_back(values[i], values[i + 1]);
      std::vector<double> wanted;
      for (const auto number : summed_along(numbers, lines.length, lines.inner))
        wanted.insert(wanted.end(), {number.real(), number.imag()});

      const GuardedArray data(given.view(), {}, device());
      const auto fft = toolkit().prepare(lines, executor.queue());
      fft->forward(data.view().data);
      expect_values(data, wanted);
      fft->inverse(data.view().data);
      expect_values(data, values, static_cast<double>(lines.length));
    }
  }
}

TEST_P(PlainFft, KeepsANanToItsArray) {
  const cuda::Selection selection(device());
  const Executor executor(context(), device());
  Random random(3);
  const RealArrays arrays{DType::float32, {1, 3, 8}, 5};
  const Array given = random_array(line_of(arrays.count * arrays.samples(), arrays.precision), random);
  set_sample(given, arrays.samples() - 1, std::numeric_limits<double>::quiet_NaN());
  const GuardedArray samples(given.view(), {}, device());
  const GuardedArray spectra(line_of(2 * arrays.count * arrays.coefficients(), arrays.precision), {}, device());
  toolkit().prepare(arrays, executor.queue())->forward(samples.view().data, spectra.view().data);
  const std::vector<double> found = values_in(spectra.samples());
  EXPECT_TRUE(
      std::all_of(found.begin() + 2 * arrays.coefficients(), found.end(), [](double v) { return std::isfinite(v); }));
}

}  // namespace
}  // namespace tamis::test
