// The value between the taps of a `Remap`, one output at a time.
//
// A blend adds weighted differences to the tap at the floor, so flat regions and whole positions give their samples
// exactly. Where it is not finite, `weigh_plainly` decides.
#pragma once

#include <cmath>

#include "plan/remap/rule.hpp"
#include "plan/statistics/keys.hpp"

namespace tamis {

template <class T>
TAMIS_ON_ANY_DEVICE inline T multiply_add(T a, T b, T c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

template <class T>
TapWeights<T> tap_weights_as(const TapWeights<double>& exact) {
  TapWeights<T> weights{};
  for (std::size_t k = 0; k < exact.size(); ++k) std::ranges::copy(exact[k], weights[k].begin());
  return weights;
}

/// Along one axis, at one fraction. `taps` is 2 or 4.
template <class T, int taps>
class LineBlend {
 public:
  static constexpr int centre = taps / 2 - 1;

  TAMIS_ON_ANY_DEVICE LineBlend(const TapWeights<T>& polynomials, T t) {
    for (int k = 0; k < taps - 1; ++k) {
      const std::array<T, 4>& p = polynomials[k];
      weights_[k] = taps == 2 ? t : multiply_add(multiply_add(multiply_add(p[3], t, p[2]), t, p[1]), t, p[0]);
    }
  }

  /// `sample(k)` is tap k.
  template <class Sample>
  TAMIS_ON_ANY_DEVICE T operator()(const Sample& sample) const {
    const T middle = sample(centre);
    T sum = middle;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int k = 0; k < taps - 1; ++k) sum = multiply_add(weights_[k], sample(k < centre ? k : k + 1) - middle, sum);
    return sum;
  }

 private:
  T weights_[taps - 1];
};

/// `sample(z, y, x)` is that tap. Along an axis with one tap, it has to give the same for every number. Unless
/// `is_deep`, z is such an axis, and is not gone along.
template <int taps, bool is_deep, class T, class Sample>
TAMIS_ON_ANY_DEVICE inline T blend(const TapWeights<T>& weights, const InSpace<T>& fractions, const Sample& sample) {
  const LineBlend<T, taps> along_x(weights, fractions[2]);
  const LineBlend<T, taps> along_y(weights, fractions[1]);
  const auto plane = [&](int z) {
    return along_y([&](int y) { return along_x([&](int x) { return sample(z, y, x); }); });
  };
  if constexpr (is_deep) {
    return LineBlend<T, taps>(weights, fractions[0])(plane);
  } else {
    return plane(0);
  }
}

/// The weighted sum of the taps whose weight is not 0, which is right among infinities, and keeps a NaN from the
/// outputs that only touch it. Here `sample` is asked only for the taps that an axis has.
template <class T, class Sample>
TAMIS_ON_ANY_DEVICE T weigh_plainly(const InSpace<RemapAxis>& axes, const TapWeights<T>& polynomials,
                                    const InSpace<T>& fractions, const Sample& sample) {
  constexpr T slack = 1e-9;
  T weights[3][4];
  for (std::size_t a = 0; a < axes.size(); ++a) {
    const T t = fractions[a] < slack ? 0 : 1 - fractions[a] < slack ? 1 : fractions[a];
    T rest = 1;
    for (int k = 0; k < axes[a].taps - 1; ++k) {
      const std::array<T, 4>& p = polynomials[k];
      const T weight = axes[a].taps == 2 ? t : ((p[3] * t + p[2]) * t + p[1]) * t + p[0];
      weights[a][k < axes[a].before() ? k : k + 1] = weight;
      rest -= weight;
    }
    weights[a][axes[a].before()] = rest;
  }
  T sum = 0;
  for (int z = 0; z < axes[0].taps; ++z) {
    for (int y = 0; y < axes[1].taps; ++y) {
      for (int x = 0; x < axes[2].taps; ++x) {
        if (weights[0][z] == 0 || weights[1][y] == 0 || weights[2][x] == 0) continue;
        sum += weights[0][z] * (weights[1][y] * (weights[2][x] * sample(z, y, x)));
        if (std::isnan(sum)) return sum;
      }
    }
  }
  return sum;
}

}  // namespace tamis
