#include "io/open.hpp"

#include "io/folder/folder.hpp"
#include "io/metadata/overrides.hpp"
#include "io/remote/remote.hpp"
#include "io/samples/noted_source.hpp"
#include "io/samples/raw.hpp"
#include "io/series.hpp"

namespace tamis {

namespace io {

namespace {

std::unique_ptr<Source> open_raw(const Location& location, const ReadOptions& options, const Context& context) {
  if (options.shape.empty() || !options.dtype)
    fail<ArgumentError>("raw data needs both ", "shape"_option, " and ", "input-dtype"_option);
  if (options.offset < 0) fail<ArgumentError>("offset"_option, " is ", options.offset, "; it must be 0 or more");
  return raw_source(InputFile(location), {Shape::bare(options.shape), *options.dtype}, {.offset = options.offset},
                    context);
}

FoundImages list_remote(const Location& location, const ReadOptions& options, const Context& context) {
  if (!is_raw(options) && format_of_content(Probe(location)) != nullptr) return list_file(location, options, context);
  Message message("no OME-Zarr or N5 store can be read here, and Tamis reads nothing else from a URL");
  try {
    const InputFile document(location / "zarr.json");
  } catch (const FileError& error) {
    message.add("\n  ", error);
  }
  fail_file(location, message);
}

}  // namespace

void fail_unrecognised(const Probe& probe) {
  if (probe.head.empty()) fail_file(probe.location, "the file is empty");
  std::string known;
  for (const Format& format : formats()) known += text(known.empty() ? "" : ", ", format.name);
  const Format* const named = format_of_name(probe.location.key());
  fail_file(probe.location, named ? text("the file is damaged, or is not ", named->name, " despite its name: ") : "",
            "its content is none of ", known, "; for raw data, give ", "shape"_option, " and ", "input-dtype"_option);
}

bool is_raw(const ReadOptions& options) { return !options.shape.empty() || options.dtype || options.offset != 0; }

FoundImages list_file(const Location& location, const ReadOptions& options, const Context& context) {
  if (is_raw(options)) return only_image<open_raw>(location, options, context);
  const Probe probe(location);
  const Format* const format = format_of_content(probe);
  if (format == nullptr) fail_unrecognised(probe);
  return blaming(location, [&] { return format->list(location, options, context); });
}

FoundImages list_images(const Location& location, const ReadOptions& options, const Context& context) {
  if (location.store().is_remote()) return list_remote(location, options, context);
  const bool is_plain_folder = location.is_folder() && format_of_content(Probe(location)) == nullptr;
  return is_plain_folder || names_many_files(location) ? list_folder(location, options, context)
                                                       : list_file(location, options, context);
}

std::unique_ptr<Source> open_image(const Location& location, const FoundImage& image, const ReadOptions& options) {
  return with_overrides(open_at_level(location, image, options.level), options);
}

std::unique_ptr<Source> open_picked(const Location& location, const FoundImages& images, const ReadOptions& options) {
  const std::size_t picked = pick_series(location, images, options.series);
  return adding_notes(open_image(location, images[picked], options), notes_on_pick(images, picked, options.series));
}

}  // namespace io

std::vector<Series> list_series(const std::filesystem::path& path, const ReadOptions& options, const Context& context) {
  const io::Location location = io::locate(path);
  return io::describe_series(location, io::list_images(location, options, context));
}

std::unique_ptr<Source> open(const std::filesystem::path& path, const ReadOptions& options, const Context& context) {
  const io::Location location = io::locate(path);
  return io::open_picked(location, io::list_images(location, options, context), options);
}

}  // namespace tamis
