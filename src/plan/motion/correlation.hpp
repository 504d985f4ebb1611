// The arithmetic of finding a translation in frequency space, for both devices.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numbers>

#include "plan/motion/volumes.hpp"

namespace tamis {

/// Along z, y and x, in samples.
using Displacement = std::array<double, 3>;

/// A box of an image. It becomes a tile: less its mean, faded towards its faces, and followed by zeros.
struct Patch {
  const float* first;
  std::int64_t plane_stride;
  std::int64_t row_stride;
  std::array<std::int32_t, 3> lengths;
  /// How far the fade is moved, so that it follows the content of two patches that are a fraction of a sample apart.
  std::array<float, 3> leans;
  /// Of its samples, so that their powers stay within float32.
  float scale;
};

/// The weights along one axis of a patch. Fades are short, since what lies under them counts less.
class Fade {
 public:
  constexpr Fade(std::int32_t length, float lean)
      : low_(std::max(2 * lean, 0.0F) - 1), high_(static_cast<float>(length) + std::min(2 * lean, 0.0F)) {
    slope_ = 1 / std::min(std::max((high_ - low_) / 10, 2.0F), (high_ - low_) / 2);
  }

  [[nodiscard]] constexpr float operator()(std::int32_t index) const {
    const auto place = static_cast<float>(index);
    const float rise = std::min(std::min(place - low_, high_ - place) * slope_, 1.0F);
    return rise * rise * (3 - 2 * rise);
  }

  /// The curvature that it adds to a correlation of height 1.
  [[nodiscard]] constexpr double curvature() const { return 2.4 * slope_ / (high_ - low_); }

 private:
  float low_;
  float high_;
  float slope_ = 0;
};

/// One frequency of a pair of frames, summed over their tiles: fixed times the conjugate of moving, and their powers.
struct alignas(16) CrossPower {
  float real;
  float imaginary;
  float fixed;
  float moving;

  /// Each is a real part and then an imaginary part.
  constexpr void add(float a_real, float a_imaginary, float b_real, float b_imaginary) {
    real += a_real * b_real + a_imaginary * b_imaginary;
    imaginary += a_imaginary * b_real - a_real * b_imaginary;
    fixed += a_real * a_real + a_imaginary * a_imaginary;
    moving += b_real * b_real + b_imaginary * b_imaginary;
  }
};

/// A half spectrum for each pair of frames.
struct CrossSpectra {
  CrossPower* data;
  /// Of a tile.
  Triple lengths;
  std::int64_t pairs;

  [[nodiscard]] constexpr std::int64_t coefficients() const { return product(half_spectrum(lengths)); }
};

/// In radians per sample.
constexpr double angular_frequency(std::int32_t index, std::int32_t length) {
  return (2 * index > length ? index - length : index) * (2 * std::numbers::pi / length);
}

/// The search for the peak divides by |cross power|^(3/4), so that shading does not outweigh detail, and multiplies by
/// exp(-this * frequency^2), so that noise does not.
inline constexpr double peak_smoothing = 1.125;

/// The place of the sample `index` of a periodic correlation, refined by a parabola along each axis.
constexpr Displacement refined_peak(const float* correlation, const Triple& lengths, std::int64_t index) {
  Displacement peak{};
  std::int64_t stride = 1;
  for (int axis = 2; axis >= 0; stride *= lengths[axis--]) {
    const std::int64_t n = lengths[axis];
    const std::int64_t i = index / stride % n;
    const double before = correlation[index + (i == 0 ? n - 1 : -1) * stride];
    const double after = correlation[index + (i == n - 1 ? 1 - n : 1) * stride];
    const double bend = 2.0 * correlation[index] - before - after;
    peak[axis] = static_cast<double>(2 * i > n ? i - n : i) + (bend > 0 ? (after - before) / (2 * bend) : 0);
  }
  return peak;
}

/// The correlation is refined after blurring both frames by one of these sigmas: the one whose answer varies least.
inline constexpr int correlation_blurs = 4;
constexpr double correlation_blur(int number) { return 0.6 * (1 << number); }

/// A blur leaves nothing of the frequencies whose square times its variance is above this.
inline constexpr double blur_cutoff = 9;

/// The square of the frequency below which a frame counts as shading.
inline constexpr double shading = 1e-3;

/// What is left of a frequency when the shading has been taken out.
constexpr double unshaded(double squared_frequency) { return squared_frequency / (squared_frequency + shading); }

/// How often a coefficient along x counts. The highest frequency has no sign, and so no phase.
constexpr double multiplicity(std::int32_t index, std::int32_t length) {
  return 2 * index == length ? 0 : index == 0 ? 1 : 2;
}

/// The correlation at one displacement, with its derivatives.
struct Slope {
  /// Where the entry at (row, column) of a symmetric matrix is, for column <= row.
  static constexpr int entry(int row, int column) { return row * (row + 1) / 2 + column; }

  double height = 0;
  /// Both are negated.
  Displacement gradient{};
  std::array<double, 6> curvature{};
  /// The variance of the gradient, as the scatter of the phases shows it.
  double scatter = 0;
  /// The trace of the curvature, if each frame were correlated with itself.
  double fixed_energy = 0;
  double moving_energy = 0;

  /// Calls `visit(own, other's)` for each number.
  template <class Visit>
  constexpr void pair_with(const Slope& other, const Visit& visit) {
    visit(height, other.height);
    for (int i = 0; i < 3; ++i) visit(gradient[i], other.gradient[i]);
    for (int i = 0; i < 6; ++i) visit(curvature[i], other.curvature[i]);
    visit(scatter, other.scatter);
    visit(fixed_energy, other.fixed_energy);
    visit(moving_energy, other.moving_energy);
  }

  /// `cosine` and `sine` are those of the frequency times the displacement.
  constexpr void add(const CrossPower& power, const Displacement& frequency, double weight, double cosine,
                     double sine) {
    const double squared = frequency[0] * frequency[0] + frequency[1] * frequency[1] + frequency[2] * frequency[2];
    weight *= unshaded(squared);
    const double real = weight * (power.real * cosine - power.imaginary * sine);
    const double imaginary = weight * (power.real * sine + power.imaginary * cosine);
    height += real;
    for (int row = 0; row < 3; ++row) {
      gradient[row] += frequency[row] * imaginary;
      for (int column = 0; column <= row; ++column)
        curvature[entry(row, column)] += frequency[row] * real * frequency[column];
    }
    scatter += squared * imaginary * imaginary;
    fixed_energy += squared * weight * power.fixed;
    moving_energy += squared * weight * power.moving;
  }
};

/// Asks for the slopes of one pair's correlation.
struct Probe {
  std::int64_t pair;
  Displacement at;
};

}  // namespace tamis
