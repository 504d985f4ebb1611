// What the options of the geometric transforms are made of.
#pragma once

#include <vector>

namespace tamis {

/// How a value between samples is found. `cubic` is Keys' with a = -0.5, and `spline` the interpolating cubic spline.
enum class Interpolant { nearest, linear, cubic, spline };

/// Row by row.
using Matrix = std::vector<std::vector<double>>;

/// A map in physical space, as ITK has it: from a point of the result to a point of the input, in LPS coordinates and
/// in the input's unit.
struct LinearTransform {
  /// (M b) over x and y, or over x, y and z.
  Matrix rows;
};

}  // namespace tamis
