// The kernels of a Richardson-Lucy iteration on one dense block, but for its FFTs. Both devices share the arithmetic.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "plan/engine.hpp"
#include "plan/steps/border.hpp"

namespace tamis {

/// A run of the block's planes. Each lies at the start of a larger one, at whose far ends are the indices below 0.
struct WorkPlanes {
  /// float32 or float64, for every array.
  DType precision = DType::float32;
  /// Of the run, along z, y and x.
  std::array<std::int64_t, 3> size{};
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  void* samples = nullptr;
  /// Where it begins in the block.
  std::int64_t first_plane = 0;
};

/// What happens to each sample between two blurs. A sample of the data that is NaN or +infinity is *missing*: it
/// corrects nothing, and goes to the result as it is.
struct LucyStage {
  enum class Kind {
    /// The estimate becomes the data, and the work the estimate.
    start,
    /// The work becomes the estimate, carried on along its last change.
    resume,
    /// The work, a blurred estimate, becomes the ratio of the data to it.
    divide,
    /// The work, a blurred ratio, corrects the estimate and then becomes that.
    multiply,
    /// It corrects the estimate that was carried on, and trades places with the last correction.
    accelerate,
    /// It corrects that for the last time.
    finish,
  };

  Kind kind = Kind::start;
  const void* data = nullptr;
  void* estimate = nullptr;
  /// The estimate before. In the plain method it is the estimate itself.
  void* previous = nullptr;
  /// What the last iteration added, in the scale of the work. Null in the plain method.
  void* correction = nullptr;
  /// A power of two that brings the estimate in the work near 1, so that no FFT overflows.
  double scale = 1;
  /// In that scale, and above 0.
  double least_divisor = 0;
  /// The share of the last change by which the estimate is carried on.
  double momentum = 0;
};

/// One place in each array that the stage reads.
template <class T>
struct LucySamples {
  T work;
  T data;
  T estimate;
  T previous;
  T correction;
};

template <LucyStage::Kind kind, class T>
constexpr LucySamples<T> lucy_samples(const LucyStage& stage, std::int64_t i, const T* work) {
  using Kind = LucyStage::Kind;
  constexpr bool carries_on = kind == Kind::resume || kind == Kind::accelerate || kind == Kind::finish;
  const auto at = [&](bool is_read, const void* array) { return is_read ? static_cast<const T*>(array)[i] : T(0); };
  return {kind == Kind::start || kind == Kind::resume ? T(0) : *work,
          at(kind == Kind::start || kind == Kind::divide || kind == Kind::finish, stage.data),
          at(carries_on || kind == Kind::multiply, stage.estimate), at(carries_on, stage.previous),
          at(kind == Kind::accelerate, stage.correction)};
}

/// It stores what changes at index i of the block's arrays, and returns the new work.
template <LucyStage::Kind kind, class T>
constexpr T lucy_sample(const LucyStage& stage, std::int64_t i, LucySamples<T> old) {
  using Kind = LucyStage::Kind;
  const auto at = [&](void* array) -> T& { return static_cast<T*>(array)[i]; };
  const auto scale = static_cast<T>(stage.scale);
  const bool is_present = old.data <= std::numeric_limits<T>::max();
  const T data = old.data > 0 ? old.data : T(0);
  const T factor = old.work > 0 ? old.work : T(0);
  const T carried = old.estimate + static_cast<T>(stage.momentum) * (old.estimate - old.previous);
  // A sample that reached 0 could never grow again.
  const T half = old.estimate / 2;
  const T ahead = carried > half ? carried : half;
  if constexpr (kind == Kind::start) {
    const T first = is_present ? data : T(0);
    if (stage.correction != nullptr) {
      at(stage.previous) = first;
      at(stage.correction) = 0;
    }
    return (at(stage.estimate) = first) * scale;
  } else if constexpr (kind == Kind::resume) {
    return ahead * scale;
  } else if constexpr (kind == Kind::divide) {
    const T ratio = data * scale / old.work;
    const T guarded = old.work >= static_cast<T>(stage.least_divisor) ? ratio : T(0);
    return is_present ? guarded : T(1);
  } else if constexpr (kind == Kind::multiply) {
    return (at(stage.estimate) = old.estimate * factor) * scale;
  } else if constexpr (kind == Kind::accelerate) {
    at(stage.previous) = old.estimate;
    at(stage.estimate) = ahead * factor;
    at(stage.correction) = (ahead * factor - ahead) * scale;
    return old.correction;
  } else {
    const T last = ahead * factor;
    return at(stage.estimate) = is_present ? last : old.data;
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
    case Kind::accelerate: return with_type.template operator()<Kind::accelerate>();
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

/// Sums over two corrections: the earlier times the later, and the earlier squared.
struct Agreement {
  double product = 0;
  double square = 0;

  constexpr void add(double earlier, double later) {
    product += earlier * later;
    square += earlier * earlier;
  }
  constexpr void operator+=(const Agreement& other) {
    product += other.product;
    square += other.square;
  }
};

class DeconvolutionToolkit {
 public:
  virtual ~DeconvolutionToolkit() = default;

  virtual void run(const LucyStage& stage, const WorkPlanes& work, const Queue& queue) const = 0;
  /// Fills the planes around the block. The constant is 0.
  virtual void extend(const WorkPlanes& work, Border along_y, Border along_x, const Queue& queue) const = 0;
  virtual void convolve(const SpectralConvolution& rule, const void* in, void* out, const Queue& queue) const = 0;
  /// Whether its `in` may be its `out`. It then takes an eighth of their size.
  [[nodiscard]] virtual bool convolves_in_place() const = 0;
  /// The windows hold the same box of one volume, and their rows are dense. The order of the sums depends on the box
  /// alone.
  [[nodiscard]] virtual Agreement compare(const Window& earlier, const Window& later, const Queue& queue) const = 0;
};

}  // namespace tamis
