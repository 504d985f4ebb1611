// The kernels of a Richardson-Lucy iteration on one dense block, but for its FFTs. Both devices share the arithmetic.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "plan/engine.hpp"
#include "plan/steps/border.hpp"

namespace tamis {

/// Planes that are larger than the block's, which lies at their start. Indices below 0 are at their far ends.
struct WorkPlanes {
  /// float32 or float64, for every array.
  DType precision = DType::float32;
  /// Of the block, along z, y and x.
  std::array<std::int64_t, 3> size{};
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  void* samples = nullptr;
};

/// What happens to each sample between two blurs. A sample of the data that is NaN or +infinity is *missing*: it
/// corrects nothing, and goes to the result as it is.
struct LucyStage {
  enum class Kind {
    /// The estimate becomes the data, and the work the estimate.
    start,
    /// The work becomes the estimate.
    resume,
    /// The work, a blurred estimate, becomes the ratio of the data to it.
    divide,
    /// The work, a blurred ratio, corrects the estimate and then becomes that.
    multiply,
    /// The same, for the last time.
    finish,
  };

  Kind kind = Kind::start;
  const void* data = nullptr;
  void* estimate = nullptr;
  /// The last estimate before it was extrapolated. Null for the plain method.
  void* previous = nullptr;
  /// A power of two that brings the estimate in the work near 1, so that no FFT overflows.
  double scale = 1;
  /// In that scale, and above 0.
  double least_divisor = 0;
  double momentum = 0;
};

constexpr bool reads_data(LucyStage::Kind kind) {
  return kind != LucyStage::Kind::resume && kind != LucyStage::Kind::multiply;
}
constexpr bool reads_estimate(LucyStage::Kind kind) {
  return kind != LucyStage::Kind::start && kind != LucyStage::Kind::divide;
}

/// One place in each array that the stage reads.
template <class T>
struct LucySamples {
  T work;
  T data;
  T estimate;
  T previous;
};

/// It stores what changes at index i of the estimates, and returns the new work.
template <LucyStage::Kind kind, class T>
constexpr T lucy_sample(const LucyStage& stage, std::int64_t i, LucySamples<T> old) {
  using Kind = LucyStage::Kind;
  auto* const estimate = static_cast<T*>(stage.estimate);
  const auto scale = static_cast<T>(stage.scale);
  const bool is_present = old.data <= std::numeric_limits<T>::max();
  const T data = old.data > 0 ? old.data : T(0);
  const T corrected = old.estimate * (old.work > 0 ? old.work : T(0));
  if constexpr (kind == Kind::divide) {
    const T ratio = data * scale / old.work;
    return !is_present ? T(1) : old.work >= static_cast<T>(stage.least_divisor) ? ratio : T(0);
  } else if constexpr (kind == Kind::resume) {
    return old.estimate * scale;
  } else if constexpr (kind == Kind::finish) {
    return estimate[i] = is_present ? corrected : old.data;
  } else {
    const T next = kind == Kind::multiply ? corrected : is_present ? data : T(0);
    T ahead = next;
    if (stage.previous != nullptr) {
      static_cast<T*>(stage.previous)[i] = next;
      if constexpr (kind == Kind::multiply) ahead += static_cast<T>(stage.momentum) * (next - old.previous);
      // A sample that reached 0 could never grow again.
      ahead = ahead > next / 2 ? ahead : next / 2;
    }
    estimate[i] = ahead;
    return ahead * scale;
  }
}

/// Calls `function.template operator()<kind, T>()`.
template <class Function>
void with_stage(LucyStage::Kind kind, DType precision, Function&& function) {
  using Kind = LucyStage::Kind;
  const auto with_type = [&]<LucyStage::Kind chosen>() {
    if (precision == DType::float64) return function.template operator()<chosen, double>();
    function.template operator()<chosen, float>();
  };
  switch (kind) {
    case Kind::start: return with_type.template operator()<Kind::start>();
    case Kind::resume: return with_type.template operator()<Kind::resume>();
    case Kind::divide: return with_type.template operator()<Kind::divide>();
    case Kind::multiply: return with_type.template operator()<Kind::multiply>();
    case Kind::finish: return with_type.template operator()<Kind::finish>();
  }
}

/// The index in the block that a place along the rows or the columns of its work planes stands for, or `outside`.
constexpr std::int64_t index_at_place(std::int64_t place, std::int64_t size, std::int64_t places, Border border) {
  return border_index(2 * place < size + places ? place : place - places, size, border);
}

/// A convolution along z of planes that are spectra, so that each coefficient has complex weights of its own:
/// out[z] = the sum over k of weights[k] * in[z + taps / 2 - k], or its adjoint.
struct SpectralConvolution {
  DType precision = DType::float32;
  std::int64_t planes = 1;
  /// In one plane.
  std::int64_t coefficients = 1;
  std::int64_t taps = 1;
  Border border = Border::symmetric;
  bool adjoint = false;
  const void* weights = nullptr;

  /// Output z is the sum over j of the weights of `tap(j)` times the plane `source(z + j)`, which may be `outside`.
  [[nodiscard]] constexpr std::int64_t tap(std::int64_t j) const { return adjoint ? j : taps - 1 - j; }
  [[nodiscard]] constexpr std::int64_t source(std::int64_t i) const {
    return border_index(i - (adjoint ? taps / 2 : taps - 1 - taps / 2), planes, border);
  }
};

class DeconvolutionToolkit {
 public:
  virtual ~DeconvolutionToolkit() = default;

  virtual void run(const LucyStage& stage, const WorkPlanes& work, const Queue& queue) const = 0;
  /// Fills the planes around the block. The constant is 0.
  virtual void extend(const WorkPlanes& work, Border along_y, Border along_x, const Queue& queue) const = 0;
  virtual void convolve(const SpectralConvolution& rule, const void* in, void* out, const Queue& queue) const = 0;
};

}  // namespace tamis
