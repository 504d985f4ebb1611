// What made an image, as in "Tamis 0.1.0 (gaussian --sigma 2 then bin --factor 2)". It travels as a record that every
// format knows, and that any change to the image drops.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tamis/description.hpp"

namespace tamis {

/// Any format that holds text holds so much.
inline constexpr std::size_t longest_made_by = 16'000;

/// Those words for a chain that this version runs. They are one line of ASCII, whatever the chain holds.
std::string made_by_words(std::string_view chain);

/// Whether text from a file has that form.
bool is_made_by(std::string_view words);

Record made_by_record(std::string_view words);

/// Empty if the image does not say. Words past `most` bytes are left out.
std::string made_by(const Description& image, std::size_t most = longest_made_by);

/// Those words replace what it said before. Empty ones say nothing.
Description with_made_by(Description image, std::string_view words);

}  // namespace tamis
