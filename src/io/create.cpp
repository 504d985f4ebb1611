// Finds the writer for a path.
#include "io/create.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/names.hpp"
#include "io/folder/split.hpp"
#include "io/samples/region.hpp"
#include "io/store/local.hpp"
#include "io/store/output.hpp"
#include "io/zarr/labels.hpp"

namespace tamis {

namespace io {

namespace {

/// A format's sink as callers see it: it checks their regions, and commits only a whole image.
class CreatedSink final : public Sink {
 public:
  CreatedSink(std::unique_ptr<Sink> stored, Description description)
      : stored_(std::move(stored)), description_(std::move(description)), access_(stored_->access()) {}

  [[nodiscard]] Access access() const override { return access_; }

  void write(const Index& start, const ConstView& from) override {
    check_open();
    check_region(description_, start, from);
    for (std::size_t i = 0; i < from.shape().rank(); ++i) {
      const std::int64_t end = start[i] + from.shape().lengths()[i];
      const std::int64_t block = access_.block[i];
      if (start[i] % block != 0 || (end % block != 0 && end != description_.shape.lengths()[i])) {
        fail<ArgumentError>("samples ", start[i], " to ", end, " of axis ", letter(from.shape().axes()[i]),
                            " are not whole blocks of ", block);
      }
    }
    // If it throws, the file is dropped: an encoder cannot go on from a failure.
    auto stored = std::move(stored_);
    stored->write(start, from);
    stored_ = std::move(stored);
    written_ += from.shape().count();
  }

  void commit() override {
    check_open();
    if (written_ != description_.shape.count()) {
      fail<ArgumentError>("commit: ", written_, " samples were written, but the image has ",
                          description_.shape.count());
    }
    std::exchange(stored_, nullptr)->commit();
  }

 private:
  void check_open() const {
    if (!stored_) fail<ArgumentError>("this output has been committed already, or has failed");
  }

  std::unique_ptr<Sink> stored_;
  Description description_;
  Access access_;
  std::int64_t written_ = 0;
};

void check_options(const Format& format, const WriteOptions& options) {
  if (options.compression && std::ranges::count(format.compressions, *options.compression) == 0) {
    std::string known;
    for (const Compression each : format.compressions) known += text(known.empty() ? "" : ", ", name_of(each));
    fail<ArgumentError>("compression"_option(text(name_of(*options.compression))), " does not apply to ", format.name,
                        known.empty() ? "" : ", which takes: ", known);
  }
  if (options.levels && !format.takes_levels) {
    fail<ArgumentError>("levels"_option, " does not apply to ", format.name,
                        "; write .ome.zarr or .ome.tif for a pyramid");
  }
  if (!format.takes_chunks && (!options.chunks.empty() || !options.shards.empty() || options.ome_version)) {
    const OptionName given = !options.chunks.empty() ? "chunks"_option
                             : options.ome_version   ? "ome-version"_option
                                                     : "shards"_option;
    fail<ArgumentError>(given, " does not apply to ", format.name, "; write .ome.zarr");
  }
  if (options.quality && !format.takes_quality) {
    fail<ArgumentError>("quality"_option, " does not apply to ", format.name, ", which is lossless");
  }
}

/// Formats have no way to state an infinite length, and some would be left unreadable.
void check_geometry(const Path& path, const Description& description) {
  const Geometry& geometry = description.geometry;
  for (const Axis axis : description.shape.axes()) {
    if (std::isfinite(geometry.spacing[axis].value_or(1)) && std::isfinite(geometry.origin[axis].value_or(0))) continue;
    fail<ArgumentError>(path.native(), ": the spacing or the origin on ", letter(axis),
                        " is not finite; check the input's, or give ", "input-spacing"_option);
  }
}

/// Replacing a damaged file is a common reason to overwrite, so what cannot be found out does not stand in the way.
template <class Look>
auto unless_damaged(const Location& old, const Look& look) -> decltype(look()) {
  try {
    return blaming(old, look);
  } catch (const FileError&) {
    return {};
  }
}

}  // namespace

const Format& writer_for(const Path& path) {
  const Format* const named = format_of_name(zarr::names_labels(path) ? Path(".zarr") : path);
  if (named != nullptr && named->create != nullptr) return *named;
  std::string known;
  for (const Format& format : formats()) {
    if (format.create == nullptr) continue;
    for (const std::string_view extension : format.extensions) known += text(' ', extension);
  }
  fail<ArgumentError>(path.native(), ": ",
                      named ? text("Tamis does not write ", named->name) : "the extension names no format",
                      "; use one of", known);
}

void check_replaceable(const Location& old, const Context& context) {
  if (!old.is_file()) return;
  const Format* const format = unless_damaged(old, [&] { return format_of_content(Probe(old)); });
  if (format == nullptr) return;
  const std::size_t images = unless_damaged(old, [&] { return format->list(old, {}, context).size(); });
  std::string loss;
  if (images > 1) {
    loss = text("it holds ", images, " images, and replacing it with one would lose the others");
  } else if (format->loss_by_replacing != nullptr) {
    loss = unless_damaged(old, [&] { return format->loss_by_replacing(old); });
  }
  if (!loss.empty()) fail_file(old, loss, "; choose another name, or delete it first");
}

}  // namespace io

std::unique_ptr<Sink> create(const std::filesystem::path& path, const Description& description,
                             const WriteOptions& options, const Context& context) {
  io::check_local_output(path);
  const io::Format& format = io::writer_for(path);
  io::check_options(format, options);
  io::check_geometry(path, description);
  const auto names = std::ssize(description.channel_names);
  if (names != 0 && names != description.shape.length(Axis::c)) {
    fail<ArgumentError>("there are ", names, " channel names for ", description.shape.length(Axis::c), " channels");
  }
  const auto displays = std::ssize(description.displays);
  if (displays != 0 && displays != description.shape.length(Axis::c)) {
    fail<ArgumentError>("there are ", displays, " displays for ", description.shape.length(Axis::c), " channels");
  }
  if (const auto fields = io::NameTemplate::of(io::local(path))) {
    return std::make_unique<io::CreatedSink>(io::create_split(path, *fields, description, options, context),
                                             description);
  }
  if (options.overwrite) io::check_replaceable(io::local(path), context);
  return std::make_unique<io::CreatedSink>(format.create(path, description, options, context), description);
}

}  // namespace tamis
