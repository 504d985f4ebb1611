#include "tamis/ops/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/reference.hpp"

namespace tamis::reference {

namespace {

double sum_of(double v, double b) { return v + b; }
double subtracted(double v, double b) { return v - b; }
double product_of(double v, double b) { return v * b; }
double quotient_of(double v, double b) { return v / b; }
double smaller_of(double v, double b) { return std::isnan(b) ? b : std::min(v, b); }
double larger_of(double v, double b) { return std::isnan(b) ? b : std::max(v, b); }

// Each function is monotonic in both arguments, so the error is largest at a corner of their intervals.
template <class Kind, double (*function)(double, double)>
Image arithmetic(const Image& input, const Kind& options) {
  Image image = input;
  const double tolerance = tolerance_of(image, options.dtype);
  const std::vector<double> operands = options.by.number ? std::vector(image.values.size(), *options.by.number)
                                                         : load(options.by.image, image.description.shape).values;
  for (std::size_t i = 0; i < image.values.size(); ++i) {
    const double v = input.values[i];
    const double b = operands[i];
    const double doubt = input.errors[i];
    const double exact = image.values[i] = function(v, b);
    if (!std::isfinite(doubt)) continue;
    if (!std::isfinite(exact)) {
      // The sign of an infinity may rest on that of a value which is nearly 0.
      const bool is_open = doubt > 0 && doubt >= std::abs(v);
      if (is_open) image.values[i] = NAN;
      image.errors[i] = is_open ? INFINITY : 0;
      continue;
    }
    double error = 0;
    for (const double other_v : {v - doubt, v + doubt}) {
      for (const double other_b : {b * (1 - tolerance), b * (1 + tolerance)}) {
        error = std::max(error, std::abs(function(other_v, other_b) - exact));
      }
    }
    image.errors[i] = error + tolerance * std::abs(exact);
  }
  return as_floats(image);
}

const bool has_arithmetic = define<Add>(arithmetic<Add, sum_of>, {.cases = 100}) &&
                            define<Subtract>(arithmetic<Subtract, subtracted>, {.cases = 100}) &&
                            define<Multiply>(arithmetic<Multiply, product_of>, {.cases = 100}) &&
                            define<Divide>(arithmetic<Divide, quotient_of>, {.cases = 100}) &&
                            define<Minimum>(arithmetic<Minimum, smaller_of>, {.cases = 100}) &&
                            define<Maximum>(arithmetic<Maximum, larger_of>, {.cases = 100});

}  // namespace

}  // namespace tamis::reference
