#include "io/nd2/chunks.hpp"

#include <algorithm>
#include <bit>

#include "io/metadata/words.hpp"
#include "io/samples/bytes.hpp"

namespace tamis::io::nd2 {

namespace {

constexpr std::string_view end_of_map = "ND2 CHUNK MAP SIGNATURE 0000001";
constexpr std::string_view frame_prefix = "ImageDataSeq|";

}  // namespace

Chunks::Chunks(const Location& location) : file_(location) {
  // That name with its exclamation mark, and the position of the map.
  constexpr std::int64_t tail_bytes = 40;
  const std::string tail = file_.read_text(std::max<std::int64_t>(file_.size() - tail_bytes, 0), tail_bytes);
  if (std::ssize(tail) < tail_bytes || !tail.starts_with(end_of_map))
    fail_file(location, "the ND2 file is truncated, or was not closed: it does not end with a map of its chunks");
  const std::string map = read(load<std::int64_t>(&tail[32], std::endian::little), "ND2 FILEMAP SIGNATURE NAME 0001");
  // Each name is followed by a position and a size.
  for (std::string_view left = map; !left.starts_with(end_of_map);) {
    const std::string_view name = left.substr(0, left.find('!'));
    if (left.size() < name.size() + 17) fail_file(location, "the ND2 file is damaged: its map of chunks breaks off");
    const auto position = load<std::int64_t>(&left[name.size() + 1], std::endian::little);
    if (!name.starts_with(frame_prefix)) {
      others_[std::string(name)] = position;
    } else if (const auto number = parse_number<std::int64_t>(name.substr(frame_prefix.size())); number >= 0) {
      frames_[*number] = position;
    }
    left.remove_prefix(name.size() + 17);
  }
}

Interval Chunks::locate(std::int64_t position, std::string_view name) const {
  // The magic number, the room for the name, and the size of the content.
  constexpr std::int64_t header_bytes = 16;
  std::string head(header_bytes + name.size() + 1, '\0');
  file_.require(position, std::ssize(head));
  file_.read(position, head.data(), std::ssize(head));
  if (!head.starts_with(chunk_magic) || head.compare(header_bytes, name.size(), name) != 0 || head.back() != '!')
    fail_file(file_.location(), "the ND2 file is damaged: it has no chunk ", quoted_excerpt(name), " at byte ",
              position);
  const std::int64_t begin = position + header_bytes + load<std::uint32_t>(&head[4], std::endian::little);
  const auto bytes = load<std::int64_t>(&head[8], std::endian::little);
  file_.require(begin, bytes);
  return {begin, begin + bytes};
}

std::string Chunks::read(std::int64_t position, std::string_view name) const {
  const Interval place = locate(position, name);
  if (place.size() > max_bytes)
    fail_file(file_.location(), "its chunk ", name, " is longer than the limit of ", readable_bytes(max_bytes));
  return file_.read_text(place.begin, place.size());
}

Interval Chunks::locate_samples(std::int64_t frame) const {
  const Interval place = locate(frames_.at(frame), std::string(frame_prefix) + std::to_string(frame));
  // The frame's time comes first.
  return {std::min(place.begin + 8, place.end), place.end};
}

std::string Chunks::content(const std::string& name) const {
  const auto found = others_.find(name);
  return found == others_.end() ? "" : read(found->second, name);
}

}  // namespace tamis::io::nd2
