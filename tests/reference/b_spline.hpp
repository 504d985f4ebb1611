// The cubic B-spline, for resizing and for transforms.
#pragma once

#include <cmath>

namespace tamis::reference {

inline double b_spline(double x) {
  x = std::abs(x);
  return x < 1 ? 2.0 / 3 - x * x + x * x * x / 2 : x < 2 ? (2 - x) * (2 - x) * (2 - x) / 6 : 0;
}

}  // namespace tamis::reference
