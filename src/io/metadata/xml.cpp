#include "io/metadata/xml.hpp"

#include <cmath>
#include <string>

#include "io/metadata/words.hpp"

namespace tamis::io {

void load_xml(const InputFile& file, std::int64_t offset, std::int64_t bytes, pugi::xml_encoding encoding,
              pugi::xml_document& into) {
  file.require(offset, bytes);
  if (bytes > max_xml_bytes)
    fail_file(file.location(), "its XML is longer than the limit of ", readable_bytes(max_xml_bytes));
  const std::string xml = file.read_text(offset, bytes);
  const pugi::xml_parse_result result = into.load_buffer(xml.data(), xml.size(), pugi::parse_default, encoding);
  if (!result) fail_file(file.location(), "its XML is truncated or damaged: ", result.description());
}

std::optional<double> finite_number(std::string_view words) {
  const auto number = parse_number<double>(trimmed(words));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace tamis::io
