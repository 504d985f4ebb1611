// Sums of samples and of their squares, with no rounding at all.
//
// Every finite sample is a whole multiple of its type's least step, so a sum is a long integer. It is kept in digits of
// 32 bits, lowest first, each in a signed word of 64, so that 2^31 terms can be added before anything is carried.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "plan/statistics/keys.hpp"

namespace tamis {

/// A sample is ±magnitude * 2^position steps.
struct Term {
  std::uint64_t magnitude;
  int position;
  bool is_negative;
};

struct SumFormat {
  int fraction_bits = 0;
  bool is_signed = false;
  /// The step is 2 to this power.
  int step_exponent = 0;
  /// The digits of the squares follow those of the sum.
  int sum_digits = 0;
  int square_digits = 0;

  [[nodiscard]] constexpr int digits() const { return sum_digits + square_digits; }

  /// For a finite sample.
  template <class Bits>
  [[nodiscard]] constexpr Term term(Bits bits) const {
    constexpr int sign_bit = 8 * sizeof(Bits) - 1;
    const bool is_negative = ((bits >> sign_bit) & Bits{is_signed}) != 0;
    if (fraction_bits == 0) return {is_negative ? static_cast<Bits>(0 - bits) : bits, 0, is_negative};
    const auto size = static_cast<Bits>(bits & ~(Bits{1} << sign_bit));
    const auto exponent = static_cast<int>(size >> fraction_bits);
    const int position = exponent > 0 ? exponent - 1 : 0;
    return {static_cast<Bits>(size - (static_cast<Bits>(position) << fraction_bits)), position, is_negative};
  }
};

SumFormat sum_format(DType dtype);

/// Leaves each digit but the highest of each sum in [0, 2^32), so that equal sums have equal words.
constexpr void carry_digits(std::int64_t* digits, const SumFormat& format) {
  for (int i = 0; i + 1 < format.digits(); ++i) {
    if (i + 1 == format.sum_digits) continue;
    digits[i + 1] += digits[i] >> 32;
    digits[i] &= 0xffffffff;
  }
}

/// Adds ±value * 2^bit to a row of digits, through `add(digit, amount)`.
template <class Add>
[[gnu::noinline]] TAMIS_ON_ANY_DEVICE void deposit(__uint128_t value, int bit, bool is_negative, Add add) {
  const int shift = bit % 32;
  auto part = static_cast<std::uint32_t>(value << shift);
  value >>= 32 - shift;
  for (int digit = bit / 32; part != 0 || value != 0; ++digit) {
    if (part != 0) add(digit, is_negative ? -std::int64_t{part} : std::int64_t{part});
    part = static_cast<std::uint32_t>(value);
    value >>= 32;
  }
}

/// Adds a term `times` over. Only one of at most 32 bits may come more than once.
template <class Add>
TAMIS_ON_ANY_DEVICE void deposit_term(Term term, std::uint64_t times, SumFormat format, Add add) {
  const __uint128_t all = __uint128_t{term.magnitude} * times;
  deposit(all, term.position, term.is_negative, add);
  deposit(all * term.magnitude, 32 * format.sum_digits + 2 * term.position, false, add);
}

/// Adds to digits in memory that no other thread uses.
struct OwnDigits {
  constexpr void operator()(int digit, std::int64_t amount) const { digits[digit] += amount; }

  std::int64_t* digits;
};

/// Most samples are near the largest so far in size. Those are summed in registers, and only the others, and the
/// total in the end, go to the digits.
template <class Add>
class RunningSums {
 public:
  TAMIS_ON_ANY_DEVICE RunningSums(const SumFormat& format, Add add) : format_(format), add_(add) {}

  [[gnu::always_inline]] TAMIS_ON_ANY_DEVICE void add(const Term& term) {
    const int room = 63 - format_.fraction_bits;
    if (static_cast<unsigned>(term.position - base_) > static_cast<unsigned>(room)) [[unlikely]] {
      if (term.magnitude == 0) return;
      if (term.position < base_) return deposit_term(term, 1, format_, add_);
      flush();
      base_ = term.position - room + headroom;
    }
    const std::uint64_t size = term.magnitude << (term.position - base_);
    const __uint128_t square = __uint128_t{size} * size;
    const __int128_t sign = -__int128_t{term.is_negative};
    sum_ += (__int128_t{size} ^ sign) - sign;
    squares_ += square;
    overflows_ += squares_ < square ? 1 : 0;
  }

  [[gnu::always_inline]] TAMIS_ON_ANY_DEVICE void flush() {
    const int square_bit = 32 * format_.sum_digits + 2 * base_;
    deposit(sum_ < 0 ? -sum_ : sum_, base_, sum_ < 0, add_);
    deposit(squares_, square_bit, false, add_);
    deposit(overflows_, square_bit + 128, false, add_);
    sum_ = 0;
    squares_ = 0;
    overflows_ = 0;
  }

 private:
  /// Samples may grow by so many doublings before the registers have to move up.
  static constexpr int headroom = 2;

  SumFormat format_;
  Add add_;
  /// The registers count in units of 2^base_ steps.
  int base_ = 0;
  __int128_t sum_ = 0;
  __uint128_t squares_ = 0;
  std::uint64_t overflows_ = 0;
};

struct Moments {
  double mean;
  /// It divides by the count.
  double deviation;
  double sum = 0;
};

/// From carried digits, for a count above 0. The variance's two large terms cancel exactly, before any rounding.
Moments moments_of(const std::int64_t* digits, const SumFormat& format, std::int64_t count);

}  // namespace tamis
