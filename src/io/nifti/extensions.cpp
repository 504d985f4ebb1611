#include "io/nifti/extensions.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/made_by.hpp"
#include "io/metadata/words.hpp"
#include "io/samples/bytes.hpp"
#include "io/volume/inflate.hpp"

namespace tamis::io {

namespace {

constexpr std::int64_t max_extension_bytes = 64 * mib;
constexpr std::size_t max_extensions = 10'000;
/// Each begins with its size and its code.
constexpr std::int64_t extension_head_bytes = 8;
/// The code follows.
constexpr std::string_view extension_key = "extension ";
constexpr std::int32_t comment_code = 6;

std::string extension_of(std::int64_t code, const std::string& content) {
  std::string extension = std::string(extension_head_bytes, '\0') + content;
  extension.resize(round_up(std::ssize(extension), 16));
  store(extension.data(), static_cast<std::int32_t>(extension.size()), std::endian::little);
  store(&extension[4], static_cast<std::int32_t>(code), std::endian::little);
  return extension;
}

Aspects described_by_extension(std::int32_t code) {
  constexpr std::int32_t afni = 4;
  constexpr std::int32_t cifti = 32;
  constexpr std::int32_t spectroscopy = 44;
  // AFNI repeats the geometry and the extremes there, and believes them rather than the header.
  if (code == afni) return {.samples = true, .scale = true, .grid = true, .channels = true, .times = true};
  return code == cifti || code == spectroscopy ? Aspects{.channels = true, .times = true} : Aspects{};
}

}  // namespace

std::vector<Record> read_nifti_extensions(const NiftiHeader& header, const Location& location) {
  if (!header.has_extensions) return {};
  const std::int64_t most = header.bytes() + max_extension_bytes;
  const std::int64_t end = header.is_pair ? most + 1 : std::min(static_cast<std::int64_t>(header.vox_offset), most + 1);
  const std::string bytes = leading_bytes(location, end);
  if (std::ssize(bytes) > most) {
    fail_file(location, "its NIfTI extensions are longer than the limit of ", readable_bytes(max_extension_bytes));
  }
  std::vector<Record> records;
  for (std::int64_t at = header.bytes(); at + extension_head_bytes <= std::ssize(bytes);) {
    const std::int64_t size = load<std::int32_t>(&bytes[at], header.byte_order);
    const auto code = load<std::int32_t>(&bytes[at + 4], header.byte_order);
    // The standard has readers ignore one that does not fit, and padding may follow the last.
    if (size < extension_head_bytes || at + size > std::ssize(bytes)) break;
    if (records.size() == max_extensions) {
      fail_file(location, "it has more than the limit of ", max_extensions, " NIfTI extensions");
    }
    const std::string content = bytes.substr(at + extension_head_bytes, size - extension_head_bytes);
    const std::string_view words = trimmed(content, {"\0", 1});
    records.push_back(code == comment_code && is_made_by(words)
                          ? made_by_record(words)
                          : Record{"NIfTI", text(extension_key, code), content, described_by_extension(code)});
    at += size;
  }
  return records;
}

std::string nifti_extension_bytes(const Description& image) {
  std::string bytes;
  for (const Record& record : image.records.all()) {
    if (record.format != "NIfTI" || !record.key.starts_with(extension_key)) continue;
    const auto code = parse_number<std::int64_t>(std::string_view(record.key).substr(extension_key.size()));
    bytes += extension_of(code.value_or(0), record.value);
  }
  if (const std::string words = made_by(image); !words.empty()) bytes += extension_of(comment_code, words);
  return bytes;
}

}  // namespace tamis::io
