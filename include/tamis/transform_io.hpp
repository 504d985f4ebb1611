// Reading the files that hold a geometric transform. Link `tamis::io`.
#pragma once

#include <filesystem>

#include "tamis/transform.hpp"

namespace tamis {

/// An NPY file, or text with a row on each line and blanks or commas between the numbers.
Matrix read_matrix(const std::filesystem::path& path);

/// A linear transform, or a composite of such, as ITK writes it: as text, or in MATLAB's format as ANTs does.
LinearTransform read_transform(const std::filesystem::path& path);

}  // namespace tamis
