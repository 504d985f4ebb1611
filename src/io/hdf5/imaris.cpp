// Imaris: a padded dataset for each level, time point and channel, and attributes that are all text.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "io/hdf5/dataset.hpp"
#include "io/hdf5/source.hpp"
#include "io/metadata/channels.hpp"
#include "io/metadata/placement.hpp"
#include "io/metadata/words.hpp"
#include "io/pyramid/pyramid.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/region.hpp"

namespace tamis::io::hdf5 {

namespace {

/// Nothing unless there are `count`.
std::vector<double> spelled_numbers(const std::string& words, std::size_t count, std::string_view separators = blanks) {
  std::vector<double> numbers;
  for (const std::string_view word : split(words, separators)) {
    const auto number = parse_number<double>(word);
    if (!number || !std::isfinite(*number)) return {};
    numbers.push_back(*number);
  }
  numbers.resize(numbers.size() == count ? count : 0);
  return numbers;
}

std::optional<double> spelled_number(const File& file, const std::string& path, const std::string& attribute) {
  const std::vector<double> numbers = spelled_numbers(file.string(path, attribute), 1);
  return numbers.empty() ? std::nullopt : std::optional(numbers[0]);
}

/// Those that are named `prefix` and a number, from 0 on.
std::int64_t count_groups(const File& file, const std::string& group, std::string_view prefix) {
  return std::ranges::count_if(file.names(group), [&](const std::string& name) { return name.starts_with(prefix); });
}

/// From the form 2020-01-31 23:59:59.999.
std::optional<double> seconds_of(const std::string& date) {
  const std::vector<double> parts = spelled_numbers(date, 6, "-: ");
  if (parts.empty() || std::ranges::max(parts) > 9999) return std::nullopt;
  using namespace std::chrono;
  const sys_days days = year(static_cast<int>(parts[0])) / static_cast<int>(parts[1]) / static_cast<int>(parts[2]);
  return static_cast<double>(days.time_since_epoch().count()) * 86400 + parts[3] * 3600 + parts[4] * 60 + parts[5];
}

void place_in_time(const File& file, const std::string& info, Description& description) {
  std::vector<double> seconds;
  for (std::int64_t t = 1; t <= description.shape.length(Axis::t); ++t) {
    const auto moment = seconds_of(file.string(info + "/TimeInfo", text("TimePoint", t)));
    if (!moment) return;
    seconds.push_back(*moment);
  }
  // The dates are in milliseconds, and what is left of them after the subtraction is less exact.
  set_spacing(description, Axis::t, std::round(even_step(seconds).value_or(0) * 1e6) / 1e6);
}

/// The extents are the outer faces of the first and the last voxel.
void place_in_space(const File& file, const std::string& info, Description& description) {
  const std::string image = info + "/Image";
  const std::string name = lower_case(file.string(image, "Unit"));
  const auto unit = length_unit(name.empty() ? "um" : name);
  for (std::size_t i = 0; i < xyz.size(); ++i) {
    const auto low = spelled_number(file, image, text("ExtMin", i));
    const auto high = spelled_number(file, image, text("ExtMax", i));
    if (!low || !high) continue;
    const double factor = unit ? unit->factor : 1;
    set_spacing(description, xyz[i], (*high - *low) * factor / static_cast<double>(description.shape.length(xyz[i])));
    const auto step = description.geometry.spacing[xyz[i]];
    if (!step) continue;
    description.geometry.origin.set(xyz[i], *low * factor + *step / 2);
    if (unit) description.geometry.unit = unit->unit;
  }
}

void name_channels(const File& file, const std::string& info, Description& description) {
  std::vector<std::string> names;
  std::vector<Display> displays;
  for (std::int64_t c = 0; c < description.shape.length(Axis::c); ++c) {
    const std::string channel = text(info, "/Channel ", c);
    const std::string name = file.string(channel, "Name");
    names.push_back(name == "(name not specified)" ? "" : name);
    Display& display = displays.emplace_back();
    if (const auto parts = spelled_numbers(file.string(channel, "Color"), 3); !parts.empty()) {
      std::ranges::transform(parts, display.color.emplace().begin(), [](double part) {
        return static_cast<std::uint8_t>(std::lround(std::clamp(part, 0.0, 1.0) * 255));
      });
    }
    if (const auto ends = spelled_numbers(file.string(channel, "ColorRange"), 2); !ends.empty() && ends[0] < ends[1])
      display.range = {ends[0], ends[1]};
  }
  if (names.size() > 1) description.color = Color::separate;
  set_channel_names(std::move(names), description);
  set_displays(std::move(displays), description);
}

/// `suffix` tells the images of a file apart.
Volumes read_imaris(const File& file, const std::string& suffix, int number) {
  const std::string level = text("DataSet", suffix, "/ResolutionLevel ", number);
  const std::string info = "DataSetInfo" + suffix;
  const std::int64_t times = count_groups(file, level, "TimePoint ");
  const std::int64_t channels = count_groups(file, level + "/TimePoint 0", "Channel ");
  if (times * channels > File::max_links)
    fail_file(file.location(), "it has more volumes than the limit of ", File::max_links);
  Volumes volumes;
  for (std::int64_t i = 0; i < times * channels; ++i)
    volumes.paths.push_back(text(level, "/TimePoint ", i / channels, "/Channel ", i % channels, "/Data"));
  const auto length = [&](const char* axis) {
    auto stated = spelled_number(file, level + "/TimePoint 0/Channel 0", text("ImageSize", axis));
    if (!stated && number == 0) stated = spelled_number(file, info + "/Image", axis);
    if (!stated || *stated < 1 || *stated > 0x1p56)
      fail_file(file.location(), "the Imaris file is damaged: it has no size along ", axis);
    return static_cast<std::int64_t>(*stated);
  };
  const Shape shape("tczyx", {times, channels, length("Z"), length("Y"), length("X")});
  // A level that has shrunk to one plane keeps its axis.
  const std::string axes = (number == 0 ? squeezed(shape) : read_imaris(file, suffix, 0).description.shape).letters();
  const Index lengths = reordered(lengths_of(shape), "tczyx", axes, 1);
  const Shape kept(axes, std::span(lengths).first(axes.size()));
  if (kept.count() != shape.count())
    fail_file(file.location(), "the Imaris file is damaged: its level ", number, " has other axes than the first");
  volumes.description = {kept, Dataset(file, volumes.paths[0]).description().dtype};
  place_in_space(file, info, volumes.description);
  place_in_time(file, info, volumes.description);
  name_channels(file, info, volumes.description);
  return volumes;
}

}  // namespace

FoundImages list_imaris(const std::shared_ptr<const File>& file, const Context& context) {
  FoundImages images;
  for (std::string suffix; file->has("DataSet" + suffix + "/ResolutionLevel 0/TimePoint 0");
       suffix = text(images.size())) {
    const auto open_level = [=](int level) { return volumes_source(file, read_imaris(*file, suffix, level), context); };
    const auto count_levels = [=] {
      return static_cast<int>(
          std::min<std::int64_t>(count_groups(*file, "DataSet" + suffix, "ResolutionLevel "), max_levels));
    };
    images.push_back({"", [=] { return open_level(0); }, false, count_levels, open_level});
  }
  return images;
}

}  // namespace tamis::io::hdf5
