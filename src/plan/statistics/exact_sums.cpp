#include "plan/statistics/exact_sums.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/samples.hpp"

namespace tamis {

namespace {

/// An image has at most 2^56 samples, and a sum has a sign.
constexpr int growth_bits = 57;

using Digits = std::vector<std::int64_t>;

void carry_all(Digits& number) { carry_digits(number.data(), {.sum_digits = static_cast<int>(number.size())}); }

/// into += ±a * b, for two carried numbers that are not negative.
void add_product(Digits& into, std::span<const std::int64_t> a, std::span<const std::int64_t> b, bool is_negative) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; a[i] != 0 && j < b.size(); ++j) {
      const std::uint64_t product = static_cast<std::uint64_t>(a[i]) * static_cast<std::uint64_t>(b[j]);
      if (product != 0) deposit(product, static_cast<int>(32 * (i + j)), is_negative, OwnDigits{into.data()});
    }
  }
}

/// significand * 2^exponent, where the exponent is even and may be beyond the range of any float.
struct Scaled {
  long double significand = 0;
  int exponent = 0;
};

Scaled leading_digits(const Digits& number) {
  auto end = static_cast<int>(number.size());
  while (end > 0 && number[end - 1] == 0) --end;
  const int begin = std::max(end - 4, 0);
  Scaled result{0, 32 * begin};
  for (int i = end - 1; i >= begin; --i) result.significand = result.significand * 0x1p32L + number[i];
  return result;
}

}  // namespace

SumFormat sum_format(DType dtype) {
  const int fraction = fraction_bits(dtype);
  SumFormat format{.fraction_bits = fraction, .is_signed = key_code(dtype).flip != 0};
  auto value_bits = static_cast<int>(8 * size_of(dtype));
  if (!is_integer(dtype)) {
    const int exponents = 1 << (value_bits - 1 - fraction);
    format.step_exponent = 2 - exponents / 2 - fraction;
    value_bits = exponents - 2 + fraction;
  }
  format.sum_digits = ceil_div(value_bits + growth_bits, 32);
  format.square_digits = ceil_div(2 * value_bits + growth_bits, 32);
  return format;
}

Moments moments_of(const std::int64_t* digits, const SumFormat& format, std::int64_t count) {
  Digits sum(digits, digits + format.sum_digits);
  const bool is_negative = sum.back() < 0;
  if (is_negative) {
    for (std::int64_t& digit : sum) digit = -digit;
    carry_all(sum);
  }
  // count * squares - sum^2 is count^2 times the variance.
  Digits spread(format.square_digits + 3);
  add_product(spread, Digits{count & 0xffffffff, count >> 32}, {digits + format.sum_digits, digits + format.digits()},
              false);
  add_product(spread, sum, sum, true);
  carry_all(spread);

  const auto over_count = [&](long double significand, int exponent) {
    return static_cast<double>(std::ldexp(significand / count, exponent + format.step_exponent));
  };
  const Scaled total = leading_digits(sum);
  const Scaled square = leading_digits(spread);
  const long double signed_total = is_negative ? -total.significand : total.significand;
  return {over_count(signed_total, total.exponent), over_count(std::sqrt(square.significand), square.exponent / 2),
          static_cast<double>(std::ldexp(signed_total, total.exponent + format.step_exponent))};
}

}  // namespace tamis
