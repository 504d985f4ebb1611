#include "batch.hpp"

#include <algorithm>
#include <map>

#include "core/fail.hpp"
#include "io/format.hpp"
#include "io/store/listing.hpp"
#include "io/store/local.hpp"

namespace tamis::cli {

namespace fs = std::filesystem;

namespace {

/// Without their dots. Longer ones come before those that they end with.
Words written_extensions() {
  Words extensions{"ome.tiff", "ome.tif", "ome.zarr"};
  for (const io::Format& format : io::formats()) {
    for (const std::string_view dotted : format.extensions) {
      const std::string_view extension = dotted.substr(1);
      if (format.create != nullptr && std::ranges::count(extensions, extension) == 0) extensions.push_back(extension);
    }
  }
  return extensions;
}

/// A name that matches nothing stays as it is, and fails as a job of its own.
std::vector<fs::path> matches(const fs::path& pattern) {
  std::vector<fs::path> found;
  if (const io::Location location = io::local(pattern); io::is_pattern(location)) {
    for (const io::Location& entry : io::list_entries(location)) found.emplace_back(entry.key());
  }
  if (found.empty()) found.push_back(pattern);
  return found;
}

/// Only a known extension is replaced: the dots of a DICOM name such as 1.2.840.7 tell files apart.
std::string output_name(const fs::path& input, const std::optional<std::string>& format) {
  const fs::path whole = fs::absolute(io::without_credentials(input.native())).lexically_normal();
  const std::string name = (whole.has_filename() ? whole : whole.parent_path()).filename();
  const std::string lower = lower_case(name);
  for (const std::string_view extension : written_extensions()) {
    if (!lower.ends_with(text('.', extension))) continue;
    return format ? name.substr(0, name.size() - extension.size()) + *format : name;
  }
  return text(lower.ends_with(".dcm") ? name.substr(0, name.size() - 4) : name, '.', format.value_or("tif"));
}

std::string checked_format(const std::string& format, const Words& known) {
  std::string extension = format.substr(format.starts_with('.') ? 1 : 0);
  if (std::ranges::count(known, lower_case(extension)) == 0) {
    fail<ArgumentError>("--format ", format, ": it is not one of ", syntax::listed(known),
                        syntax::suggestion(extension, known));
  }
  return extension;
}

}  // namespace

std::vector<Job> batch_jobs(const Words& inputs, const fs::path& output_dir, const std::optional<std::string>& format,
                            bool gives_tables) {
  std::optional<std::string> extension;
  if (format || gives_tables) {
    extension =
        checked_format(format.value_or("csv"), gives_tables ? Words{"csv", "tsv", "json"} : written_extensions());
  }
  std::vector<Job> jobs;
  std::map<std::string, fs::path> input_of;
  for (const std::string_view pattern : inputs) {
    for (const fs::path& input : matches(pattern)) {
      const fs::path output = output_dir / output_name(input, extension);
      const auto [earlier, is_new] = input_of.emplace(output, input);
      if (!is_new) {
        fail<ArgumentError>(earlier->second.string(), " and ", input.string(), " would both become ", output.string(),
                            "; rename one, or run them into different folders");
      }
      jobs.push_back({input, output});
    }
  }
  return jobs;
}

}  // namespace tamis::cli
