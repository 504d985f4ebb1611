// Choosing among the images of a file.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/format.hpp"

namespace tamis::io {

/// At least 1.
int levels_of(const FoundImage& image);

/// It refuses a level that the image lacks.
std::unique_ptr<Source> open_at_level(const Location& location, const FoundImage& image, int level);

/// Opens each in turn.
std::vector<Series> describe_series(const Location& location, const FoundImages& images);

/// The number of the only image, or of the only one that is no attachment.
std::optional<std::size_t> main_image(const FoundImages& images);

/// The number of the one that `series` numbers or names, or of the main one. Otherwise it refuses with the list.
/// A plain number counts images even where it is also a name, so that every image can be reached.
std::size_t pick_series(const Location& location, const FoundImages& images, const std::optional<std::string>& series);

/// What the user should know about that choice.
std::vector<std::string> notes_on_pick(const FoundImages& images, std::size_t picked,
                                       const std::optional<std::string>& series);

}  // namespace tamis::io
