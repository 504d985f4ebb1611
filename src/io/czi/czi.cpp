// Zeiss CZI: pictures that each state their place among the dimensions of an acquisition.
#include <zstd.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "io/codecs/interleave.hpp"
#include "io/codecs/jpeg_xr.hpp"
#include "io/czi/metadata.hpp"
#include "io/czi/segments.hpp"
#include "io/format.hpp"
#include "io/metadata/channels.hpp"
#include "io/metadata/placement.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/region.hpp"
#include "io/samples/tiles.hpp"

namespace tamis::io {

namespace czi {

namespace {

enum Coding { uncompressed = 0, jpeg = 1, lzw = 2, jpeg_xr = 4, zstd_bare = 5, zstd_with_header = 6 };

struct Document {
  InputFile file;
  std::vector<Subblock> subblocks = read_directory(file);
  Metadata metadata = read_metadata(file);
};

/// The numbers of an image's subblocks.
using Members = std::vector<std::int64_t>;

struct PixelType {
  DType dtype;
  std::int64_t channels;
};

template <class... Parts>
[[noreturn]] void refuse(const Document& document, const Parts&... parts) {
  fail_file(document.file.location(), "Tamis cannot read ", parts..., " in CZI");
}

std::optional<PixelType> pixel_type(int code) {
  switch (code) {
    case 0: return {{DType::uint8, 1}};
    case 1: return {{DType::uint16, 1}};
    case 2: return {{DType::float32, 1}};
    case 3: return {{DType::uint8, 3}};
    case 4: return {{DType::uint16, 3}};
    case 8: return {{DType::float32, 3}};
    case 9: return {{DType::uint8, 4}};
    case 10: return {{DType::complex64, 1}};
    case 12: return {{DType::int32, 1}};
    default: return std::nullopt;
  }
}

void check_readable(const Document& document, const Subblock& subblock) {
  if (subblock.oddity != nullptr) refuse(document, subblock.oddity);
  switch (subblock.compression) {
    case uncompressed:
    case jpeg_xr:
    case zstd_bare:
    case zstd_with_header: return;
    case jpeg: refuse(document, "JPEG");
    case lzw: refuse(document, "LZW");
    default: refuse(document, "compression ", subblock.compression);
  }
}

bool decode_subblock(const Subblock& subblock, std::span<const std::byte> packed, const View& into) {
  if (subblock.compression == jpeg_xr) return decode_jpeg_xr(packed, into);
  bool has_split_bytes = false;
  if (subblock.compression == zstd_with_header) {
    // Its length, and perhaps a chunk of type 1, whose lowest bit says that all low bytes come before the high ones.
    const auto length = packed.size() < 3 ? 0 : std::to_integer<std::size_t>(packed[0]);
    if (length != 1 && (length != 3 || packed[1] != std::byte{1})) return false;
    has_split_bytes = length == 3 && (packed[2] & std::byte{1}) != std::byte{0};
    packed = packed.subspan(length);
  }
  const std::size_t bytes = into.description.bytes();
  const Buffer split = has_split_bytes ? make_buffer(bytes) : nullptr;
  if (ZSTD_decompress(split ? split.get() : into.data, bytes, packed.data(), packed.size()) != bytes) return false;
  if (split) interleave_bytes({split.get(), bytes}, static_cast<std::byte*>(into.data), 2);
  return !split || into.dtype() == DType::uint16;
}

void describe_channels(const Metadata& metadata, const std::vector<std::int64_t>& indices, Description& description) {
  const double white = description.dtype == DType::uint8 ? 255 : description.dtype == DType::uint16 ? 65535 : 0;
  std::vector<std::string> names;
  std::vector<Display> displays;
  for (const std::int64_t index : indices) {
    if (index < 0 || index >= std::ssize(metadata.channels)) return;
    names.push_back(metadata.channels[index].name);
    auto& range = displays.emplace_back(metadata.channels[index].display).range;
    range = range && white > 0 ? std::optional(Range{range->low * white, range->high * white}) : std::nullopt;
  }
  set_channel_names(std::move(names), description);
  set_displays(std::move(displays), description);
}

std::optional<double> time_step(const Document& document, std::int64_t first, std::int64_t times) {
  const std::vector<double> stamps = read_time_stamps(document.file);
  if (first < 0 || first + times > std::ssize(stamps)) return document.metadata.time_step;
  return even_step(std::span(stamps).subspan(first, times));
}

std::unique_ptr<Source> open_subblocks(const std::shared_ptr<const Document>& document, Members members,
                                       const Context& context) {
  const std::vector<Subblock>& subblocks = document->subblocks;
  const int code = subblocks[members[0]].pixel_type;
  const auto type = pixel_type(code);
  if (!type) refuse(*document, "pixel type ", code);
  std::ranges::stable_sort(members, {}, [&](std::int64_t number) { return subblocks[number].layer; });

  // Along tzyx.
  std::array<Interval, 4> bounds{};
  std::set<std::int64_t> channel_set;
  for (const std::int64_t number : members) {
    const Subblock& each = subblocks[number];
    check_readable(*document, each);
    if (each.pixel_type != code) refuse(*document, "a channel with several pixel types");
    const std::array<Interval, 4> own{{{each.t, each.t + 1LL}, {each.z, each.z + 1LL}, each.y, each.x}};
    if (channel_set.empty()) bounds = own;
    for (std::size_t i = 0; i < own.size(); ++i)
      bounds[i] = {std::min(bounds[i].begin, own[i].begin), std::max(bounds[i].end, own[i].end)};
    channel_set.insert(each.c);
  }
  const std::vector channels(channel_set.begin(), channel_set.end());
  const auto [t, z, y, x] = bounds;

  TiledImage image{.channels = type->channels, .is_bgr = type->channels > 1};
  for (const std::int64_t number : members) {
    const Subblock& each = subblocks[number];
    image.tiles.push_back({each.t - t.begin,
                           std::ranges::lower_bound(channels, each.c) - channels.begin(),
                           each.z - z.begin,
                           {each.y.begin - y.begin, each.y.end - y.begin},
                           {each.x.begin - x.begin, each.x.end - x.begin},
                           number,
                           each.compression != uncompressed});
  }
  const std::int64_t times =
      keep_complete_times(document->file.location(), t.size(), std::ssize(channels) * z.size(), image);
  Description& description = image.description;
  description = {squeezed(image.is_bgr ? Shape("tzyxc", {times, z.size(), y.size(), x.size(), type->channels})
                                       : Shape("tczyx", {times, std::ssize(channels), z.size(), y.size(), x.size()})),
                 type->dtype};
  for (const Axis axis : xyz) set_spacing(description, axis, document->metadata.spacing[axis].value_or(0));
  if (!description.geometry.spacing.empty()) description.geometry.unit = Unit::um;
  if (times > 1) set_spacing(description, Axis::t, time_step(*document, t.begin, times).value_or(0));
  if (image.is_bgr) {
    description.color = type->channels == 3 ? Color::rgb : Color::rgba;
  } else {
    if (channels.size() > 1) description.color = Color::separate;
    describe_channels(document->metadata, channels, description);
  }

  image.locate = [document](const Tile& tile) {
    return locate_samples(document->file, document->subblocks[tile.number]);
  };
  image.decode = [document](const Tile& tile, std::span<const std::byte> packed, const View& into) {
    return decode_subblock(document->subblocks[tile.number], packed, into);
  };
  return tiled_source({document, &document->file}, std::move(image), context);
}

/// Channels that cannot share an axis: those in colour, of several types, or at different depths.
/// Empty if they can.
std::map<std::int64_t, Members> unlike_channels(const Document& document, const Members& members) {
  std::map<std::int64_t, Members> channels;
  std::map<std::int64_t, std::set<std::pair<int, int>>> types_and_depths;
  for (const std::int64_t number : members) {
    const Subblock& each = document.subblocks[number];
    channels[each.c].push_back(number);
    types_and_depths[each.c].emplace(each.pixel_type, each.z);
  }
  const bool are_alike = std::ranges::all_of(types_and_depths, [&](const auto& channel) {
    const auto type = pixel_type(channel.second.begin()->first);
    return channel.second == types_and_depths.begin()->second && type && type->channels == 1;
  });
  if (are_alike || channels.size() == 1) channels.clear();
  return channels;
}

FoundImages list_czi(const Location& location, const ReadOptions& /*options*/, const Context& context) {
  const std::shared_ptr<const Document> document(new Document{InputFile(location)});
  const Metadata& metadata = document->metadata;
  std::map<decltype(Subblock::image), Members> groups;
  std::array<bool, separate_dimensions.size()> varies{};
  for (std::int64_t number = 0; number < std::ssize(document->subblocks); ++number) {
    const Subblock& each = document->subblocks[number];
    if (!each.is_reduced) groups[each.image].push_back(number);
  }
  if (document->subblocks.empty()) fail_file(location, "the CZI file holds no pictures");
  if (groups.empty()) refuse(*document, "an image that is stored only at a reduced size");
  for (const auto& [place, members] : groups) {
    for (std::size_t i = 0; i < place.size(); ++i) varies[i] = varies[i] || place[i] != groups.begin()->first[i];
  }

  FoundImages images;
  const auto add = [&](std::string name, Members members) {
    images.push_back(
        {std::move(name), [=, own = std::move(members)] { return open_subblocks(document, own, context); }});
  };
  const auto followed = [](const std::string& name, const std::string& part) {
    return name.empty() ? part : text(name, ", ", part);
  };
  for (auto& [place, members] : groups) {
    constexpr std::array labels{"scene ", "block ", "view ", "rotation ", "illumination ", "phase "};
    const auto scene = metadata.scene_names.find(place[0]);
    std::string name = scene != metadata.scene_names.end() ? scene->second : "";
    for (std::size_t i = name.empty() ? 0 : 1; i < place.size(); ++i) {
      if (varies[i]) name = followed(name, text(labels[i], place[i]));
    }
    auto channels = unlike_channels(*document, members);
    if (channels.empty()) add(name, std::move(members));
    for (auto& [c, own] : channels) {
      const bool is_named = c >= 0 && c < std::ssize(metadata.channels) && !metadata.channels[c].name.empty();
      add(followed(name, is_named ? metadata.channels[c].name : text("channel ", c)), std::move(own));
    }
  }
  return images;
}

}  // namespace

}  // namespace czi

Format czi_format() {
  return {.name = "CZI",
          .extensions = {".czi"},
          .recognises = [](const Probe& probe) { return probe.head.starts_with("ZISRAWFILE"); },
          .list = czi::list_czi};
}

}  // namespace tamis::io
