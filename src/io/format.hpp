// The table of formats. To add one, write a function that returns its Format, and list it in format.cpp.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/store/file.hpp"
#include "io/store/input_file.hpp"
#include "tamis/io.hpp"

namespace tamis::io {

/// What a format is recognised by.
struct Probe {
  explicit Probe(Location file_or_folder);

  Location location;
  bool is_folder = false;
  /// The first 4 KiB of a file, or all of a shorter one.
  std::string head;
};

/// An image that a format has found. Listing it should cost little, and a fault of its own belongs in `open`.
struct FoundImage {
  /// What the file calls it, if anything.
  std::string name;
  std::function<std::unique_ptr<Source>()> open;
  /// It goes with another image, as a label image does, and so does not keep that one from being opened unasked.
  bool is_attachment = false;
  /// These two are only for what may be a pyramid. The count includes the full size, which is level 0.
  std::function<int()> count_levels{};
  /// It gets a level from 1 to below that count.
  std::function<std::unique_ptr<Source>(int level)> open_level{};
};

using FoundImages = std::vector<FoundImage>;

/// `Format::list` for a format whose files hold one image.
template <std::unique_ptr<Source> (*open)(const Location&, const ReadOptions&, const Context&)>
FoundImages only_image(const Location& location, const ReadOptions& options, const Context& context) {
  return {{"", [=] { return open(location, options, context); }}};
}

/// Its sources and sinks get only host views of the right type that lie inside the image, and `ReadOptions::axes`
/// and `spacing` are applied for them. An ArgumentError from `open`, as Shape throws, is reported as a damaged file.
struct Format {
  std::string_view name;
  /// In lower case, with the dot. They choose the format of an output.
  std::vector<std::string_view> extensions{};

  /// Asked about folders too.
  bool (*recognises)(const Probe&) = nullptr;
  /// At least one image. `ReadOptions::series` then picks among them.
  FoundImages (*list)(const Location&, const ReadOptions&, const Context&) = nullptr;
  /// Only for a format that orders its own slices. It gets the files of a folder or pattern that it recognises,
  /// and may return nothing to have them stacked in the order of their names.
  FoundImages (*list_files)(const Location& name, const std::vector<Location>& files, const ReadOptions&,
                            const Context&) = nullptr;

  /// Null for a format that is only read.
  std::unique_ptr<Sink> (*create)(const Path&, const Description&, const WriteOptions&, const Context&) = nullptr;
  /// The `WriteOptions` that `create` takes. Others are refused before it is called.
  std::vector<Compression> compressions{Compression::none};
  bool takes_levels = false;
  bool takes_quality = false;
  /// With `shards` and `ome_version`.
  bool takes_chunks = false;
  /// Only for a format whose files hold more than `list` finds, or refer to each other: what replacing this one would
  /// cost besides its image, as the start of a message. Empty if nothing.
  std::string (*loss_by_replacing)(const Location&) = nullptr;
};

/// In the order in which they are asked: those with a sure signature first.
std::span<const Format> formats();

/// Null if none recognises it.
const Format* format_of_content(const Probe& probe);

/// Null if none has that extension.
const Format* format_of_name(const std::string& name);

}  // namespace tamis::io
