// The XML in which microscopes describe their images.
#pragma once

#include <cstdint>
#include <optional>
#include <pugixml.hpp>
#include <string_view>

#include "core/arithmetic.hpp"
#include "io/store/input_file.hpp"

namespace tamis::io {

inline constexpr std::int64_t max_xml_bytes = 512 * mib;

/// Parses that part of a file. It refuses XML that is damaged or past the limit.
void load_xml(const InputFile& file, std::int64_t offset, std::int64_t bytes, pugi::xml_encoding encoding,
              pugi::xml_document& into);

/// Empty unless the text, without the blanks around it, is a finite number.
std::optional<double> finite_number(std::string_view words);

}  // namespace tamis::io
