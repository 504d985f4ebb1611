// Spacing and origin as the dialects of TIFF state them: each number with a unit of its own.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/metadata/placement.hpp"
#include "io/tiff/stack.hpp"

namespace tamis::io::tiff {

/// The first unit that is given becomes the geometry's, and later values are converted to it.
/// A number that is absent or not finite is left out. One slice keeps its thickness, and one frame its interval.
class Calibration {
 public:
  explicit Calibration(Stack& stack) : stack_(stack) {}

  /// Lengths in an unknown `unit`, such as "pixel", count only while they are all in that one. Times do not.
  void set_spacing(Axis axis, std::optional<double> value, std::string_view unit);
  /// Call it after the spacings.
  void set_origin(Axis axis, std::optional<double> value, std::string_view unit);

 private:
  std::optional<double> converted(Axis axis, std::optional<double> value, std::string_view unit);
  void tell_unknown(std::string_view unit);

  Stack& stack_;
  std::optional<std::string> bare_unit_;
};

/// For the ways in which programs spell a unit of length.
bool is_length_unit(std::string_view unit);

/// Takes the resolution tags for the spacing, unless they are for print.
void calibrate_by_resolution(const Directory& directory, Stack& stack);

}  // namespace tamis::io::tiff
