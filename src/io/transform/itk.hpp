// The linear transforms of ITK, by their names and their parameters.
#pragma once

#include <string>
#include <vector>

#include "io/store/location.hpp"
#include "tamis/transform.hpp"

namespace tamis::io {

struct ItkTransform {
  /// Such as "AffineTransform_double_3_3".
  std::string name;
  std::vector<double> parameters{};
  std::vector<double> fixed{};
};

/// One transform, or a composite and then its parts. Errors name the file.
LinearTransform linear_transform(const Location& file, const std::vector<ItkTransform>& listed);

}  // namespace tamis::io
