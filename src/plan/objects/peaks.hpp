// What makes a sample a peak, and where between the samples it lies, for both devices.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "plan/objects/grid.hpp"
#include "plan/objects/toolkit.hpp"

namespace tamis::objects {

/// T is the response's type.
template <class T>
struct PeakSearch {
  PeakSearch(const Window& searched, const PeakRule& rule, const Window& marked)
      : response(searched), mask(marked), sign(static_cast<T>(rule.sign)), threshold(static_cast<T>(rule.threshold)) {
    // A sample then exceeds both thresholds or neither.
    if (threshold > rule.threshold) threshold = std::nextafter(threshold, -std::numeric_limits<T>::infinity());
  }

  [[nodiscard]] constexpr bool passes(T value) const { return sign * value > threshold; }

  /// For a sample that passes. One beside a NaN is no peak.
  TAMIS_ON_ANY_DEVICE void mark_if_peak(std::uint32_t index) const {
    const T* const values = response.as<T>();
    const T own = sign * values[index];
    const Point at = response.point(index);
    // Most fail along their own row, which is at hand.
    if (at.x > 0 && !(own >= sign * values[index - 1])) return;
    if (at.x + 1 < response.lengths[2] && !(own >= sign * values[index + 1])) return;
    // Plane by plane, with no load that waits for another. Beyond a face, the sample on it stands in.
    const auto step = [&](int axis, std::uint32_t place, int way) {
      const bool is_inside = way < 0 ? place > 0 : place + 1 < response.lengths[axis];
      return is_inside ? static_cast<std::uint32_t>(way) * response.strides[axis] : 0;
    };
    const auto is_exceeded_around = [&](std::uint32_t middle) {
      int higher = 0;
      for (int i = 0; i < 9; ++i) {
        higher += own >= sign * values[middle + step(1, at.y, i / 3 - 1) + step(2, at.x, i % 3 - 1)] ? 0 : 1;
      }
      return higher > 0;
    };
    if (is_exceeded_around(index) || is_exceeded_around(index + step(0, at.z, -1)) ||
        is_exceeded_around(index + step(0, at.z, 1))) {
      return;
    }
    if (const Point marked = mask.from(response, at); mask.contains(marked)) {
      mask.as<std::uint8_t>()[mask.index(marked)] = 1;
    }
  }

  Grid response;
  Grid mask;
  T sign;
  T threshold;
};

/// The top of the parabola through three samples along each axis. On a face of the window there is no shift across it.
TAMIS_ON_ANY_DEVICE inline Peak refined_peak(const Grid& response, const Grid& labels, std::uint32_t index) {
  const auto value = [&](std::uint32_t i) -> double {
    return response.bytes == 4 ? response.as<float>()[i] : response.as<double>()[i];
  };
  const Point at = response.point(index);
  const std::uint32_t place[3]{at.z, at.y, at.x};
  Peak peak{value(index), {}, labels.data != nullptr ? labels.bits(labels.index(at)) : 0};
  for (int axis = 0; axis < 3; ++axis) {
    if (place[axis] == 0 || place[axis] + 1 == response.lengths[axis]) continue;
    const double rise = peak.response - value(index - response.strides[axis]);
    const double fall = peak.response - value(index + response.strides[axis]);
    const double shift = (rise - fall) / (2 * (rise + fall));
    // Three equal samples, or an infinite one, give NaN.
    if (shift >= -1 && shift <= 1) peak.shift[axis] = shift;
  }
  return peak;
}

}  // namespace tamis::objects
