#include "batch.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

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

/// Absolute, and without `..` or a final slash.
fs::path place_of(const fs::path& name) {
  const fs::path whole = fs::absolute(name.empty() ? "." : io::without_credentials(name.native())).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

/// Of two places.
fs::path shared_folder(const fs::path& a, const fs::path& b) {
  fs::path shared;
  const auto end = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first;
  for (auto part = a.begin(); part != end; ++part) shared /= *part;
  return shared;
}

bool lies_in(const fs::path& place, const fs::path& folder) { return shared_folder(place, folder) == folder; }

/// What comes before the first name with a wildcard, or else before the last name.
fs::path top_of(fs::path pattern) {
  if (io::is_url(pattern.native()) || !io::is_pattern(io::local(pattern))) return place_of(pattern).parent_path();
  while (!pattern.empty() && io::is_pattern(io::local(pattern))) pattern = pattern.parent_path();
  return place_of(pattern);
}

struct Input {
  fs::path name;
  fs::path place;
  /// Its output keeps the folders below this one.
  fs::path top;
};

std::vector<Input> find_inputs(const Words& patterns, const fs::path& output_dir) {
  const fs::path outputs = place_of(output_dir);
  std::vector<Input> inputs;
  for (const std::string_view pattern : patterns) {
    const fs::path top = top_of(pattern);
    for (const fs::path& name : matches(pattern)) {
      const fs::path place = place_of(name);
      // A second run must not take what the first has written for more inputs.
      if (name != pattern && lies_in(place, outputs) && !lies_in(top, outputs)) continue;
      inputs.push_back({name, place, shared_folder(top, place.parent_path())});
    }
  }
  if (inputs.empty())
    fail<ArgumentError>("all the matches lie in ", output_dir.string(), "; give another --output-dir");
  return inputs;
}

/// The first that would get the output of an earlier one, after that one.
std::optional<std::pair<Job, Job>> find_clash(const std::vector<Job>& jobs) {
  std::map<std::string_view, const Job*> by_output;
  for (const Job& job : jobs) {
    const auto [earlier, is_new] = by_output.emplace(job.output.native(), &job);
    if (!is_new) return std::pair(*earlier->second, job);
  }
  return std::nullopt;
}

/// Only a known extension is replaced: the dots of a DICOM name such as 1.2.840.7 tell files apart.
std::string output_name(const std::string& name, const std::optional<std::string>& format) {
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

bool has_output(const Job& job) {
  std::error_code ignored;
  return fs::exists(job.output, ignored);
}

bool is_its_own_output(const Job& job) {
  std::error_code ignored;
  return fs::equivalent(job.input, job.output, ignored);
}

std::vector<fs::path> matches(const fs::path& pattern) {
  std::vector<fs::path> found;
  if (const io::Location location = io::local(pattern); !io::is_url(pattern.native()) && io::is_pattern(location)) {
    for (const io::Location& entry : io::list_entries(location)) found.emplace_back(entry.key());
  }
  if (found.empty()) found.push_back(pattern);
  return found;
}

std::vector<Job> batch_jobs(const Words& inputs, const fs::path& output_dir, const std::optional<std::string>& format,
                            bool gives_tables) {
  std::optional<std::string> extension;
  if (format || gives_tables) {
    extension =
        checked_format(format.value_or("csv"), gives_tables ? Words{"csv", "tsv", "json"} : written_extensions());
  }
  std::vector<Input> found = find_inputs(inputs, output_dir);
  std::vector<Job> jobs(found.size());
  const auto job_for = [&](const Input& input) {
    const fs::path below = input.place.lexically_relative(input.top);
    Job job{input.name, output_dir / below.parent_path() / output_name(input.place.filename(), extension)};
    if (below.has_parent_path() && is_its_own_output(job)) {
      fail<ArgumentError>(job.shown_input(),
                          " keeps its folder, and so would be its own output; give another --output-dir");
    }
    return job;
  };
  std::ranges::transform(found, jobs.begin(), job_for);
  if (!find_clash(jobs)) return jobs;

  fs::path shared = found.front().top;
  for (const Input& input : found) shared = shared_folder(shared, input.top);
  for (Input& input : found) input.top = shared;
  std::ranges::transform(found, jobs.begin(), job_for);
  if (const auto clash = find_clash(jobs)) {
    fail<ArgumentError>(clash->first.shown_input(), " and ", clash->second.shown_input(), " would both become ",
                        clash->first.output.string(), "; rename one, or run them into different folders");
  }
  return jobs;
}

}  // namespace tamis::cli
