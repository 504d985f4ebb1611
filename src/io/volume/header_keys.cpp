#include "io/volume/header_keys.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/made_by.hpp"
#include "core/names.hpp"
#include "io/metadata/words.hpp"

namespace tamis::io {

namespace {

constexpr std::string_view content_key = "TamisContent";
constexpr std::string_view channel_kind_key = "ChannelKind";
constexpr std::string_view vectors_kind = "vectors";
/// The channel's number follows.
constexpr std::string_view channel_name_key = "ChannelName";
constexpr std::string_view made_by_key = "TamisMadeBy";
/// ITK gives up on a line of 500 bytes.
constexpr std::size_t max_value_bytes = 480;

bool is_numbered(std::string_view name, std::string_view stem) {
  return name.starts_with(stem) && name.find_first_of("0123456789") == stem.size();
}

bool begins_with_any(std::string_view name, std::initializer_list<std::string_view> stems) {
  return std::ranges::any_of(stems, [&](std::string_view stem) { return name.starts_with(stem); });
}

/// Most keys say where an image came from, which stays true. These are the known ones that say more.
Aspects described_by_key(std::string_view name) {
  const std::string key = field_key(name);
  if (is_segmentation_key(name)) {
    const bool is_of_grid = key.find("extent") != std::string::npos || key.ends_with("conversionparameters");
    return {.scale = true, .grid = is_of_grid, .channels = true};
  }
  // A gradient, or a frame's label, for each entry of the list axis.
  if (begins_with_any(key, {"dwmri", "multivolume."}) || (is_numbered(key, "axis") && key.ends_with("indexvalues"))) {
    return {.channels = true, .times = true};
  }
  if (key == "elementmin" || key == "elementmax") return {true, true, true, true, true};
  // ITK copies the geometry of the file that it read into keys.
  return {.grid = begins_with_any(key, {"itkoriginal", "dim[", "pixdim[", "srow", "qoffset", "quatern", "qtoxyz",
                                        "elementsize", "centerofrotation", "anatomicalorientation"})};
}

std::vector<std::string> read_channel_names(const Fields& fields, std::int64_t count) {
  std::vector<std::string> names;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::string* const value = fields.find({text(channel_name_key, i)});
    if (value == nullptr) return {};
    names.push_back(*value == "%" ? "" : percent_decoded(*value));
  }
  return names;
}

std::string channel_name_lines(const std::vector<std::string>& names, std::string_view separator) {
  // ITK reads on into the next line after an empty value.
  std::string lines;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string value = names[i].empty() ? "%" : percent_encoded(names[i]);
    if (value.size() > max_value_bytes) return {};
    lines += text(channel_name_key, i, separator, value, '\n');
  }
  return lines;
}

bool suits(Color color, std::int64_t channels) {
  return color == Color::separate || color == (channels == 2   ? Color::gray_alpha
                                               : channels == 3 ? Color::rgb
                                               : channels == 4 ? Color::rgba
                                                               : Color::separate);
}

}  // namespace

void read_own_keys(const Fields& fields, Description& description) {
  const auto content = find_named<Content>(fields.keyword({content_key}));
  if (content == Content::labels || content == Content::intensities) description.content = *content;
  if (!description.shape.has(Axis::c)) return;
  const std::int64_t channels = description.shape.length(Axis::c);
  description.channel_names = read_channel_names(fields, channels);
  const std::string kind = fields.keyword({channel_kind_key});
  for (const Color color : {Color::separate, Color::gray_alpha, Color::rgb, Color::rgba}) {
    if (kind == field_key(name_of(color)) && suits(color, channels)) description.color = color;
  }
  if (kind == vectors_kind && channels <= 3) description.vector_frame = Orientation{};
}

void keep_key(std::string_view format, std::string_view name, std::string_view value, std::vector<Record>& records) {
  const std::string key = field_key(name);
  if (key == field_key(made_by_key)) return records.push_back(made_by_record(value));
  if (key == field_key(content_key) || key == field_key(channel_kind_key) ||
      is_numbered(key, field_key(channel_name_key))) {
    return;
  }
  records.push_back({std::string(format), std::string(name), std::string(value), described_by_key(name)});
}

bool is_segmentation_key(std::string_view name) {
  return name.starts_with("Segmentation_") || (is_numbered(name, "Segment") && name.find('_') != name.npos);
}

std::string key_lines(const Description& description, std::string_view format, std::string_view separator) {
  const Content content = description.content;
  std::string lines;
  if (content == Content::labels || content == Content::intensities) {
    lines += text(content_key, separator, name_of(content), '\n');
  }
  if (description.shape.length(Axis::c) > 1 && (description.vector_frame || description.color != Color::unknown)) {
    lines +=
        text(channel_kind_key, separator, description.vector_frame ? vectors_kind : name_of(description.color), '\n');
  }
  lines += channel_name_lines(description.channel_names, separator);
  if (const std::string words = made_by(description, max_value_bytes); !words.empty()) {
    lines += text(made_by_key, separator, words, '\n');
  }
  for (const Record& record : description.records.all()) {
    if (record.format != format || (is_segmentation_key(record.key) && content != Content::labels)) continue;
    lines += on_one_line(text(record.key, separator, record.value)) + '\n';
  }
  return lines;
}

std::string on_one_line(std::string words) {
  std::ranges::replace_if(
      words, [](char letter) { return letter == '\r' || letter == '\n' || letter == '\0'; }, ' ');
  return words;
}

}  // namespace tamis::io
