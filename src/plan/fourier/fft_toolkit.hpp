// Plain FFTs on dense arrays, for procedures. As in NumPy, a complex number is its real and then its imaginary part,
// and the last axis of a real array's spectrum has n / 2 + 1 coefficients. No transform scales.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "plan/engine.hpp"
#include "plan/fourier/smooth_length.hpp"

namespace tamis {

/// Real arrays of the same lengths, one after another. A NaN in one does not reach the others.
struct RealArrays {
  /// float32 or float64.
  DType precision;
  /// Slowest first. An array with fewer axes begins with 1s.
  std::array<std::int64_t, 3> lengths;
  std::int64_t count = 1;

  /// Of one array.
  [[nodiscard]] constexpr std::int64_t samples() const { return lengths[0] * lengths[1] * lengths[2]; }
  [[nodiscard]] constexpr std::int64_t coefficients() const { return lengths[0] * lengths[1] * (lengths[2] / 2 + 1); }
  /// Of all.
  [[nodiscard]] std::int64_t sample_bytes() const { return count * samples() * size_of(precision); }
  [[nodiscard]] std::int64_t spectra_bytes() const { return count * coefficients() * 2 * size_of(precision); }
};

/// The lines along the middle axis of a complex array of outer x length x inner.
struct ComplexLines {
  /// float32 or float64.
  DType precision;
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;
};

/// A transform made ready for one device and one queue. Every array is aligned to a complex number.
class Fft {
 public:
  virtual ~Fft() = default;

  /// What it holds, and takes from the queue while it runs.
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

class RealFft : public Fft {
 public:
  /// The samples stay as they are, and do not overlap the spectra.
  virtual void forward(const void* samples, void* spectra) const = 0;
  /// It spoils the spectra.
  virtual void inverse(void* spectra, void* samples) const = 0;
};

/// It works in place.
class ComplexFft : public Fft {
 public:
  virtual void forward(void* data) const = 0;
  virtual void inverse(void* data) const = 0;
};

/// It takes any lengths. The queue must outlive the transform.
class FftToolkit {
 public:
  virtual ~FftToolkit() = default;

  /// On a GPU both throw `DeviceError` if there is no cuFFT. New lengths or counts take it milliseconds at the least.
  [[nodiscard]] virtual std::unique_ptr<RealFft> prepare(const RealArrays& arrays, const Queue& queue) const = 0;
  [[nodiscard]] virtual std::unique_ptr<ComplexFft> prepare(const ComplexLines& lines, const Queue& queue) const = 0;
};

/// The smallest length of n or more that is fast on both devices: smooth, and from 32 on a multiple of 8.
constexpr std::int64_t next_fast_length(std::int64_t n) {
  const std::int64_t granule = n < 32 ? 1 : 8;
  return granule * next_smooth_length((n + granule - 1) / granule);
}

/// What to allow for `scratch_bytes` before the device is known, where the lengths are smooth.
inline std::int64_t likely_scratch_bytes(const RealArrays& arrays) {
  return arrays.spectra_bytes() + 256 * (std::ranges::max(arrays.lengths) + 64);
}

}  // namespace tamis
