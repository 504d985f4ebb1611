#include "io/picture/jpeg_segments.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/made_by.hpp"
#include "io/picture/exif.hpp"
#include "io/samples/bytes.hpp"

namespace tamis::io {

namespace {

using namespace std::string_view_literals;

struct SegmentKind {
  std::string_view key;
  char marker;
  /// What its content begins with.
  std::string_view signature;
  Aspects describes;
};

constexpr auto kept_segments = std::to_array<SegmentKind>({{"EXIF", '\xe1', "Exif\0"sv, every_aspect},
                                                           {"XMP", '\xe1', "http://ns.adobe.com/", every_aspect},
                                                           {"ICC", '\xe2', "ICC_PROFILE\0"sv, color_aspects},
                                                           {"IPTC", '\xed', "Photoshop 3.0", every_aspect},
                                                           {"comment", '\xfe', "", {}}});

/// Its length counts itself, in two bytes.
constexpr std::size_t max_segment_bytes = 65533;

/// Calls `visit(marker, content, position of that)` for each segment of a picture, and returns where that ends.
template <class Visit>
std::int64_t for_each_segment(const InputFile& file, std::int64_t start, const Visit& visit) {
  std::string window;
  std::int64_t window_start = 0;
  // At least `count` bytes, if the file has them.
  const auto bytes_from = [&](std::int64_t position, std::int64_t count) {
    if (position + count > window_start + std::ssize(window)) {
      window_start = position;
      window = file.read_text(position, count + 64 * kib);
    }
    return std::string_view(window).substr(position - window_start);
  };
  for (std::int64_t at = start + 2;;) {
    const std::string_view lead = bytes_from(at, 4);
    if (lead.starts_with("\xff\xd9")) return at + 2;
    if (lead.size() < 4) return at;
    // Among coded samples, a byte of 255 comes before a zero or a restart marker.
    const char marker = lead[1];
    if (lead[0] != '\xff' || marker == '\xff' || marker == '\0' || (marker & 0xf8) == 0xd0) {
      at += static_cast<std::int64_t>(std::min(lead.find('\xff', 1), lead.size()));
      continue;
    }
    const std::int64_t bytes = std::max(load<std::uint16_t>(&lead[2], std::endian::big) - 2, 0);
    visit(marker, bytes_from(at + 4, bytes).substr(0, bytes), at + 4);
    at += 4 + bytes;
  }
}

/// An entry of the index has four words: a type, a size, a position that counts from the index, and dependents.
std::vector<std::int64_t> indexed_pictures(std::string_view index, std::int64_t index_position) {
  constexpr std::uint16_t entries_tag = 0xb002;
  constexpr std::uint32_t thumbnail_class = 1;
  const EmbeddedDirectory directory(index);
  const auto value = directory.find(entries_tag);
  if (!value) return {};
  const std::size_t first = directory.at<std::uint32_t>(*value);
  const std::size_t end = std::min(first + directory.at<std::uint32_t>(*value - 4), index.size());
  std::vector<std::int64_t> positions;
  for (std::size_t entry = first; entry < end; entry += 16) {
    const std::uint32_t offset = directory.at<std::uint32_t>(entry + 8);
    const bool is_thumbnail = (directory.at<std::uint32_t>(entry) >> 16 & 0xff) == thumbnail_class;
    if (offset != 0 && !is_thumbnail) positions.push_back(index_position + offset);
  }
  return positions;
}

bool marks_auxiliary(std::string_view content) {
  return std::ranges::any_of(std::array{"hdrgm:", "AuxiliaryImageType", "urn:iso:std:iso:ts:21496"},
                             [&](const char* mark) { return content.find(mark) != std::string_view::npos; });
}

}  // namespace

JpegSegments::JpegSegments(const InputFile& file, std::int64_t start) {
  std::int64_t kept_bytes = 0;
  end = for_each_segment(file, start, [&](char marker, std::string_view content, std::int64_t position) {
    if (marker == '\xe2' && content.starts_with("MPF\0"sv))
      other_pictures = indexed_pictures(content.substr(4), position + 4);
    if (marker >= '\xc0' && marker <= '\xc2' && content.size() > 4) size = content.substr(1, 4);
    if (start > 0 && (marker == '\xe1' || marker == '\xe2')) is_auxiliary = is_auxiliary || marks_auxiliary(content);
    const auto* const kind = std::ranges::find_if(kept_segments, [&](const SegmentKind& each) {
      return each.marker == marker && content.starts_with(each.signature);
    });
    if (kind == kept_segments.end()) return;
    std::string value(content);
    if (constexpr std::size_t lead = 6; kind->key == "EXIF" && value.size() > lead && !std::exchange(has_exif, true)) {
      std::string exif = value.substr(lead);
      turn = take_exif_turn(exif);
      value.replace(lead, exif.size(), exif);
    }
    kept_bytes += static_cast<std::int64_t>(value.size() + sizeof(Record));
    if (kept_bytes > max_record_bytes) {
      notes = {records_left_out};
      return;
    }
    if (kind->key == "comment" && is_made_by(value)) return records.push_back(made_by_record(value));
    records.push_back({"JPEG", std::string(kind->key), std::move(value), kind->describes});
  });
}

std::string jpeg_metadata(const Description& picture) {
  std::string segments;
  std::vector<Record> records(picture.records.all().begin(), picture.records.all().end());
  // Programs show the last comment, which should stay the user's.
  if (std::string words = made_by(picture); !words.empty()) {
    records.insert(std::ranges::find(records, "comment", &Record::key), {"JPEG", "comment", std::move(words)});
  }
  for (const Record& record : records) {
    const auto* const kind = std::ranges::find(kept_segments, record.key, &SegmentKind::key);
    if (record.format != "JPEG" || kind == kept_segments.end() || record.value.size() > max_segment_bytes) continue;
    std::string lead{'\xff', kind->marker, '\0', '\0'};
    store(&lead[2], static_cast<std::uint16_t>(record.value.size() + 2), std::endian::big);
    segments += lead + record.value;
  }
  return segments;
}

}  // namespace tamis::io
