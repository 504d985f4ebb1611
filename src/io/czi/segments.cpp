#include "io/czi/segments.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "io/samples/bytes.hpp"

namespace tamis::io::czi {

namespace {

/// A name, and the sizes that are reserved and used.
constexpr std::int64_t segment_header_bytes = 32;
/// Most segments have fields of this size before their content.
constexpr std::int64_t fields_bytes = 256;
constexpr std::int64_t entry_bytes = 32;
constexpr std::int64_t dimension_bytes = 20;
constexpr std::int64_t max_dimensions = 40;
constexpr std::int64_t max_attachments = 1 << 16;

/// Offsets in the first segment.
enum FileField { file_part = 48, directory_position = 52, metadata_position = 60, attachments_position = 72 };

template <class Number>
Number field(std::string_view bytes, std::size_t offset) {
  return load<Number>(&bytes[offset], std::endian::little);
}

std::string exact_bytes(const InputFile& file, std::int64_t offset, std::int64_t bytes) {
  file.require(offset, bytes);
  std::string result(bytes, '\0');
  file.read(offset, result.data(), bytes);
  return result;
}

/// The first `bytes` after the header of a segment.
std::string segment(const InputFile& file, std::int64_t position, std::string_view name, std::int64_t bytes) {
  const std::string head = exact_bytes(file, position, segment_header_bytes + bytes);
  if (head.c_str() != name)
    fail_file(file.location(), "the CZI file is damaged: it has no ", name, " at byte ", position);
  return head.substr(segment_header_bytes);
}

std::string file_fields(const InputFile& file) { return segment(file, 0, "ZISRAWFILE", attachments_position + 8); }

void read_dimension(std::string_view bytes, Subblock& subblock) {
  const auto start = field<std::int32_t>(bytes, 4);
  const std::int64_t size = field<std::int32_t>(bytes, 8);
  const auto stored_size = field<std::int32_t>(bytes, 16);
  const char name = bytes[0];
  if (name == 'X' || name == 'Y') {
    (name == 'X' ? subblock.x : subblock.y) = {start, start + size};
    if (stored_size > size) subblock.oddity = "pictures that are finer than their grid, as in PALM,";
    if (stored_size != 0 && stored_size < size) subblock.is_reduced = true;
    return;
  }
  if (size > 1 && name != 'M') subblock.oddity = "subblocks that hold several planes, as line scans do,";
  switch (name) {
    case 'T': subblock.t = start; break;
    case 'C': subblock.c = start; break;
    case 'Z': subblock.z = start; break;
    case 'M': subblock.layer = start; break;
    default:
      if (const std::size_t i = separate_dimensions.find(name); i != std::string_view::npos) {
        subblock.image[i] = start;
      } else if (start != 0) {
        subblock.oddity = "a dimension that the format does not define";
      }
  }
}

std::int64_t length_of_entry(const InputFile& file, std::string_view bytes) {
  const auto dimensions = std::ssize(bytes) < entry_bytes ? 0 : field<std::int32_t>(bytes, 28);
  if (!bytes.starts_with("DV") || dimensions < 2 || dimensions > max_dimensions)
    fail_file(file.location(), "the CZI file is truncated or damaged: an entry of its directory is malformed");
  return entry_bytes + dimensions * dimension_bytes;
}

/// Drops the entry from the front of `bytes`.
Subblock take_entry(const InputFile& file, std::string_view& bytes) {
  const std::int64_t length = length_of_entry(file, bytes);
  Subblock subblock{.position = field<std::int64_t>(bytes, 6),
                    .pixel_type = field<std::int32_t>(bytes, 2),
                    .compression = field<std::int32_t>(bytes, 18)};
  if (std::ssize(bytes) < length) fail_file(file.location(), "the CZI file is truncated: its directory breaks off");
  for (std::int64_t at = entry_bytes; at < length; at += dimension_bytes) read_dimension(bytes.substr(at), subblock);
  if (field<std::int32_t>(bytes, 14) != 0) subblock.oddity = "an image that is spread over several files";
  if (subblock.y.size() < 1 || subblock.x.size() < 1)
    fail_file(file.location(), "the CZI file is damaged: a subblock has no width or no height");
  bytes.remove_prefix(length);
  return subblock;
}

}  // namespace

std::vector<Subblock> read_directory(const InputFile& file) {
  const std::string fields = file_fields(file);
  if (field<std::int32_t>(fields, file_part) != 0)
    fail_file(file.location(), "Tamis cannot read an image that is spread over several files in CZI");
  const auto position = field<std::int64_t>(fields, directory_position);
  if (position == 0) fail_file(file.location(), "the CZI file has no directory; perhaps it was not closed");
  constexpr std::int64_t preamble_bytes = 128;
  const std::int64_t count = field<std::int32_t>(segment(file, position, "ZISRAWDIRECTORY", preamble_bytes), 0);
  if (count > max_subblocks) fail_file(file.location(), "it has more subblocks than the limit of ", max_subblocks);
  std::vector<Subblock> subblocks;
  constexpr std::int64_t longest_entry = entry_bytes + max_dimensions * dimension_bytes;
  constexpr std::int64_t batch = 256;
  for (std::int64_t next = position + segment_header_bytes + preamble_bytes; std::ssize(subblocks) < count;) {
    const std::string bytes = file.read_text(next, batch * longest_entry);
    std::string_view left = bytes;
    do {
      subblocks.push_back(take_entry(file, left));
    } while (std::ssize(subblocks) < count && std::ssize(left) >= longest_entry);
    next += std::ssize(bytes) - std::ssize(left);
  }
  return subblocks;
}

Interval locate_samples(const InputFile& file, const Subblock& subblock) {
  // The sizes of its XML, its attachment and its samples, and then its entry again.
  constexpr std::int64_t sizes_bytes = 16;
  std::string fields = segment(file, subblock.position, "ZISRAWSUBBLOCK", fields_bytes);
  const std::int64_t length = sizes_bytes + length_of_entry(file, std::string_view(fields).substr(sizes_bytes));
  if (length > fields_bytes) fields = segment(file, subblock.position, "ZISRAWSUBBLOCK", length);
  std::string_view entry = std::string_view(fields).substr(sizes_bytes);
  const Subblock found = take_entry(file, entry);
  if (found.pixel_type != subblock.pixel_type || found.compression != subblock.compression ||
      found.y.size() != subblock.y.size() || found.x.size() != subblock.x.size()) {
    fail_file(file.location(), "the CZI file is damaged: the subblock at byte ", subblock.position,
              " is not what its directory says");
  }
  const std::int64_t begin =
      subblock.position + segment_header_bytes + std::ssize(fields) + field<std::uint32_t>(fields, 0);
  const auto bytes = field<std::int64_t>(fields, 8);
  file.require(begin, bytes);
  return {begin, begin + bytes};
}

Interval locate_metadata(const InputFile& file) {
  const auto position = field<std::int64_t>(file_fields(file), metadata_position);
  if (position == 0) return {};
  const std::int64_t bytes = field<std::uint32_t>(segment(file, position, "ZISRAWMETADATA", fields_bytes), 0);
  const std::int64_t begin = position + segment_header_bytes + fields_bytes;
  return {begin, begin + bytes};
}

std::vector<double> read_time_stamps(const InputFile& file) {
  const auto directory = field<std::int64_t>(file_fields(file), attachments_position);
  if (directory == 0) return {};
  constexpr std::int64_t attachment_bytes = 128;
  const std::int64_t count =
      std::min<std::int64_t>(field<std::uint32_t>(segment(file, directory, "ZISRAWATTDIR", 4), 0), max_attachments);
  const std::string entries =
      exact_bytes(file, directory + segment_header_bytes + fields_bytes, count * attachment_bytes);
  for (std::int64_t at = 0; at < std::ssize(entries); at += attachment_bytes) {
    if (entries.compare(at + 40, 6, "CZTIMS") != 0) continue;
    // A size and a count come before the numbers.
    const auto position = field<std::int64_t>(entries, at + 12);
    const std::int64_t times =
        field<std::uint32_t>(segment(file, position, "ZISRAWATTACH", fields_bytes + 8), fields_bytes + 4);
    const std::string bytes =
        exact_bytes(file, position + segment_header_bytes + fields_bytes + 8, 8 * std::min(times, max_subblocks));
    std::vector<double> stamps(bytes.size() / 8);
    for (std::size_t i = 0; i < stamps.size(); ++i) stamps[i] = field<double>(bytes, 8 * i);
    return stamps;
  }
  return {};
}

}  // namespace tamis::io::czi
