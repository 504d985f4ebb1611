#include "io/tiff/kept_tags.hpp"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/made_by.hpp"

namespace tamis::io::tiff {

namespace {

struct KeptTag {
  int tag;
  Aspects describes{};
};

constexpr Aspects on_grid{.grid = true};

constexpr auto tags_to_keep = std::to_array<KeptTag>({{TIFFTAG_DOCUMENTNAME},
                                                      {TIFFTAG_MAKE},
                                                      {TIFFTAG_MODEL},
                                                      {TIFFTAG_DATETIME},
                                                      {TIFFTAG_ARTIST},
                                                      {TIFFTAG_HOSTCOMPUTER},
                                                      {TIFFTAG_COPYRIGHT},
                                                      {TIFFTAG_XMLPACKET, on_grid},
                                                      {TIFFTAG_RICHTIFFIPTC},
                                                      {TIFFTAG_ICCPROFILE, {.scale = true, .channels = true}},
                                                      // GeoTIFF's scale, tie points, matrix and keys.
                                                      {33550, on_grid},
                                                      {33922, on_grid},
                                                      {34264, on_grid},
                                                      {34735, on_grid},
                                                      {34736, on_grid},
                                                      {34737, on_grid},
                                                      // GDAL's value for no data.
                                                      {42113, {.samples = true, .scale = true}},
                                                      // The settings of Zeiss's and FEI's electron microscopes.
                                                      {34118, on_grid},
                                                      {34682, on_grid}});

/// Zero for a type that none of those tags has.
int kept_width(int type) {
  constexpr std::array types{TIFF_BYTE, TIFF_ASCII, TIFF_UNDEFINED, TIFF_SHORT, TIFF_LONG, TIFF_DOUBLE};
  return std::ranges::count(types, type) > 0 ? TIFFDataWidth(static_cast<TIFFDataType>(type)) : 0;
}

}  // namespace

void add_records(std::vector<Record> records, Description& description) {
  if (records.empty()) return;
  const auto earlier = description.records.all();
  records.insert(records.begin(), earlier.begin(), earlier.end());
  description.records = Records(std::move(records));
}

// A record's value is the tag's type in one byte, and then its values, little-endian.
void keep_tags(const Directory& directory, Description& description) {
  const bool is_turned = directory.number(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT) != ORIENTATION_TOPLEFT;
  std::vector<Record> records;
  for (const auto& [tag, describes] : tags_to_keep) {
    const auto entry = directory.find(tag);
    const int width = entry ? kept_width(entry->type) : 0;
    if (!entry || width == 0 || entry->count == 0 || (is_turned && describes.grid)) continue;
    // Programs that copy a page leave offsets behind that lead nowhere, which harms no sample.
    if (entry->count > (directory.file().size() - entry->position) / width) continue;
    // Such channels are written as grey pages.
    if (tag == TIFFTAG_ICCPROFILE && description.color == Color::separate) continue;
    std::string bytes = directory.bytes_at(entry->position, entry->count * width);
    for (auto at = bytes.begin(); directory.header().byte_order == std::endian::big && at != bytes.end(); at += width) {
      std::reverse(at, at + width);
    }
    records.push_back({"TIFF", text(tag), static_cast<char>(entry->type) + bytes, describes});
  }
  const auto software = directory.find(TIFFTAG_SOFTWARE);
  if (software && software->type == TIFF_ASCII && software->count <= std::int64_t{longest_made_by} + 1 &&
      software->count <= directory.file().size() - software->position) {
    if (const std::string words = directory.string(TIFFTAG_SOFTWARE); is_made_by(words))
      records.push_back(made_by_record(words));
  }
  add_records(std::move(records), description);
}

Tags kept_tags(const Description& description) {
  Tags tags;
  for (const KeptTag& kept : tags_to_keep) {
    const Record* const record = description.records.find("TIFF", text(kept.tag));
    const int width = record != nullptr && record->value.size() > 1 ? kept_width(record->value.front()) : 0;
    if (width == 0 || (record->value.size() - 1) % width != 0) continue;
    tags[kept.tag] = {static_cast<TIFFDataType>(record->value.front()), record->value.substr(1)};
  }
  if (const std::string words = made_by(description); !words.empty()) tags[TIFFTAG_SOFTWARE] = TagValue::ascii(words);
  return tags;
}

void keep_remark(std::string words, const Aspects& describes, Description& description) {
  if (!words.empty()) add_records({{"TIFF", "remark", std::move(words), describes}}, description);
}

std::string_view kept_remark(const Description& description) {
  const Record* const record = description.records.find("TIFF", "remark");
  return record != nullptr ? record->value : std::string_view();
}

}  // namespace tamis::io::tiff
