// The innermost loops of `register`, compiled once per instruction set.
#pragma once

#include <cstdint>

namespace tamis::cpu {

/// For each index along x of a half spectrum.
struct ColumnFactors {
  const double* frequencies;
  const double* weights;
  /// Of the frequency times the displacement.
  const double* cosines;
  const double* sines;
};

/// The same for z and y together, which are constant along a row.
struct RowFactor {
  double squared_frequency;
  double cosine;
  double sine;
};

/// The terms of a `Slope` for one row, before the row's own weight and frequencies.
struct RowMoments {
  /// Times the frequency along x to the power 0, 1 and 2.
  double real[3];
  double imaginary[2];
  double scatter;
  double fixed_energy;
  double moving_energy;
};

/// Powers are `CrossPower`s, and spectra complex numbers.
struct MotionRows {
  /// Adds each finite sample of a few rows to its column's sum, and 1 to its count.
  void (*add_present)(const float* samples, std::int64_t pitch, std::int64_t rows, std::int64_t width, double* sums,
                      float* counts);
  /// (sample - mean) * (weight * its own), or 0 for a sample that is not finite.
  void (*fade)(const float* samples, std::int64_t width, float mean, float weight, const float* weights, float* out);
  /// Adds the powers of `tiles` pairs of spectra, each of which lies `pitch` floats after the last.
  void (*add_powers)(const float* spectra, std::int64_t pitch, std::int64_t tiles, std::int64_t width, bool adds,
                     float* powers);
  /// The cross power over its size to the power 3/4, times `weight` and its own.
  void (*whiten)(const float* powers, std::int64_t width, float weight, const float* weights, float* spectrum);
  /// It sums as many of the coefficients as fill whole vectors, and says how many those are.
  std::int64_t (*sum_moments)(const float* powers, std::int64_t width, const ColumnFactors& columns,
                              const RowFactor& row, double shading, RowMoments& moments);
};

namespace baseline {
extern const MotionRows motion_rows;
}
namespace avx2 {
extern const MotionRows motion_rows;
}
namespace avx512 {
extern const MotionRows motion_rows;
}

}  // namespace tamis::cpu
